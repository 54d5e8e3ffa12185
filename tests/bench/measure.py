"""Times commands side by side with hyperfine, and takes their peak memory from GNU time."""

import json
import math
import shlex
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from harness import target


@dataclass(frozen=True)
class Figure:
    """A mean with its standard deviation."""

    mean: float
    spread: float = 0

    def __sub__(self, other: "Figure") -> "Figure":
        return Figure(self.mean - other.mean, math.hypot(self.spread, other.spread))

    def __truediv__(self, other: "Figure") -> "Figure":
        ratio = self.mean / other.mean
        return Figure(ratio, math.hypot(self.spread, ratio * other.spread) / abs(other.mean))

    def __str__(self) -> str:
        return f"{self.mean:.2f} ±{self.spread:.2f}"


@dataclass(frozen=True)
class Cost:
    seconds: Figure
    bytes: Figure


def figure(samples: list[float]) -> Figure:
    return Figure(statistics.mean(samples), statistics.stdev(samples) if len(samples) > 1 else 0)


def side_by_side(commands: dict[str, list[str]], runs: int) -> dict[str, Cost]:
    """The commands take turns, so that a slow spell of the machine falls on all of them."""
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    sizes: dict[str, list[float]] = {name: [] for name in commands}
    lines = [
        shlex.join(["/usr/bin/time", "-f%M", f"-omemory.{number}", *command])
        for number, command in enumerate(commands.values())
    ]
    for _ in range(runs):
        target.run("hyperfine", "-N", "--runs=1", "--export-json=times.json", *lines, timeout=None)
        results = json.loads(Path("times.json").read_text())["results"]
        for number, name in enumerate(commands):
            seconds[name].append(results[number]["mean"])
            sizes[name].append(1024 * int(Path(f"memory.{number}").read_text().split()[-1]))
    return {name: Cost(figure(seconds[name]), figure(sizes[name])) for name in commands}


def print_table(title: str, heads: list[str], rows: list[list[object]]) -> None:
    print(f"\n{title}\n")
    lines: list[Sequence[object]] = [heads, ["---"] * len(heads), *rows]
    for row in lines:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
