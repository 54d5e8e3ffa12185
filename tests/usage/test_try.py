"""The ways in from a checkout: leakwalk/try and leakwalk/try-report."""

from pathlib import Path

import pytest

from harness import inspecting, massif, target
from harness.target import build

TRY = target.SOURCE / "leakwalk" / "try"
pytestmark = pytest.mark.once


def test_try_picks_the_target_and_passes_on_the_status():
    build("endings.c", output="my program")

    result = target.run(TRY, "--massif-out-file=out", "./my program", "_exit", status=7)

    assert massif.read("out").last.names_of(8001) == ["main"]
    assert result.stdout == ""


@pytest.mark.targets("amd64")
def test_try_takes_scripts_and_commands_and_names_what_it_cannot_run():
    Path("script").write_text("#!/bin/sh\nread word; echo $word; exit 3\n")
    Path("script").chmod(0o755)
    mips = bytearray(Path("/bin/true").read_bytes())
    mips[18] = 8
    Path("mips").write_bytes(mips)

    assert target.run(TRY, "-q", "./script", input="hello\n", status=3).stdout == "hello\n"
    assert target.run(TRY, "-q", "--", "echo", "--help-me").stdout == "--help-me\n"
    assert "no such program" in target.run(TRY, "missing", status=127).stderr
    assert "not for amd64" in target.run(TRY, "./mips", status=1).stderr
    assert "usage" in target.run(TRY, status=1).stderr
    assert "--skip-frames" in target.run(TRY, "--help").stdout


@pytest.mark.targets("amd64")
def test_try_report_reads_what_try_wrote():
    target.run(TRY, "--profile-file=out.lw", build("measures.c"))

    assert target.run(f"{TRY}-report", "out.lw").stdout.startswith("85,300 B in 15 blocks")


@pytest.mark.targets("amd64")
def test_try_inspects_a_process_or_a_core():
    with inspecting.ready(build("grown.cpp", debug=False)) as process:
        inspecting.tell(process, "sessions 300")
        answer = target.run(TRY, "--inspect", f"--pid={process.pid}").stdout

    assert "held by g_sessions (global)" in answer
    assert "absent.core" in target.run(TRY, "--inspect", "--core=absent.core", status=1).stderr
