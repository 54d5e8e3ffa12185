"""Massif is the peer: each of its options means here what it means there."""

import itertools
import os
import re
from collections import Counter
from pathlib import Path

import pytest

from generators import heap_programs
from harness import callgrind, massif, target
from harness.massif import profile
from harness.target import build, line_of

EVERY_CHANGE = ["--detailed-freq=1", "--max-snapshots=1000", "--peak-inaccuracy=0"]
TOOLS = ("leakwalk", "massif")
MB = 1 << 20


def random_program(seed):
    Path("random.c").write_text(heap_programs.generate(seed))
    return build(Path("random.c").absolute(), "-O1", "-fno-builtin")


def tree_of(snapshot):
    """Massif goes on listing stacks that hold nothing."""
    tree = Counter()
    for stack, held in snapshot.stacks:
        tree[tuple((frame.function, frame.line) for frame in stack)] += held
    return +tree


def states(result):
    """Massif repeats a state when it takes a peak."""
    return [state for state, _ in itertools.groupby((s.heap, tree_of(s)) for s in result.snapshots)]


@pytest.mark.targets("amd64")
@pytest.mark.parametrize(
    "seed, options",
    enumerate(
        [
            [],
            ["--time-unit=B"],
            ["--time-unit=ms"],
            ["--depth=1"],
            ["--depth=3"],
            ["--alloc-fn=wrapper"],
            ["--alloc-fn=wrapper", "--alloc-fn=outer_wrapper", "--depth=2"],
            ["--ignore-fn=ignored"],
            ["--heap-admin=0"],
            ["--heap-admin=1024"],
            ["--alignment=128"],
            ["--show-below-main=yes", "--depth=4"],
        ]
    ),
)
def test_every_state_of_a_random_program_is_massifs(seed, options):
    program = random_program(seed)

    ours, theirs = (profile(*EVERY_CHANGE, *options, program, tool=tool) for tool in TOOLS)

    assert len(states(theirs)) > 30
    assert states(ours) == states(theirs)
    assert (ours.header["cmd"], ours.header["time_unit"]) == (
        str(program),
        theirs.header["time_unit"],
    )


@pytest.mark.quick
@pytest.mark.targets("amd64")
def test_the_threshold_merges_the_branches_that_massif_merges():
    program = build("wrappers.c", "-O0")

    ours, theirs = (profile(*EVERY_CHANGE, "--threshold=15", program, tool=tool) for tool in TOOLS)

    assert tree_of(ours.last) == tree_of(theirs.last)
    assert "in 2 places, all below massif's threshold (15.00%)" in str(tree_of(ours.last))


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("mode", ["allocs", "full"])
@pytest.mark.parametrize("compress", ["yes", "no"])
def test_the_execution_tree_has_massifs_totals(mode, compress):
    options = [f"--xtree-memory={mode}", f"--xtree-compress-strings={compress}", random_program(20)]

    for tool in TOOLS:
        profile(f"--xtree-memory-file={tool}.kcg", *options, tool=tool)

    ours = callgrind.annotate("leakwalk.kcg", "--inclusive=yes")
    theirs = target.run(
        target.VALGRIND_BIN / "callgrind_annotate",
        "--inclusive=yes",
        "--threshold=100",
        "--show-percs=no",
        "massif.kcg",
    ).stdout
    patterns = [
        "PROGRAM TOTALS",
        "random.c:main",
        *(["random.c:wrapper"] if mode == "full" else []),
    ]
    for pattern in patterns:
        assert callgrind.costs(ours, pattern) == callgrind.costs(theirs, pattern)
    assert ("fn=(1)" in Path("leakwalk.kcg").read_text()) == (compress == "yes")


@pytest.mark.portable
def test_admin_bytes_are_counted_for_each_block():
    program = build("wrappers.c")

    none, some = (profile(f"--heap-admin={n}", program).peak for n in (0, 100))

    assert some.extra - none.extra == 8 * 100


@pytest.mark.portable
def test_heap_no_counts_nothing():
    assert {s.total for s in profile("--heap=no", build("wrappers.c")).snapshots} == {0}


