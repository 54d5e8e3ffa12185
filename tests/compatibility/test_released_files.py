"""Files that the first release of --track, --native, --pid and --sample wrote, of promised.c.

That program's header has the figures. Each command must open each file whole.
"""

import json
import re

import pytest

from harness import callgrind, leaks, pprof, report, target

pytestmark = [pytest.mark.targets("amd64"), pytest.mark.once, pytest.mark.quick]
PROFILES = target.SOURCE / "tests" / "profiles"
TRACKED, SAMPLED = PROFILES / "format-3-tracked.lw", PROFILES / "format-3-sampled.lw"
EXACT = sorted(set(PROFILES.glob("format-?-*")) - {SAMPLED})
RESERVED = 64 << 16
LIVE = {"reserve": RESERVED, "remember": 5000, "tag": 600, "make_item": 400, "prepare": 300}


def for_each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


def as_json(*arguments, **options):
    return json.loads(report.run(*arguments, "--json", **options).stdout)


def by_function(measure, path, unit="bytes"):
    lines = as_json("top", f"--measure={measure}", path)["lines"]
    return {row["line"].split()[0]: row[unit] for row in lines}


@for_each(EXACT)
def test_every_measure_is_whole(path):
    assert by_function("live", path) == LIVE
    assert by_function("peak", path) == LIVE | {"scratch": 2000}
    assert by_function("total", path) == LIVE | {"scratch": 60000, "make_item": 800}
    assert by_function("temporary", path) == {"scratch": 60000, "make_item": 400}
    assert by_function("leaked", path) == {"make_item": 400, "prepare": 300}
    assert by_function("mapped", path)["acquire"] == 1 << 20
    assert by_function("descriptors", path, "descriptors") == {"acquire": 3}
    assert by_function("unjoined", path, "threads") == {}
    assert "acquire" not in by_function("mapped-files", path)


@for_each(EXACT)
def test_the_graph_is_whole(path):
    totals = as_json("leaks", path, status=1)["totals"]
    retainers = as_json("retainers", path)
    snapshot = json.loads(report.run("heapsnapshot", path).stdout)

    assert (totals["definite"]["bytes"], totals["possible"]["bytes"]) == (700, 600)
    assert leaks.retained(report.run("retainers", path).stdout)["spare (global)"] == RESERVED
    assert leaks.chain(report.run("why", path).stdout, "5,000 B")[0] == "cache (global)"
    pointers = as_json("who-points-at", retainers["blocks"][0]["address"], path)["pointers"]
    assert [pointer["root"] for pointer in pointers] == ["cache (global)"]
    assert f"{sum(LIVE.values()):,} B" in report.run("types", path).stdout
    assert "cache (global)" in snapshot["strings"] and snapshot["snapshot"]["node_count"] > 86


@for_each([*EXACT, SAMPLED])
def test_the_commands_that_need_no_graph(path):
    reserved = pytest.approx(RESERVED, rel=0.001 if path == SAMPLED else 0)
    report.run("callgrind", "-o", "out.kcg", path)
    folded = report.run("folded", path).stdout

    assert by_function("live", path)["reserve"] == reserved
    assert max(held for _, held in report.as_massif(path=path).peak.stacks) == reserved
    assert callgrind.costs(callgrind.annotate("out.kcg"), ":reserve")["curB"] == reserved
    assert pprof.top("-unit=B", "-inuse_space", path=path)["reserve"][1] == reserved
    assert int(re.search(r"do_round;reserve (\d+)", folded)[1]) == reserved
    assert as_json("summary", path)["command"].startswith("./promised")
    assert as_json("diff", path, path)["grew"] == []
    assert as_json("diff", f"{path}@0", path)["bytes_after"] >= RESERVED
    assert report.run("html", path).stdout.lower().startswith("<!doctype html>")


def test_what_was_tracked_is_whole():
    lost = report.run("leaks", TRACKED, status=1).stdout
    idle = as_json("idle", TRACKED)

    assert "Lost in overwrite (" in lost and "10 references taken in audit (" in lost
    assert "stored in remember (" in report.run("why", TRACKED).stdout
    assert idle["never_read"]["bytes"] == 5000
    assert idle["never_touched"]["bytes"] == RESERVED + 600 + 300


def test_a_file_says_what_it_lacks():
    def notes(name, command="top", status=0):
        return report.run(command, PROFILES / f"format-3-{name}.lw", status=status).stderr

    assert "inferred" in notes("native") and "inferred" not in notes("tracked")
    assert "before the attach" in notes("attached") and "estimates" in notes("sampled")
    assert "--track=use" in notes("native", "idle", 2)
    for command in ("why", "leaks", "retainers", "types", "heapsnapshot"):
        notes("sampled", command, 2)
