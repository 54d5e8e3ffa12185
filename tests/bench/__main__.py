"""The benchmark: make bench [BENCH_FLAGS='--runs=N PART...']. It prints Markdown."""

import argparse
import os
import statistics
import tempfile
from pathlib import Path
from typing import Callable

from harness import target

from . import jobs
from .accuracy.scoring import accuracy
from .attaching import pause
from .defaults import defaults
from .graphs import graph_file, walk
from .inspecting import inspect
from .jobs import leakwalk, synthetic
from .measure import Commands, Cost, Figure, in_turn, on_one_core, print_table
from .native import native
from .page import page
from .proportion import proportion
from .python_frames import python
from .tracking import KINDS, tracking
from .verdicts.scoring import verdicts

Costs = dict[str, dict[str, Cost]]  # By job, then by runner.


def print_ratios(costs: Costs, names: list[str]) -> None:
    label = f"{target.NAME}, under emulation" if target.EMULATOR else target.NAME
    names = [name for name in names if any(name in cost for cost in costs.values())]
    for measure, title, unit in [("seconds", "Time", 1), ("bytes", "Peak memory", 2**20)]:
        rows = []
        for job, cost in costs.items():
            base = getattr(cost["none"], measure)
            ratios = [getattr(cost[n], measure) / base if n in cost else "-" for n in names]
            rows.append([job, f"{base.value / unit:.1f}", *ratios])
        heads = ["Job", "none (s)" if unit == 1 else "none (MiB)", *names]
        print_table(f"{title} as a ratio to none ({label}):", heads, rows)


def runners(*names: str) -> Commands:
    return {name: runner for name, runner in jobs.runners().items() if name in names}


def race(
    wanted: list[str], rivals: Commands, time: Callable[[str, Commands], dict[str, Cost]]
) -> None:
    work = jobs.emulated_jobs() if target.EMULATOR else jobs.native_jobs()
    work = {"start-up": [str(target.debian_program("/bin/true"))], **work}
    if unknown := set(wanted) - set(work):
        raise SystemExit(f"{', '.join(unknown)}: the jobs are {'; '.join(work)}")
    costs = {}
    for job in wanted or work:
        commands = {
            name: [*runner, *work[job]] for name, runner in (runners("none") | rivals).items()
        }
        costs[job] = time(job, commands)
    print_ratios(costs, list(rivals))
    for name in rivals if set(jobs.REAL) <= set(costs) else ():
        real = [costs[job][name].seconds / costs[job]["none"].seconds for job in jobs.REAL]
        mean = statistics.geometric_mean(ratio.value for ratio in real)
        print(f"Real programs, {name} against none, geometric mean: {mean:.3f}")


def floor(runs: int, wanted: list[str], other_build: Path | None) -> None:
    """The close races."""

    def time(job: str, commands: Commands) -> dict[str, Cost]:
        return on_one_core(commands, runs, dict.fromkeys(commands, 10 if job == "start-up" else 1))

    rivals = runners("leakwalk")
    if other_build:
        rivals["other build"] = jobs.leakwalk_of(other_build)
    else:
        rivals |= runners("massif", *([] if target.EMULATOR else ["fp", "unwind"]))
    race(wanted, rivals, time)


def peers(runs: int, wanted: list[str]) -> None:
    others = ["massif"] if target.EMULATOR else ["native", "DHAT", "memcheck"]
    race(wanted, runners("leakwalk", *others), lambda _, commands: in_turn(commands, runs))


def churn(runs: int) -> None:
    """An idle run of each gives its start-up, which is left out."""
    cases = {name: (name, 20) for name in ("leakwalk", "massif", "heaptrack")}
    cases |= {"shallow": ("leakwalk", 5), "deep": ("leakwalk", 200)}
    commands = {
        f"{name} {count}": [*jobs.runners()[runner], *synthetic("churn", count, depth)]
        for name, (runner, depth) in cases.items()
        for count in (1, jobs.CHURN)
    }
    cost = in_turn(commands, runs)
    net = {name: cost[f"{name} {jobs.CHURN}"].seconds - cost[f"{name} 1"].seconds for name in cases}
    rows: list[list[object]] = [
        ["At depth 20, times as fast as massif", net["massif"] / net["leakwalk"]],
        ["The same against heaptrack", net["heaptrack"] / net["leakwalk"]],
        ["Depth 200 against depth 5", net["deep"] / net["shallow"]],
    ]
    print_table("Churn, without start-up:", ["Measure", "Ratio"], rows)


