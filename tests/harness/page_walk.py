"""Makes random choices on a page, and compares each figure that it then shows with the truth."""

import random
import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Callable, Iterable
from urllib.parse import parse_qsl

from .page import Page, numbers
from .page_truth import RESOURCES, Block, Frames, Run, Stack, Usage, plain, without_zeros

KINDS = {
    "leaked": ["definite", "indirect"],
    "definite": ["definite"],
    "indirect": ["indirect"],
    "reachable": ["reachable"],
}
OF_WHOLE_HEAP = ["peak", "live", "total", "walk"]

READ = """const all = (selector, of) => [...document.querySelectorAll(selector)].map(of);
const text = e => e.textContent, name = e => e.querySelector(".name").title;
const figure = cell => cell.matches(".context") ? cell.title : text(cell);
const figures = e => [...e.cells].slice(1).map(figure);
return {
    hash: location.hash.slice(1),
    chips: all(".chip", e => [text(e.querySelector(".note")), e.title]),
    selected: text(document.getElementById("selected")),
    caveats: all("#caveats", text).join(),
    key: all(".legend .entry:not(.when)", e => [
        e.className, name(e) || text(e.querySelector(".name")), e.querySelector(".number").title,
    ]),
    bars: all(".bar", e => [+e.ariaLevel, e.ariaLabel]),
    headings: all("#site-table thead th", text).slice(1),
    rows: all("#site-table tbody tr", e => [name(e), ...figures(e)]),
    hasAllRows: !document.querySelector("#sites .panel > .more"),
    site: all("#site", e => [name(e), text(e.querySelector("p b"))])[0],
    stacks: all(".stack summary b", text),
    siteTypes: all(".site-type", e => [text(e.firstChild), text(e.lastChild)]),
    clues: all("#site .answer", text),
    use: all("#use :is(h4, caption)", text).join(),
    holders: all("#holder-tree > *", e => [
        +e.ariaLevel, e.firstChild.title, text(e.children[1].lastChild), !!e.querySelector(".move"),
    ]),
    types: all("#types tbody tr", e => [name(e), ...figures(e)]),
    chains: all(".chain .row b, p.rest b", text),
    cycles: all(".cycle .row b", text),
}"""
CLICK = """const all = document.querySelectorAll(arguments[0]);
const e = all[Math.floor(arguments[1] * all.length)];
if (e?.matches("option")) {
    e.selected = true;
    e.parentNode.dispatchEvent(new Event("change"));
} else e?.click();
return e?.ariaLabel ?? (e && "")"""
SET_TIME = """const parts = new URLSearchParams(location.hash.slice(1));
const last = +document.getElementById("time")?.ariaValueMax;
parts.set("time", [...new Set(arguments[0].map(part => Math.round(part * last)))].join("_"));
history.replaceState(null, "", `#${parts}`);
dispatchEvent(new Event("popstate"))"""


