"""Pointers at regular offsets are sure, though a leak check keeps to memcheck's kinds."""

import json
from pathlib import Path

import pytest

from harness import leaks, report, target
from harness.target import build

pytestmark = pytest.mark.once
HELD, STALE = 100 * 30 + 50 * 64, 64  # From the header of held_at_offsets.c.
OPTIONS = ["--leak-check=full", "--error-exitcode=3"]


def doubtful_bytes():
    return json.loads(report.run("retainers", "--json", "profile.lw").stdout)["doubtful"]["bytes"]


@pytest.mark.portable
def test_headers_and_list_nodes_hold_their_blocks():
    log = report.record(*OPTIONS, "--why=3", build("held_at_offsets.c"), status=3).log
    explanation = f"Of the possibly lost, {HELD:,} bytes in 150 blocks are surely held"

    assert leaks.summary(log)["possibly lost"] == HELD + STALE
    assert explanation in log and explanation in report.run("leaks", "profile.lw", status=1).stdout
    assert log.count("possibly lost, held by") == 1
    assert doubtful_bytes() == STALE


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("heuristics, possible", [("all", HELD + STALE), ("all,offsets", STALE)])
def test_the_heuristic_counts_only_when_named(heuristics, possible):
    option = f"--leak-check-heuristics={heuristics}"
    log = report.record(*OPTIONS, option, build("held_at_offsets.c"), status=3).log
    saved = report.run("leaks", "profile.lw", status=1).stdout

    assert leaks.summary(log)["possibly lost"] == leaks.summary(saved)["possibly lost"] == possible
    assert ("Of the possibly lost" in log) == (possible > STALE)


@pytest.mark.targets("amd64")
def test_rusts_hash_tables_hold_their_storage(real_home, monkeypatch):
    monkeypatch.setenv("HOME", real_home)
    target.run("rustc", "-g", target.PROGRAMS / "tables.rs")
    log = report.record(Path("tables").absolute()).log

    assert leaks.summary(log)["possibly lost"] > 1003 * 100
    assert doubtful_bytes() < 100  # The runtime's handle of the main thread.
