"""Leaks that are small, that share a line, or that the program frees as it ends."""

import json
import re

import pytest

from harness import report, target, verdict
from harness.recorders import NATIVE
from harness.target import build, place

pytestmark = [pytest.mark.portable, pytest.mark.once]
SOURCE = "hidden_growth.c"


def findings_of(run, case, *options):
    """As the file's JSON has them, once they are seen to be the log's, but for links' types."""
    log = run("--profile-file=profile.lw", *options, build(SOURCE), *case.split()).stderr
    later = report.run("summary", "profile.lw").stdout
    assert len({re.sub(" -> .*", "", verdict.opening(text)) for text in (log, later)}) == 1
    return json.loads(report.run("summary", "--json", "profile.lw").stdout)["findings"]


def names(text, tag):
    return text.endswith(f"({place(SOURCE, tag)})")


@pytest.mark.parametrize(
    "case, kind, size, blocks, line",
    [
        ("one", "lost", 24, 1, "one"),
        ("ring", "lost", 24, 100, "ring"),
        ("cycles", "lost", 32, 200, "cycles"),
        ("stack", "growing", 1000, 200, "stack"),
        ("helper", "lost", len("host") + 1, 10, "copy"),
        ("shared", "growing", 1000, 200, "constructor"),
    ],
)
def test_the_only_finding_names_the_line_to_change(recorder, case, kind, size, blocks, line):
    (found,) = findings_of(recorder.run, case)

    assert (found["kind"], found["bytes"], found["blocks"]) == (kind, size * blocks, blocks)
    assert names(found["sentence"], case) and names(found["headline"], case)
    assert names(found["line"], line)
    assert (f"Allocated in {found['line']}" in found["details"]) == (line != case)
    assert found["holders"][:1] == (["retries (global)"] if kind == "growing" else [])


def test_a_loss_that_recurs_comes_before_larger_ones_of_the_start_up(recorder):
    found = findings_of(recorder.run, "again")

    assert names(found[0]["headline"], "again")
    assert [one["bytes"] for one in found] == [24 * 1000, 100000, 90000, 80000 + 70000]


def test_piles_that_are_freed_before_exit_have_their_holders(recorder):
    large, small = findings_of(recorder.run, "tidy")

    assert names(large["headline"], "tidy") and names(small["headline"], "beside")
    assert (large["bytes"], small["bytes"]) == (20000 * 500, 2000 * 100)
    assert large["kind"] == small["kind"] == "growing"
    assert (large["holders"][0], small["holders"][0]) == ("events (global)", "retries (global)")


@pytest.mark.parametrize(
    "case, line, holder",
    [
        ("stack-tidy", "stack", "retries"),
        ("late", "late", "events"),
        ("window", "window", "events"),
        ("atexit", "atexit", "events"),
        ("library", "library", "events"),
    ],
)
def test_the_holder_is_the_one_that_grows_and_is_the_programs(recorder, case, line, holder):
    first = findings_of(recorder.run, case)[0]

    assert names(first["headline"], line) and first["holders"][0] == f"{holder} (global)"


def test_the_same_work_in_a_job_is_only_a_fact(recorder):
    large, small = findings_of(recorder.run, "tidy job")

    assert large["kind"] == small["kind"] == "piled-up" and names(large["headline"], "tidy")


def test_with_tracking_such_a_pile_says_who_stored_it():
    large, _ = findings_of(target.valgrind, "tidy", "--track=pointers")

    assert any(detail.startswith("Stored in push ") for detail in large["details"])


@pytest.mark.targets("amd64")
def test_no_finding_says_what_a_sampled_run_could_have_shown():
    log = NATIVE.run("--sample=512K", build(SOURCE), "shared").stderr

    assert verdict.is_healthy(log) and "a steady leak of 8.4 MB in all" in log


def run_unloaded_pile(recorder):
    plugin = build("unloaded_pile.c", "-DPLUGIN", "-shared", "-fPIC", output="pile.so")
    return verdict.findings(recorder.run(build("unloaded_pile.c", "-ldl"), plugin).stderr)


def test_a_pile_keeps_its_holder_though_that_is_unloaded_as_the_heap_is_walked(recorder):
    pile = run_unloaded_pile(recorder)[0]

    assert place("unloaded_pile.c", "pile") in pile and "Held by entries (global)" in pile


def test_natively_no_constructors_stale_pointer_hides_a_lost_block():
    lost = run_unloaded_pile(NATIVE)[1]

    assert lost.startswith(
        f"77 B in 1 block lost, from start ({place('unloaded_pile.c', 'early')})"
    )