@dataclass(frozen=True)
class Selection:
    """As docs/page.md describes it."""

    runs: list[Run]  # The later first.
    measure: str
    time: list[int]
    shows_wrappers: bool
    search: str
    frame: Frames
    caller: Frames
    site: str
    holder: Frames
    type: str

    @property
    def moments(self) -> list[int]:
        return [] if self.measure in RESOURCES else self.time

    @property
    def is_of_walk(self) -> bool:
        is_inspected = self.runs[0].is_inspected and self.measure in ("live", *KINDS)
        return not self.time and (self.measure == "walk" or is_inspected)

    def path(self, stack: Stack) -> Frames:
        run = next(run for run in self.runs if stack.blamed[-1] in run.library_ranks)
        return stack.whole if self.shows_wrappers else run.folded(stack.blamed)

    def is_on_paths(self, stack: Stack) -> bool:
        path = self.path(stack)
        is_of_site = path[-1] == (self.site or path[-1])
        starts, ends = path[: len(self.frame)], path[::-1][: len(self.caller)]
        return is_of_site and (starts, ends) == (self.frame, self.caller)

    def has_text(self, *texts: str) -> bool:
        return any(self.search.lower() in text.lower() for text in texts)

    def finds(self, block: Block) -> bool:
        root = block.holders[0] if not re.match("Shared by|Lost:", block.holders[0]) else ""
        return self.has_text(*block.stack.blamed, *block.stack.whole, block.type, root, block.root)

    def picks(self, block: Block) -> bool:
        is_held = block.holders[: len(self.holder)] == self.holder
        return is_held and block.type == (self.type or block.type)

    def stacks_with(self, test: Callable[[Block], bool]) -> set[Stack]:
        runs = [] if self.measure in RESOURCES else self.runs
        return {block.stack for run in runs for block in run.blocks if test(block)}

    def whole_usages(self) -> list[Usage]:
        if self.moments:
            return [Usage(self.runs[0].snapshots[at], Counter()) for at in self.moments[::-1]]
        return [run.measures[self.measure] for run in self.runs]

    def stack_test(self) -> Callable[[Stack], bool]:
        found = self.stacks_with(self.finds) if self.search else set()
        picked = self.stacks_with(self.picks) if self.holder or self.type else None
        is_narrowed = self.moments and self.measure not in OF_WHOLE_HEAP
        counted = self.runs[0].measures[self.measure].blocks if is_narrowed else None
        return lambda stack: (
            (stack in found or not self.search or self.has_text(*stack.blamed, *stack.whole))
            and (picked is None or stack in picked)
            and (counted is None or counted[stack] > 0)
            and self.is_on_paths(stack)
        )

    def narrowed(self, usages: list[Usage]) -> Usage:
        """The first, less the second if there is one."""
        test = self.stack_test()
        stacks = [stack for stack in {s for usage in usages for s in usage.bytes} if test(stack)]
        before = usages[1] if usages[1:] else Usage(Counter(), Counter())
        return Usage(
            *(Counter({s: a[s] - b[s] for s in stacks}) for a, b in zip(usages[0], before))
        )

    def usage(self) -> Usage:
        if self.is_of_walk:
            return self.narrowed([run.usage_of(self.blocks(run)) for run in self.runs])
        return self.narrowed(self.whole_usages())

    def blocks(self, run: Run) -> list[Block]:
        """At the walk."""
        usages = self.whole_usages()
        stacks = set(
            filter(replace(self, holder=(), type="").stack_test(), run.measures["walk"].blocks)
        )
        if len(self.moments) == 2:
            stacks = {s for s in stacks if usages[0].bytes[s] > usages[1].bytes[s]}
        elif self.moments or self.measure not in ("peak", "total"):
            stacks = {s for s in stacks if any(amounts[s] for usage in usages for amounts in usage)}
        blocks = [b for b in run.blocks if b.stack in stacks and self.picks(b)]
        blocks = [block for block in blocks if not self.search or self.finds(block)]
        if self.moments or self.measure not in KINDS:
            return blocks
        kinds, measured = KINDS[self.measure], run.measures[self.measure].blocks
        had_any = {block.stack for block in run.blocks if block.kind in kinds}
        return [b for b in blocks if (b.kind in kinds if b.stack in had_any else measured[b.stack])]

    def by_block(self, keys: Callable[[Block], Iterable[Any]]) -> Usage:
        sums = Usage(Counter(), Counter())
        for run, sign in zip(self.runs, [1, -1]):
            for block in self.blocks(run):
                for key in keys(block):
                    sums.bytes[key] += sign * block.size
                    sums.blocks[key] += sign
        return sums


def selection_of(shown: Any, runs: list[Run], first_measure: str) -> Selection:
    """Its amounts are not read from the page, but only its names."""
    parts = dict(parse_qsl(shown["hash"]))
    chips = {word: tuple(map(plain, title.split("\n"))) for word, title in shown["chips"]}
    time = [int(point) for point in parts["time"].split("_")] if "time" in chips else []
    side = parts.get("side", "new" if time else "change")
    return Selection(
        runs={"change": runs, "new": runs[:1], "old": runs[1:]}[side],
        measure=parts.get("measure", first_measure),
        time=sorted(time),
        shows_wrappers="wrappers" in parts,
        search=parts.get("search", ""),
        frame=chips.get("frame", ()),
        caller=chips.get("caller", ()),
        site=chips.get("site", chips.get("group", [""]))[0],
        holder=chips.get("holder", ()),
        type=chips.get("type", [""])[0],
    )


def amount_in(usage: Usage, selection: Selection) -> list[int]:
    has_blocks = not selection.moments and selection.measure not in ("unjoined", "descriptors")
    return [sum(amounts.values()) for amounts in usage][: 1 + has_blocks]


