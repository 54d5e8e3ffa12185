"""leakwalk-report, on profiles that are written by hand since a run seldom gives their like."""

import os
import pty
import subprocess
from pathlib import Path

import pytest

from harness import report

pytestmark = [pytest.mark.targets("amd64"), pytest.mark.once, pytest.mark.quick]


def profile(name, size, place="- 0x1000", objects=""):
    """One block from one call. Only the second of its two snapshots has more than totals."""
    measures = "".join(
        f"measure {measure}\nshare 0 {size} 1\n"
        for measure in ["live", "peak", "total", "temporary"]
    )
    Path(name).write_text(
        f"leakwalk-profile 1\nrun amd64 1 B blocks program -\n{objects}call 0 {place} 0\n"
        f"context 0 whole 0\n{measures}snapshot totals 0 0 0 0\n"
        f"snapshot peak 1 {size} 0 0\nnow 0 {size}\nend\n"
    )
    return name


def test_generated_code_is_compared_wherever_it_lies():
    result = report.run("diff", profile("old", 100), profile("new", 130, place="- 0x2000"))

    assert report.sites_in(result.stdout) == {"generated code": (30, 0)}


def test_a_snapshot_gives_only_what_it_has():
    name = profile("profile.lw", 100)

    assert "has only totals" in report.run("diff", f"{name}@0", name, status=2).stderr
    result = report.run("diff", "--measure=peak", f"{name}@1", name, status=2)
    assert "only the 'live' measure" in result.stderr


def test_an_object_that_is_no_longer_elf_is_shown_by_offset():
    Path("library").write_text("#!/bin/sh\n")
    objects = f"object 0 {Path('library').absolute()} - 0x1000 0x1000 0x2000 0x0 0 ab12 - 0x0 0x0\n"

    (label,) = report.sites(path=profile("profile.lw", 100, "0 0x10", objects))

    assert label.startswith("library+0x10 ")


def test_pprof_is_not_written_to_a_terminal():
    screen, terminal = pty.openpty()
    command = [report.BUILD / "leakwalk-report", "pprof", profile("profile.lw", 100)]

    result = subprocess.run(command, stdout=terminal, stderr=subprocess.PIPE, text=True)

    os.close(terminal)
    os.close(screen)
    assert result.returncode == 2 and "name a file with -o" in result.stderr
