"""Suppressions that memcheck generated, and the names in records and suppressions."""

import re
from pathlib import Path

import pytest

from harness import leaks, report, target
from harness.leaks import EVERYTHING, TOOLS
from harness.recorders import NATIVE, VALGRIND, WITH_MEMCHECK
from harness.target import build, valgrind

GENERATE = [*EVERYTHING, "--gen-suppressions=all"]
FLAGS = ["-std=c++17", "-fno-builtin"]


def family_suppressions():
    """By the system's memcheck on this machine, and by that of the Valgrind under test."""
    target.run("g++", "-O2", "-g", *FLAGS, target.PROGRAMS / "lost_family.cpp", "-o", "for_host")
    yield target.run("/usr/bin/valgrind", *GENERATE, "./for_host").stderr
    if target.VALGRIND_BIN != Path("/usr/bin") and "memcheck" in TOOLS:
        yield valgrind(*GENERATE, "./for_host", tool="memcheck").stderr


def test_each_allocation_function_matches_memchecks_suppression(recorder):
    program = build("lost_family.cpp", *FLAGS)
    size_t = "m" if target.WORD == 8 else "j"

    for log in family_suppressions():
        text = re.sub(r"(fun:_Zn[wa])m", rf"\1{size_t}", "".join(leaks.suppressions(log)))
        text = re.sub(r" +match-leak-kinds.*\n", "", text)
        Path("all.supp").write_text(re.sub(r"{[^}]*lose_callocv[^}]*}\n", "", text))

        ours = recorder.run(*EVERYTHING, "--suppressions=all.supp", program).stderr

        assert [record.total for record in leaks.records(ours)] == [102]
        assert leaks.summary(ours)["suppressed"] == leaks.summary(log)["in use at exit"] - 102


@pytest.mark.portable
def test_a_suppression_for_another_allocation_function_does_not_match(recorder):
    Path("a.supp").write_text("{\na\nMemcheck:Leak\nfun:realloc\n}\n")

    log = recorder.run("--suppressions=a.supp", build("lost_family.cpp", *FLAGS)).stderr

    assert leaks.summary(log)["suppressed"] == 103 + 104 + 105 + 106


def suppressed_then_and_later(recorder, program, *options, recording=()):
    """The bytes that a.supp covers in a run, and in the report of that run."""
    options = ["--suppressions=a.supp", *options]
    during = recorder.run("--profile-file=profile.lw", *recording, *options, program).stderr
    later = report.run("leaks", *options, "profile.lw", status=None).stdout
    return [leaks.summary(text)["suppressed"] for text in (during, later)]


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("lines", ["no", "yes"], ids=["symbols", "debug-info"])
@pytest.mark.parametrize("source", ["lost_family.cpp", "lost_in_thread.c"])
def test_memchecks_suppressions_match_with_and_without_debug_info(recorder, source, lines):
    program = build(source, *(FLAGS if source.endswith("pp") else ["-pthread"]))
    inlined = f"--read-inline-info={lines}"
    log = target.run("/usr/bin/valgrind", *GENERATE, inlined, program).stderr
    Path("a.supp").write_text("".join(leaks.suppressions(log)))

    ours = inlined if recorder.has("Valgrind's own options") else f"--source-lines={lines}"
    found = suppressed_then_and_later(recorder, program, recording=[ours])

    assert found == [leaks.summary(log)["in use at exit"]] * 2


@pytest.mark.parametrize(
    "below, covered",
    [
        ("start_thread clone", 500),
        ("start_thread clone3", 500),
        ("start_thread thread_start", 500),
        ("clone", 0),
        ("start_thread main", 0),
    ],
)
@pytest.mark.parametrize(  # Like memcheck, the tool needs libc's symbols, which only amd64 has.
    "recorder", [pytest.param(VALGRIND, marks=pytest.mark.targets("amd64")), NATIVE], ids=str
)
def test_the_frames_below_a_threads_start_have_any_targets_names(recorder, below, covered):
    frames = "".join(f"fun:{name}\n" for name in ["malloc", "in_thread", *below.split()])
    Path("a.supp").write_text(f"{{\na\nMemcheck:Leak\n{frames}}}\n")

    assert suppressed_then_and_later(recorder, build("lost_in_thread.c")) == [covered] * 2


