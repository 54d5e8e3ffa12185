"""The archive on a real armhf kernel, under qemu-system-arm: tests/run arm -- --long -k board."""

import shutil
from pathlib import Path

import pytest

from harness import massif, report, target
from harness.target import build

pytestmark = [pytest.mark.targets("arm"), pytest.mark.long]
BUILDS = target.SOURCE / "build"


def make_root():
    target.run("bash", "-ec", f"source {target.SOURCE}/tests/setup.sh; prepare_board", timeout=900)
    work = Path(shutil.copytree(BUILDS / "board", "root", symlinks=True), "work")
    (work / "memcheck").mkdir(parents=True)
    for pattern in ("*memcheck*", "vgpreload_core*", "default.supp"):
        for path in (target.BUILD / "lib").glob(pattern):
            shutil.copy(path, work / "memcheck")
    archive = target.run("make", "-s", "-C", target.BUILD, "board-archive").stdout.split()[-1]
    shutil.copy(target.BUILD / archive, work / "leakwalk.tar.gz")
    shutil.copy(target.PROGRAMS / "board_init.sh", "root/init")
    Path("workstation").mkdir()
    shutil.copy(report.take_to_board(build("wrappers.c", output="workstation/wrappers")), work)
    build("service.c", output=str(work / "service"))
    target.run("sh", "-c", "cd root && find . | cpio -o -H newc >../root.cpio")


def boot():
    kernel = max((BUILDS / "board-kernel" / "boot").glob("vmlinuz-*"))
    machine = "qemu-system-arm -M virt -m 1024 -nographic -nic none -no-reboot -initrd root.cpio"
    console = target.run(
        *machine.split(), "-kernel", kernel, "-append", "quiet panic=1", timeout=900
    ).stdout
    assert "\nFILES\n" in console, console
    Path("out.tar.gz").write_bytes(bytes.fromhex(console.split("\nFILES\n")[1].split("END")[0]))
    target.run("tar", "xf", "out.tar.gz")


def test_the_launcher_traced_children_and_vgdb_work_on_a_bare_board():
    make_root()

    boot()

    assert "Fatal error at startup" in Path("memcheck.log").read_text()

    (child,) = [
        path for path in Path().glob("traced.*.lw") if "busybox" not in report.records(path)
    ]
    named = report.as_massif("--debug-dir=workstation", path=child)
    assert named.peak.names_of(20000) == ["os_malloc", "AllocateHeap", "site_inline_a", "main"]
    assert "done\n" in Path("traced.log").read_text()

    answers, leak = Path("vgdb.log").read_text(), report.site("service.c", "leak", "leak")
    assert Path("states").read_text().split() == ["S", "S"]
    assert report.sites_in(answers)[leak] == (20000, 20)
    assert answers.count("wait_for_work") == 1 and "lost: no root reaches it" in answers
    assert report.sites(path="asleep.lw")[leak] == (20000, 20)
    assert Path("status").read_text() == "0\n"
    assert massif.read("service.ms").last.names_of(25000)[0] == "leak"
