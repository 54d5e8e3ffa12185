"""leakwalk-report diff."""

import re
from pathlib import Path

import pytest

from harness import report, target
from harness.report import record, sites_in, take_to_board
from harness.target import build

pytestmark = [pytest.mark.targets("amd64"), pytest.mark.once]
CACHE = report.site("measures.c", "remember", "cache")


def diff(*options, status=0):
    return report.run("diff", *options, "a.lw", "b.lw", status=status).stdout


@pytest.mark.quick
def test_one_build_at_two_addresses_differs_by_line():
    library = build("measures.c", "-shared", "-fpic", "-Dmain=start", output="libmeasures.so")
    Path("main.c").write_text("int start(int, char **); main(int n, char **a) { start(n, a); }")
    program = build(Path("main.c").absolute(), "-w", library)
    record(program, path="a.lw")
    record("--aspace-minaddr=0x9000000", program, "7", path="b.lw")

    places = [re.findall(r"libmeasures.so \S+ (\w+)", report.records(p)) for p in ("a.lw", "b.lw")]
    assert places[0] != places[1]
    assert sites_in(diff()) == {CACHE: (3500, 7)}
    assert sites_in(report.run("diff", "b.lw", "a.lw").stdout) == {CACHE: (-3500, -7)}


@pytest.mark.parametrize("is_stripped", [False, True])
def test_two_builds_differ_by_function(is_stripped):
    Path("builds").mkdir()
    for name, flags, more in [("a", [], "0"), ("b", ["-DMOVED", "-O0"], "7")]:
        program = build("measures.c", *flags, output=f"builds/{name}")
        record(take_to_board(program) if is_stripped else program, more, path=f"{name}.lw")

    assert sites_in(diff("--debug-dir=builds")) == {"remember (measures.c)": (3500, 7)}


def test_inlining_in_one_build_alone_makes_no_difference():
    Path("app.cpp").write_text(
        "#include <cstdlib>\nvoid *volatile kept;\n"
        "namespace pool { static inline void fill(int n) { kept = malloc(n); } }\n"
        "int main(int count, char **) { pool::fill(1000 * count); }\n"
    )
    record(build(Path("app.cpp").absolute(), "-O0"), path="a.lw")
    record(build(Path("app.cpp").absolute(), "-O2"), "more", path="b.lw")

    assert sites_in(diff()) == {"fill (app.cpp)": (1000, 0)}


def test_two_builds_with_no_names_differ_by_object_and_never_by_offset():
    record(take_to_board(build("measures.c")), path="a.lw")
    record(take_to_board(build("measures.c", "-DMOVED")), "7", path="b.lw")

    assert sites_in(diff()) == {"code with no symbol (in measures)": (3500, 7)}


def test_two_snapshots_of_one_run_differ_as_massifs_trees_do():
    snapshots = record("--detailed-freq=1", build("rise_and_fall.c")).snapshots
    early, late = (snapshots[n].by_top_line("rise_and_fall.c") for n in (5, 20))

    found = sites_in(report.run("diff", "profile.lw@5", "profile.lw@20").stdout)

    line = target.line_of("rise_and_fall.c", "entry")
    assert found[f"main (rise_and_fall.c:{line})"][0] == late[line] - early.get(line, 0) > 0


def test_fail_above_sets_the_status():
    program = build("measures.c")
    record(program, path="a.lw")
    record(program, "7", path="b.lw")

    assert "above" not in diff("--fail-above=3500")
    assert "above the limit of 3,499 B" in diff("--fail-above=3499", status=1)
    assert "above the limit of 3,072 B" in diff("--fail-above=3K", status=1)
    assert diff("--fail-above=0", "--measure=leaked").startswith("+0 B (leaked)")
