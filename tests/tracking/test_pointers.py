"""--track=pointers: where a block was lost, and who stored it. --long runs the whole matrix."""

import json
import re
from collections import Counter
from itertools import product
from xml.etree import ElementTree

import pytest

from harness import clues, leaks, live, report, target
from harness.target import build, place, valgrind

LOST, STORED = "lost_pointers.c", "stored_pointers.cpp"
MISTAKES = 5

# By size: the function, a word of the reason, and whether the line is its tagged one.
WAYS = {
    1001: ("assign", "overwritten", True),
    1002: ("clear", "overwritten", True),
    1003: ("copy_over", "overwritten", True),
    1004: ("store_vector", "overwritten", True),
    1005: ("exchange", "overwritten", True),
    1006: ("read_over", "overwritten", True),
    1007: ("evict", "was freed", True),
    1008: ("evict_by_wrapper", "was freed", True),
    1009: ("shrink", "made smaller", True),
    1010: ("unmap", "unmapped", True),
    2001: ("return_early", "returned", False),
    2002: ("drop_result", "returned", False),
    2003: ("drop_taken", "returned", False),
    2004: ("drop_ring", "returned", False),
    2005: ("jump_past", "longjmp", True),
    2006: ("exit_early", "thread ended", True),
    2007: ("keep_in_thread", "thread ended", True),
    2008: ("loop_on", "went on", False),
}


def pytest_generate_tests(metafunc):
    if "level" not in metafunc.fixturenames:
        return
    if metafunc.config.getoption("long"):
        cases = list(product(["gcc", "clang"], ["-O0", "-O2"]))
    else:
        cases = [("gcc", "-O2")] + ([("clang", "-O0")] if target.NAME == "amd64" else [])
    metafunc.parametrize("family, level", cases)


def check_ways(log, ways=WAYS):
    counts = Counter()
    for loss in clues.losses(log):
        if loss.size in ways:
            function, reason, is_tagged = ways[loss.size]
            assert loss.function == function and reason in loss.how, loss
            assert not is_tagged or loss.line == place(LOST, function), loss
            counts[loss.size] += loss.blocks
    assert counts == dict.fromkeys(ways, MISTAKES)


@pytest.mark.quick
def test_each_way_of_losing_a_block_is_named(family, level):
    ways = WAYS
    if (target.NAME, family, level) == ("arm64", "clang", "-O0"):  # A local gets the old value.
        ways = WAYS | {1005: ("exchange", "returned", False)}

    check_ways(
        valgrind("--track=pointers", "--leak-check=full", build(LOST, level, family=family)).stderr,
        ways,
    )


def test_a_copy_that_is_left_in_a_register_is_no_result():
    program = build("cleared_in_loop.c", "-O0")

    (loss,) = clues.losses(valgrind("--track=pointers", "--leak-check=full", program).stderr)

    assert "overwritten" in loss.how and loss.blocks == 50
    assert loss.line == place("cleared_in_loop.c", "overwritten")


@pytest.mark.targets("amd64")
def test_a_watched_heap_gives_the_same_places():
    check_ways(
        valgrind("--track=pointers", "--leak-check=full", "--heaps=libc", build(LOST)).stderr
    )


@pytest.mark.portable
@pytest.mark.once
def test_the_report_names_the_places_of_a_stripped_program():
    program = build(LOST)
    report.record("--track=pointers", report.take_to_board(program))
    options = ["leaks", f"--debug-dir={program.parent}", "profile.lw"]
    log = report.run(*options, status=None).stdout

    # A tail call has no line. And with no symbol to show one, the holder can seem to be freed by
    # the function that had `empty` skip the field, which is as true an answer.
    skipped = {
        loss.size: ("empty", "does not free", False)
        for loss in clues.losses(log)
        if loss.size in (1007, 1008) and loss.function == "empty"
    }
    tail_calls = {1002: ("clear", "overwritten", False)} | skipped
    check_ways(log, WAYS | tail_calls)
    records = json.loads(report.run(*options, "--json", status=None).stdout)["records"]
    (clue,) = next(row["clues"] for row in records if row["bytes"] == 1001 * MISTAKES)
    assert (clue["kind"], clue["count"]) == ("overwritten", MISTAKES)
    assert clue["stack"][0] == report.site(LOST, "assign", "assign")
    assert "--track" not in log


@pytest.mark.targets("amd64")
def test_the_xml_has_each_place_with_its_stack():
    valgrind("--track=pointers", "--xml=yes", "--xml-file=out.xml", build(LOST))

    errors = ElementTree.parse("out.xml").iter("error")
    (error,) = [e for e in errors if e.findtext("xwhat/leakedbytes") == str(1009 * MISTAKES)]
    assert error.findtext("auxwhat").startswith(f"Lost in shrink ({place(LOST, 'shrink')})")
    functions = [frame.findtext("fn") for frame in error.findall("stack")[1]]
    assert (functions[0], functions[-1]) == ("shrink", "main")


@pytest.mark.targets("amd64")
@pytest.mark.once
def test_a_run_without_tracking_suggests_it_once():
    log = leaks.plain(valgrind("--profile-file=profile.lw", build(LOST)).stderr)
    later = report.run("leaks", "profile.lw", status=None).stdout

    assert "Lost in" not in log + later
    assert "--track=" in log.split("LEAK SUMMARY")[1] and "--track=" in later.splitlines()[-1]


def test_a_pointer_keeps_its_store_as_its_container_moves_it(family, level):
    log = valgrind(
        "--track=pointers", "--leak-check=full", "--why=20", build(STORED, level, family=family)
    ).stderr

    def places(thousands):
        """Of the chain for the blocks of about so many bytes each."""
        for size, count, chain in re.findall(
            r"^([\d,]+) B in (\d+) blocks .* held by\n((?:  .*\n)*)", leaks.plain(log), re.M
        ):
            if leaks.number(size) // int(count) // 100 == thousands // 100 and int(count) > 90:
                return clues.stored_in(chain.splitlines()[-1], "")
        pytest.fail(log)

    tags = {3000: "retry", 3100: "listen", 3200: "promote", 3400: "keep_link", 3500: "add_row"}
    found = {size: places(size) for size in tags}
    assert found == {size: [place(STORED, tag)] for size, tag in tags.items()}
    cycle = re.search(r"lost cycles of\n((?:  .*\n)*)", leaks.plain(log))[1]
    assert all(place(STORED, tag) in cycle for tag in ["own", "point_back"]), cycle
    (thrown,) = [loss for loss in clues.losses(log) if loss.size == 3600]
    assert thrown.line == place(STORED, "throw_past") and "exception" in thrown.how


@pytest.mark.unemulated
@pytest.mark.once
def test_a_live_process_answers_with_places():
    with live.start("--track=pointers", build(LOST), "wait") as service:
        check_ways(service.monitor("leak_check full any") + "\n")
        assert "Lost in assign" in service.monitor("why fill")
