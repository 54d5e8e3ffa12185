"""Reads what tracking adds to loss records and chains."""

import re
from dataclasses import dataclass

from harness import leaks

LOST = re.compile(
    r"^ Lost (?:in (.*): (.*)|at a place that is not known) \(([\d,]+) blocks?\)(?: \[(\w+)\])?$",
    re.M,
)


@dataclass(frozen=True)
class Loss:
    size: int  # Of each block.
    function: str | None  # None if the place is not known.
    line: str | None  # As "file.c:12".
    how: str | None
    blocks: int
    grade: str | None


def function_of(label: str) -> str:
    return re.sub(r" \[tail call\]|\(.*|\.[a-z.\d]*$", "", label.split(" (")[0])


def losses(log: str) -> list[Loss]:
    found = []
    for text in leaks.plain(log).split("\n\n"):
        for record in leaks.records(text + "\n")[:1]:
            for label, how, count, grade in LOST.findall(text):
                line = re.search(r"\(([^()]*:\d+)\)$", label)
                found.append(
                    Loss(
                        record.direct // record.blocks,
                        function_of(label) or None,
                        line[1] if line else None,
                        how or None,
                        leaks.number(count),
                        grade or None,
                    )
                )
    return found


def stored_in(log: str, link: str) -> list[str]:
    """The places that the first link which matches a pattern was stored in, as "file.c:12"."""
    match = re.search(rf"^  (?:-> )?{link}.*?, stored in (.*)", leaks.plain(log), re.M)
    assert match, log
    return re.findall(r"\(([^()]*:\d+)\)", match[1]) + re.findall(r"\d+ other lines", match[1])
