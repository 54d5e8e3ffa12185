"""The requests of memcheck.h, made by leak_requests.c."""

import re
from pathlib import Path

import pytest

from harness import leaks, target
from harness.leaks import TOOLS
from harness.target import valgrind

pytestmark = pytest.mark.needs("gdb and memcheck.h")

COUNTS = """\
none 0/0 0/0 0/0 0/0
full 120/2 500/1 4000/1 0/0
full 240/4 500/1 4000/1 0/0
added 540/5 500/1 4000/1 0/0
changed 540/5 0/0 4000/1 0/0
new 840/6 0/0 4000/1 0/0
new 1140/7 0/0 4000/1 0/0
quick 1140/7 0/0 0/0 0/0
"""


def program(*flags):
    return target.build("leak_requests.c", "-fno-builtin", "-idirafter", "/usr/include", *flags)


def headlines_by_step(log):
    text = leaks.plain(log).replace("in new loss record", "in loss record")
    steps = re.split(r"\*\*\d+\*\* after \w+\n", text)
    return [re.findall(r"^\d.* in loss record.*", step, re.M) for step in steps]


@pytest.mark.quick
def test_counts_and_records(isa):
    ours, *peers = (valgrind("--leak-check=no", program(*isa), tool=tool) for tool in TOOLS)

    steps = headlines_by_step(ours.stderr)
    assert ours.stdout == COUNTS
    assert [[line.split(" bytes")[0] for line in step] for step in steps[3:]] == [
        ["300 (+300)"],
        ["0 (-500)"],
        ["300 (+300)"],
        [],
        [],
        [],
    ]
    assert ours.stderr.count("LEAK SUMMARY") == 7 and "Warning" not in ours.stderr
    for theirs in peers:
        known = None if target.VERSION >= (3, 21) else 5  # Before that, it has no check for new.
        assert theirs.stdout == COUNTS
        assert headlines_by_step(theirs.stderr)[:known] == steps[:known]


@pytest.mark.portable
@pytest.mark.parametrize("tool", TOOLS)
def test_suppressions_errors_and_options_that_change(tool):
    Path("a.supp").write_text("{\na\nMemcheck:Leak\nfun:malloc\nfun:lose_one\n}\n")
    options = ["-q", "--leak-check=no", "--suppressions=a.supp", "--error-exitcode=9", program()]
    changes = ["--errors-for-leak-kinds=none", "--show-leak-kinds=indirect", "--leak-check=full"]
    if tool == "leakwalk":  # Memcheck takes a bad set to be an empty one.
        changes += ["--leak-check=bad", "--show-leak-kinds=bad"]

    usual = valgrind(*options, tool=tool, status=9)
    changed = valgrind(*options, *changes, tool=tool)

    assert usual.stdout.endswith("quick 240/4 0/0 0/0 900/3\n")
    assert "LEAK SUMMARY" not in usual.stderr
    at_exit = headlines_by_step(changed.stderr)[-1]
    assert len(at_exit) == 1 and at_exit[0].startswith("40 bytes in 2 blocks are indirectly")


@pytest.mark.portable
@pytest.mark.parametrize("option", ["--debug-fail-allocation=1", "--pages-as-heap=yes"])
def test_a_check_with_no_answer_is_not_counted_as_no_leaks(option):
    result = valgrind("-q", option, program())

    assert result.stdout.splitlines()[1] == "full" + " 999999999/999999999" * 4
    assert "the latest leak check gave no answer" in result.stderr
