"""Reads the findings at the head of a summary."""

import re

SOURCE_LINE = re.compile(r"^    [ >] *\d* \|.*\n", re.M)


def opening(text: str) -> str:
    """The findings and the remarks of an answer or a log, without their lines of source."""
    plain = SOURCE_LINE.sub("", re.sub(r"^==\d+== ?", "", text, flags=re.M))
    starts = list(re.finditer(r"^(Finding 1:|No finding)", plain, re.M))
    assert len(starts) == 1, text
    return plain[starts[0].start() :].split("\n\n")[0].rstrip("\n")


def findings(text: str) -> list[str]:
    """Each with its details."""
    return re.findall(r"^Finding \d+: (.*(?:\n    .*)*)", opening(text), re.M)


def is_healthy(text: str) -> bool:
    return opening(text).startswith("No finding")


def rounded(size: int) -> str:
    """As prose gives a number of bytes."""
    power = (len(str(size)) - 1) // 3
    tenths = (20 * size + 1000**power) // (2 * 1000**power)
    return f"{tenths / 10:g} {' KMG'[power]}B".replace("  ", " ")
