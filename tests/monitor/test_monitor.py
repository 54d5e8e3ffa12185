"""Questioning a live process, with the real vgdb and the real gdb."""

import re
from pathlib import Path

import pytest

from harness import callgrind, live, massif, target
from harness.live import ERROR_PREFIX
from harness.target import build, line_of

LEAK = f"leak (service.c:{line_of('service.c', 'leak')})"
CACHE = f"cache (service.c:{line_of('service.c', 'cache')})"
MB = 1 << 20


@pytest.fixture
def service():
    """Natively, every thread is asleep in a system call when a command comes."""
    with live.start(build("service.c"), *live.POLL) as running:
        yield running
        assert running.do("leak 0") == "0", "the program must run on"
        assert running.finish() == 0


def sites(answer):
    return re.findall(r"([+\d,]+) B (?:\(.*%\) )?in ([-+\d,]+) blocks? from (.*)", answer)


@pytest.mark.portable
def test_top_mark_and_growth(service):
    service.do("cache 1000")
    service.do("leak 100")
    if not target.EMULATOR:
        service.wait_until_asleep()
    assert sites(service.monitor("top 2")) == [
        ("300,000", "1,000", CACHE),
        ("100,000", "100", LEAK),
    ]

    service.monitor("mark first")
    assert "No line holds more" in service.monitor("growth")
    service.do("leak 7")
    service.do("cache 50")
    service.monitor("mark")
    service.do("leak 2")

    assert sites(service.monitor("growth")) == [("+2,000", "+2", LEAK)]
    assert sites(service.monitor("growth first")) == [
        ("+15,000", "+50", CACHE),
        ("+9,000", "+9", LEAK),
    ]
    assert len(sites(service.monitor("growth first 1"))) == 1
    service.do("drop")
    answer = service.monitor("growth first")
    assert sites(answer) == [("+9,000", "+9", LEAK)] and "-291,000 B in -991 blocks" in answer


@pytest.mark.quick
def test_block_stacks_and_threads(service):
    address = int(service.do("leak 1"))

    block = service.monitor(f"block {address + 10:#x}")
    stacks = service.monitor("stacks")
    threads = service.monitor("threads")

    assert f"10 B into a block of 1,000 B at 0x{address:X}" in block
    assert re.findall(r"0x\w+: (\w+)", block) == ["leak", "obey", "main"]
    assert "in no live block" in service.monitor(f"block {address + 1000}")
    _, first, reader = stacks.split("Thread ")
    assert "main (service.c" in first and "wait_for_work" not in first
    assert re.match(r'3 "reader"(.|\n)*poll(.|\n)*wait_for_work .*\n.*worker ', reader)
    assert '9,000 B in 1 block from thread 2 "brief" (ended)' in threads
    assert '7,000 B in 1 block from thread 3 "reader" (LWP' in threads


@pytest.mark.quick
def test_memory_accounts_for_what_is_not_heap(service):
    def rows():
        answer = service.monitor("memory")
        found = re.findall(r"^([a-z ]+?) +([\d,]+) +([\d,]+)$", answer, re.M)
        return answer, {name: [int(n.replace(",", "")) for n in rest] for name, *rest in found}

    service.do("leak 0")  # Its first read allocates a buffer.
    _, before = rows()
    service.do(f"map {32 * MB}")
    service.do("leak 5000")
    answer, after = rows()

    assert after["live blocks"][0] - before["live blocks"][0] == 5000 * 1000
    mapped, resident = (a - b for a, b in zip(after["own mappings"], before["own mappings"]))
    assert mapped == 32 * MB <= resident < 33 * MB
    assert sites(answer)[0][::2] == (
        f"{32 * MB:,}",
        f"map (service.c:{line_of('service.c', 'map')})",
    )
    assert after["thread stacks"][0] > MB and after["files"][0] > MB / 2
    assert after["total"] == [sum(row[i] for row in after.values()) // 2 for i in (0, 1)]
    assert after["total"][1] < 48 * MB  # Valgrind's own memory alone is more than the rest.


@pytest.mark.portable
def test_massifs_commands_write_massifs_files(service):
    service.do("leak 100")

    service.monitor("snapshot")
    (plain,) = massif.read("massif.vgdb.out", whole_run=False).snapshots
    service.monitor("detailed_snapshot with space.ms")
    (detailed,) = massif.read("with space.ms", whole_run=False).snapshots
    service.monitor("a")
    service.monitor("xtmemory")
    service.monitor("xtmemory")

    assert (plain.kind, plain.heap) == ("empty", detailed.heap)
    assert detailed.names_of(100000) == ["leak", "obey", "main"]
    assert massif.read("massif.vgdb.out").peak.heap == detailed.heap
    for number in (1, 2):
        annotated = callgrind.annotate(f"xtmemory.kcg.{service.process.pid}.{number}")
        assert callgrind.costs(annotated, "service.c:leak") == {"curB": 100000, "curBk": 100}


@pytest.mark.portable
def test_mistakes_get_a_message_that_scripts_can_test(service):
    mistakes = ["tpo", "m", "top x", "top 0", "top 1 2", "growth", "growth nowhere", "block"]
    mistakes += [
        "block 0xzz",
        "stacks all",
        "snapshot missing/out",
        "xtmemory %z",
        "all_snapshots /",
    ]

    for command in mistakes:
        assert service.monitor(command).startswith(ERROR_PREFIX), command
    assert "growth [NAME] [N]" in service.monitor("help")


def test_the_programs_own_requests(service):
    service.do("leak 3")

    assert service.do("request") == "3"
    service.do("leak 4")

    assert massif.read("asked.ms", whole_run=False).last.names_of(3000)[0] == "leak"
    assert massif.read("out.ms.1").last.names_of(3000)[0] == "leak"
    assert sites(service.monitor("growth asked")) == [("+4,000", "+4", LEAK)]


def test_requests_do_nothing_outside_valgrind():
    result = target.alone(build("service.c", "-Wall", "-Wextra", "-Werror"), input="request\n")

    assert result.stdout.split() == ["ready", "0"] and not Path("asked.ms").exists()


@pytest.mark.unemulated
def test_gdb_at_a_breakpoint():
    with live.start(build("service.c")) as service:
        service.do("leak 5")
        service.wait_until_asleep()
        vgdb = " ".join([str(target.VALGRIND_BIN / "vgdb"), *service.vgdb_options])
        commands = [f"target remote | {vgdb}", "break cache"]
        commands += [f"shell echo cache 1 > /proc/{service.process.pid}/fd/0", "continue"]
        commands += ["monitor stacks", "monitor top", "monitor nonsense", "detach"]

        answer = live.gdb(Path("service"), commands)

        assert re.search(r"at 0x\w+: cache .*\n.*: obey .*\n.*: main ", answer)
        assert ("5,000", "5", LEAK) in sites(answer)
        assert ERROR_PREFIX in answer
        assert service.answer() == "0"
