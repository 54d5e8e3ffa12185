"""What the page must show for any selection, worked out with none of its code.

The stacks are those of leakwalk-report pprof, the blocks and pointers those of heapsnapshot, and
the amounts those of the profile file, which are checked against top and diff."""

import gzip
import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, Iterator, NamedTuple

from . import pprof, report

Frames = tuple[str, ...]  # Outermost first.
RESOURCES = ["mapped", "mapped-files", "unjoined", "descriptors"]
SHARED, LOST = "Shared by several roots", "Lost: no root reaches it"
VIEWS = [["--blame=user"], ["--blame=caller", "--skip-wrappers=no"]]
STANDARD = r"/(ld-|libc\.|libm\.|libgcc_s|libstdc\+\+|vgpreload)|^/usr/include/"


class Stack(NamedTuple):
    blamed: Frames
    whole: Frames


class Usage(NamedTuple):
    """By stack, unless something else is said."""

    bytes: "Counter[Any]"
    blocks: "Counter[Any]"


class Block(NamedTuple):
    stack: Stack
    size: int
    kind: str
    type: str
    holders: Frames  # As the rows of the tree that it is in, from the top.
    root: str  # The nearest global that leads to it, if any does.


def plain(label: str) -> str:
    """Without what only some listings say of a frame or of a root."""
    label = re.sub(r"0x\w+, in (memory mapped)", r"\1", label)
    return re.sub(r" \[tail call\]| \(in [^()]*\)", "", label)


def dominators(edges: list[list[int]]) -> dict[int, int]:
    """Of the nodes that node 0 reaches, in an order that has each after its own."""
    order, seen, path = [], {0}, [(0, iter(edges[0]))]
    sources = defaultdict(list)
    while path:
        node, rest = path[-1]
        target = next(rest, None)
        if target is None:
            order.append(path.pop()[0])
            continue
        sources[target].append(node)
        if target not in seen:
            seen.add(target)
            path.append((target, iter(edges[target])))
    rank = {node: number for number, node in enumerate(order)}
    above, has_changed = {0: 0}, True
    while has_changed:
        has_changed = False
        for node in order[-2::-1]:
            best, *others = [source for source in sources[node] if source in above]
            for other in others:
                while best != other:
                    best, other = sorted([best, other], key=rank.__getitem__)
                    best = above[best]
            has_changed |= above.get(node) != best
            above[node] = best
    return above


def nearest_globals(names: list[str], edges: list[list[int]]) -> dict[int, str]:
    queue = list(edges[names.index("(globals)")])
    nearest = {node: names[node] for node in queue}
    for node in queue:
        for target in (target for target in edges[node] if target not in nearest):
            nearest[target] = nearest[node]
            queue.append(target)
    return nearest


