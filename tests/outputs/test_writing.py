"""What is written, and that the real readers take it."""

import os
import re
from itertools import accumulate
from pathlib import Path

import pytest

from harness import callgrind, massif, report, target, verdict
from harness.target import build, line_of, place

OWN_OPTIONS = "Valgrind's own options"


def profile_and_tree(recorder, *arguments):
    """Leaves an execution tree in the file "tree"."""
    if recorder.has(OWN_OPTIONS):
        return recorder.profile("--xtree-memory=full", "--xtree-memory-file=tree", *arguments)
    result = recorder.record(*arguments)
    report.run("callgrind", "-o", "tree", "profile.lw")
    return result


@pytest.mark.quick
@pytest.mark.portable
def test_the_summary_names_the_peak_the_sites_and_the_files(recorder):
    program = build("wrappers.c")

    log = recorder.run("--xtree-leak=yes", program).stderr

    (profile_file,), (tree_file,) = Path().glob("massif.out.*"), Path().glob("xtleak.kcg.*")
    assert "At the peak: 360,000 B in 8 blocks" in log
    if recorder.has("Every call"):
        mark = (
            "" if target.NAME == "x86" else "[tail call]"
        )  # Its argument takes room on the stack.
        assert f"60,000 B (16.7%) in 1 block from site_tail_b {mark}" in log
        assert place("wrappers.c", "tail_b") in log and "Wrappers passed over: xmalloc" in log
    else:
        assert "Wrappers passed over: xmalloc" in log and "from xmalloc" not in log
    assert f"{profile_file.absolute()}; open it with ms_print" in log
    assert f"{tree_file.absolute()}; open it with kcachegrind" in log
    assert (
        massif.read(profile_file).peak.heap == 360000
    )  # Massif has no peak here: nothing is freed.
    assert recorder.run("-q", program).stderr == ""


@pytest.mark.portable
@pytest.mark.needs("Static programs")
def test_an_unhooked_allocator_is_reported_even_when_quiet(recorder):
    static = recorder.profile("-q", build("wrappers.c", "-static", "-s"))

    assert "no allocator was hooked" in static.log and "statically linked" in static.log


@pytest.mark.portable
def test_a_program_that_allocates_nothing_gets_no_warning(recorder):
    Path("idle.c").write_text("int main(void) { return 0; }\n")

    idle = recorder.profile("-q", build(Path("idle.c").absolute()))

    assert idle.log == "" and idle.peak.heap == 0


@pytest.mark.portable
def test_rules_apply_to_every_snapshot_of_every_massif_file(recorder):
    rules = ["--alloc-fn=xmalloc", "--ignore-fn=os_malloc", "--ignore-fn=site_plain"]
    options = ["--time-unit=B", "--detailed-freq=1", "--write-at=200K"]
    sizes = {0, *accumulate([40000, 50000, 60000, 70000, 80000])}

    final = recorder.profile(*rules, *options, build("wrappers.c", "-O0"))

    early = massif.read("leakwalk.ms.1")
    assert final.peak.heap == final.last.heap == max(sizes)
    assert final.last.names_of(50000) == ["site_tail_a", "dispatch", "main"]
    assert {snapshot.heap for snapshot in early.snapshots + final.snapshots} <= sizes
    assert not re.search(r"0x\w+: (os_malloc|site_plain)", early.printed + final.printed)


@pytest.mark.portable
def test_the_readers_show_each_frames_file_and_line(recorder):
    result = profile_and_tree(recorder, build("blame.cpp", "-O0"))

    assert re.search(rf"lambda.*\(blame.cpp:{line_of('blame.cpp', 'lambda')}\)", result.printed)
    annotated = callgrind.annotate("tree")
    assert callgrind.costs(annotated, "blame.cpp:main::{lambda")["curB"] == 6005
    assert callgrind.costs(annotated, "@lambda")["curB"] == 6005
    assert callgrind.costs(annotated, "PROGRAM TOTALS")["curB"] == result.last.heap


@pytest.mark.portable
@pytest.mark.needs(OWN_OPTIONS)
def test_an_execution_tree_in_massifs_format_has_a_snapshot_for_each_event(recorder):
    recorder.profile(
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
def test_odd_names_and_arguments_break_no_reader(recorder):
    folder = Path(os.fsdecode(b"a b (c)\n#\xff"))
    folder.mkdir()
    program = build("odd_names.c", output=str(folder / "odd"))
    folders = ["--fullpath-after="] if recorder.has(OWN_OPTIONS) else []

    result = profile_and_tree(recorder, *folders, program, "one\nsnapshot=9", b"#\xfe")

    odd, main = result.peak.stack_of(9001)
    assert r"odd name (x:1) \x232 <b>&" in result.printed
    line = line_of("odd_names.c", "odd")
    assert ("dir (1)/new" in result.printed) == bool(folders)
    assert re.search(rf"new\\x0aline \\x233 &<.>\.c:{line}\)", result.printed)
    assert r"one\x0asnapshot=9 \x23" in result.header["cmd"]
    assert callgrind.costs(callgrind.annotate("tree"), "odd name")["curB"] == 9001


@pytest.mark.portable
def test_a_leak_is_flagged_as_steady_and_caches_are_not(recorder):
    result = recorder.profile(build("steady.c"))

    (finding,) = verdict.findings(result.log)
    assert place("steady.c", "leak") in finding
    (rate,) = re.findall(r"by ([\d.]+) KB/s", finding)
    assert 1000 * float(rate) == pytest.approx(int(result.stdout), rel=0.5)
