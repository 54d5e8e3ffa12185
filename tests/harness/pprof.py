"""Reads a profile file the way that pprof's users do."""

import re
from pathlib import Path
from typing import Iterable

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
