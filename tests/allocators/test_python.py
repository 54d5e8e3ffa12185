"""CPython's objects, in Debian's stripped build, which has pymalloc inlined all over."""

import os
import re
import shutil

import pytest

from harness import leaks, report, target

PYTHON = ["/usr/bin/python3", "-S"]
COUNT = 5000

pytestmark = [pytest.mark.once, pytest.mark.targets("amd64")]


def types_in(text):
    rows = re.findall(r"([\d,]+) B in ([\d,]+) blocks? of \w+ Python (\S+)$", text, re.M)
    return {name: (leaks.number(size), leaks.number(blocks)) for size, blocks, name in rows}


def check_records(*python, allocator="pymalloc"):
    script = target.PROGRAMS / "records.py"
    environment = {**os.environ, "PYTHONMALLOC": allocator}

    result = target.valgrind(
        "--profile-file=profile.lw", *python, script, str(COUNT), env=environment
    )

    record, slotted = map(int, result.stdout.split())
    saved = types_in(report.run("types", "--lines=100", "profile.lw").stdout)
    assert "Python's objects as the interpreter shuts down" in result.stderr
    assert types_in(result.stderr).items() <= saved.items() and types_in(result.stderr)
    assert saved["Record"][1] == saved["Slotted"][1] == COUNT
    return result.stderr, saved, (COUNT * record, COUNT * slotted)


def test_objects_are_named_before_the_interpreter_frees_them():
    log, saved, sizes = check_records(*PYTHON)

    assert (saved["Record"][0], saved["Slotted"][0]) == sizes
    assert leaks.summary(log)["definitely lost"] == 0
    why = report.run("why", "--lines=10", "profile.lw").stdout
    assert re.search(r"Python Record from fill .*\n(  .*\n)+  -> 5,000 x .* Python tuple", why)


@pytest.mark.parametrize("release", ["3.14", "3.14t"])
def test_a_later_release_with_immortal_strings_or_with_no_gil(release):
    python = [target.BUILD.parent / f"python-{release}/bin/python3", "-S"]
    script = "kept = compile(';'.join('n%d' % i for i in range({})), 'x', 'exec')"

    log, _, _ = check_records(*python, allocator="default")
    logs = [target.valgrind(*python, "-c", script.format(n)).stderr for n in (COUNT, 2 * COUNT)]

    fewer, more = (types_in(each)["str"][1] for each in logs)
    assert more - fewer == pytest.approx(COUNT, abs=10)  # Names in code are immortal.
    assert [leaks.summary(each)["definitely lost"] for each in logs] == [0, 0]
    assert "Warning" not in log and "Beside its heap" not in log


@pytest.mark.long
@pytest.mark.parametrize("allocator", ["malloc", "debug", "malloc_debug"])
def test_other_allocators_of_the_interpreter(allocator):
    log, _, _ = check_records(*PYTHON, allocator=allocator)

    assert ("Watching CPython's pymalloc" in log) == (allocator != "malloc")


def test_the_interpreter_cannot_tell_and_loses_nothing():
    script = (
        "import sys, _testcapi; before = sys.getallocatedblocks(); kept = [object()] * 9;"
        "print(_testcapi.pymem_getallocatorsname(), sys.getallocatedblocks() - before);"
        "sys._debugmallocstats()"
    )
    native = target.run(*PYTHON, "-Ic", script)

    result = target.valgrind("--leak-check=full", "--error-exitcode=3", *PYTHON, "-Ic", script)

    assert result.stdout == native.stdout
    assert "Small block threshold" in native.stderr and "Small block threshold" in result.stderr


def test_an_object_that_only_pymalloc_has_is_lost():
    flags = target.run("pkg-config", "--cflags", "python3").stdout.split()
    module = target.build("forgetful_module.c", "-shared", "-fPIC", *flags)
    shutil.copy(module, "forgetful.so")
    script = "import forgetful, json, ssl\nfor n in range({}): forgetful.width(n)"
    check = ["--leak-check=full", "--error-exitcode=3", *PYTHON, "-c"]

    log = target.valgrind(*check, script.format(2000), status=3).stderr
    healthy = target.valgrind(*check, script.format(1)).stderr

    line = target.place("forgetful_module.c", "lost")
    assert re.search(rf"Finding \d: [\d.]+ KB in 1,000 blocks lost, from width \({line}\)", log)
    assert leaks.summary(healthy)["definitely lost"] == 0 and " lost, from" not in healthy
