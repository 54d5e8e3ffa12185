"""The commands and options of leakwalk-report 0.1.0, and the files that each release wrote.

Each format-N.lw in tests/profiles is of measures.c, and was written by the first release of its
format. test_released_files.py has the others.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

from harness import callgrind, chromium, leaks, live, measures, pprof, report, target
from harness.report import sites_in
from harness.target import build

pytestmark = [pytest.mark.targets("amd64"), pytest.mark.once, pytest.mark.quick]
PROFILES = target.SOURCE / "tests" / "profiles"
FORMAT_1, FORMAT_2 = PROFILES / "format-1.lw", PROFILES / "format-2.lw"

# Where the tags of measures.c were when each file was written.
FIRST_LINES = dict(
    wrapper=22, cache=31, scratch=41, first=50, second=51, head=61, tail=63, inside=65
)
LINES = dict.fromkeys([FORMAT_1, FORMAT_2, PROFILES / "format-3.lw"], FIRST_LINES)


def at(function, tag):
    return f"{function} (measures.c:{LINES[FORMAT_1][tag]})"


def output(*arguments, **options):
    return report.run(*arguments, FORMAT_1, **options).stdout


def folded(*options):
    rows = (line.rsplit(" ", 1) for line in output("folded", *options).splitlines())
    return {stack: int(size) for stack, size in rows}


@pytest.mark.parametrize("path", sorted(PROFILES.glob("format-?.lw")), ids=lambda path: path.name)
def test_a_file_of_each_released_format_still_opens_whole(path):
    measures.check(path, LINES[path].get)
    assert report.as_massif(path=path).peak.heap == 85300
    assert "  cache (global)\n" in report.run("why", path).stdout


def test_top():
    largest = {at("spike", "first"): (70000, 1), at("spike", "second"): (9000, 1)}

    assert sites_in(output("top", "--lines=2")) == sites_in(output("--lines=2")) == largest
    assert sites_in(output("--measure=garbage")) == {}
    assert "main (measures.c:82)" in output("--callers=1") and "main (" not in output()
    assert report.run("-", input=FORMAT_1.read_text()).stdout == output()


def test_why():
    answer = output("why")

    root, link = leaks.chain(answer, f"5,000 B in 10 blocks from {at('remember', 'cache')}")
    assert root == "cache (global)" and "9 x 500 B" in link
    assert leaks.chain(answer, "600 B in 1 block") == ["inside (global)"]
    assert re.search(r"600 B .*possibly lost", answer)
    assert f"lost: 300 B from {at('xmalloc', 'wrapper')}" in leaks.chain(answer, "700 B in 2")[0]


def test_the_questions_that_need_a_graph():
    def ask(*words, **options):
        return report.run(*words, FORMAT_2, **options).stdout

    found = json.loads(ask("leaks", "--json", status=1))
    block = re.search(r"500 B at (0x\w+)", ask("retainers"))[1]

    assert [found["totals"][kind]["bytes"] for kind in ("definite", "indirect")] == [300, 400]
    assert leaks.retained(ask("retainers"))["cache (global)"] == 5000
    assert "cache (global)" in ask("who-points-at", block) and "cache" in ask("why", block)
    assert leaks.chain(ask("why", "--types=no", "remember"), "5,000 B")[0] == "cache (global)"
    assert "6,300 B" in ask("types")
    assert json.loads(ask("heapsnapshot"))["snapshot"]["node_count"] > 13


def test_diff():
    early = f"{FORMAT_1}@9"  # The cache has 6 of its 10 blocks.

    assert sites_in(output("diff", FORMAT_1)) == {}
    assert sites_in(output("diff", early))[at("remember", "cache")][0] == 2000
    output("diff", "--fail-above=2000", early, status=0)
    output("diff", "--fail-above=1K", early, status=1)


def test_massif():
    records = re.findall(r"^snapshot (\w+) (\d+) (\d+) (\d+) (\d+)", FORMAT_1.read_text(), re.M)

    found = report.as_massif(path=FORMAT_1)
    merged = report.as_massif("--threshold=8", path=FORMAT_1)

    assert [(s.kind, s.time, s.heap, s.extra, s.stack_bytes) for s in found.snapshots] == [
        (kind.replace("plain", "empty"), *map(int, numbers)) for kind, *numbers in records
    ]
    assert (found.header["cmd"], found.header["time_unit"]) == ("./measures", "i")
    assert [frame.line for frame in found.last.stack_of(400)] == [22, 63, 79]
    assert [held for _, held in merged.peak.stacks] == [70000, 9000, 6300]


def test_callgrind():
    output("callgrind", "--output=out.kcg")

    annotated = callgrind.annotate("out.kcg", "--inclusive=yes", "--auto=no")

    totals = {"peakB": 85300, "curB": 6300, "totB": 145300, "tmpB": 69000, "leakB": 700}
    assert totals.items() <= callgrind.costs(annotated, "measures.c:main").items()
    assert callgrind.costs(annotated, "measures.c:spike")["peakB"] == 79000


def test_pprof():
    for index, function, value in [
        ("peak_space", "spike", 79000),
        ("inuse_space", "remember", 5000),
        ("alloc_space", "scratch", 60000),
        ("temporary_space", "spike", 9000),
        ("leaked_space", "lose", 700),
    ]:
        assert pprof.top("-unit=B", f"-sample_index={index}", path=FORMAT_1)[function][1] == value
    assert pprof.top("-alloc_objects", path=FORMAT_1)["scratch"] == (0, 30)


def test_html():
    output("html", "-o", "page.html")

    with chromium.start(Path("chromium").absolute()) as browser:
        browser.get(Path("page.html").absolute().as_uri())
        browser.find_element("xpath", "//body//*[not(self::script)][text()='cache (global)']")
        text = browser.find_element("tag name", "body").text

    assert re.search(rf"{re.escape(at('spike', 'first'))}\s+70,000\s", text)


def test_folded_and_the_rules_of_blame():
    Path("rules").write_text("xmalloc\n")
    others = {"main;spike": 79000, "main;remember": 5000}

    assert folded() == {**others, "main;lose;xmalloc": 700, "main;lose": 600}
    for rule in ("--alloc-fn=xm*", "--alloc-fns-file=rules"):
        assert folded(rule) == {**others, "main;lose": 1300}
    assert folded("--skip-frames=3,amd64:1") == {"main": 84600, "main;lose": 700}
    assert folded("--alloc-obj=measures") == {"main": 85300}
    assert folded("--depth=1", "--measure=live") == {"remember": 5000, "xmalloc": 700, "lose": 600}


def test_options_that_need_more_than_the_stored_file_has():
    program = build("blame.cpp", "-O0", "-fno-builtin")
    stripped = report.take_to_board(program)
    report.record(stripped)
    Path("builds").mkdir()
    in_sysroot = Path(f"root{stripped}")
    in_sysroot.parent.mkdir(parents=True)
    shutil.copy(program, in_sysroot)
    program.rename("builds/any")

    user = report.as_massif("--debug-dir=builds", "--blame=user").last
    short = report.as_massif("--sysroot=root", "--blame=caller", "--shorten-templates=yes").last

    assert user.names_of(6007) == ["main"]
    assert short.stack_of(6007)[-2].function.startswith("std::vector<>::vector(")


def test_the_options_of_leaks():
    def records(*options, status=1):
        return json.loads(report.run("leaks", "--json", *options, FORMAT_2, status=status).stdout)

    Path("a.supp").write_text("{\na\nMemcheck:Leak\nfun:malloc\nfun:xmalloc\n}\n")
    shown = ["--show-leak-kinds=indirect,reachable", "--errors-for-leak-kinds=none"]

    assert [one["bytes"] for one in records("--suppressions=a.supp")["records"]] == [600]
    assert [one["bytes"] for one in records(*shown, status=0)["records"]] == [400, 5000]
    assert {len(one["stack"]) for one in records("--num-callers=2")["records"]} == {1}


def test_two_files_of_one_process():
    with live.start(build("promised.c"), "serve") as service:
        for name in ("old.lw", "new.lw"):
            service.do("")
            service.monitor(f"profile {name}")

    by_holder = json.loads(report.run("diff", "--by=holder", "--json", "old.lw", "new.lw").stdout)
    since = report.run("why", "--since=old.lw", "new.lw").stdout
    summed = report.run("diff", "old.lw", "old.lw", "to", "new.lw", "new.lw").stdout

    assert {row["holder"]: row["bytes"] for row in by_holder["grew"]}["cache (global)"] == 5000
    assert "5,000 B in 10 blocks from remember" in since and "from reserve" not in since
    assert re.search(r"\+10,000 B .*from remember", summed)
    report.run("diff", "--measure=descriptors", "--fail-above=0", "old.lw", "new.lw", status=1)


def test_the_page_takes_source_only_from_the_folder_that_is_named():
    def page(*options):
        return report.run("html", *options, "profile.lw").stdout

    report.record(build("measures.c"))
    Path("empty").mkdir()

    assert len(page(f"--source-dir={target.PROGRAMS}")) > len(page("--source-dir=empty")) + 300
    assert len(page()) == pytest.approx(len(page("--source-dir=empty")), abs=50)


def test_what_was_freed():
    report.record("--xtree-memory=full", build("measures.c"))

    assert sorted(report.sites("--measure=freed").values()) == [(9000, 1), (60000, 30), (70000, 1)]


def test_help_version_and_the_status_of_an_error():
    assert "--measure" in report.run("--help").stdout
    assert re.match(r"leakwalk-report \d+\.\d+", report.run("--version").stdout)
    assert "missing" in report.run("missing", status=2).stderr
