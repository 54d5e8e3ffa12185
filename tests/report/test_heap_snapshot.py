"""V8's heap snapshots, as memlab reads them."""

import json
import os
from collections import Counter
from pathlib import Path

import pytest

from generators import graph_programs
from harness import report, target
from harness.target import build, valgrind

pytestmark = [pytest.mark.once, pytest.mark.targets("amd64")]

LOST = "(lost: no root reaches these)"


class Snapshot:
    def __init__(self, *arguments):
        self.log = report.run("heapsnapshot", "-o", "heap.heapsnapshot", *arguments).stderr
        packages = report.BUILD.parent / "snapshot-reader" / "node_modules"
        reader = target.SOURCE / "tests" / "snapshot_reader" / "read.js"
        environment = {**os.environ, "NODE_PATH": str(packages), "TMPDIR": os.getcwd()}
        target.run("node", reader, "heap.heapsnapshot", "nodes.json", env=environment)
        self.file = json.loads(Path("heap.heapsnapshot").read_bytes().decode())
        self.nodes = json.loads(Path("nodes.json").read_bytes())
        self.retained = {node["name"]: node["retained"] for node in self.nodes}
        counts = len({n["id"] for n in self.nodes}), sum(len(n["edges"]) for n in self.nodes)
        assert counts == (self.file["snapshot"]["node_count"], self.file["snapshot"]["edge_count"])

    def ids(self, size):
        return {node["id"] for node in self.nodes if node["size"] == size}

    def names(self, size):
        return {node["name"] for node in self.nodes if node["size"] == size}

    def pointers(self):
        """The kind and name of each, by its holder's size or name, and its target's size."""
        return {
            (node["size"] or node["name"], self.nodes[to]["size"]): (kind, name)
            for node in self.nodes
            for kind, name, to in node["edges"]
            if kind != "element"
        }

    def rows(self, kind, numbers):
        """memlab leaves stacks alone, so they are read by the layout that the file declares."""
        fields = self.file["snapshot"]["meta"][f"{kind}_fields"]
        rows = zip(*[iter(numbers)] * len(fields), strict=True)
        return [dict(zip(fields, row)) for row in rows]

    def stacks(self, size):
        """How many live blocks of a size have each stack, and how many it allocated in all."""
        functions = self.rows("trace_function_info", self.file["trace_function_infos"])
        traces, waiting = {}, [((), self.file["trace_tree"])]
        for callers, children in waiting:
            for trace in self.rows("trace_node", children):
                name = self.file["strings"][functions[trace["function_info_index"]]["name"]]
                traces[trace["id"]] = (name, *callers), trace["count"]
                waiting.append(((name, *callers), trace["children"]))
        live = Counter(traces[node["trace"]] for node in self.nodes if node["size"] == size)
        return {stack: (count, allocated) for (stack, allocated), count in live.items()}


def check_against_retainers(snapshot, path):
    listed = json.loads(report.run("retainers", "--json", "100000", path).stdout)
    for row in listed["roots"]:
        assert snapshot.retained[row["root"]] == row["retains"]["bytes"]
    alone = sum(row["retains"]["bytes"] for row in listed["roots"])
    assert snapshot.retained["(roots)"] == alone + listed["shared"]["bytes"] > 0
    ours = Counter((row["size"], row["retains"]["bytes"]) for row in listed["blocks"])
    assert ours <= Counter((n["size"], n["retained"] - n["size"]) for n in snapshot.nodes)


def site(function, tag):
    return report.site("two_heaps.c", function, tag)


def record_two_heaps(*arguments):
    valgrind("-q", "--profile-file=heap.lw", build("two_heaps.c", "-O1"), *arguments)


def test_the_cache_service():
    valgrind("-q", "--profile-file=profile.lw", build("cache_service.cpp"))

    snapshot = Snapshot("--types=no", "profile.lw")

    assert snapshot.retained["g_sessions (global)"] == 1092000
    assert snapshot.retained["g_registry (global)"] == 2248696 + 56
    blob = report.site("cache_service.cpp", "remember_blob(long)", "blob")
    assert snapshot.names(512) == {f"block from {blob}"} and len(snapshot.ids(512)) == 4000
    check_against_retainers(snapshot, "profile.lw")
    typed = Snapshot("profile.lw")
    assert typed.retained["Registry"] == 2248696 + 56
    assert typed.names(512) == {f"char[] from {blob}"}


