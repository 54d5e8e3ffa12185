"""Reads a profile file the way that pprof's users do."""

import io
import re
from collections import defaultdict
from pathlib import Path
from typing import Any, Iterable

from . import report, target


def show(*options: str, path: str | Path = "profile.lw", others: Iterable[str] = ()) -> str:
    report.run("pprof", "-o", "profile.pb.gz", path, *others)
    result = target.run("go", "tool", "pprof", "-nodefraction=0", *options, "profile.pb.gz")
    assert result.stderr == ""
    return result.stdout


def top(
    *options: str, path: str | Path = "profile.lw", others: Iterable[str] = ()
) -> dict[str, tuple[int, int]]:
    """Flat and cumulative values, by name."""
    text = show("-top", *options, path=path, others=others)
    rows = re.findall(r"^ *(\d+)B? +\S+% +\S+% +(\d+)B? +\S+%  (.*)", text, re.M)
    return {name: (int(flat), int(cumulative)) for flat, cumulative, name in rows}


def fields(message: bytes) -> dict[int, list[Any]]:
    """The values of a protocol buffer's fields, by number. It knows only numbers and bytes."""
    stream = io.BytesIO(message)

    def varint() -> int:
        (byte,) = stream.read(1)
        return byte if byte < 128 else byte - 128 + (varint() << 7)

    found = defaultdict(list)
    while stream.tell() < len(message):
        key, value = varint(), varint()
        found[key >> 3].append(stream.read(value) if key & 7 == 2 else value)
    return found
