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
    """A median, with the median distance of the runs from it."""

    value: float
    spread: float = 0

    def __sub__(self, other: "Figure") -> "Figure":
        return Figure(self.value - other.value, math.hypot(self.spread, other.spread))

    def __truediv__(self, other: "Figure") -> "Figure":
        ratio = self.value / other.value
        return Figure(ratio, math.hypot(self.spread, ratio * other.spread) / abs(other.value))

    def __str__(self) -> str:
        return f"{self.value:.2f} ±{self.spread:.2f}"


@dataclass(frozen=True)
class Cost:
    seconds: Figure
    bytes: Figure


def figure(samples: list[float]) -> Figure:
    middle = statistics.median(samples)
    return Figure(middle, statistics.median(abs(sample - middle) for sample in samples))


def run_once(command: list[str]) -> tuple[float, float]:
    line = shlex.join(["/usr/bin/time", "-f%M", "-omemory", *command])
    target.run("hyperfine", "-N", "--runs=1", "--export-json=times.json", line, timeout=None)
    (result,) = json.loads(Path("times.json").read_text())["results"]
    return result["mean"], 1024 * int(Path("memory").read_text().split()[-1])


def side_by_side(commands: dict[str, list[str]], runs: int, close_to: str = "") -> dict[str, Cost]:
    """The commands take turns, so that a slow spell of the machine falls on all of them.

    One that takes over three times as long as `close_to` is in no close race, and runs only twice.
    """
    samples: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for turn in range(runs):
        for name, command in commands.items():
            if turn < 2 or not close_to or min(samples[name])[0] < 3 * min(samples[close_to])[0]:
                samples[name].append(run_once(command))
    return {
        name: Cost(figure([seconds for seconds, _ in taken]), figure([size for _, size in taken]))
        for name, taken in samples.items()
    }


def print_table(title: str, heads: list[str], rows: list[list[object]]) -> None:
    print(f"\n{title}\n")
    lines: list[Sequence[object]] = [heads, ["---"] * len(heads), *rows]
    for row in lines:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
