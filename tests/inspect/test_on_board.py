"""The board's archive inspects processes, and their cores, on a real ARM kernel."""

import shutil
from pathlib import Path

import pytest

from harness import board, inspecting, target

pytestmark = [pytest.mark.long, pytest.mark.once, pytest.mark.targets("arm", "arm64")]


def test_it_inspects_on_a_bare_board(monkeypatch):
    work = board.make_root("inspecting_init.sh")
    target.build("changing.c", output=str(work / "changing"))
    others = {}
    for allocator in "glibc", "jemalloc-bookworm":
        name = allocator.partition("-")[0]
        program, others[name] = inspecting.build_random_heap(allocator)
        shutil.copy(program, work / name)
    (libraries,) = target.SOURCE.glob(f"build/jemalloc/bookworm-{target.NAME}/usr/lib/*-linux-*")
    shutil.copytree(libraries, work / "lib")

    board.boot()

    top = Path.cwd()
    for name, count in others.items():
        monkeypatch.chdir(top / name)
        for path in "inspected.lw", "core.lw":
            inspecting.check_random_heap(count, path)
    for name in "busy", "asleep":
        monkeypatch.chdir(top / name)
        assert Path("answers").read_text() == "ready\nunharmed\n"
        inspecting.check_changing_heap("no block is called lost" not in Path("log").read_text())
