"""What --track costs on the real programs, beside memcheck."""

import statistics
from pathlib import Path

from . import jobs
from .measure import Cost, on_one_core, print_table

KINDS = ["pointers", "refs", "use", "all"]


def tracking(runs: int, wanted: list[str], kinds: list[str], other_build: Path | None) -> None:
    if unknown := set(wanted) - set(jobs.REAL):
        raise SystemExit(f"{', '.join(unknown)}: the jobs are {'; '.join(jobs.REAL)}")
    work = jobs.native_jobs()
    # As in the other parts, the walks at exit are left out, and so is memcheck's.
    rivals = {kind: jobs.leakwalk(f"--track={kind}", "--why=0") for kind in kinds or KINDS}
    rivals |= {} if kinds else {"memcheck": jobs.memcheck()}
    if other_build:
        rivals["all, in the other build"] = jobs.leakwalk_of(other_build, "--track=all", "--why=0")
    runners = {"none": jobs.runners()["none"], **rivals}
    costs: dict[str, dict[str, Cost]] = {
        job: on_one_core({name: [*runners[name], *work[job]] for name in runners}, runs, {})
        for job in wanted or jobs.REAL
    }
    for measure, title in [("seconds", "Time"), ("bytes", "Peak memory")]:
        ratios = {
            job: [getattr(cost[name], measure) / getattr(cost["none"], measure) for name in rivals]
            for job, cost in costs.items()
        }
        means = [
            f"{statistics.geometric_mean(ratio.value for ratio in column):.2f}"
            for column in zip(*ratios.values())
        ]
        rows: list[list[object]] = [[job, *row] for job, row in ratios.items()]
        rows.append(["Geometric mean", *means])
        print_table(f"{title} of --track as a ratio to none:", ["Job", *rivals], rows)
