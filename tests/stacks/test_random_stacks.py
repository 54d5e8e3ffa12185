"""Random programs, whose every frame must be right. --long runs the whole matrix."""

from collections import Counter
from itertools import permutations, product
from pathlib import Path

from generators import stack_programs
from harness import target
from harness.massif import SIGNAL, profile
from harness.target import build

SOURCE = "random.cpp"


def pytest_generate_tests(metafunc):
    if metafunc.config.getoption("long"):
        levels, seeds = ["-O0", "-O1", "-O2", "-O3", "-Os"], range(100, 106)
        cases = list(product(["gcc", "clang"], levels, seeds))
    elif target.EMULATOR:
        cases = [("gcc", "-O0", 1), ("gcc", "-O2", 2), ("clang", "-O2", 5)]
    else:
        cases = [("gcc", "-O0", 1), ("gcc", "-O2", 2), ("gcc", "-Os", 3)]
        cases += [("clang", "-O0", 4), ("clang", "-O2", 5)]
    metafunc.parametrize("family, level, seed", cases)


def true_stacks(program, output):
    stacks = Counter()
    for record in output.splitlines():
        size, *lines = map(int, record.split())
        frames = [
            (SIGNAL, 0)
            if line == stack_programs.SIGNAL_LINE
            else (program.function_of_line[line], line)
            for line in lines
            if line >= 0  # The start of a coroutine.
        ]
        stacks[tuple(frames)] += size
    return stacks


def without_raise(stack):
    """libc's frames may stand only between a signal and the line that raised it."""
    frames = []
    for frame in stack:
        if frame.file == SOURCE or not frames or frames[-1][0] != SIGNAL:
            frames.append((frame.name, frame.line))
    return tuple(frames)


def test_no_frame_is_wrong_or_missing(isa, family, level, seed):
    program = stack_programs.generate(seed)
    Path(SOURCE).write_text(program.source)
    executable = build(Path(SOURCE).absolute(), level, *isa, family=family)

    result = profile("--depth=90", "--max-snapshots=10", "--detailed-freq=1000", executable)

    expected = true_stacks(program, result.stdout)
    found = Counter()
    for stack, held in result.last.stacks:
        if stack[0].file == SOURCE:
            found[without_raise(stack)] += held
    assert len(expected) > 300
    wrong, missing = (min(a - b, key=len, default=None) for a, b in permutations([found, expected]))
    assert not wrong and not missing, f"\nwrong: {wrong}\nmissing: {missing}"
