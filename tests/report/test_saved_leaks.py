"""leakwalk-report leaks, against the leak check of the run and against memcheck's suppressions."""

import json
import re
from pathlib import Path

import pytest

from generators import graph_programs
from harness import leaks, report, target
from harness.leaks import EVERYTHING
from harness.target import build

pytestmark = [pytest.mark.portable, pytest.mark.once]
ALL_KINDS = "--show-leak-kinds=all"
FAMILY = ["lost_family.cpp", "-std=c++17", "-fno-builtin"]
LOST = "definitely lost"


def check(*options, path="profile.lw", status=1):
    return report.run("leaks", *options, path, status=status).stdout


def suppressed(text, *options):
    Path("a.supp").write_bytes(text.encode())
    return leaks.summary(check("--suppressions=a.supp", *options, status=None))["suppressed"]


def entry(*lines):
    return "\n".join(["{", "name", "Memcheck:Leak", *lines, "}", ""])


@pytest.mark.quick
@pytest.mark.parametrize("seed, quiet", [(1, []), (2, ["-q"])])
def test_the_records_cycles_and_totals_are_those_of_the_run(seed, quiet):
    graph = graph_programs.generate(seed, interior_share=0.2)
    Path("graph.c").write_text(graph.source())
    program = build(Path("graph.c").absolute(), "-O1")
    log = leaks.plain(target.valgrind(*EVERYTHING, program).stderr)
    target.valgrind(*quiet, "--profile-file=profile.lw", program)

    later = check(ALL_KINDS, "--types=no")
    data = json.loads(check(ALL_KINDS, "--json"))

    assert later in log and len(leaks.records(later)) == graph.count
    assert [
        (r["bytes"], r["bytes"] + r["indirect_bytes"], r["stack"]) for r in data["records"]
    ] == [(record.direct, record.total, record.frames) for record in leaks.records(log)]
    assert data["totals"]["definite"]["bytes"] == leaks.summary(log)[LOST]
    assert len(data["cycles"]) == log.count("lost cycle") > 0


def test_the_status_tells_ci_and_workers_are_summed():
    report.record(build("measures.c"))

    assert leaks.summary(check("profile.lw"))[LOST] == 2 * 300
    assert [record.total for record in leaks.records(check("--lines=1"))] == [700]
    assert leaks.records(check("--show-leak-kinds=none")) == []
    check("--errors-for-leak-kinds=none", status=0)
    check("--ignore-fn=lose", "--ignore-fn=xmalloc", status=0)


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("is_stripped", [False, True])
def test_memchecks_suppressions_match(is_stripped):
    program = build(*FAMILY)
    log = target.run("/usr/bin/valgrind", *EVERYTHING, "--gen-suppressions=all", program).stderr
    report.record(report.take_to_board(program) if is_stripped else program)
    if not is_stripped:
        program.unlink()  # The file itself must have the mangled names.

    text = re.sub(r"{[^}]*lose_callocv[^}]*}\n", "", "".join(leaks.suppressions(log)))
    typed = "\ufeff# Ours\r\n\r\n" + text.replace("\n", " \r\n")

    assert suppressed(typed, "--debug-dir=.") == leaks.summary(log)["in use at exit"] - 102


@pytest.mark.parametrize(
    "lines",
    [
        ["fun:realloc"],
        ["...", "fun:main"],
        ["fun:*", "...", "fun:*calloc*", "..."],
        ["fun:_Zn*", "obj:*/lost_family"],
        ["fun:*alloc", "src:lost_family.cpp"],
        ["fun:calloc", "fun:main"],
        ["match-leak-kinds: reachable", "fun:*"],
    ],
    ids=" ".join,
)
def test_an_entry_covers_what_it_does_in_the_run(lines):
    text = "{\nother\nMemcheck:Param\nwrite(buf)\nfun:*\n}\n" + entry(*lines)
    Path("a.supp").write_text(text)

    log = report.record("--suppressions=a.supp", build(*FAMILY)).log

    assert suppressed(text) == leaks.summary(log)["suppressed"]


@pytest.mark.targets("amd64")
@pytest.mark.parametrize(
    "text, cause",
    [
        ("fun:malloc\n", "line 1: an entry starts with '{'"),
        (entry("function:malloc"), "line 4: a frame is"),
        (entry("..."), "line 5: an entry needs"),
        (entry("match-leak-kinds: certain"), "line 4: give all, none"),
        ("{\nname\nLeak\n", "line 3: a kind such as"),
        (entry("fun:malloc")[:-2], "no closing"),
    ],
)
def test_a_bad_file_of_suppressions_gets_its_cause(text, cause):
    Path("a.supp").write_text(text)

    assert cause in report.run("leaks", "--suppressions=a.supp", "any.lw", status=2).stderr


@pytest.mark.targets("amd64")
def test_a_file_of_format_1_is_checked_too():
    Path("a.supp").write_text(entry("fun:malloc", "fun:xmalloc"))
    stored = target.SOURCE / "tests" / "profiles" / "format-1.lw"

    result = report.run("leaks", "--suppressions=a.supp", stored, status=1)

    assert leaks.summary(result.stdout)["suppressed"] == 700
    assert [record.total for record in leaks.records(result.stdout)] == [600]
    assert "which allocator" in result.stderr
