"""The monitor commands of release 0.1.0, with their words and abbreviations.

A new command must not take an abbreviation away. The sizes are in the header of questioned.cpp.
"""

import re
from pathlib import Path

import pytest

from harness import callgrind, leaks, live, massif, report, target
from harness.report import sites_in

pytestmark = [pytest.mark.portable, pytest.mark.quick]
GROWN, NOTES = (report.site("questioned.cpp", "grow()", tag) for tag in ("grown", "notes"))
HEURISTICS = {"stdstring": 1001, "length64": 1002, "newarray": 1024, "multipleinheritance": 1008}

# A bar follows the shortest form of each.
COMMANDS = """h|elp s|napshot d|etailed_snapshot a|ll_snapshots x|tmemory p|rofile to|p ma|rk
    g|rowth b|lock st|acks th|reads me|mory l|eak_check why| who|_points_at r|etainers ty|pes
    sa|mple su|mmary ru|le i|dle"""
LEAK_WORDS = """f|ull s|ummary x|tleak k|inds r|eachable p|ossibleleak d|efiniteleak h|euristics
    i|ncreased c|hanged a|ny u|nlimited l|imited n|ew"""


@pytest.fixture
def service():
    with live.start(target.build("questioned.cpp")) as running:
        running.do("g")
        yield running


@pytest.fixture(params=["whole", "shortest"])
def ask(request, service):
    """Sends a command with its name, and leak_check's words, at one length."""

    def spell(word, forms):
        form = {form.replace("|", ""): form for form in forms.split()}.get(word, word)
        return form.split("|")[0] if request.param == "shortest" else word

    def send(command, *arguments):
        name, *words = command.split()
        if name == "leak_check":
            words = [spell(word, LEAK_WORDS) for word in words]
        answer = service.monitor(" ".join([spell(name, COMMANDS), *words, *arguments]))
        assert live.ERROR_PREFIX not in answer
        return answer

    return send


def test_commands_that_write_files(service, ask):
    pid = service.process.pid
    for name in ("snapshot", "detailed_snapshot", "all_snapshots", "xtmemory", "profile"):
        ask(name, f"by {name}")
        ask(name)

    (plain,), (detailed,) = (
        massif.read(f"by {name}", whole_run=False).snapshots
        for name in ("snapshot", "detailed_snapshot")
    )
    assert (plain.root, plain.heap) == (None, detailed.heap)
    assert detailed.names_of(90000)[0] == "grow"
    for path in ("by all_snapshots", "massif.vgdb.out"):
        timeline = massif.read(path).snapshots
        assert (timeline[0].heap, timeline[-1].heap) == (0, plain.heap)
    for path in ("by xtmemory", *Path().glob(f"xtmemory.kcg.{pid}.*")):
        assert callgrind.costs(callgrind.annotate(path), ":grow")["curB"] == 90011
    (numbered,) = Path().glob(f"leakwalk.out.{pid}.*")
    for path in ("by profile", numbered):
        assert report.sites("--measure=reachable", path=path)[GROWN] == (90000, 3)
    assert len(list(Path().glob("xtmemory.kcg.*"))) == 1


def test_commands_that_list(service, ask):
    note = int(service.do("w"), 16)

    assert sites_in(ask("top"))[GROWN] == (90000, 3)
    assert sites_in(ask("top 1")) == {GROWN: (90000, 3)}
    ask("mark first")
    service.do("g")
    ask("mark")
    service.do("g")
    assert sites_in(ask("growth")) == {GROWN: (90000, 3), NOTES: (11, 1)}
    assert sites_in(ask("growth 1")) == {GROWN: (90000, 3)}
    assert sites_in(ask("growth first")) == {GROWN: (180000, 6), NOTES: (22, 2)}
    assert sites_in(ask("growth first 1")) == {GROWN: (180000, 6)}
    for address in (hex(note + 7), str(note + 7)):
        answer = ask("block", address)
        assert "40 B" in answer and target.place("questioned.cpp", "note") in answer
    assert re.search(r"serve.*\n.*main", ask("stacks"))
    ask("snapshot now")
    heap = massif.parse("now").last.heap
    assert re.search(rf"{heap:,} B .*thread 1\b", ask("threads"))
    assert re.search(rf"live blocks +{heap:,} ", ask("memory"))
    assert set(COMMANDS.replace("|", "").split()) <= set(ask("help").split())


