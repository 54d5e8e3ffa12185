"""A program under leakwalk that a test talks to while it runs."""

import os
import select
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable, Iterator

from . import recorder, target

ERROR_PREFIX = "leakwalk: error: "
POLL = ["poll"] if target.EMULATOR else []  # For service.c: only ptrace can wake a sleeper.


def wait_until(condition: Callable[[], Any]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def wait_until_asleep(pid: int) -> None:
    def is_asleep(task: Path) -> bool:
        try:
            return (task / "stat").read_text().rsplit(") ")[-1][0] == "S"
        except OSError:  # It has just ended.
            return False

    wait_until(lambda: all(map(is_asleep, Path(f"/proc/{pid}/task").iterdir())))


class Service:
    """Drives a program that does what each line of input says, and answers with a line."""

    def __init__(self, process: subprocess.Popen[bytes], vgdb_prefix: str, log: Path):
        self.process = process
        self.vgdb_options = [vgdb_prefix, f"--pid={process.pid}"]
        self.log_path = log
        if target.EMULATOR:  # vgdb cannot wake an emulated process with ptrace.
            self.vgdb_options.append("--max-invoke-ms=0")

    @property
    def log(self) -> str:
        return target.UNKNOWN_CALL.sub("", self.log_path.read_text(errors="replace"))

    def answer(self) -> str:
        assert self.process.stdout
        assert select.select([self.process.stdout], [], [], target.TIMEOUT)[0], self.log
        line = self.process.stdout.readline().decode()
        assert line, self.log
        return line.strip()

    def send(self, line: str) -> None:
        assert self.process.stdin
        self.process.stdin.write(line.encode() + b"\n")

    def do(self, line: str) -> str:
        self.send(line)
        return self.answer()

    def monitor(self, command: str, child: int | str = 0) -> str:
        options = [option for option in self.vgdb_options if not option.startswith("--pid=")]
        options.append(f"--pid={child or self.process.pid}")
        vgdb = [target.VALGRIND_BIN / "vgdb", *options, command]
        result = target.run(*vgdb, status=None)
        if "no ack mode" in result.stderr:  # Valgrind was still closing the connection before.
            result = target.run(*vgdb, status=None)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def wait_until_asleep(self) -> None:
        wait_until_asleep(self.process.pid)

    def finish(self) -> int:
        assert self.process.stdin
        self.process.stdin.close()
        return self.process.wait(target.TIMEOUT)


class NativeService(Service):
    def monitor(self, command: str, child: int | str = 0) -> str:
        ask = [target.BUILD / "run-in-place", f"--ask={child or self.process.pid}"]
        result = target.run(*ask, command, status=None)
        return result.stdout + result.stderr


@contextmanager
def start(
    *arguments: Any,
    greeting: str = "ready",
    pipes: Path | None = None,
    is_native: bool = False,
    **options: Any,
) -> Iterator[Service]:
    prefix = f"--vgdb-prefix={pipes or os.getcwd()}/vgdb"
    log = Path("service.log").absolute()
    arguments = "--threshold=0", "--massif-out-file=out.ms", *arguments
    if is_native:
        command = recorder.command(*arguments)
    else:
        command = target.valgrind_command([prefix, "--vgdb-poll=100", *arguments])
    pipe = subprocess.PIPE
    with log.open("wb") as errors:
        process = subprocess.Popen(command, 0, stdin=pipe, stdout=pipe, stderr=errors, **options)
    with process:
        try:
            service = (NativeService if is_native else Service)(process, prefix, log)
            assert service.answer() == greeting
            yield service
        finally:
            process.kill()


def debug(program: Path, commands: list[str]) -> str:
    """Runs a program under leakwalk from its first instruction, with gdb in charge."""
    prefix = f"--vgdb-prefix={os.getcwd()}/vgdb"
    command = target.valgrind_command(["-q", prefix, "--vgdb-error=0", program])
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            vgdb = f"{target.VALGRIND_BIN / 'vgdb'} --wait=60 {prefix} --pid={process.pid}"
            return gdb(program, ["set breakpoint pending on", f"target remote | {vgdb}", *commands])
        finally:
            process.kill()


def gdb(program: Path, commands: list[str]) -> str:
    result = target.run("gdb", "-nx", "-batch", *(f"-ex={line}" for line in commands), program)
    return result.stdout + result.stderr
