"""Reads the leak reports of leakwalk and of memcheck, which share their wording."""

import re
from dataclasses import dataclass

from harness import target

RECORD = re.compile(
    r"(?P<total>[\d,]+)(?: \((?P<direct>[\d,]+) direct, [\d,]+ indirect\))? bytes in "
    r"(?P<blocks>[\d,]+) blocks are (?P<kind>[a-z ]+) in loss record .*\n"
    r"(?P<stack>(?: +[ab(].*\n)*)"
)
EVERYTHING = ["--leak-check=full", "--show-leak-kinds=all"]

# Memcheck needs the symbols of ld.so, which are installed only for amd64.
PEERS = ["memcheck"] if target.NAME == "amd64" else []
TOOLS = ["leakwalk", *PEERS]


@dataclass
class Record:
    kind: str
    direct: int
    total: int
    blocks: int
    frames: list[str]


def number(text: str) -> int:
    return int(text.replace(",", ""))


def plain(log: str) -> str:
    """Without the prefixes, or the core's debugging lines."""
    return re.sub(r"^==\d+== ?|^--\d+--.*\n", "", log, flags=re.M)


def records(log: str) -> list[Record]:
    return [
        Record(
            match["kind"],
            number(match["direct"] or match["total"]),
            number(match["total"]),
            number(match["blocks"]),
            re.findall(r"0x\w+: (.*)", match["stack"]),
        )
        for match in RECORD.finditer(plain(log))
    ]


def kind_by_size(log: str) -> dict[int, str]:
    return {record.direct: record.kind for record in records(log)}


def summary(log: str) -> dict[str, int]:
    lines = re.findall(r"^ +([a-z ]+): ([\d,]+) .*bytes in", plain(log), re.M)
    return {kind: number(size) for kind, size in lines}


def suppressions(log: str) -> list[str]:
    return re.findall(r"^{\n(?:.*\n)*?}\n", log, re.M)


def retained(log: str) -> dict[str, int]:
    """The rows of `retainers`, by what follows "by"."""
    rows = re.findall(r"^ +([\d,]+) B in [\d,]+ blocks? by (.*)", plain(log), re.M)
    return {holder: number(size) for size, holder in rows}


def chain(log: str, heading: str) -> list[str]:
    """The links under the first heading that starts so."""
    match = re.search(rf"^{re.escape(heading)}.*\n((?:  .*\n)*)", plain(log), re.M)
    assert match, log
    return [line.strip() for line in match[1].splitlines()]
