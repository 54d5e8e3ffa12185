"""Records profile files, and runs leakwalk-report on them."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

from . import massif, target

BUILD = Path(os.environ["LEAKWALK_REPORT_BUILD"])
Sites = dict[str, tuple[int, int]]


def record(*arguments: Any, path: str = "profile.lw", **options: Any) -> massif.Profile:
    """Gives the massif file of the same run."""
    return massif.profile(f"--profile-file={path}", *arguments, **options)


def records(path: str | Path = "profile.lw") -> str:
    """The text of a profile file, without the graph's bytes."""
    text = Path(path).read_bytes().decode("latin-1")
    while piece := re.search(r"^data (\d+) .*\n", text, re.M):
        text = text[: piece.start()] + text[piece.end() + int(piece[1]) + 1 :]
    return text


def run(*arguments: Any, **options: Any) -> subprocess.CompletedProcess[str]:
    return target.run(BUILD / "leakwalk-report", *arguments, **options)


def as_massif(*options: Any, path: str = "profile.lw") -> massif.Profile:
    result = run("massif", "-v", "--threshold=0", "-o", "report.ms", *options, path)
    profile = massif.read("report.ms")
    profile.log = result.stderr
    return profile


def number(text: str) -> int:
    return int(text.replace(",", ""))


def sites_in(text: str) -> Sites:
    """The bytes and blocks of each site that top or diff lists."""
    rows = re.findall(r"^ +([-+\d,]+) B(?: \(.*?%\))?(?: in (\S+) blocks?)? from (.*)", text, re.M)
    return {label: (number(size), number(blocks or "0")) for size, blocks, label in rows}


def sites(*options: Any, path: str | Path = "profile.lw") -> Sites:
    return sites_in(run("top", "--lines=1000", *options, path).stdout)


def site(source: str, function: str, tag: str) -> str:
    return f"{function} ({target.place(source, tag)})"


def take_to_board(program: Path) -> Path:
    """A stripped copy, in a folder of its own."""
    stripped = Path("board").absolute() / program.name
    stripped.parent.mkdir(exist_ok=True)
    shutil.copy(program, stripped)
    target.run(target.binutil("strip"), stripped)
    return stripped
