"""The cost of walking the heap, of saving its graph, and of explaining that later."""

from pathlib import Path

from harness import report

from .jobs import leakwalk, memcheck, synthetic
from .measure import Commands, Figure, in_turn, on_one_core, print_table

SHAPES = "list", "tree", "graph"
COUNTS = 10**6, 10**7


def walk(runs: int) -> None:
    rows: list[list[object]] = []
    for shape in SHAPES:
        for count in COUNTS:
            runners = {
                "base": leakwalk(),
                "check": leakwalk("--leak-check=summary"),
                "why": leakwalk("--why=1"),
                "memcheck base": memcheck(),
                "memcheck": memcheck("--leak-check=summary"),
            }
            cost = in_turn({k: [*r, *synthetic(shape, count)] for k, r in runners.items()}, runs)
            check, why = (cost[name].seconds - cost["base"].seconds for name in ("check", "why"))
            theirs = cost["memcheck"].seconds - cost["memcheck base"].seconds
            size = (cost["why"].bytes - cost["base"].bytes).value / count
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
