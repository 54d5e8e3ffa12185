"""The archive on a real armhf kernel, under qemu-system-arm: tests/run arm -- --long -k board."""

import shutil
from pathlib import Path

import pytest

from harness import board, massif, report, target
from harness.target import build

pytestmark = [pytest.mark.targets("arm"), pytest.mark.long]


def make_root():
    work = board.make_root("board_init.sh")
    (work / "memcheck").mkdir()
    for pattern in ("*memcheck*", "vgpreload_core*", "default.supp"):
        for path in (target.BUILD / "lib").glob(pattern):
            shutil.copy(path, work / "memcheck")
    Path("workstation").mkdir()
    shutil.copy(report.take_to_board(build("wrappers.c", output="workstation/wrappers")), work)
    lost = build(target.SOURCE / "docs/examples/connections.c", "-O0", output="workstation/lost")
    shutil.copy(report.take_to_board(lost), work)
    build("service.c", output=str(work / "service"))


def test_the_launcher_traced_children_and_vgdb_work_on_a_bare_board():
    make_root()

    board.boot()

    assert "Fatal error at startup" in Path("memcheck.log").read_text()

    (child,) = [
        path for path in Path().glob("traced.*.lw") if "busybox" not in report.records(path)
    ]
    named = report.as_massif("--debug-dir=workstation", path=child)
    assert named.peak.names_of(20000) == ["os_malloc", "AllocateHeap", "site_inline_a", "main"]
    assert "done\n" in Path("traced.log").read_text()

    tracked, native = (
        report.run("summary", "--debug-dir=workstation", path).stdout
        for path in ("tracked.lw", "native.lw.gz")
    )
    assert all("200 blocks lost, from receive (" in text for text in (tracked, native))
    assert "Lost in parse (" in tracked and "Stacks are inferred" in Path("native.log").read_text()

    answers, leak = Path("vgdb.log").read_text(), report.site("service.c", "leak", "leak")
    assert Path("states").read_text().split() == ["S", "S"]
    assert report.sites_in(answers)[leak] == (20000, 20)
    assert answers.count("wait_for_work") == 1 and "lost: no root reaches it" in answers
    assert report.sites(path="asleep.lw")[leak] == (20000, 20)
    assert Path("status").read_text() == "0\n"
    assert massif.read("service.ms").last.names_of(25000)[0] == "leak"
