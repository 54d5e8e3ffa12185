"""A function that ends a holder or a block, and forgets a release. --long runs the whole matrix."""

import re
from itertools import product

from harness import leaks, target
from harness.target import build, valgrind

PROGRAM = "teardowns.c"

# By size: the function, and a part of the reason.
FORGOTTEN = {
    201: ("free_node", "frees the holder's other fields, but not node.second"),
    202: ("clear_token", "frees the holder's other fields"),
    204: ("free_label", "releases the holder's other fields"),
    208: ("free_table", "given the block to free"),
    210: ("load_text", "returned without freeing"),
}


def pytest_generate_tests(metafunc):
    is_whole = metafunc.config.getoption("long") or target.NAME == "amd64"
    cases = product(["gcc", "clang"], ["-O0", "-O2"]) if is_whole else [("gcc", "-O2")]
    metafunc.parametrize("family, level", list(cases))


def test_the_teardown_is_named_beside_its_other_releases(family, level):
    program = build(PROGRAM, level, family=family)
    log = leaks.plain(valgrind("--track=all", "--leak-check=full", program).stderr)

    found = {}
    for text in log.split("\n\n"):
        for record in leaks.records(text + "\n")[:1]:
            answer = re.search(r"^ Lost in (\w+).*? \(\S+:(\d+)\): (.*) \(5 \w+\)", text, re.M)
            found[record.direct // record.blocks] = answer
    assert found.keys() == FORGOTTEN.keys(), log
    for size, (function, reason) in FORGOTTEN.items():
        line = target.line_of(PROGRAM, function)
        if (size, target.NAME, family, level) == (201, "arm", "gcc", "-O0"):
            # Its jump table hides the arm's other fields, so the answer is the arm's way out.
            line, reason = target.line_of(PROGRAM, "way_out"), "node.second"
        assert found[size] and found[size][1] == function and reason in found[size][3], log
        assert abs(int(found[size][2]) - line) <= 1, log