@pytest.mark.parametrize("seed, interior_share", [(1, 0), (2, 0.15), (3, 0.3)])
def test_random_graphs(seed, interior_share):
    graph = graph_programs.generate(seed, interior_share)
    Path("graph.c").write_text(graph.source())
    valgrind("-q", "--profile-file=profile.lw", build(Path("graph.c").absolute(), "-O1"))
    kinds = graph.kinds()
    lost = {block for block in kinds if kinds[block] not in ("still reachable", "possibly lost")}
    firm = graph.reached(graph.roots, firm=True)
    holding = [e for e in graph.edges if e[1] not in firm or (e[0] in firm and e[2])]
    sure = graph_programs.Graph(graph.count, holding)

    snapshot = Snapshot("profile.lw")

    blocks = {node["size"] - graph.size(0): node for node in snapshot.nodes if node["size"]}
    assert blocks.keys() == kinds.keys()
    assert {block for block in blocks if " lost] " in blocks[block]["name"]} == lost
    assert snapshot.retained[LOST] == sum(map(graph.size, lost))
    for block in kinds.keys() - lost:
        assert blocks[block]["retained"] == graph.size(block) + sure.retained(block)
    for root in graph.roots:
        assert snapshot.retained[f"{root} (global)"] == sure.retained(root)
    check_against_retainers(snapshot, "profile.lw")


@pytest.mark.parametrize("marks", [0, 40])
def test_two_files_of_one_run_compare(marks):
    record_two_heaps(str(marks))

    first, second = Snapshot("heap.lw.1"), Snapshot("heap.lw.2")

    assert len(first.ids(200)) == len(second.ids(200)) == 100
    assert len(first.ids(200) & second.ids(200)) == 70
    old = {node["id"] for node in first.nodes}
    new = [node for node in second.nodes if node["size"] and node["id"] not in old]
    assert Counter(node["size"] for node in new) == {200: 30, 300: 5, 310: 5}
    assert first.log == second.log == ""
    check_against_retainers(second, "heap.lw.2")
    if not marks:  # As DevTools finds what was allocated between two snapshots.
        after, until = (max(n["id"] for n in s.nodes if n["id"] % 2) for s in (first, second))
        assert new == [n for n in second.nodes if n["size"] and after < n["id"] <= until]


def test_names_doubtful_pointers_and_stacks():
    record_two_heaps("0")

    snapshot = Snapshot("--types=no", "--ignore-fn=hide", "heap.lw.2")

    assert snapshot.names(300) == {f"[definitely lost] block from {site('lose', 'head')}"}
    assert snapshot.names(310) == {f"[indirectly lost] block from {site('lose', 'tail')}"}
    assert snapshot.retained[LOST] == 5 * (300 + 310)
    assert snapshot.retained["hidden (global)"] == 510 and not snapshot.ids(500)

    pointers = snapshot.pointers()
    assert pointers["somewhere_inside (global)", 410] == ("property", "+0 (to +40)")
    assert pointers[300, 310] == ("property", "+16")
    assert pointers[300, 400] == ("weak", "+0") and pointers[300, 410] == ("weak", "+8")
    (frame,) = [holder for holder, size in pointers if size == 600 and "stack" in holder]
    assert (pointers[frame, 600][0], pointers[frame, 400][0]) == ("property", "weak")

    assert snapshot.stacks(200) == {
        (site("make_item", "item"), site("main", "first"), "(root)"): (70, 100),
        (site("make_item", "item"), site("main", "second"), "(root)"): (30, 30),
    }


def test_what_does_not_fit_is_told():
    record_two_heaps("0", "pool")

    snapshot = Snapshot("heap.lw.1")

    assert len(snapshot.ids(1)) == 200 and len(snapshot.ids(2**32 - 1)) == 1
    assert "show 1 larger block as 4 GB" in snapshot.log
    assert "a comparison of snapshots may mistake" in snapshot.log


def test_the_programs_text_stays_text():
    name = os.fsdecode(b'"],\\"nodes":[\xc3\xa9\xff\n')
    valgrind("-q", "--profile-file=heap.lw", build("two_heaps.c", output=name, debug=False), "0")

    (label,) = Snapshot("heap.lw.1").names(200)

    assert label.endswith('"],\\"nodes":[\u00e9\ufffd\\x0a)')
