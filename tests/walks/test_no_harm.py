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


@pytest.mark.unemulated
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
        "--debug-fail-allocation=1",
        *options,
        build("many_walks.c"),
        str(passes),
        *command,
        status=7,
    )
    assert result.stdout == "50 nodes\n"
    return result.stderr


@pytest.mark.portable
@pytest.mark.once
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

    log = failing_in_turn(
        passes, "--leak-check=no" if "profile" not in command else "-q", [command]
    )

    assert 5 < log.count(STOPPED) < passes, "some walk must get to its end"
    assert answer in log.rpartition(STOPPED)[2]


@pytest.mark.targets("amd64")
@pytest.mark.once
def test_each_allocation_of_the_walks_at_the_end_fails_in_turn():
    passes = 420
    files = ["--profile-file=%p.lw", "--massif-out-file=%p.ms", "--retention-file=%p.kcg"]

    log = failing_in_turn(passes, "--why=5", "--leak-check=full", *files, ["types", "fork"])

    _, *children = dict.fromkeys(re.findall(r"^==(\d+)==", log, re.M))
    assert len(children) == passes
    assert f"=={children[0]}== Warning: {STOPPED}" in log
    assert f"=={children[-1]}== Warning" not in log, "some walk must get to its end"
    assert all(Path(f"{child}.ms").exists() for child in children)
    files = [f"{child}.lw" for child in children]
    one = report.sites("--measure=live", path=files[-1])
    assert report.sites("--measure=live", *files[1:], path=files[0]) == {
        line: (passes * size, passes * blocks) for line, (size, blocks) in one.items()
    }
    assert one


def resident(service):
    pages = Path(f"/proc/{service.process.pid}/statm").read_text().split()[1]
    return int(pages) * os.sysconf("SC_PAGE_SIZE")


def in_ram(service):
    return leaks.number(re.search(r"^total +\S+ +(\S+)", service.monitor("memory"), re.M)[1])


def test_untouched_pages_stay_untouched_and_written_ones_are_read():
    with live.start(build("sparse.c")) as service:
        before = resident(service), in_ram(service), service.do("")

        kinds = leaks.kind_by_size(service.monitor("leak_check full any kinds all"))

        assert resident(service) - before[0] < 30 * MEGABYTE
        assert in_ram(service) - before[1] < 10 * MEGABYTE
        assert service.do("") == before[2]
        assert [kinds[size] for size in range(1001, 1009)] == ["still reachable"] * 8


@pytest.mark.targets("amd64")
@pytest.mark.once
@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGINT])
def test_a_long_walk_shows_progress_and_yields_to_a_signal(sent):
    with live.start("--leak-check=no", build("endless_walk.c")) as service:
        service.send("")
        live.wait_until(lambda: "Walking the heap" in service.log)

        service.process.send_signal(sent)

        assert service.process.wait(target.TIMEOUT) == -sent
        assert f"{STOPPED} of {sent.name}" in service.log
        assert massif.read("out.ms").last.heap > 0
