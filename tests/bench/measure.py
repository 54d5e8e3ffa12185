"""Times commands side by side with hyperfine, and takes their peak memory from GNU time."""

import json
import operator
import os
import shlex
import statistics
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Sequence

from harness import target

Commands = dict[str, list[str]]


@dataclass(frozen=True)
class Figure:
    """One sample from each round. Arithmetic pairs them, so what slows a whole round cancels."""

    samples: list[float]

    @property
    def value(self) -> float:
        return statistics.median(self.samples)

    def combine(self, how: Callable[[float, float], float], other: "Figure | float") -> "Figure":
        others = other.samples if isinstance(other, Figure) else [other] * len(self.samples)
        return Figure(list(map(how, self.samples, others)))

    def __sub__(self, other: "Figure | float") -> "Figure":
        return self.combine(operator.sub, other)

    def __truediv__(self, other: "Figure | float") -> "Figure":
        return self.combine(operator.truediv, other)

    def __str__(self) -> str:
        spread = (max(self.samples) - min(self.samples)) / 2
        return f"{self.value:.2f}" + f" ±{spread:.2f}" * (len(self.samples) > 1)


@dataclass(frozen=True)
class Cost:
    seconds: Figure
    bytes: Figure


@dataclass(frozen=True)
class Run:
    wall_seconds: float
    processor_seconds: float
    bytes: int


def run(name: str, command: list[str], repeats: int = 1, launcher: Sequence[str] = ()) -> Run:
    memory, times = Path(f"{name}.memory"), Path(f"{name}.json")
    line = shlex.join(["/usr/bin/time", "-f%M", f"-o{memory}", *command])
    options = ["-N", f"--runs={repeats}", f"--export-json={times}"]
    target.run(*launcher, "hyperfine", *options, line, timeout=None)
    (mean,) = json.loads(times.read_text())["results"]
    return Run(mean["mean"], mean["user"] + mean["system"], 1024 * int(memory.read_text()))


def gather(rounds: list[dict[str, Run]], clock: Callable[[Run], float]) -> dict[str, Cost]:
    return {
        name: Cost(
            Figure([clock(runs[name]) for runs in rounds]),
            Figure([runs[name].bytes for runs in rounds]),
        )
        for name in rounds[0]
    }


def in_turn(commands: Commands, rounds: int) -> dict[str, Cost]:
    """One after another, by the clock on the wall."""
    runs = [{name: run(name, commands[name]) for name in commands} for _ in range(rounds)]
    return gather(runs, lambda result: result.wall_seconds)


def on_one_core(commands: Commands, rounds: int, repeats: dict[str, int]) -> dict[str, Cost]:
    """All at once, by processor time. They share every slow spell of the machine, which decides a
    close race. It is fair only among Valgrind's tools, which never use a second core.

    A short command can be repeated, to last as long as the others.
    """
    pinned = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]

    def one_round() -> dict[str, Run]:
        with ThreadPoolExecutor(len(commands)) as pool:
            results = pool.map(lambda n: run(n, commands[n], repeats.get(n, 1), pinned), commands)
        return dict(zip(commands, results))

    return gather([one_round() for _ in range(rounds)], lambda result: result.processor_seconds)


def print_table(title: str, heads: list[str], rows: list[list[object]]) -> None:
    print(f"\n{title}\n")
    lines: list[Sequence[object]] = [heads, ["---"] * len(heads), *rows]
    for row in lines:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
