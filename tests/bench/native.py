"""The native recorder against heaptrack."""

import functools
import os
import statistics
import subprocess
import uuid
from pathlib import Path

from harness import recorder, target

from . import jobs
from .measure import Commands, Figure, in_turn, print_table

# Each of these has a heap of its own, which neither recorder sees.
UNSEEN = ["Free Pascal", "Boehm"]
FILE = "out.lw.gz"


def peak_memory(command: list[str]) -> int:
    """Of all its processes together, with shared pages counted once. It is sampled. An observer is
    no child of the program, so they are known by a variable."""
    mark = uuid.uuid4().hex

    @functools.cache
    def is_marked(process: Path) -> bool:
        return mark.encode() in (process / "environ").read_bytes()

    def size_of(process: Path) -> int:
        try:
            text = (process / "smaps_rollup").read_text() if is_marked(process) else ""
        except OSError:
            return 0
        return sum(int(line.split()[1]) for line in text.splitlines() if line.startswith("Pss:"))

    most = 0
    quiet = subprocess.DEVNULL
    marked = os.environ | {"BENCH_MARK": mark}
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, env=marked) as run:
        while run.poll() is None:
            most = max(most, sum(map(size_of, Path("/proc").glob("[0-9]*"))))
            try:
                run.wait(0.01)
            except subprocess.TimeoutExpired:
                pass
    return 1024 * most


def our_runners() -> dict[str, list[str]]:
    """Nothing walks the heap. The massif file is what the other parts write. The profile file is
    what compares with heaptrack's: it has every stack, with names, and is compressed."""
    counting = ["-q", "--leak-check=no", "--massif-out-file=out.ms"]
    return {
        "sampled": recorder.command(*counting, "--sample=512K", "--source-lines=no"),
        "massif": recorder.command(*counting),
        "native": recorder.command(*counting, f"--profile-file={FILE}"),
    }


def seen_jobs() -> Commands:
    return {name: job for name, job in jobs.native_jobs().items() if name not in UNSEEN}


def against_build(runs: int, wanted: list[str], build: Path) -> None:
    work = seen_jobs()
    rows: list[list[object]] = []
    for job in wanted or work:
        rows.append([job])
        for runner in our_runners().values():
            other = [str(build / "run-in-place"), *runner[1:]]
            commands = {"ours": [*runner, *work[job]], "other": [*other, *work[job]]}
            ours, others = in_turn(commands, runs).values()
            rows[-1].append(ours.seconds / others.seconds)
    heads = ["Job", "Sampled", "Massif file", "Profile file"]
    print_table("Time as a ratio to the other build's:", heads, rows)


def against_heaptrack(runs: int, wanted: list[str]) -> None:
    runners: Commands = {"alone": [], **our_runners(), "heaptrack": jobs.runners()["heaptrack"]}
    work = seen_jobs()
    rows: list[list[object]] = []
    ratios: dict[str, dict[str, Figure]] = {}
    for job in wanted or work:
        commands = {name: [*runner, *work[job]] for name, runner in runners.items()}
        time = {name: cost.seconds for name, cost in in_turn(commands, runs).items()}
        ratios[job] = {name: time[name] / time["alone"] for name in runners if name != "alone"}
        added = (time["native"] - time["alone"]) / (time["heaptrack"] - time["alone"])
        memory = peak_memory(commands["native"]) / peak_memory(commands["heaptrack"])
        theirs = max(path.stat().st_size for path in Path().glob("out.heaptrack*"))
        file = os.path.getsize(FILE) / theirs
        rows.append([job, *ratios[job].values(), added, f"{memory:.2f}", f"{file:.3f}"])
    heads = ["Job", "Sampled", "Massif file", "Profile file", "heaptrack"]
    heads += ["Time added", "Memory", "File"]
    print_table("Time as a ratio to the program alone; then ours to heaptrack's:", heads, rows)
    for name in list(runners)[1:] if set(jobs.REAL) <= set(ratios) else ():
        mean = statistics.geometric_mean(ratios[job][name].value for job in jobs.REAL)
        print(f"Real programs, {name}, geometric mean: {mean:.2f}")


def threads_and_pause(runs: int) -> None:
    program = jobs.built("parallel.c")
    runner = recorder.command("-q", "--source-lines=no", "--massif-out-file=/dev/null")
    commands = {str(n): [*runner, program, "churn", str(n)] for n in (1, 2)}
    commands |= {f"{n} alone": [program, "churn", str(n)] for n in (1, 2)}
    one, two, one_alone, two_alone = in_turn(commands, runs).values()
    walking = [*runner, "--profile-file=/dev/null", program, "pause", "1000"]
    pauses = [float(target.run(*walking).stdout) for _ in range(runs)]
    rows: list[list[object]] = [
        ["Two allocating threads, times as fast as one", one.seconds / two.seconds],
        ["The same without leakwalk", one_alone.seconds / two_alone.seconds],
        ["Longest pause of a thread in a walk of 1 GB of 200-byte blocks (ms)", Figure(pauses)],
    ]
    print_table("The native recorder's threads:", ["Measure", "Result"], rows)


def native(runs: int, wanted: list[str], other_build: Path | None) -> None:
    if other_build:
        against_build(runs, wanted, other_build)
        return
    against_heaptrack(runs, wanted)
    if not wanted:
        threads_and_pause(runs)