class Run:
    def __init__(self, path: str) -> None:
        self.path = path
        self.library_ranks: dict[str, int] = {}  # 2 if it is standard, 1 if it is another's.
        self.fold_names: dict[str, str] = {}
        self.folds: dict[Frames, Frames] = {}
        text = report.records(path)
        self.is_inspected = "\ninspection " in text
        self.read_amounts(text, self.read_stacks(text))
        self.blocks = list(self.read_blocks())
        self.measures["walk"] = self.usage_of(self.blocks)
        self.check_against_listings()

    def read_stacks(self, text: str) -> dict[str, Stack]:
        """By context. pprof is given a profile in which each has its own number of bytes."""
        contexts = sorted(set(re.findall(r"^(?:share|now) (\S+)", text, re.M)))
        shares = "".join(f"share {one} {n + 1} 1\n" for n, one in enumerate(contexts))
        code = re.sub(r"(?m)^(graph|measure|share|then|sample|end)\b.*\n", "", text)
        measures = f"measure live\n{shares}measure peak\nmeasure total\nmeasure temporary\n"
        Path("numbered.lw").write_text(f"{code}{measures}end\n")
        blamed, whole = (dict(self.pprof_stacks(view)) for view in VIEWS)
        return {one: Stack(blamed[n + 1], whole[n + 1]) for n, one in enumerate(contexts)}

    def pprof_stacks(self, view: list[str]) -> Iterator[tuple[int, Frames]]:
        report.run("pprof", *view, "-o", "numbered.pb.gz", "numbered.lw")
        profile = pprof.fields(gzip.decompress(Path("numbered.pb.gz").read_bytes()))
        strings = [text.decode() for text in profile[6]]
        mappings, locations, functions = (
            {one[1][0]: one for one in map(pprof.fields, profile[field])} for field in (3, 4, 5)
        )
        labels: dict[int, list[str]] = defaultdict(list)
        for number, location in locations.items():
            mapping = mappings.get(location[2][0])
            for line in map(pprof.fields, location[4]):
                name, file = (strings[functions[line[1][0]][field][0]] for field in (2, 4))
                label = plain(f"{name} ({Path(file).name}:{line[2][0]})" if file else name)
                self.note_frame(label, name, file, strings[mapping[5][0]] if mapping else "")
                labels[number].append(label)
        for sample in map(pprof.fields, profile[2]):
            yield sample[2][1], tuple(label for at in sample[1] for label in labels[at])[::-1]

    def note_frame(self, label: str, name: str, file: str, code: str) -> None:
        is_standard = re.search(STANDARD, code) or re.search(STANDARD, file) or "below main" in name
        self.library_ranks[label] = 2 if is_standard else ".so" in code
        self.fold_names[label] = re.sub(r"\+0x\w+$|(?<=\w)[(<].*", "", name) + " ..."

    def read_amounts(self, text: str, stacks: dict[str, Stack]) -> None:
        self.measures: dict[str, Usage] = {}
        self.snapshots: dict[int, "Counter[Stack]"] = {}
        self.totals: dict[int, dict[str, int]] = {}  # Of the other resources, by snapshot.
        timed: list[list[list[int]]] = [[], []]
        live: dict[str, int] = {}
        number = -1
        for word, *fields in map(str.split, text.splitlines()):
            if word == "measure":
                usage = self.measures[fields[0]] = Usage(Counter(), Counter())
            elif word == "share":
                usage.bytes[stacks[fields[0]]] += int(fields[1])
                usage.blocks[stacks[fields[0]]] += int(fields[2])
            elif word == "snapshot":
                number += 1
                self.snapshots[number] = Counter(self.snapshots.get(number - 1))
                self.totals[number] = dict(zip(RESOURCES, map(int, fields[6:])))
                timed[0] += [list(map(int, [fields[1], *fields[6:]]))] * (len(fields) > 6)
            elif word == "now":
                change = int(fields[1]) - live.get(fields[0], 0)
                self.snapshots[number][stacks[fields[0]]] += change
                live[fields[0]] = int(fields[1])
            elif word == "reading":
                timed[1].append(list(map(int, [fields[0], *fields[5:]])))
        rows = sorted(timed[0] + timed[1], key=lambda row: row[0])
        self.readings = [dict(zip(RESOURCES, row[1:])) for row in rows]
        definite, indirect = self.measures["definite"], self.measures["indirect"]
        self.measures["leaked"] = Usage(*(a + b for a, b in zip(definite, indirect)))

    def read_blocks(self) -> Iterator[Block]:
        snapshots = [json.loads(report.run("heapsnapshot", *v, self.path).stdout) for v in VIEWS]
        nodes, pointers, strings = (snapshots[0][key] for key in ("nodes", "edges", "strings"))
        traces = [
            [traces[at] for at in one["nodes"][5::6]]
            for one in snapshots
            for traces in [traces_of(one)]
        ]
        rest = iter(zip(pointers[::3], pointers[2::3]))
        edges = [[next(rest) for _ in range(count)] for count in nodes[4::6]]
        held = [[target // 6 for kind, target in targets if kind != 6] for targets in edges]
        holders: dict[int, Frames] = {}
        nearest = nearest_globals([strings[at] for at in nodes[1::6]], held)
        for node, above in dominators(held).items():
            name = strings[nodes[6 * node + 1]]
            if nodes[6 * node] == 9:  # A root, or a group of roots or of lost blocks.
                is_group = name.startswith("(")
                holders[node] = (LOST if "(lost" in name else SHARED if is_group else plain(name),)
                holders[0] = (SHARED,)
                continue
            stack = Stack(traces[0][node], traces[1][node])
            kind = "".join(re.findall(r"^\[(\w+)ly lost\] ", name)) or "reachable"
            type_name = re.sub(
                r"^block from .*|(?<=\[\]) from .*", "", re.sub(r"^\[.*?\] ", "", name)
            )
            row = f"{type_name or 'blocks'} from {stack.blamed[-1]}"
            path = holders[above]
            holders[node] = path[: path.index(row) + 1] if row in path else (*path, row)
            yield Block(
                stack, nodes[6 * node + 3], kind, type_name, holders[node], nearest.get(node, "")
            )

    def check_against_listings(self) -> None:
        def listed(*arguments: str) -> dict[str, int]:
            sums: "Counter[str]" = Counter()
            for label, (size, _) in report.sites_in(report.run(*arguments).stdout).items():
                sums[plain(label)] += size
            return without_zeros(sums)

        every = "--lines=100000"
        for measure in ("live", "peak", "leaked"):
            by_site = self.by_site(self.measures[measure].bytes)
            assert listed("top", every, f"--measure={measure}", self.path) == by_site
        middle = len(self.snapshots) // 2
        if middle:
            both = listed("diff", every, f"{self.path}@0", f"{self.path}@{middle}")
            assert both == self.by_site(minus(self.snapshots[middle], self.snapshots[0]))

    def by_site(self, amounts: "Counter[Stack]", shows_wrappers: bool = False) -> dict[str, int]:
        sums: "Counter[str]" = Counter()
        for stack, amount in amounts.items():
            sums[stack[shows_wrappers][-1]] += amount
        return without_zeros(sums)

    def usage_of(self, blocks: list[Block]) -> Usage:
        usage = Usage(Counter(), Counter(block.stack for block in blocks))
        for block in blocks:
            usage.bytes[block.stack] += block.size
        return usage

    def folded(self, frames: Frames) -> Frames:
        """A run of library frames is one frame, or none if the program's own all come after it."""
        if frames not in self.folds:
            ranks = [self.library_ranks[label] for label in frames]
            least = min(min(ranks) + 1, 2)
            path: list[str] = []
            start = 0
            for at, label in enumerate(frames):
                if ranks[at] < least or at == len(frames) - 1:
                    if start < at and (start or min(ranks) == 2):
                        path.append(
                            self.fold_names[frames[start]] if at > start + 1 else frames[start]
                        )
                    path.append(label)
                    start = at + 1
            self.folds[frames] = tuple(path)
        return self.folds[frames]


def traces_of(snapshot: Any) -> dict[int, Frames]:
    names = [plain(snapshot["strings"][at]) for at in snapshot["trace_function_infos"][1::6]]
    top, *_, children = snapshot["trace_tree"]
    traces: dict[int, Frames] = {0: (), top: ()}
    left = [(top, children)]
    while left:
        parent, rows = left.pop()
        for trace, function, below in zip(rows[::5], rows[1::5], rows[4::5]):
            traces[trace] = (*traces[parent], names[function])
            left.append((trace, below))
    return traces


def without_zeros(amounts: "Counter[Any] | dict[Any, int]") -> dict[Any, int]:
    return {key: amount for key, amount in amounts.items() if amount}


def minus(after: "Counter[Any]", before: "Counter[Any]") -> "Counter[Any]":
    change = Counter(after)
    change.subtract(before)
    return change
