"""--native gives the tool's answers."""

import gzip
import math
import os
import re
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest

from harness import leaks, massif, recorder, report, target

pytestmark = pytest.mark.once

SOURCE = "native_cases.c"


def line(tag, *options, **arguments):
    """The bytes and blocks of a tagged line in the profile file."""
    sites = report.sites(*options, **arguments)
    return next(
        (n for label, n in sites.items() if f"({target.place(SOURCE, tag)})" in label), None
    )


def kinds(log, program):
    """The bytes of each kind at each of the program's lines.

    Of a lost cycle, the lowest block is the definitely lost one, and that is up to the allocator.
    """
    sizes = Counter()
    for record in leaks.records(log):
        kind = re.sub("definitely |indirectly ", "", record.kind)
        sizes[record.frames[0].split()[-1], kind] += record.direct
    return {key: size for key, size in sizes.items() if program in key[0]}


@pytest.mark.quick
@pytest.mark.unemulated
def test_leak_kinds_are_the_tools():
    program = target.build("leaks.cpp")
    exact = kinds(target.valgrind(*leaks.EVERYTHING, program).stderr, "leaks.cpp")
    found = recorder.run(*leaks.EVERYTHING, program, lines=True).stderr
    assert len({kind for *_, kind in exact}) == 3
    assert kinds(found, "leaks.cpp") == exact


def test_lost_blocks_are_found_and_fail_the_run(isa):
    program = target.build("one_leak.c", *isa)
    log = recorder.run("--leak-check=full", "--error-exitcode=3", program, status=3).stderr
    assert {record.total: record.frames[0].split()[0] for record in leaks.records(log)} == {
        200: "lose_others",
        300: "lose_list",
        400: "lose_others",
    }
    assert "Stacks are inferred" in log
    assert massif.read("native.ms").last.names_of(300)[-1] == "main"
    answer = report.run("leaks", "profile.lw", status=1)
    assert leaks.summary(answer.stdout) == leaks.summary(log)
    assert "Stacks are inferred" in answer.stderr


@pytest.mark.portable
def test_suppressions_and_rules_apply():
    program = target.build("one_leak.c")
    Path("some.supp").write_text(
        "{\r\n list\r\n Memcheck:Leak\r\n fun:*alloc\r\n fun:lose_l*\r\n}\r\n"
    )
    check = ["--leak-check=full", "--error-exitcode=3", "--suppressions=some.supp"]
    log = recorder.run(*check, "--ignore-fn=lose_others", "--alloc-fn=lose_list", program).stderr
    assert leaks.summary(log)["suppressed"] == 300 and not leaks.records(log)
    assert massif.read("native.ms").last.names_of(300) == ["main"]


@pytest.mark.targets("amd64")
def test_a_name_that_ends_in_gz_is_compressed():
    recorder.run("--profile-file=profile.lw.gz", target.build(SOURCE), "threads", "200")

    packed = Path("profile.lw.gz").read_bytes()
    Path("profile.lw").write_bytes(gzip.decompress(packed))
    Path("cut.lw.gz").write_bytes(packed[:-100])

    assert line("before", "--measure=reachable", path="profile.lw.gz") == (1001, 1)
    assert report.sites(path="profile.lw.gz") == report.sites()
    assert "damaged or cut off" in report.run("cut.lw.gz", status=2).stderr


@pytest.mark.targets("amd64")
def test_a_real_program_has_as_many_blocks_as_under_the_tool():
    command = [
        "sqlite3",
        ":memory:",
        "create table t(a); insert into t values (1); select * from t",
    ]
    target.valgrind("--leak-check=no", "--profile-file=tool.lw", *command)
    assert recorder.run(*command).stdout == "1\n"
    for measure in ("total", "live"):
        exact, found = (
            report.run("top", f"--measure={measure}", path).stdout.split(", in")[0].split()[3]
            for path in ("tool.lw", "profile.lw")
        )
        assert found == exact


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("allocator", [[], ["-ljemalloc"], ["-ltcmalloc"]], ids=str)
def test_why_names_the_holder_with_any_allocator(allocator):
    program = target.build("cache_service.cpp", "-Wl,--no-as-needed", *allocator)
    result = recorder.run("--why=3", program, lines=not allocator)
    assert result.stdout == target.alone(program).stdout
    assert "g_sessions" in result.stderr
    retained = leaks.retained(report.run("retainers", "profile.lw").stdout)
    assert retained["g_registry (global)"] > 4000 * 512