def check_total_and_key(shown: Any, selection: Selection, usage: Usage) -> None:
    run, time = selection.runs[0], selection.time
    total = amount_in(usage, selection)
    if time and selection.measure in RESOURCES:
        totals = [run.readings[point][selection.measure] for point in time]
        total = [totals[-1] - sum(totals[:-1])]
    assert numbers(shown["selected"])[: len(total)] == total

    by_site = run.by_site(usage.bytes, selection.shows_wrappers)
    key = {plain(name): figure.replace("-", "−") for _, name, figure in shown["key"]}
    sites = [plain(name) for kind, name, _ in shown["key"] if "layer" in kind]
    by_site["Other sites"] = total[0] - sum(by_site.get(site, 0) for site in sites)
    assert [numbers(key[site])[0] for site in sites] == [by_site.get(site, 0) for site in sites]
    assert not key or numbers(next(iter(key.values()))) == total[:1]
    if selection.moments:
        heap = [sum(run.snapshots[at].values()) for at in time]
        assert numbers(key["Whole heap"]) == [heap[-1] - sum(heap[:-1])]
        open_then = [run.totals[at].get("descriptors") for at in time]
        if "Open descriptors" in key and None not in open_then:
            assert numbers(key["Open descriptors"]) == [
                sum(n * sign for n, sign in zip(open_then[::-1], [1, -1]) if n)
            ]


def check_flame(shown: Any, selection: Selection) -> None:
    step = -1 if "turned=true" in shown["hash"] else 1
    wider = replace(selection, frame=()) if step == 1 else replace(selection, caller=())
    sums: "Counter[Frames]" = Counter()
    for stack, size in without_zeros(wider.usage().bytes).items():
        frames = wider.path(stack)[::step]
        for depth in range(len(frames) + 1):
            sums[frames[:depth]] += size
    path: list[str] = []
    for level, text in shown["bars"]:
        figures, label = text.split(": ", 1)
        path[level - 1 :] = [plain(label)]
        assert numbers(figures)[0] == sums[tuple(path[1:])], path
    assert bool(shown["bars"]) == any(selection.usage().bytes.values())


def check_sites(shown: Any, selection: Selection) -> None:
    wider = replace(selection, site="")
    usage, usages = wider.usage(), wider.whole_usages()
    if wider.is_of_walk:
        usages = [run.usage_of(wider.blocks(run)) for run in wider.runs]
    for column, heading in enumerate(shown["headings"], 1):
        name = heading.lower()
        if name in ("before", "after"):
            amounts = wider.narrowed([usages[name == "before"]]).bytes
        elif column > 1 and name in wider.runs[0].measures:
            assert not wider.holder and not wider.type
            amounts = wider.narrowed([wider.runs[0].measures[name]]).bytes
        else:
            amounts = usage[column - 1]
        expected = wider.runs[0].by_site(amounts, wider.shows_wrappers)
        cells = {plain(row[0]): numbers(row[column])[0] for row in shown["rows"]}
        assert cells == {site: expected.get(site, 0) for site in cells}, heading
        assert column > 1 or not shown["hasAllRows"] or cells.keys() >= expected.keys()


def check_details(shown: Any, selection: Selection) -> None:
    own = replace(selection, site=plain(shown["site"][0]))
    usage = own.usage()
    assert numbers(shown["site"][1]) == amount_in(usage, own)
    by_path: "Counter[Frames]" = Counter()
    for stack, size in usage.bytes.items():
        by_path[stack[own.shows_wrappers]] += size
    sizes = [abs(numbers(text)[0]) for text in shown["stacks"]]
    assert (
        sizes
        == sorted([abs(size) for size in by_path.values()] + [0] * 5, reverse=True)[: len(sizes)]
    )

    blocks = [] if own.measure in RESOURCES else own.blocks(own.runs[0])
    for name, amount in shown["siteTypes"]:
        sizes = [block.size for block in blocks if block.type == name]
        assert numbers(amount) == [sum(sizes), len(sizes)]
    losses = [
        int(count) for count in re.findall(r"Lost .*? \((\d+) blocks?\)", "\n".join(shown["clues"]))
    ]
    if shown["use"]:  # The run was tracked.
        assert sum(losses) == sum(block.kind == "definite" for block in blocks)
    if "at the walk" in shown["use"]:
        assert numbers(shown["use"].split(" of ")[-1]) == [sum(block.size for block in blocks)]
    else:
        assert not shown["use"] or not (own.holder or own.type or own.measure in KINDS)


