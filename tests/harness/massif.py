"""Reads massif's format. Whatever leakwalk wrote is also checked, and given to ms_print."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Callable, Iterator

from . import target

FRAME = re.compile(
    r"0x(?P<address>[0-9A-F]+): (?P<function>.*?)(?P<tail> \[tail call\])?"
    r"(?: \((?:in (?P<object>.*)|(?P<file>[^()]*):(?P<line>\d+))\))?"
)
SIGNAL = "(signal handler called)"
CUT = "(stack cut short: outer callers not known)"
END = "(no further callers)"


@dataclass(frozen=True)
class Frame:
    function: str
    address: int = 0
    file: str = ""
    line: int = 0
    object: str = ""
    tail: bool = False

    @property
    def name(self) -> str:
        """The function without its parameters or clone suffix."""
        return re.split(r"(?<=\w)[(.]", self.function)[0] if self.file else self.function


Stack = tuple[Frame, ...]


@dataclass
class Node:
    bytes: int
    frame: Frame
    children: list["Node"]

    def stacks(self, above: Stack = ()) -> Iterator[tuple[Stack, int]]:
        for child in self.children:
            stack = above if child.frame.function == END else (*above, child.frame)
            if child.children:
                yield from child.stacks(stack)
            else:
                yield stack, child.bytes


@dataclass
class Snapshot:
    time: int
    heap: int
    extra: int
    stack_bytes: int
    kind: str
    root: Node | None

    @property
    def total(self) -> int:
        return self.heap + self.extra + self.stack_bytes

    @property
    def stacks(self) -> list[tuple[Stack, int]]:
        assert self.root
        return list(self.root.stacks())

    def stack_of(self, size: int) -> Stack:
        """The one stack that holds exactly so many bytes."""
        found = [stack for stack, held in self.stacks if held == size]
        assert len(found) == 1, f"{len(found)} stacks hold {size} bytes"
        return found[0]

    def names_of(self, size: int) -> list[str]:
        return [frame.name for frame in self.stack_of(size)]

    def by_top_line(self, file: str) -> dict[int, int]:
        lines: Counter[int] = Counter()
        for stack, held in self.stacks:
            if stack[0].file == file:
                lines[stack[0].line] += held
        return dict(lines)


@dataclass
class Profile:
    header: dict[str, str]
    snapshots: list[Snapshot]
    stdout: str = ""
    log: str = ""
    printed: str = field(default="", repr=False)

    @property
    def peak(self) -> Snapshot:
        (peak,) = [snapshot for snapshot in self.snapshots if snapshot.kind == "peak"]
        return peak

    @property
    def last(self) -> Snapshot:
        return self.snapshots[-1]


def parse_frame(label: str) -> Frame:
    match = FRAME.fullmatch(label)
    if not match:
        return Frame(label)
    place = match["file"] or "", int(match["line"] or 0), match["object"] or ""
    return Frame(match["function"], int(match["address"], 16), *place, bool(match["tail"]))


def parse_node(lines: Iterator[str], depth: int = 0) -> Node:
    line = next(lines)
    match = re.fullmatch(r"( *)n(\d+): (\d+) (.*)", line)
    assert match and len(match[1]) == depth, line
    children = [parse_node(lines, depth + 1) for _ in range(int(match[2]))]
    return Node(int(match[3]), parse_frame(match[4]), children)


def parse(path: str | Path) -> Profile:
    text = Path(path).read_bytes().decode(errors="surrogateescape")
    lines = (line for line in text.split("\n") if line and not line.startswith("#"))
    header = {key: next(lines).removeprefix(key + ": ") for key in ("desc", "cmd", "time_unit")}
    snapshots: list[Snapshot] = []
    for line in lines:
        assert line == f"snapshot={len(snapshots)}"
        time, heap, extra, stacks = (int(next(lines).split("=")[1]) for _ in range(4))
        kind = next(lines).split("=")[1]
        root = None if kind == "empty" else parse_node(lines)
        snapshots.append(Snapshot(time, heap, extra, stacks, kind, root))
    return Profile(header, snapshots)


def check_tree(node: Node) -> None:
    assert "???" not in node.frame.function and not node.frame.function.startswith("0x")
    assert not node.children or node.bytes == sum(child.bytes for child in node.children)
    for child in node.children:
        check_tree(child)


def read(path: str | Path, whole_run: bool = True) -> Profile:
    """Parses one of leakwalk's files, and asserts all that holds for every one of them."""
    profile = parse(path)
    times = [snapshot.time for snapshot in profile.snapshots]
    assert times == sorted(times)
    if whole_run:
        assert profile.peak.total == max(snapshot.total for snapshot in profile.snapshots)
    for snapshot in profile.snapshots:
        if snapshot.root:
            assert snapshot.heap == snapshot.root.bytes == sum(n for _, n in snapshot.stacks)
            check_tree(snapshot.root)
    printed = target.run("perl", target.VALGRIND_BIN / "ms_print", "--threshold=0", path)
    assert printed.stderr == ""
    profile.printed = printed.stdout
    return profile


def profile(
    *arguments: Any, tool: str = "leakwalk", run: Callable[..., Any] | None = None, **options: Any
) -> Profile:
    """Runs a program under leakwalk or massif, with no threshold unless one is given.

    A recorder's `run` takes Valgrind's place.
    """
    path = Path(f"{tool}.ms").absolute()
    path.unlink(missing_ok=True)
    usual = [f"--massif-out-file={path}", "--threshold=0"]
    result = (run or partial(target.valgrind, tool=tool))(*usual, *arguments, **options)
    found = read(path) if tool == "leakwalk" else parse(path)
    found.stdout, found.log = result.stdout, result.stderr
    return found
