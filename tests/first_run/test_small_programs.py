"""One run with no options names the planted cause first, and a healthy run names none."""

import json
import re

import pytest

from harness import report, target, verdict
from harness.recorders import NATIVE
from harness.target import build, place
from harness.verdict import rounded

pytestmark = [pytest.mark.portable, pytest.mark.once]

WRAPPED = 4000 * (240 + target.WORD)
CAUSES = {
    "anonymous": f"{rounded(80 * 256 * 1024)} in 80 mappings of anonymous memory piled up, from",
    "files": f"{rounded(100 * 512 * 1024)} in 100 mappings of files piled up, from",
    "descriptors": "200 descriptors open, from",
    "threads": "40 threads ended and were never joined, from",
    "wrapped": f"{rounded(WRAPPED)} in 4,000 blocks piled up, from",
    "pinned": r"Pinned: [\d.]+ MB by 128 KB from",
    "lost": "9.9 KB in 99 blocks lost, from",
}


def run_case(recorder, case, *arguments, options=()):
    needs_libc = case == "pinned" and not recorder.has("The program's own allocator")
    heaps = ["--heaps=libc"] if needs_libc else []
    return recorder.run(*heaps, *options, build("first_run.c"), case, *arguments)


def log_of(recorder, case, *arguments, options=()):
    return run_case(recorder, case, *arguments, options=options).stderr


@pytest.mark.parametrize("case", CAUSES)
def test_the_cause_comes_first_in_the_log_and_in_the_report(recorder, case):
    run = run_case(recorder, case, options=["--profile-file=profile.lw"])
    log = run.stderr
    finding = verdict.findings(log)[0]
    sentence = finding.splitlines()[0]

    assert re.match(CAUSES[case], sentence) and f"({place('first_run.c', case)})" in sentence
    assert ("Held by users (global)" in finding) == (case == "wrapped")
    assert verdict.opening(report.run("summary", "profile.lw").stdout) == verdict.opening(log)
    row, *others = json.loads(report.run("summary", "--json", "profile.lw").stdout)["findings"]
    if target.EMULATOR and recorder == NATIVE:  # The memory in RAM is then mostly qemu's own.
        others = [other for other in others if other["kind"] != "unexplained"]
    assert [other["kind"] for other in others] == ["piled-up"] * (case == "pinned")
    assert "\n    ".join([row["sentence"], *row["details"]]) == finding
    if case == "pinned":
        assert round(row["bytes"] / 2**20) == int(run.stdout)


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("case", sorted({*CAUSES, "static"} - {"pinned"}))
def test_a_healthy_run_has_no_finding(recorder, case):
    assert verdict.is_healthy(log_of(recorder, case, "healthy"))


@pytest.mark.targets("amd64")
def test_what_is_built_and_freed_whole_pins_nothing_and_is_only_a_fact(recorder):
    opening = verdict.opening(log_of(recorder, "pinned", "healthy"))

    assert "Pinned" not in opening and "growing" not in opening
    assert "shows only that finding 1 grew until the work ended" in opening


@pytest.mark.targets("amd64")
def test_what_one_run_cannot_see_has_a_next_command(recorder):
    program = build("first_run.c")
    ours = verdict.opening(recorder.run(program, "pinned").stderr)
    if recorder.has("The program's own allocator"):
        assert ours.startswith("Finding 1: Pinned")
    else:
        assert ours.startswith("Finding 1: Likely pinned") and "--heaps=libc" in ours
    assert place("first_run.c", "pinned") in ours.splitlines()[0]

    static = verdict.opening(log_of(recorder, "static"))
    assert re.search(r"unexplained: 3[34][.\d]* MB", static)
    assert ("--pages-as-heap=yes" in static) == (recorder.name == "valgrind")

    no_walk = verdict.opening(log_of(recorder, "wrapped", options=["--leak-check=no"]))
    assert "Held by" not in no_walk and "--why=3" in no_walk


@pytest.mark.targets("amd64")
def test_a_suppressed_leak_is_no_finding(recorder, tmp_path):
    (tmp_path / "known").write_text("{\nknown\nMemcheck:Leak\nfun:malloc\n}\n")
    options = ["--suppressions=known", "--profile-file=profile.lw"]

    assert verdict.is_healthy(log_of(recorder, "lost", options=options))
    assert verdict.is_healthy(report.run("summary", "profile.lw").stdout)


@pytest.mark.targets("amd64")
def test_holders_are_found_before_destructors_run(recorder):
    first = verdict.findings(recorder.run(build("registry.cpp")).stderr)[0]

    assert f"in 10,000 blocks piled up, from main ({place('registry.cpp', 'listener')})" in first
    assert re.search(r"Held by registry\S* \(global\) -> .* -> Listener", first)
