"""The ways in: leakwalk/try, and an installed tool."""

import os
from pathlib import Path

import pytest

from harness import massif, target
from harness.target import build

TRY = target.SOURCE / "leakwalk" / "try"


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


@pytest.mark.native
def test_make_install_puts_the_tool_where_the_launcher_looks():
    prefix = target.VALGRIND_BIN.parent
    staged = Path("staged").absolute()
    target.run("make", "-C", target.BUILD, "install", f"DESTDIR={staged}")
    tools = staged / prefix.relative_to("/") / "libexec" / "valgrind"
    assert len(list(tools.iterdir())) == 2 and list(staged.rglob("leakwalk.h"))
    for path in (prefix / "libexec" / "valgrind").iterdir():
        if "leakwalk" not in path.name:
            (tools / path.name).symlink_to(path)

    target.run(
        target.VALGRIND_BIN / "valgrind",
        "--tool=leakwalk",
        "--massif-out-file=out",
        build("wrappers.c"),
        env={**os.environ, "VALGRIND_LIB": str(tools)},
    )

    assert massif.read("out").peak.names_of(10000) == ["xmalloc", "site_plain", "main"]
