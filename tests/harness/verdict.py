"""Reads the findings at the head of a summary."""

import re

LINES = 10


def opening(text: str) -> str:
    """The first ten lines of a monitor's answer, or of a log from its verdict on."""
    lines = [re.sub(r"^==\d+== ?", "", line) for line in text.splitlines()]
    starts = [n for n, line in enumerate(lines) if line.startswith(("Finding 1:", "No finding"))]
    assert len(starts) == 1, text
    return "\n".join(lines[starts[0] :][:LINES]).split("\n\n")[0]


def findings(text: str) -> list[str]:
    """Each with its details."""
    return re.findall(r"^Finding \d+: (.*(?:\n    .*)*)", opening(text), re.M)


def is_healthy(text: str) -> bool:
    return opening(text).startswith("No finding")