def test_the_verdict_and_the_rules(ask):
    assert "700 B" in ask("summary")
    assert "alloc-fn=grow" in ask("rule alloc-fn=grow") and "alloc-fn=grow" in ask("rule")
    assert GROWN not in sites_in(ask("top"))
    ask("rule remove grow")
    assert sites_in(ask("top"))[GROWN] == (90000, 3)
    for setting in ("skip-wrappers=no", "blame=caller", "skip-frames=1", "alloc-obj=libm*"):
        assert setting in ask("rule", setting)
    ask("rule skip-frames=0")
    ask("rule ignore-fn=grow")
    assert GROWN not in sites_in(ask("top"))


def test_commands_that_walk(service, ask):
    note = service.do("w")

    assert leaks.chain(ask("why", note), "40 B") == ["note (global)"]
    assert "note (global)" in ask("why take_note") and "grown" not in ask("why take_note")
    for command in ("why", "why top", "why top 1"):
        assert leaks.chain(ask(command), "90,000 B") == ["grown (global)"]
    assert "inside" in ask("why top 20") and "inside" not in ask("why top 1")
    for command in ("why random", "why random 100", "why random 100 7"):
        assert "grown (global)" in ask(command)
    assert ask("why random 1000 7") == ask("why random 1000 7") != ask("why random 1000 8")
    ask("mark first")
    service.do("g")
    for command in ("why growth", "why growth first"):
        assert f"notes+{target.WORD} (global)" in ask(command) and "inside" not in ask(command)
    assert "grown (global)" in ask("why growth first 1")
    assert "notes" not in ask("why growth first 1")
    assert "note (global)" in ask("who_points_at", note)
    assert leaks.retained(ask("retainers"))["grown (global)"] == 180000
    assert leaks.retained(ask("retainers 1")) == {"grown (global)": 180000}
    assert re.search(r"1,008 B .*Both\n(.*\n)*.*504 B .*Plain", ask("types"))
    assert "Both" in ask("types 1") and "Plain" not in ask("types 1")
    assert "n" * 16 in ask("sample take_note")


def test_the_words_of_leak_check(service, ask):
    def sizes(words, *arguments):
        answer = ask(f"leak_check {words}", *arguments)
        return set(leaks.kind_by_size(re.sub(r" \([-+][\d,]+\)", "", answer)))

    assert sizes("") == {300, 400}
    assert sizes("increased") == sizes("new") == set()
    assert sizes("any definiteleak") == {300}
    assert sizes("any kinds", "indirect") == {400}
    assert sizes("any reachable") >= {300, 400, 40, 90000}
    assert len(sizes("any reachable limited 2")) == 2
    assert sizes("any limited 1 unlimited summary full") == {300, 400}
    assert sizes("any possibleleak heuristics none") == {300, 400, *HEURISTICS.values()}
    for name, size in HEURISTICS.items():
        doubted = sizes(f"any kinds possible heuristics {name}")
        assert set() < doubted <= set(HEURISTICS.values()) - {size}
    summary = ask("leak_check summary any")
    assert "loss record" not in summary and leaks.summary(summary)["definitely lost"] == 300

    service.do("g")
    assert re.search(r"180,000 \(\+90,000\) bytes", ask("leak_check reachable increased"))
    service.do("d")
    assert re.search(r"90,000 \(-90,000\) bytes", ask("leak_check reachable changed"))
    ask("leak_check xtleak any")
    (tree,) = Path().glob("xtleak.kcg.*")
    assert callgrind.costs(callgrind.annotate(tree), ":lose")["DB"] == 700