# It covers the 500 bytes that lost_in_thread.c loses in its thread.
CLEAN = """{
other
Memcheck:Param
write(buf)
fun:*
}
{
bug #12
Memcheck:Leak
match-leak-kinds: definite,possible
fun:malloc
fun:in_thread
}
"""
TYPED = {
    "byte-order-marks": "\ufeff" + CLEAN.replace("}\n{", "}\n\ufeff{"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "spaces": CLEAN.replace(":", " : ").replace(",", ", ").replace("\n", " \n\t"),
    "comments": "# Ours\n\n" + re.sub(r"(?m)(?<!12)$", " # known", CLEAN),
    "no-last-line-end": CLEAN.rstrip(),
}


@pytest.mark.portable
@pytest.mark.parametrize("form", TYPED)
def test_a_typed_file_means_what_a_clean_one_does(recorder, form):
    Path("a.supp").write_bytes(TYPED[form].encode())

    assert suppressed_then_and_later(recorder, build("lost_in_thread.c")) == [500] * 2


@pytest.mark.portable
@pytest.mark.parametrize("callers, covered", [(1, 500), (2, 500), (3, 0), (500, 0)])
def test_an_entrys_lines_beyond_num_callers_are_ignored(recorder, callers, covered):
    Path("a.supp").write_text(CLEAN.replace("fun:in_thread", "fun:in_thread\nfun:elsewhere"))

    found = suppressed_then_and_later(
        recorder, build("lost_in_thread.c"), f"--num-callers={callers}"
    )

    assert found == [covered] * 2


@pytest.mark.targets("amd64")
@pytest.mark.parametrize(
    "right, wrong, cause",
    [
        ("Memcheck:Leak", "Memcheck:leak", "a.supp, line 9: memcheck has no such kind"),
        ("match-leak-kinds", "match-kinds", "a.supp, line 10: a frame is"),
        ("Leak\n", "Leak\nfun:f\n", "a.supp, line 11: match-leak-kinds must come before"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(recorder, right, wrong, cause):
    Path("a.supp").write_text(CLEAN.replace(right, wrong))

    assert cause in recorder.run("--suppressions=a.supp", "true", status=1).stderr
    assert cause in report.run("leaks", "--suppressions=a.supp", "any.lw", status=2).stderr


@pytest.mark.portable
@pytest.mark.needs("Valgrind's own options")
def test_the_list_of_used_entries_names_the_typed_file_and_its_line():
    Path("a.supp").write_bytes(TYPED["comments"].replace("\n", "\r\n").encode())
    line = TYPED["comments"].splitlines().index("bug #12") + 1
    options = ["-v", "--leak-check=full", "--suppressions=a.supp"]

    log = valgrind(*options, build("lost_in_thread.c", "-pthread")).stderr

    assert re.search(rf"used_suppression: +1 bug #12 a\.supp:{line}\b", log)


@pytest.mark.portable
@pytest.mark.needs("gdb and memcheck.h")
def test_a_running_program_can_add_a_typed_file_and_ask_for_quiet():
    Path("a.supp").write_text("\ufeff{\nall\nMemcheck:Leak\nfun: *alloc # any\n}\n")
    program = build("leak_requests.c")

    added = valgrind(program, "--suppressions=a.supp").stderr
    quiet = valgrind(program, "-q").stderr

    assert leaks.summary(added)["suppressed"] and not leaks.records(added)
    assert "At the peak" in added and "At the peak" not in quiet


@pytest.fixture
def host(isa):
    for name in "ab":
        flags = ["-shared", "-fPIC", f"-DNAME=lose_in_{name}", *isa]
        build("closed_plugins.c", *flags, output=f"{name}.so")
    return build("closed_plugins.c", *isa)


@pytest.mark.quick
@pytest.mark.parametrize(  # qemu-user does not give a closed plugin's addresses to the next.
    "recorder", [VALGRIND, pytest.param(NATIVE, marks=pytest.mark.unemulated)], ids=str
)
def test_closed_plugins_keep_their_names(recorder, host):
    generates = recorder.has("Valgrind's own options")
    result = recorder.run(
        *(GENERATE if generates else EVERYTHING), host, "./a.so", "./b.so", "./a.so"
    )

    assert len(set(result.stdout.split())) == 2, "the plugins did not share their addresses"
    lost = {r.total: r.frames[0] for r in leaks.records(result.stderr) if r.total % 100 in (1, 2)}
    assert lost[101 + 301].startswith("lose_in_a (") and lost[201].startswith("lose_in_b (")
    if recorder.has("Every call"):
        assert lost[1001 + 3001].startswith("tail_entry") and lost[2001].startswith("tail_entry")
    for name in "ab" if generates else "":
        frames = f"fun:malloc fun:lose_in_{name} fun:entry fun:call fun:main }}"
        assert frames in " ".join(result.stderr.split())


@pytest.mark.parametrize("frame", ["fun:lose_in_a", "obj:*/a.so\nfun:entry"])
@pytest.mark.parametrize("recorder", WITH_MEMCHECK, ids=str)
def test_a_suppression_tells_closed_plugins_apart(recorder, host, frame):
    Path("a.supp").write_text(f"{{\na\nMemcheck:Leak\nfun:malloc\n{frame}\n}}\n")
    keep = ["--keep-debuginfo=yes"] if recorder.name == "memcheck" else []

    log = recorder.run(*keep, "--suppressions=a.supp", host, "./b.so", "./a.so", "./b.so").stderr

    assert leaks.summary(log)["suppressed"] == 201
