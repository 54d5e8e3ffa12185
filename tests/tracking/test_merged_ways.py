"""Lines that only the source, or other calls, can tell. --long runs the whole matrix."""

import os
from itertools import product
from pathlib import Path

import pytest

from harness import clues, target
from harness.target import build, place, valgrind

PROGRAM = "merged_ways.c"
MARKED = {size: place(PROGRAM, str(size)) for size in range(301, 310)}
NEED_NO_SOURCE = [307, 309]


def pytest_generate_tests(metafunc):
    if "level" in metafunc.fixturenames:
        is_whole = metafunc.config.getoption("long") or target.NAME == "amd64"
        cases = product(["gcc", "clang"], ["-O0", "-O2"]) if is_whole else [("gcc", "-O2")]
        metafunc.parametrize("family, level", list(cases))


def lines_named(program):
    log = valgrind("--track=all", "--leak-check=full", program).stderr
    lines = {loss.size: loss.line for loss in reversed(clues.losses(log))}
    # Where the arm's own free has been merged with another's, its `break` is named.
    if lines[304] == f"{PROGRAM}:{target.line_of(PROGRAM, '304') + 1}":
        lines[304] = MARKED[304]
    return lines


def test_each_marked_line_is_named(family, level):
    assert lines_named(build(PROGRAM, level, family=family)) == MARKED


@pytest.mark.targets("amd64")
def test_a_source_that_is_not_the_programs_is_not_used():
    source, text = Path(PROGRAM).absolute(), (target.PROGRAMS / PROGRAM).read_text()
    source.write_bytes(("\ufeff" + text.replace("\n", "\r\n")).encode())
    program = build(source)
    built = program.stat().st_mtime
    assert lines_named(program) == MARKED

    source.unlink()
    without = lines_named(program)
    assert without != MARKED and all(without[size] == MARKED[size] for size in NEED_NO_SOURCE)

    source.write_text(text)
    os.utime(source, (built + 10, built + 10))
    assert lines_named(program) == without

    source.write_text("\n" + text)
    os.utime(source, (built - 10, built - 10))
    assert lines_named(program) == without
