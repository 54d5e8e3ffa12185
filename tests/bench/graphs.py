"""The cost of walking the heap, of saving its graph, and of explaining that later."""

from pathlib import Path

from harness import report

from .jobs import leakwalk, leakwalk_of, memcheck, synthetic
from .measure import Commands, Figure, on_one_core, print_table

SHAPES = "list", "tree", "graph"
COUNTS = 10**6, 10**7


def walk(runs: int, other_build: Path | None) -> None:
    """With another build, that is raced in memcheck's place."""
    rows: list[list[object]] = []
    count = COUNTS[-1]
    runners = {
        "base": leakwalk(),
        "check": leakwalk("--leak-check=summary"),
        "why": leakwalk("--why=1"),
        "peer base": leakwalk_of(other_build) if other_build else memcheck(),
        "peer": (
            leakwalk_of(other_build, "--why=1") if other_build else memcheck("--leak-check=summary")
        ),
    }
    for shape in SHAPES:
        commands = {name: [*runner, *synthetic(shape, count)] for name, runner in runners.items()}
        cost = on_one_core(commands, runs, {})
        check, why = (cost[name].seconds - cost["base"].seconds for name in ("check", "why"))
        theirs = cost["peer"].seconds - cost["peer base"].seconds
        size = (cost["why"].bytes - cost["base"].bytes).value / count
        rows.append([shape, check, why, f"{size:.0f}", (why if other_build else check) / theirs])
    heads = ["Shape", "Leak check (s)", "--why (s)", "--why, B a block"]
    heads += ["--why against the other build" if other_build else "Leak check against memcheck"]
    print_table(f"Walks of {count:,} blocks, beyond the run itself:", heads, rows)


def saving(path: str) -> list[str]:
    """With -q, nothing but the file needs a walk."""
    return leakwalk("-q", "--leak-check=summary", f"--profile-file={path}")


def explaining(runs: int, paths: list[str]) -> list[Figure]:
    command = [str(report.BUILD / "leakwalk-report"), "why"]
    commands: Commands = {path: [*command, path] for path in paths}
    return [cost.seconds for cost in on_one_core(commands, runs, {paths[0]: 10}).values()]


def graph_file(runs: int) -> None:
    rows: list[list[object]] = []
    few, many = COUNTS
    for shape in SHAPES:
        runners = {"base": leakwalk(), "file": saving("many.lw"), "why": leakwalk("--why=1")}
        commands = {name: [*runner, *synthetic(shape, many)] for name, runner in runners.items()}
        commands["few"] = [*saving("few.lw"), *synthetic(shape, few)]
        cost = on_one_core(commands, runs, {})
        file, why = (cost[name].seconds - cost["base"].seconds for name in ("file", "why"))
        memory = (cost["file"].bytes - cost["base"].bytes).value / many
        size = Path("many.lw").stat().st_size / many
        small, large = explaining(runs, ["few.lw", "many.lw"])
        rows.append([shape, file, file / why, f"{memory:.1f}", f"{size:.1f}", large, large / small])
    heads = [
        "Shape",
        "Saving (s)",
        "Against --why",
        "Memory, B a block",
        "File, B a block",
        "Explaining (s)",
        f"Against {few:,} blocks",
    ]
    print_table(f"The graph of {many:,} blocks:", heads, rows)
