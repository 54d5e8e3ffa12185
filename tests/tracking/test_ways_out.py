"""The way out that lost a block, and how sure that is. --long runs the whole matrix."""

import json
import re
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import clues, leaks, report, target
from harness.target import build, place, valgrind

PROGRAM = "ways_out.c"

# By size: the function, and a word of the reason.
WAYS = {
    101: ("one_of_four", "returned"),
    102: ("skip_round", "went on"),
    103: ("inlined", "returned"),
    104: ("empty_parcel", "other fields"),
    105: ("consume", "given the block"),
    106: ("fill", "local of its caller"),
    107: ("hand_in", "overwritten"),
}


def pytest_generate_tests(metafunc):
    if "level" in metafunc.fixturenames:
        is_whole = metafunc.config.getoption("long") or target.NAME == "amd64"
        cases = product(["gcc", "clang"], ["-O0", "-O2"]) if is_whole else [("gcc", "-O2")]
        metafunc.parametrize("family, level", list(cases))


def line_of(text):
    return int(text.split(":")[1])


def check(log, ways, blocks):
    """A jump can have no code. Then the condition is named, a line away."""
    found = {}
    for loss in clues.losses(log):
        if loss.size in ways:
            function, reason = ways[loss.size]
            assert loss.function == function and reason in loss.how and loss.grade, loss
            assert abs(line_of(loss.line) - line_of(place(PROGRAM, function))) <= 1, loss
            found[loss.size] = found.get(loss.size, 0) + loss.blocks
    assert found == dict.fromkeys(ways, blocks)


@pytest.mark.quick
def test_each_way_out_is_named(family, level):
    log = valgrind(
        "--track=pointers", "--leak-check=full", build(PROGRAM, level, family=family)
    ).stderr

    check(log, WAYS, 5)


def test_one_leak_in_one_run_is_enough():
    log = valgrind("--track=pointers", "--leak-check=full", build(PROGRAM), "once").stderr

    # Only blocks that were freed tell a stale copy from the owner's pointer.
    check(log, {size: way for size, way in WAYS.items() if size != 107}, 1)
    (loss,) = [loss for loss in clues.losses(log) if loss.size == 101]
    assert (loss.line, loss.grade) == (place(PROGRAM, "one_of_four"), "sure")
    others = re.search(r"Lost in one_of_four.*?ways out free it at lines (.*?)\n", log, re.S)[1]
    for tag in ["first_free", "last_free"]:
        assert str(line_of(place(PROGRAM, tag))) in re.findall(r"\d+", others)


@pytest.mark.targets("amd64")
def test_the_grade_and_the_evidence_are_in_every_format():
    options = ["--xml=yes", "--xml-file=out.xml", "--profile-file=profile.lw"]
    valgrind("--track=pointers", *options, build(PROGRAM))

    texts = [text.text for text in ElementTree.parse("out.xml").iter("auxwhat")]
    answer = next(at for at, text in enumerate(texts) if "Lost in one_of_four" in text)
    assert texts[answer].endswith("[sure]") and "other ways out free it" in texts[answer + 1]
    check(report.run("leaks", "profile.lw", status=1).stdout, WAYS, 5)
    records = json.loads(report.run("leaks", "--json", "profile.lw", status=1).stdout)["records"]
    (clue,) = next(row["clues"] for row in records if row["bytes"] == 101 * 5)
    assert (clue["grade"], clue["evidence"]) == (
        "sure",
        [texts[answer + 1]],
    )
    assert clue["variable"] == "text" and "without freeing text (" in texts[answer]
    (clue,) = next(row["clues"] for row in records if row["bytes"] == 104 * 5)
    assert clue["variable"] == "parcel.stamp"
    assert any("other fields, but not parcel.stamp (" in text for text in texts)


@pytest.mark.targets("amd64")
def test_a_stripped_run_gets_its_lines_later():
    program = build(PROGRAM)
    report.record("--track=pointers", report.take_to_board(program))

    log = report.run("leaks", f"--debug-dir={program.parent}", "profile.lw", status=1).stdout

    check(leaks.plain(log), {size: WAYS[size] for size in [101, 104, 105]}, 5)


@pytest.mark.portable
def test_a_frame_that_is_watched_for_references_still_has_its_way_out():
    Path("short.c").write_text(
        "#include <stdlib.h>\n"
        "void *volatile seen;\n"
        "void *make(void) { int *count = malloc(8); *count = 1; ++*count; return count; }\n"
        "int use(void) { return make() != seen; }\n"
        "int main(void) { return !use(); }\n"
    )
    log = valgrind("--track=all", build(Path("short.c").absolute(), "-O0")).stderr
    assert "Lost in use" in log and "longjmp" not in log


@pytest.mark.targets("arm")
def test_a_conditional_return_is_a_way_out():
    """clang ends these two functions early with a `pop` that has a condition."""
    program = build(PROGRAM, "-O2", family="clang")
    log = valgrind("--track=pointers", "--leak-check=full", program).stderr

    check(log, {size: WAYS[size] for size in (101, 105)}, 5)
