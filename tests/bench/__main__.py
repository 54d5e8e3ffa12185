"""The benchmark: make bench [BENCH_FLAGS='--runs=N PART...']. It prints Markdown."""

import argparse
import os
import statistics
import tempfile

from harness import target

from . import jobs
from .jobs import leakwalk, memcheck, synthetic
from .measure import Cost, Figure, print_table, side_by_side

Costs = dict[str, dict[str, Cost]]  # By job, then by runner.


def print_ratios(costs: Costs) -> None:
    label = f"{target.NAME}, under emulation" if target.EMULATOR else target.NAME
    names = [name for name in jobs.runners() if name != "none"]
    for measure, title, unit in [("seconds", "Time", 1), ("bytes", "Peak memory", 2**20)]:
        rows = []
        for job, cost in costs.items():
            base = getattr(cost["none"], measure)
            ratios = [getattr(cost[n], measure) / base if n in cost else "-" for n in names]
            rows.append([job, f"{base.mean / unit:.1f}", *ratios])
        heads = ["Job", "none (s)" if unit == 1 else "none (MiB)", *names]
        print_table(f"{title} as a ratio to none ({label}):", heads, rows)


def print_headlines(costs: Costs) -> None:
    def net(job: str, runner: str) -> Figure:
        return costs[job][runner].seconds - costs["start-up"][runner].seconds

    real = [(costs[job]["leakwalk"].seconds / costs[job]["none"].seconds).mean for job in jobs.REAL]
    churn = "churn, depth 20"
    rows: list[list[object]] = [
        ["Real programs against none, geometric mean", f"{statistics.geometric_mean(real):.2f}"],
        [
            "Churn at depth 20, times as fast as massif",
            net(churn, "massif") / net(churn, "leakwalk"),
        ],
        ["The same against heaptrack", net(churn, "heaptrack") / net(churn, "leakwalk")],
        [
            "Depth 200 against depth 5",
            net("churn, depth 200", "leakwalk") / net("churn, depth 5", "leakwalk"),
        ],
    ]
    print_table("Headlines (churn is without start-up):", ["Measure", "Ratio"], rows)


def peers(runs: int) -> None:
    work = jobs.emulated_jobs() if target.EMULATOR else jobs.native_jobs()
    costs = {}
    for job, command in {"start-up": [str(target.debian_program("/bin/true"))], **work}.items():
        commands = {name: [*runner, *command] for name, runner in jobs.runners().items()}
        if job == "Free Pascal":  # heaptrack waits for ever on a static program.
            del commands["heaptrack"]
        costs[job] = side_by_side(commands, runs)
    print_ratios(costs)
    if not target.EMULATOR:
        print_headlines(costs)


def scaling(runs: int) -> None:
    rows: list[list[object]] = []
    for name, job, count in [
        ("allocations", "churn", 10**7),
        ("live blocks", "list", 10**6),
        ("contexts", "contexts", 45000),
    ]:
        commands = {str(n): [*leakwalk(), *synthetic(job, n, 20)] for n in (count, 10 * count)}
        few, many = side_by_side(commands, runs).values()
        rows.append([name, many.seconds / few.seconds, many.bytes / few.bytes])
    print_table("Ten times as many:", ["Of", "Time", "Peak memory"], rows)


def reuse(runs: int) -> None:
    commands = {str(phases): [*leakwalk(), *synthetic("sizes", phases)] for phases in (1, 100)}
    one, hundred = side_by_side(commands, runs).values()
    moves = target.run(*leakwalk(), *synthetic("grow", 50000)).stdout.strip()
    rows: list[list[object]] = [
        [
            "Peak memory after 100 changes of block size, against one size",
            hundred.bytes / one.bytes,
        ],
        ["Moves of a block that grows to 200 MB in 50,000 steps", moves],
    ]
    print_table(f"Reuse of memory ({target.NAME}):", ["Measure", "Result"], rows)


def walk(runs: int) -> None:
    rows: list[list[object]] = []
    for shape in ("list", "tree", "graph"):
        for count in (10**6, 10**7):
            runners = {
                "base": leakwalk(),
                "check": leakwalk("--leak-check=summary"),
                "why": leakwalk("--why=1"),
                "memcheck base": memcheck(),
                "memcheck": memcheck("--leak-check=summary"),
            }
            cost = side_by_side(
                {k: [*r, *synthetic(shape, count)] for k, r in runners.items()}, runs
            )
            check, why = (cost[name].seconds - cost["base"].seconds for name in ("check", "why"))
            theirs = cost["memcheck"].seconds - cost["memcheck base"].seconds
            size = (cost["why"].bytes - cost["base"].bytes).mean / count
            rows.append([shape, f"{count:,}", check, check / theirs, why, f"{size:.0f}"])
    heads = [
        "Shape",
        "Blocks",
        "Leak check (s)",
        "Against memcheck",
        "--why (s)",
        "--why, B a block",
    ]
    print_table("Walks, beyond the run itself:", heads, rows)


def main() -> None:
    parts = {"peers": peers, "scaling": scaling, "reuse": reuse, "walk": walk}
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"{', '.join(unknown)}: the parts are {', '.join(parts)}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in arguments.parts or (["peers"] if target.EMULATOR else parts):
            parts[name](arguments.runs)


main()
