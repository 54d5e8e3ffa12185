"""--track=use: what is never touched, never read or idle, and how large and old blocks are."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from harness import live, report, target, verdict

KEYS = {"untouched": "never_touched", "unread": "never_read", "idle": "idle"}
TAGS = re.findall(r"/\* @(\S+) \*/", (target.PROGRAMS / "uses.c").read_text())
BUILDS = [
    pytest.param("gcc", "-O2", marks=pytest.mark.quick),
    *(
        pytest.param(*build, marks=pytest.mark.long)
        for build in [("gcc", "-O0"), ("clang", "-O0"), ("clang", "-O2")]
    ),
]


def record(*arguments):
    options = ["--track=use", "--profile-file=profile.lw", "--massif-out-file=/dev/null"]
    return re.sub(r"(?m)^==\d+== ", "", target.valgrind(*options, *arguments).stderr)


def idle(*words, path="profile.lw"):
    return json.loads(report.run("idle", "--json", "--lines=10000", *words, path).stdout)


def lines_by_tag(answer):
    """The tagged lines of uses.c that are listed, each with its heading."""
    tags = {f"({target.place('uses.c', tag)})": tag for tag in TAGS}
    return {
        (tags[place], key): line
        for key in KEYS.values()
        for line in answer[key]["lines"]
        if (place := line["line"].split()[-1]) in tags
    }


def as_tagged():
    return {(tag, KEYS[word]) for tag in TAGS if (word := tag.split("-")[0]) in KEYS}


def section(text, heading):
    return re.search(rf"^{heading}: .*\n((?: .*\n)*)", text, re.M)[1]


@pytest.mark.portable
@pytest.mark.parametrize("family, level", BUILDS)
def test_an_idle_cache_is_told_from_a_working_one(family, level, isa):
    log = record(target.build("idle_cache.c", level, *isa, family=family))

    receipts = report.site("idle_cache.c", "add_receipt", "receipt")
    for text in log, report.run("idle", "profile.lw").stdout:
        assert report.sites_in(section(text, "Idle")) == {receipts: (800000, 100)}
        assert "receipts (global)" in section(text, "Idle")
        assert target.place("idle_cache.c", "entry") in section(text, "Idle")
        assert not re.search(r"^Never (touched|read): [1-9]", text, re.M)


@pytest.mark.targets("amd64")
def test_a_finding_says_whether_its_blocks_are_used():
    log = record(target.build("idle_cache.c"))

    for text in log, report.run("summary", "profile.lw").stdout:
        in_use = {"add_receipt" in one: one.split("\n    ")[-1] for one in verdict.findings(text)}
        assert in_use[True] == "Idle for most of the run: 800 KB of them"
        assert in_use[False].startswith("In use: ")


@pytest.mark.parametrize("family, level", BUILDS)
def test_each_way_of_use_is_seen(family, level, isa):
    record(target.build("uses.c", level, *target.runnable(family, level, isa), family=family))

    assert set(lines_by_tag(idle())) == as_tagged()
    since_mark = as_tagged() - {("idle-freed", "idle"), ("idle-until-exit", "idle")}
    since_mark |= {("busy-before-mark", "idle"), ("idle-until-exit", "never_read")}
    assert set(lines_by_tag(idle("late"))) == since_mark


@pytest.mark.portable
@pytest.mark.targets("amd64", "x86", "arm64")
def test_a_watched_heap_gives_the_same_answers():
    """On ARM the ends of these blocks share their stamps with glibc's records."""
    record(target.build("uses.c", "-static"))

    assert set(lines_by_tag(idle())) == as_tagged()


@pytest.mark.portable
def test_a_line_has_its_sizes_and_lifetimes():
    log = record(target.build("uses.c"))

    lines = lines_by_tag(idle())
    mixed = lines["unread-mixed", "never_read"]
    assert [tuple(row.values()) for row in mixed["sizes"]] == [
        (30, 30, 30),
        (1004, 1020, 5),
        (1024, 1040, 5),
    ]
    lifetimes = {row["at_least"]: row["blocks"] for row in mixed["lifetimes"]}
    assert lifetimes == {10: 29, 10000: 10}
    assert mixed["ages"] == [{"at_least": 10**6, "blocks": 1}]
    assert (mixed["bytes"], mixed["freed_soon"]["blocks"]) == (1040, 39)
    assert lines["idle-freed", "idle"]["freed_late"] == {"bytes": 109, "blocks": 1}
    assert list(report.sites_in(section(log, "Never touched")).values()) == [(40 << 20, 1)]
    text = report.run("idle", "100", "profile.lw").stdout
    assert "sizes: 30 of 30 B; 5 of 1,004-1,020 B; 5 of 1,024-1,040 B\n" in text
    assert "lifetimes: 29 of 10-100; 10 of 10K-100K instructions\n" in text


@pytest.mark.once
@pytest.mark.targets("amd64")
def test_dhat_agrees_on_what_was_never_touched_or_never_read():
    program = target.build("uses.c")
    record(program)
    target.valgrind("--dhat-out-file=dhat.json", program, tool="dhat")

    peer = json.loads(Path("dhat.json").read_text())
    theirs = Counter()
    for point in peer["pps"]:
        place = re.search(r"\((uses\.c:\d+)\)$", peer["ftbl"][point["fs"][1]])
        if place and not point["rb"]:
            theirs[place[1], "never_read" if point["wb"] else "never_touched"] += point["tb"]
    ours = {
        (target.place("uses.c", tag), key): line["bytes"] + line["freed_soon"]["bytes"]
        for (tag, key), line in lines_by_tag(idle()).items()
        if key != "idle" and tag != "unread-grown"  # DHAT counts realloc's copy as a read.
    }
    del theirs[target.place("uses.c", "busy-stack"), "never_read"]  # It misses a stack's reads.
    assert ours == theirs


@pytest.mark.portable
def test_a_live_program_says_what_is_idle_since_a_mark_or_a_file():
    with live.start("--track=use", target.build("service.c"), *live.POLL) as service:
        service.do("cache 7")
        whole_run = service.monitor("idle 20")
        service.monitor("profile before.lw")
        service.monitor("mark quiet")
        service.monitor("profile after.lw")
        marked = service.monitor("idle quiet 20")
        service.do("cache 1")
        after_a_line = service.monitor("idle 20")
        unknown = service.monitor("idle loud")

    cache = report.site("service.c", "cache", "cache")
    assert report.sites_in(section(whole_run, "Never touched"))[cache] == (2100, 7)
    assert "cached (global)" in whole_run and "for most of the run" in whole_run
    assert "since mark 'quiet'" in marked and "since mark 'quiet'" in after_a_line
    assert "there is no mark called loud" in unknown
    # The buffers of its input and output are idle until it gets the next line.
    before, after = (re.search(r"Idle: (\S+) B", text)[1] for text in (marked, after_a_line))
    assert report.number(before) >= report.number(after) + 2 * 4096
    assert idle("--since=before.lw", path="after.lw")["idle"]["bytes"] == report.number(before)
    backwards = report.run("idle", "--since=after.lw", "before.lw", status=2)
    assert "not from earlier in the same process" in backwards.stderr
    assert "has no mark called loud" in report.run("idle", "loud", "after.lw", status=2).stderr


@pytest.mark.once
@pytest.mark.targets("amd64")
def test_without_tracking_both_commands_say_what_they_need():
    with live.start(target.build("service.c")) as service:
        assert "--track=use" in service.monitor("idle")
        service.monitor("profile plain.lw")

    assert "needs a run with --track=use" in report.run("idle", "plain.lw", status=2).stderr