def test_threads_that_free_each_others_blocks_are_counted_exactly():
    recorder.run(target.build(SOURCE), "threads", "20000")
    assert line("swap", "--measure=live") == line("swap", "--measure=reachable") == (10000, 100)
    assert line("swap", "--measure=total") == (6000000, 60000)
    assert line("before", "--measure=live") == (1001, 1)
    assert line("after", "--measure=live") == (1002, 1)
    assert massif.read("native.ms").peak.heap < 20000 + 4 * 32768


@pytest.mark.portable
def test_samples_estimate_the_totals():
    """Six standard deviations of the number of samples: it fails once in 10^8 runs."""
    log = recorder.run("--sample=16K", target.build(SOURCE), "sizes").stderr
    margin = 6 / math.sqrt(40e6 / 16384)
    assert line("small", "--measure=total") == pytest.approx((40e6, 400000), rel=margin)
    assert line("large", "--measure=live") == pytest.approx((40e6, 1000), rel=margin)
    assert line("small", "--measure=live") is None
    assert "estimates" in log and "LEAK SUMMARY" not in log


@pytest.mark.unemulated
def test_descriptors_mappings_and_threads_are_counted():
    recorder.run(target.build(SOURCE), "resources")

    def top(measure):
        return report.run("top", f"--measure={measure}", "profile.lw").stdout

    assert re.search(
        rf"^5 descriptors .*\n.*{target.place(SOURCE, 'descriptor')}", top("descriptors")
    )
    assert re.search(rf"^327,680 B in 5 .*\n.*{target.place(SOURCE, 'mapping')}", top("mapped"))
    assert top("unjoined").startswith("1 thread ")


def wait_until(condition):
    limit = time.monotonic() + target.TIMEOUT
    while not condition():
        assert time.monotonic() < limit
        time.sleep(0.02)


@pytest.mark.portable
@pytest.mark.parametrize(
    "option, path",
    [
        ("--write-every=0.05", "profile.lw"),
        ("--write-at=190K", "profile.lw.1"),
        ("--write-on=USR1", "profile.lw.1"),
    ],
)
def test_files_are_written_while_the_program_sleeps(option, path):
    command = recorder.command(*recorder.FILES, "--source-lines=no", option, target.build(SOURCE))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*command, "serve"], bufsize=0, **pipes) as service:
        for _ in range(2):
            service.stdin.write(b"\n")
            service.stdout.readline()
        if "USR1" in option:
            service.send_signal(signal.SIGUSR1)
        wait_until(
            lambda: os.path.exists(path)
            and line("served", "--measure=reachable", path=path) == (200000, 2)
        )
    assert service.returncode == 0


@pytest.mark.targets("amd64")
@pytest.mark.parametrize(
    "options, words",
    [
        (["--capture=fp"], "leave out --native"),
        (["--time-unit=i"], "Only Valgrind counts instructions"),
        (["--sample=1M", "--why=1"], "need every block"),
        (["--depth=0"], "from 1 to 200"),
        (["--suppressions=absent"], "Cannot read"),
        (["--profile-file=absent/x"], "Cannot write"),
        (["--pid=1"], "either a program or --pid"),
    ],
)
def test_a_bad_option_is_refused_before_the_run(options, words):
    result = recorder.run(*options, "echo", "ran", status=1)
    assert words in result.stderr and not result.stdout


@pytest.mark.targets("amd64")
def test_a_program_that_takes_no_preload_is_refused():
    static = target.build("one_leak.c", "-static")
    assert "statically" in recorder.run(static, status=126).stderr
    assert "no such program" in recorder.run("absent", status=127).stderr
    if os.getuid() == 0:
        os.chown(static, 1, 1)
        static.chmod(0o4755)
        assert "setuid" in recorder.run(static, status=126).stderr


@pytest.mark.targets("amd64")
def test_the_docs_list_the_options_of_help():
    page = (target.SOURCE / "docs" / "native.md").read_text()
    table = page.split("## Options")[1].split("\n## ")[0].split("The others")[0]
    listed = set(re.findall(r"--[a-z][a-z-]*", target.run(*recorder.command("--help")).stdout))
    assert set(re.findall(r"--[a-z][a-z-]*", table)) | {"--native", "--help"} == listed
