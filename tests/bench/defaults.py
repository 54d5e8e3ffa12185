"""Each command as the README gives it, from start to exit and with its files written, beside each
peer with its own defaults."""

import json
import os
import statistics
from pathlib import Path

from harness import inspecting, recorder, target

from . import jobs
from .measure import Commands, Figure, in_turn, on_one_core, print_table

Ratios = dict[str, dict[str, Figure]]  # By job, then by column.

# LeakSanitizer is preloaded. Debian 12's then crashes any program that handles a signal.
SANITIZERS = target.SOURCE / "build" / "sanitizers"
PACKAGES = ["gawk", "libxml2-utils", "clang-format", "lua5.4", "m4", "ruby", "vim"]


def write_inputs() -> None:
    rows = [(n * 7919 % 100003, f"item {n}", "z" * (n % 40)) for n in range(40000)]
    Path("rows.txt").write_text("".join(f"{key} {name} {rest}\n" for key, name, rest in rows))
    Path("rows.json").write_text(json.dumps([{"key": r[0], "tags": r[1:]} for r in rows[:20000]]))
    elements = (f'<row key="{key}"><name>{name}</name>{rest}</row>' for key, name, rest in rows)
    Path("rows.xml").write_text(f"<rows>{''.join(elements)}</rows>")
    Path("rows.m4").write_text("".join(f"define(`k{r[0]}', `{r[1]}')len(k{r[0]})\n" for r in rows))


def tuned_jobs() -> Commands:
    loop = "for ((n = 0; n < 30000; n++)); do kept[n % 5000]=item$n; done"
    source = str(target.PROGRAMS / "control_flow.c")
    return {
        "sqlite3": ["sqlite3", ":memory:", jobs.SQL.format(rows=100000)],
        "perl": ["perl", "-e", jobs.PERL.replace("250000", "200000")],
        "python3": ["/usr/bin/python3", "-Sc", jobs.PYTHON.replace("range(8)", "range(3)")],
        "cc1": jobs.cc1(),
        "jq": ["jq", "group_by(.key % 100) | map(length)", "rows.json"],
        "gawk": ["gawk", "{ seen[$1] = seen[$1] $3 } END { print asort(seen) }", "rows.txt"],
        "xmllint": ["xmllint", "--xpath", "count(//row[@key > 5000])", "rows.xml"],
        "bash": ["bash", "-c", loop],
        "clang-format": ["clang-format", "--style=LLVM", source],
        "lua": ["lua5.4", "-e", "t = {} for n = 1, 300000 do t[n % 50000] = {n, 'k' .. n} end"],
    }


def set_aside_jobs() -> Commands:
    ruby = "h = {}; 100000.times { |n| h[n % 20000] = [n, 'x' * (n % 90)] }; p h.values.sort.size"
    return {
        "m4": ["m4", "rows.m4"],
        "ruby": ["ruby", "--disable-gems", "-e", ruby],
        "objdump": ["objdump", "-d", "/bin/bash"],
        "vim": [
            "vim",
            "-u",
            "NONE",
            "-i",
            "NONE",
            "-nes",
            "+%s/item/row/",
            "+sort",
            "+q!",
            "rows.txt",
        ],
    }


def race_natively(job: list[str], runs: int) -> dict[str, Figure]:
    runners: Commands = {
        "alone": [],
        "--sample=512K": recorder.command("--sample=512K"),
        "--native": recorder.command(),
        "with a profile file": recorder.command("--profile-file=out.lw"),
        "LeakSanitizer": [
            "env",
            f"LD_PRELOAD={SANITIZERS}/lib/liblsan.so",
            "LSAN_OPTIONS=exitcode=0",
        ],
        "heaptrack": ["heaptrack"],
    }
    costs = in_turn({name: [*runner, *job] for name, runner in runners.items()}, runs)
    alone = costs.pop("alone").seconds
    added = (costs["with a profile file"].seconds - alone) / (costs["heaptrack"].seconds - alone)
    ratios = {name: cost.seconds / alone for name, cost in costs.items()}
    return {"Alone (s)": alone, **ratios, "Added, to heaptrack's": added}


def race_in_valgrind(job: list[str], runs: int) -> dict[str, Figure]:
    runners = {name: target.valgrind_command([], name) for name in ("none", "leakwalk", "massif")}
    runners["--track=all"] = target.valgrind_command(["--track=all"])
    runners["memcheck"] = target.valgrind_command([], "memcheck")
    costs = on_one_core({name: [*runner, *job] for name, runner in runners.items()}, runs, {})
    none = costs.pop("none").seconds
    return {"none (s)": none, **{name: cost.seconds / none for name, cost in costs.items()}}


def print_with_means(title: str, ratios: Ratios) -> None:
    columns = list(next(iter(ratios.values())))
    means = [
        statistics.geometric_mean(max(row[column].value, 0.01) for row in ratios.values())
        for column in columns
    ]
    rows: list[list[object]] = [[job, *row.values()] for job, row in ratios.items()]
    rows.append(["Geometric mean", *(f"{mean:.2f}" for mean in means)])
    print_table(title, ["Job", *columns], rows)


def defaults(runs: int, wanted: list[str], set_aside: bool, is_native: bool) -> None:
    os.environ.pop("PYTHONMALLOC", None)
    inspecting.prepare("need_packages", *PACKAGES)
    inspecting.prepare("need_conda_package", str(SANITIZERS), "libsanitizer")
    write_inputs()
    work = set_aside_jobs() if set_aside else tuned_jobs()
    if unknown := set(wanted) - set(work):
        raise SystemExit(f"{', '.join(unknown)}: the jobs are {'; '.join(work)}")
    base, race = ("the program alone", race_natively) if is_native else ("none", race_in_valgrind)
    ratios = {job: race(work[job], runs) for job in wanted or work}
    print_with_means(f"Time with default options, as a ratio to {base}:", ratios)
