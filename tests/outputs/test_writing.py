"""What is written, and that the real readers take it."""

import os
import re
from pathlib import Path

import pytest

from harness import callgrind, massif, target
from harness.massif import profile
from harness.target import build, line_of, place


@pytest.mark.quick
@pytest.mark.portable
def test_the_summary_names_the_peak_the_sites_and_the_files():
    program = build("wrappers.c")

    log = target.valgrind("--xtree-memory=allocs", program).stderr

    (profile_file,), (tree_file,) = Path().glob("massif.out.*"), Path().glob("xtmemory.kcg.*")
    assert "At the peak: 360,000 B in 8 blocks" in log
    mark = "" if target.NAME == "x86" else "[tail call]"  # Its argument takes room on the stack.
    assert f"60,000 B (16.7%) in 1 block from site_tail_b {mark}" in log
    assert place("wrappers.c", "tail_b") in log and "Wrappers passed over: xmalloc" in log
    assert f"{profile_file.absolute()}; open it with ms_print" in log
    assert f"{tree_file.absolute()}; open it with kcachegrind" in log
    assert (
        massif.read(profile_file).peak.heap == 360000
    )  # Massif has no peak here: nothing is freed.
    assert target.valgrind("-q", program).stderr == ""


@pytest.mark.portable
def test_an_unhooked_allocator_is_reported_even_when_quiet():
    Path("idle.c").write_text("int main(void) { return 0; }\n")

    static = profile("-q", build("wrappers.c", "-static", "-s"))
    idle = profile("-q", build(Path("idle.c").absolute()))

    assert "no allocator was hooked" in static.log and "statically linked" in static.log
    assert idle.log == "" and idle.peak.heap == 0


@pytest.mark.portable
def test_the_readers_show_each_frames_file_and_line():
    options = ["--xtree-memory=full", "--xtree-memory-file=tree"]

    result = profile(*options, build("blame.cpp", "-O0"))

    assert re.search(rf"lambda.*\(blame.cpp:{line_of('blame.cpp', 'lambda')}\)", result.printed)
    annotated = callgrind.annotate("tree")
    assert callgrind.costs(annotated, "blame.cpp:main::{lambda")["curB"] == 6005
    assert callgrind.costs(annotated, "@lambda")["curB"] == 6005
    assert callgrind.costs(annotated, "PROGRAM TOTALS")["curB"] == result.last.heap


@pytest.mark.portable
def test_an_execution_tree_in_massifs_format_has_a_snapshot_for_each_event():
    profile(
        "--xtree-memory=full",
        "--xtree-memory-file=tree.ms",
        build("misuse.c", "-fno-builtin", "-w"),
    )

    events = massif.read("tree.ms", whole_run=False).snapshots

    freed = 200 * 24 + 100000
    assert [event.heap for event in events] == [5000, 1, 5000 + freed, 202, freed, 201]
    assert {stack[0].name for stack, _ in events[4].stacks} == {"release"}


@pytest.mark.quick
@pytest.mark.portable
def test_odd_names_and_arguments_break_no_reader():
    folder = Path(os.fsdecode(b"a b (c)\n#\xff"))
    folder.mkdir()
    program = build("odd_names.c", output=str(folder / "odd"))
    options = ["--xtree-memory=allocs", "--xtree-memory-file=tree", "--fullpath-after="]

    result = profile(*options, program, "one\nsnapshot=9", b"#\xfe")

    odd, main = result.peak.stack_of(9001)
    assert r"odd name (x:1) \x232 <b>&" in result.printed
    line = line_of("odd_names.c", "odd")
    assert re.search(rf"dir \(1\)/new\\x0aline \\x233 &<.>\.c:{line}\)", result.printed)
    assert r"one\x0asnapshot=9 \x23" in result.header["cmd"]
    assert callgrind.costs(callgrind.annotate("tree"), "odd name")["curB"] == 9001


@pytest.mark.portable
def test_a_leak_is_flagged_as_steady_and_caches_are_not():
    result = profile(build("steady.c"))

    flagged = re.findall(r"([\d,]+) B/s from main \(steady.c:(\d+)\)", result.log)
    assert [int(line) for _, line in flagged] == [line_of("steady.c", "leak")]
    assert int(flagged[0][0].replace(",", "")) == pytest.approx(int(result.stdout), rel=0.5)
