"""A bare ARM machine with Debian's kernel, under qemu-system."""

import fcntl
import re
import shutil
from pathlib import Path

from . import target

SYSTEM = target.SOURCE / "build" / target.NAME.replace("arm", "board")
MACHINES = {"arm": "qemu-system-arm", "arm64": "qemu-system-aarch64 -cpu max,pauth-impdef=on"}


def make_archive(copy: Path) -> Path:
    """Tests take turns, since each makes it anew in the build's folder."""
    with open(target.BUILD / "Makefile") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        made = target.run("make", "-s", "-C", target.BUILD, "board-archive").stdout.split()[-1]
        shutil.copy(target.BUILD / made, copy)
    return copy


def make_root(init: str) -> Path:
    """In ./root. Gives its folder /work, which holds the board's archive."""
    setup = f"source {target.SOURCE}/tests/setup.sh; lock_build; prepare_board {target.NAME}"
    target.run("bash", "-ec", setup, timeout=900)
    work = Path(shutil.copytree(SYSTEM, "root", symlinks=True), "work")
    work.mkdir()
    make_archive(work / "leakwalk.tar.gz")
    shutil.copy(target.PROGRAMS / init, "root/init")
    return work


def boot(megabytes: int = 1024) -> None:
    """Unpacks the files that its init script prints into the current folder."""
    target.run("sh", "-c", "cd root && find . | cpio -o -H newc >../root.cpio")
    kernel = max(Path(f"{SYSTEM}-kernel/boot").glob("vmlinuz-*"))
    machine = f"{MACHINES[target.NAME]} -M virt -m {megabytes} -nographic -nic none -no-reboot"
    files = ["-initrd", "root.cpio", "-kernel", str(kernel)]
    console = target.run(*machine.split(), *files, "-append", "quiet panic=1", timeout=900).stdout
    files_in_hex = re.search(r"^FILES\n(.*?)END", console, re.M | re.S)
    assert files_in_hex, console
    Path("out.tar.gz").write_bytes(bytes.fromhex(files_in_hex[1]))
    target.run("tar", "xf", "out.tar.gz")