def check_holders(shown: Any, selection: Selection, deepest: int) -> None:
    wider = replace(selection, holder=())
    sums = wider.by_block(lambda b: (b.holders[:n] for n in range(len(b.holders) + 1))).bytes
    path: list[str] = []
    tops = []
    for level, label, figure, has_moved in shown["holders"]:
        path[level - 1 :] = [plain(label)]
        tops += numbers(figure) if level == 1 else []
        if label and level <= deepest and not has_moved:
            assert numbers(figure) == [sums[tuple(path)]], path
    assert sum(tops) == sums[()]

    types = replace(selection, type="").by_block(lambda block: [block.type])
    for name, *figures in shown["types"]:
        assert [numbers(figure)[0] for figure in figures] == [amounts[name] for amounts in types]
    blocks = selection.blocks(selection.runs[0])
    chains = [numbers(text) for text in shown["chains"]]
    assert [sum(chain[at] for chain in chains) for at in (0, 1)] == [
        sum(b.size for b in blocks),
        len(blocks),
    ]
    lost = sum(block.size for block in blocks if block.kind != "reachable")
    assert sum(numbers(text)[0] for text in shown["cycles"]) <= lost


def check(shown: Any, selection: Selection, deepest: int) -> None:
    check_total_and_key(shown, selection, selection.usage())
    check_flame(shown, selection)
    check_sites(shown, selection)
    if shown["site"]:
        check_details(shown, selection)
    if selection.measure not in RESOURCES:
        check_holders(shown, selection, deepest)
    if selection.holder or selection.type:
        assert ("only the walk" in shown["caveats"]) != selection.is_of_walk


def walk(
    page: Page, runs: list[Run], words: list[str], count: int, seed: int, deepest: int = 1
) -> None:
    """Checks so many different selections. `runs` has the later first. Holders below the level
    `deepest` are neither chosen nor checked, since only a simple heap's are folded alike here."""
    chance = random.Random(seed)
    levels = ", ".join(f"[aria-level='{level + 1}']" for level in range(deepest))
    # A heap snapshot does not say which held blocks are only possibly so, nor what pins memory.
    has_possible = any(run.measures["possible"].bytes for run in runs)
    unknown = ["", "possible", "pinned", *["reachable"] * has_possible]
    clicks = {
        "[aria-label=Measure] :enabled": 2,
        "#other-measures option" + "".join(f":not([value='{name}'])" for name in unknown): 2,
        ".bar": 4,
        "#site-table tbody tr, .legend .layer:enabled, button.box": 3,
        f"#holder-tree > :is({levels}):not(.rest)": 3,
        "#types tbody tr": 1,
        ".chip": 4,
        "#callers :is(.choices [aria-pressed=false], input)": 2,
        "[aria-label=Run] button": len(runs) - 1,
    }
    first_measure = page.text("[aria-label=Measure] [aria-pressed=true]").lower()
    seen: set[str] = set()
    while len(seen) < count:
        (action,) = chance.choices(["time", "search", *clicks], [3, 2, *clicks.values()])
        clicked = None
        if action == "time":
            page.run(SET_TIME, [chance.random() for _ in range(chance.randint(1, 2))])
        elif action == "search":
            page.search(chance.choice(words))
        else:
            clicked = page.run(CLICK, action, chance.random() ** (2 if action == ".bar" else 1))
        shown = page.run(READ)
        selection = selection_of(shown, runs, first_measure)
        try:
            if shown["hash"] not in seen:
                check(shown, selection, deepest)
            if action == ".bar" and clicked and selection.time == selection.moments:
                assert numbers(shown["selected"])[0] == numbers(clicked)[0]
            if clicked is not None and action != ".chip" and not action.startswith("#callers"):
                assert shown["bars"] or shown["holders"] or len(selection.runs) == 2
        except AssertionError as error:
            raise AssertionError(f"seed {seed}, after {action}: #{shown['hash']}") from error
        seen.add(shown["hash"])
