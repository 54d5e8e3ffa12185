"""Work that must cost no more than ten times as much when there is ten times as much of it."""

from pathlib import Path
from typing import Callable

from harness import target

from .jobs import HERE, built, leakwalk, synthetic
from .measure import on_one_core, print_table

Job = Callable[[int], list[str]]


def marks(count: int) -> list[str]:
    return [*leakwalk(), built("../programs/many_stacks.c"), str(count)]


def deep_stack(count: int) -> list[str]:
    options = ["--why=1", "--main-stacksize=200000000", "--max-stackframe=200000000"]
    return [*leakwalk(*options), *synthetic("deep", count)]


def lines_of_chains(count: int) -> list[str]:
    """Each of that many lines has a list of its own, of 1000 blocks."""
    source = Path(f"lines{count}.c").absolute()
    keep = "for (int i = 0; i < 1000; i++) {{ void **p = malloc(8); *p = list{0}; list{0} = p; }}"
    lines = [
        "#include <stdlib.h>",
        *(f"void *list{n}; void keep{n}(void) {{ {keep.format(n)} }}" for n in range(count)),
        "int main(void) {",
        *(f"keep{n}();" for n in range(count)),
        "}",
    ]
    source.write_text("\n".join(lines))
    return [*leakwalk(f"--why={max(count, 1)}"), str(target.build(source, "-O0"))]


def dlopen_rounds(count: int) -> list[str]:
    source = HERE / "dlopen_rounds.c"
    library = target.build(source, "-DLIBRARY", "-shared", "-fPIC", output="library.so")
    return [*leakwalk(), built(source.name), str(library), str(count)]


def forks(count: int) -> list[str]:
    options = ["--leak-check=summary", "--profile-file=fork.%p.lw"]
    return [*leakwalk(*options), built("forks.c"), str(count)]


JOBS: list[tuple[str, Job, int]] = [
    ("marks, with 131,072 stacks", marks, 100),
    ("frames, each with a pointer", deep_stack, 100000),
    ("lines of chains", lines_of_chains, 100),
    ("rounds of dlopen", dlopen_rounds, 400),
    ("forked children, with --profile-file", forks, 20),
]


def proportion(runs: int) -> None:
    rows: list[list[object]] = []
    for name, job, count in JOBS:
        idle, few, many = on_one_core(
            {str(n): job(n) for n in (0, count, 10 * count)}, runs, {}
        ).values()
        seconds = [cost.seconds - idle.seconds for cost in (few, many)]
        memory = [f"{(cost.bytes - idle.bytes).value / 2**20:.1f}" for cost in (few, many)]
        rows.append([name, f"{count:,}", *seconds, *memory])
    heads = ["Of", "Count", "Time (s)", "At ten times", "Memory (MiB)", "At ten times"]
    print_table("Beyond a run with none of them:", heads, rows)
