"""Wrappers are found from the run, and constructors are not taken for them."""

import json
import re

import pytest

from harness import recorders, report, target
from harness.target import build, line_of

SOURCE = "found_wrappers.c"
SIZES = 10 * 100 + 10 * 200  # What most lines ask for, in 20 calls.
BYTES = {
    "plain": SIZES,
    "tail": SIZES,
    "layers": SIZES + 20 * 16,
    "guard": SIZES + 20 * 16,
    "rounded": 10 * 112 + 10 * 208,
    "array": SIZES,
    "resized": SIZES,
    "late": 200 * 8 + 400,
    "fixed": 20 * 32,
    "kind": 20 * 48 + 20 * 112,
    "vector": 8 * SIZES,
    "message": SIZES + 20 * 12,
    "buffer": 20 * 8,
    "contents": SIZES,
    "copy": 10 * 40 + 10 * 10,
    "stored": SIZES,
}
EXPECTED = {line_of(SOURCE, tag): size for tag, size in BYTES.items()}
WRAPPERS = {
    *"xmalloc by_tail_call with_header zeroed with_guard".split(),
    *"rounded for_array resized late_second_size".split(),
}


def by_line(*options, source=SOURCE):
    lines = {}
    for label, (size, _) in report.sites(*options).items():
        if found := re.search(rf"{source}:(\d+)", label):
            lines[int(found[1])] = lines.get(int(found[1]), 0) + size
    return lines


def functions(text):
    return {label.split()[0] for label in report.sites_in(text)}


@pytest.mark.quick
def test_wrappers_are_passed_and_constructors_are_not(isa):
    result = report.record(build(SOURCE, *isa))

    assert by_line() == EXPECTED
    assert set(json.loads(report.run("--json", "profile.lw").stdout)["wrappers"]) == WRAPPERS
    assert re.search(r"Wrappers passed over: xmalloc, .* and 4 more", result.log)
    assert "xmalloc" not in functions(re.sub(r"==\d+==", "", result.log))
    assert result.peak.by_top_line(SOURCE) != EXPECTED, "the massif file names the wrappers"


@pytest.mark.long
@pytest.mark.parametrize("family", ["gcc", "clang"])
@pytest.mark.parametrize("level", ["-O0", "-O1", "-O2", "-Os"])
def test_wrappers_at_every_level(isa, family, level):
    report.record(build(SOURCE, level, "-fno-builtin", *isa, family=family))

    assert by_line() == EXPECTED


@pytest.mark.once
def test_wrappers_in_stripped_code():
    program = build(SOURCE)
    report.record(report.take_to_board(program))

    assert by_line(f"--debug-dir={program.absolute().parent}") == EXPECTED


def test_natively_the_constants_of_its_callers_show_a_wrapper(isa):
    source = "constant_sizes.c"
    sizes = {"small": 16 + 40, "large": 16 + 1000, "varying": 16 + 101, "kind": 112 + 176}

    recorders.NATIVE.record(build(source, *isa))

    found = by_line("--measure=total", source=source)
    assert found == {line_of(source, tag): size for tag, size in sizes.items()}


@pytest.mark.once
@pytest.mark.portable
def test_wrappers_of_a_watched_heap_and_in_files():
    result = report.record("--heaps=libc", "--blame=user", build(SOURCE))

    assert result.peak.by_top_line(SOURCE) == EXPECTED


@pytest.mark.once
@pytest.mark.targets("amd64")
def test_wrappers_can_be_shown():
    program = build(SOURCE)
    report.record(program)
    shown = report.run("--skip-wrappers=no", "profile.lw").stdout
    log = report.record("--skip-wrappers=no", program).log

    assert "xmalloc" in functions(shown) and "Wrappers" not in shown
    assert "from xmalloc" in log and "Wrappers" not in log
    assert report.run("profile.lw").stdout == shown


@pytest.mark.once
@pytest.mark.targets("amd64")
def test_rules_change_in_a_live_process():
    commands = [
        "top 50",
        "rule alloc-fn new_vector",
        "top 50",
        "rule --skip-wrappers=no",
        "top 50",
        "rule skip-wrappers=yes",
        "rule remove new_vector",
        "rule ignore-fn=new_of_kind",
        "top 50",
        "rule alloc-obj=libnone*",
        "rule blame=nobody",
        "rule xmalloc",
        "r 1",
    ]
    answers = target.valgrind("-q", build(SOURCE), *commands).stderr.split("@@\n")[1:]
    first, added, with_rule, _, shown, _, removed, _, ignoring, unmatched, *rest = answers

    assert "new_vector" in functions(first) and "xmalloc" not in functions(first)
    assert "alloc-fn=new_vector\n" in added and "new_vector" not in removed
    assert functions(with_rule) == functions(first) - {"new_vector"} | {"use_constructors"}
    assert "xmalloc" in functions(shown)
    assert functions(ignoring) == functions(first) - {"new_of_kind"}
    before, after = (report.number(re.search(r"Live: (\S+)", a)[1]) for a in (first, ignoring))
    assert before - after == BYTES["kind"]
    assert "alloc-obj=libnone* (it matches no frame so far)" in unmatched
    assert "error: blame is caller or user" in rest[0]
    assert "error: a rule starts with alloc-fn" in rest[1]
    assert "error" not in rest[2], "the abbreviation of retainers"
