"""Leaks that are small, that share a line, or that the program frees as it ends."""

import json

import pytest

from harness import report, target, verdict
from harness.recorders import NATIVE
from harness.target import build, place

pytestmark = [pytest.mark.portable, pytest.mark.once]
SOURCE = "hidden_growth.c"


def findings_of(run, case, *options):
    """As the file's JSON has them, once they are seen to be the log's."""
    log = run("--profile-file=profile.lw", *options, build(SOURCE), case).stderr
    assert verdict.opening(report.run("summary", "profile.lw").stdout) == verdict.opening(log)
    return json.loads(report.run("summary", "--json", "profile.lw").stdout)["findings"]


def names(text, tag):
    return text.endswith(f"({place(SOURCE, tag)})")


@pytest.mark.parametrize(
    "case, kind, size, blocks, line",
    [
        ("one", "lost", 24, 1, "one"),
        ("ring", "lost", 24, 100, "ring"),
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
    assert found["holders"][:1] == (["retries (global)"] if case == "shared" else [])


def test_piles_that_are_freed_before_exit_have_their_holders(recorder):
    walks = [] if recorder.name == "valgrind" else ["--why=1", "--why-at=peak"]
    large, small = findings_of(recorder.run, "tidy", *walks)

    assert names(large["headline"], "tidy") and names(small["headline"], "beside")
    assert (large["bytes"], small["bytes"]) == (20000 * 500, 2000 * 100)
    assert large["kind"] == small["kind"] == "growing"
    assert (large["holders"][0], small["holders"][0]) == ("events (global)", "retries (global)")


def test_with_tracking_such_a_pile_says_who_stored_it():
    large, _ = findings_of(target.valgrind, "tidy", "--track=pointers")

    assert any(detail.startswith("Stored in push ") for detail in large["details"])


@pytest.mark.targets("amd64")
def test_no_finding_says_what_a_sampled_run_could_have_shown():
    log = NATIVE.run("--sample=512K", build(SOURCE), "shared").stderr

    assert verdict.is_healthy(log) and "a steady leak of 8 MB in all" in log