@pytest.mark.portable
def test_time_in_bytes_is_what_was_allocated_and_freed():
    result = profile("--time-unit=B", *EVERY_CHANGE, random_program(21))

    for before, after in itertools.pairwise(result.snapshots):
        assert after.time - before.time == abs(after.total - before.total)


@pytest.mark.quick
@pytest.mark.targets("amd64")
def test_time_in_instructions_is_massifs():
    program = build("recursion.c")

    ours, theirs = (profile(program, "tail", "3000000", tool=tool) for tool in TOOLS)

    assert ours.snapshots[1].time == pytest.approx(theirs.snapshots[1].time, rel=0.002)


@pytest.mark.once
@pytest.mark.portable
@pytest.mark.parametrize("most, frequency", [(10, 1), (100, 10), (1000, 3)])
def test_snapshots_are_bounded_and_spread_over_the_run(most, frequency):
    options = [f"--max-snapshots={most}", f"--detailed-freq={frequency}", "--threshold=1"]

    result = profile(*options, "--time-unit=B", build("recursion.c"), "parse", "5000")

    times = [snapshot.time for snapshot in result.snapshots]
    detailed = sum(snapshot.kind != "empty" for snapshot in result.snapshots)
    assert most / 2 <= len(times) <= most
    assert max(b - a for a, b in itertools.pairwise(times)) < 6 * times[-1] / most
    assert detailed == pytest.approx(len(times) / frequency, rel=0.7, abs=1)


@pytest.mark.unemulated
def test_stacks_are_counted_as_massif_counts_them():
    program = build("pages.c")

    ours, theirs = (profile("--stacks=yes", "--peak-inaccuracy=0", program, tool=t) for t in TOOLS)

    assert ours.peak.stack_bytes == pytest.approx(theirs.peak.stack_bytes, abs=512)
    assert 2 * MB < ours.peak.stack_bytes < 2.2 * MB


@pytest.mark.quick
@pytest.mark.parametrize("tool", TOOLS[:1] if target.EMULATOR else TOOLS)
def test_pages_as_heap_charges_each_mapping_to_its_caller(tool):
    result = profile("--pages-as-heap=yes", *EVERY_CHANGE, build("pages.c"), tool=tool)

    lines = Counter()
    for stack, held in result.last.stacks:
        lines[stack[-1].line] += held
    assert lines[line_of("pages.c", "holed")] == 5 * MB
    assert lines[line_of("pages.c", "small")] + lines[line_of("pages.c", "remap")] == 11 * MB
    assert lines[line_of("pages.c", "malloc")] == pytest.approx(20 * MB, abs=MB / 4)
    assert lines[line_of("pages.c", "break")] == pytest.approx(2 * MB, abs=4096)
    assert tool == "massif" or result.peak.total == result.last.heap + MB
    assert result.last.root.frame.function.startswith("(page allocation syscalls)")


@pytest.mark.targets("amd64")
def test_every_option_of_massif_is_in_our_help_with_its_default():
    def defaults(tool):
        text = target.valgrind("--help", tool=tool).stdout.split(
            "user options for " + tool.title()
        )[1]
        entries = re.findall(r"^ +(--[\w-]+)=((?:.|\n(?! +--|\n))*)", text, re.M)
        return {name: re.findall(r"\[(.*)\]", rest) for name, rest in entries}

    ours, theirs = defaults("leakwalk"), defaults("massif")

    assert len(theirs) > 10
    for name, default in theirs.items():
        assert ours[name] == default or default == ["empty"] or name == "--peak-inaccuracy"


@pytest.mark.portable
def test_file_names_expand_as_in_massif():
    options = ["--massif-out-file=a%%.%q{WHO}.%p.%n", "--xtree-memory=allocs"]
    options += ["--xtree-memory-file=x.%n.ms", build("wrappers.c")]

    log = target.valgrind(*options, env={**os.environ, "WHO": "me"}).stderr

    pid = re.match(r"==(\d+)==", log)[1]
    assert massif.read(f"a%.me.{pid}.2").peak.heap == 360000
    assert [s.heap for s in massif.read("x.1.ms", whole_run=False).snapshots] == [360000, 8]
