"""A walk of the heap leaves the program as it was, whatever goes wrong in it."""

import os
import re
import resource
import signal
from pathlib import Path

import pytest

from harness import leaks, live, massif, report, target
from harness.target import build, valgrind

STOPPED = "the walk of the heap stopped because"
MEGABYTE = 1 << 20


def limit_address_space():
    resource.setrlimit(resource.RLIMIT_AS, (500 * MEGABYTE,) * 2)


@pytest.mark.native
@pytest.mark.parametrize("small_blocks, is_walked", [(1000, True), (2500000, False)])
def test_a_program_that_took_all_memory_keeps_its_status_and_its_files(small_blocks, is_walked):
    options = ["--profile-file=p.lw", "--massif-out-file=p.ms", "--why=1", "--leak-check=full"]
    limit = limit_address_space if target.WORD == 8 else None

    result = valgrind(
        *options, build("exhausting.c"), str(small_blocks), status=7, preexec_fn=limit
    )

    blocks = int(result.stdout)
    size = 16 * small_blocks + MEGABYTE * (blocks - small_blocks)
    assert massif.read("p.ms").last.heap == size
    assert list(report.sites("--measure=live", path="p.lw").values()) == [(size, blocks)]
    assert (f"{STOPPED} there is not enough memory" not in result.stderr) == is_walked
    assert ("  head (global)" in result.stderr) == is_walked


def failing_in_turn(passes, *arguments):
    *options, command = arguments
    result = valgrind(
        "--debug-fail-allocation=1", *options, build("many_walks.c"), str(passes), *command, status=7
    )
    assert result.stdout == "50 nodes\n"
    return result.stderr


@pytest.mark.portable
@pytest.mark.parametrize(
    "command, answer",
    [
        ("why top 5", "list (global)"),
        ("why growth", "list (global)"),
        ("why random 20", "list (global)"),
        ("why new_node", "list (global)"),
        ("retainers", "by list (global)"),
        ("types", "No live block"),
        ("leak_check full any", "LEAK SUMMARY"),
        ("profile p.lw", "Wrote"),
    ],
)
def test_each_allocation_of_a_commands_walk_fails_in_turn(command, answer):
    passes = 400

    log = failing_in_turn(passes, "--leak-check=no" if "profile" not in command else "-q", [command])

    assert 5 < log.count(STOPPED) < passes, "some walk must get to its end"
    assert answer in log.rpartition(STOPPED)[2]


@pytest.mark.native
def test_each_allocation_of_the_walks_at_the_end_fails_in_turn():
    passes = 250
    files = ["--profile-file=%p.lw", "--massif-out-file=%p.ms", "--retention-file=%p.kcg"]

    log = failing_in_turn(passes, "--why=5", "--leak-check=full", *files, ["types", "fork"])

    _, *children = dict.fromkeys(re.findall(r"^==(\d+)==", log, re.M))
    assert len(children) == passes
    assert f"=={children[0]}== Warning: {STOPPED}" in log
    assert f"=={children[-1]}== Warning" not in log, "some walk must get to its end"
    assert all(Path(f"{child}.ms").exists() for child in children)