def scaling(runs: int) -> None:
    rows: list[list[object]] = []
    tool = leakwalk("--max-contexts=10000000")
    for name, job, count in [
        ("allocations", "churn", 2 * 10**7),
        ("live blocks", "list", 3 * 10**6),
        ("contexts", "contexts", 300000),
    ]:
        commands = {str(n): [*tool, *synthetic(job, n, 20)] for n in (1, count, 10 * count)}
        idle, few, many = on_one_core(commands, runs, {"1": 10, str(count): 6}).values()
        time = (many.seconds - idle.seconds) / (few.seconds - idle.seconds)
        rows.append([name, f"{count:,}", time, many.bytes / few.bytes])
    print_table("Ten times as many:", ["Of", "From", "Time, less start-up", "Peak memory"], rows)


def reuse(runs: int) -> None:
    def sizes(job: str, *counts: int) -> list[Figure]:
        commands = {str(count): [*leakwalk(), *synthetic(job, count)] for count in counts}
        return [cost.bytes for cost in in_turn(commands, runs).values()]

    def answer(job: str, count: int) -> str:
        return target.run(*leakwalk(), *synthetic(job, count)).stdout.strip()

    one, hundred = sizes("sizes", 1, 100)
    few, many = sizes("list", 10**6, 11 * 10**6)
    slot = 32 if target.WORD == 8 else 24  # A node, and its padding.
    rows: list[list[object]] = [
        ["Bytes for a live small block, beside its slot", (many - few) / 10**7 - slot],
        ["Peak memory after 100 changes of block size, against one size", hundred / one],
        [
            "Of 400 MB of small blocks, MB still resident once they are freed",
            answer("release", 400),
        ],
        ["Moves of a block that grows to 200 MB in 50,000 steps", answer("grow", 50000)],
    ]
    print_table(f"Memory ({target.NAME}):", ["Measure", "Result"], rows)


def build_folder(text: str) -> Path:
    folder = Path(text).absolute()
    if not (folder / "lib" / f"leakwalk-{target.NAME}-linux").exists():
        raise argparse.ArgumentTypeError(f"{folder} holds no build of leakwalk for {target.NAME}")
    return folder


def main() -> None:
    parts: dict[str, Callable[[int], None]] = {
        "defaults": lambda runs: defaults(runs, arguments.job, arguments.set_aside, False),
        "native_defaults": lambda runs: defaults(runs, arguments.job, arguments.set_aside, True),
        "floor": lambda runs: floor(runs, arguments.job, arguments.against),
        "peers": lambda runs: peers(runs, arguments.job),
        "pause": pause,
        "inspect": inspect,
        "python": python,
        "verdicts": lambda runs: verdicts(runs, arguments.set_aside, arguments.job),
        "tracking": lambda runs: tracking(runs, arguments.job, arguments.track, arguments.against),
        "accuracy": lambda _: accuracy(
            arguments.against or target.BUILD, arguments.set_aside, arguments.job, arguments.misses
        ),
        "native": lambda runs: native(runs, arguments.job, arguments.against),
        "walk": lambda runs: walk(runs, arguments.against),
        **{part.__name__: part for part in (churn, scaling, proportion, reuse, graph_file, page)},
    }
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument(
        "--job",
        action="append",
        default=[],
        help="run only this job of defaults, floor, peers, tracking or native; in accuracy, this"
        " PACKAGE or PACKAGE/FILE:LINE; in verdicts, the cases whose names start so",
    )
    parser.add_argument(
        "--track",
        action="append",
        default=[],
        choices=KINDS,
        help="in tracking, race only this kind",
    )
    parser.add_argument(
        "--set-aside",
        action="store_true",
        help="in defaults, accuracy and verdicts, take the part that nothing may be tuned on",
    )
    parser.add_argument("--misses", action="store_true", help="in accuracy, explain each miss")
    parser.add_argument(
        "--keep",
        type=Path,
        metavar="FOLDER",
        help="work in this new folder, and leave the files there",
    )
    parser.add_argument(
        "--against",
        type=build_folder,
        metavar="BUILD_FOLDER",
        help="in floor, walk and native, race this other build in place of the other tools; in"
        " tracking, race it too; in accuracy, score it",
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"{', '.join(unknown)}: the parts are {', '.join(parts)}")
    with tempfile.TemporaryDirectory() as folder:
        if arguments.keep:
            arguments.keep.mkdir()
        os.chdir(arguments.keep or folder)
        for name in arguments.parts or (["floor"] if target.EMULATOR else parts):
            parts[name](arguments.runs)


main()
