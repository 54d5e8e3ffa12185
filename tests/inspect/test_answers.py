"""What an inspection says of a program that has grown in a known way."""

import contextlib
import json
import re
from pathlib import Path

import pytest

from harness import inspecting, report, target

pytestmark = pytest.mark.once

UNITS = {"B": 1, "KB": 10**3, "MB": 10**6}


@contextlib.contextmanager
def grown(*lines, debug=False):
    with inspecting.ready(target.build("grown.cpp", debug=debug)) as process:
        for line in lines:
            assert inspecting.tell(process, line) == "done"
        yield process


def inspect(*lines, debug=False, options=()):
    """The process itself where it can be traced, and otherwise its core."""
    with grown(*lines, debug=debug) as process:
        if not target.EMULATOR:
            return inspecting.run(f"--pid={process.pid}", *options).stdout
        core = inspecting.crash(process)
    return inspecting.run(f"--core={core}", f"--sysroot={target.SYSROOT}", *options, "grown").stdout


def chain_under(text, root):
    (chain,) = re.findall(rf"are held by {root} \(global\)\n    -> (.*)", text)
    return chain


def amount(text, words):
    ((number, unit),) = re.findall(rf"^ *([\d.]+) (\w+) +\S+%  {words}$", text, re.M)
    return float(number) * UNITS[unit]


def test_classes_containers_and_text_need_no_debug_info():
    text = inspect("sessions 3000", "queue 20000", "history 8000")

    assert re.match(
        r"Finding 1: \S+ MB in 9,000 blocks, \d+% of the heap, are held by g_sess", text
    )
    sessions = "3,000 x std::map node -> 3,000 x Session -> 3,000 x text"
    assert chain_under(text, "g_sessions") == sessions
    assert chain_under(text, "g_queue").endswith("x std::list node")
    assert "from std::vector storage under g_history (global)" in text
    assert "lost" not in text
    assert [name for name in report.sites(path="inspected.lw") if "vector" in name] == [
        "std::vector storage under g_history (global)"
    ]


def test_debug_info_gives_types_and_fields_though_sizes_are_rounded():
    text = inspect("sessions 3000", "packets 5000", debug=True)

    assert re.match(
        r"std::map<.*> -> 3,000 x Session, field body ", chain_under(text, "g_sessions")
    )
    assert re.fullmatch(
        r"\S+ x Packet, field payload -> \S+ x unsigned char\[\]", chain_under(text, "g_packets")
    )
    types = json.loads(report.run("types", "--json", "inspected.lw").stdout)["types"]
    assert {row["type"]: row["blocks"] for row in types}["Packet"] == 5000


@pytest.mark.portable
def test_lost_cycles_have_their_types():
    text = inspect("cycles 500", "readings 9000")

    (cycles,) = re.findall(r"is in (\d+) cycles: 2 x shared Peer -> back", text)
    assert 495 <= int(cycles) <= 500  # The stack may still point at the last.
    assert f"in {2 * int(cycles):,} blocks, " in text and "of the heap, are lost" in text
    assert "in 9,000 blocks from std::unordered_map node under g_readings (global)" in text
    assert "shared Peer" in report.run("leaks", "inspected.lw", status=1).stdout


@pytest.mark.portable
def test_fragmentation_is_told_from_a_leak():
    text = inspect("fragment 2000")

    assert re.match(r"Finding 1: .* is free memory .* fragmentation, and no leak\n", text)
    assert re.search(r"MB of it is pinned by \S+ blocks of the \d+-byte blocks under g_pins", text)
    assert amount(text, "free memory that the allocator keeps") == pytest.approx(16e6, rel=0.03)


@pytest.mark.unemulated
def test_all_of_the_resident_size_is_accounted_for():
    with grown("packets 20000", "map 30000000") as process:
        text = inspecting.run(f"--pid={process.pid}").stdout
        rollup = Path(f"/proc/{process.pid}/smaps_rollup").read_text()

    (parts,) = re.findall(r"^inspection \S+ \S+ \d (.*)", report.records("inspected.lw"), re.M)
    resident = 1024 * int(re.findall(r"^Rss: +(\d+)", rollup, re.M)[0])
    assert sum(map(int, parts.split())) == pytest.approx(resident, rel=0.002)
    assert amount(text, "other private mappings") == pytest.approx(30e6, rel=0.01)
    assert amount(text, "live blocks") == pytest.approx(20000 * (300 + 3 * target.WORD), rel=0.08)
    assert re.match(r"Finding 1: .* is mapped by the program itself", text)


@pytest.mark.portable
def test_contents_are_shown_only_on_request_and_are_in_no_file():
    assert "hunter2" not in inspect("sessions 100")
    assert inspect("sessions 100", options=["--contents=1"]).count("  hunter2-keysssss\n") == 3
    assert b"hunter2" not in Path("inspected.lw").read_bytes()


@pytest.mark.host
def test_two_inspections_say_what_grew_by_holder_and_by_type():
    with grown("sessions 1000", "queue 5000") as process:
        command = [target.BUILD / "run-in-place", "--inspect", f"--pid={process.pid}"]
        target.run(*command)
        inspecting.tell(process, "sessions 700")
        advice = target.run(*command).stdout.splitlines()[-1]

    files = [f"inspect.{process.pid}.{number}.lw" for number in (1, 2)]
    assert advice == f"To see what has grown: leakwalk-report diff {' '.join(files)}"
    grew = {
        row["line"]: row["blocks"]
        for row in json.loads(report.run("diff", "--json", *files).stdout)["grew"]
    }
    sorts = "text", "Session", "std::map node"
    assert grew == {f"{sort} under g_sessions (global)": 700 for sort in sorts}
    by_holder = report.run("diff", "--by=holder", *files).stdout
    assert re.search(
        r"Grew:\n  g_sessions \(global\) retains \S+ B more, in \+2,100 blocks", by_holder
    )


@pytest.mark.host
def test_every_command_opens_the_file():
    text = inspect("sessions 1000", "cycles 10")

    assert text.startswith(report.run("summary", "inspected.lw").stdout)
    for command in "top why retainers massif callgrind folded heapsnapshot".split():
        assert "g_sessions" in report.run(command, "inspected.lw").stdout, command
    assert re.search(r"in 1,000 blocks.* Session\n", report.run("types", "inspected.lw").stdout)
    report.run("pprof", "-o", "profile.pb.gz", "inspected.lw")
    assert "Session under g_sessions" in target.run("zcat", "profile.pb.gz").stdout
    assert "no 'total' measure" in report.run("--measure=total", "inspected.lw", status=2).stderr
