"""Servers under load and under systemd's filter are attached to and walked, and fail no request."""

import contextlib
import itertools
import os
import shutil
import signal
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Iterator

import pytest

from harness import attaching, recorder, target
from harness.systemd import system_calls

from .servers import AS_USER, Nginx, Postgresql, Redis, Server

WALKS = 200
pytestmark = pytest.mark.parametrize(
    "server", [Redis(), Nginx(), Postgresql()], ids=lambda s: type(s).__name__.lower()
)


@pytest.fixture(autouse=True)
def in_servers_folder(in_own_folder: None) -> Iterator[None]:
    """Only root can enter pytest's folders."""
    assert os.geteuid() == 0, "attaching to a filtered process needs root"
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.chown(folder, AS_USER["user"])
        yield


def filter_for(server: Server) -> list[Any]:
    """The start of a command. A call that the filter lacks is shown to kill."""
    calls = system_calls("@system-service").difference(*map(system_calls, server.forbidden))
    command = [target.build(Path(__file__).parent / "filtered.c", "-lseccomp"), " ".join(calls)]
    target.run("prlimit", "--core=0", *command, "chroot", "/", "true", status=-signal.SIGSYS)
    return command


def answers(server: Server, process: "subprocess.Popen[str]") -> bool:
    assert process.poll() is None, Path("output").read_text()
    with contextlib.suppress(OSError), server.connect():
        return True
    return False


@contextlib.contextmanager
def serving(server: Server, *launcher: str) -> Iterator[int]:
    command = [*filter_for(server), *launcher, *server.prepare()]
    with open("output", "w") as output:
        options = {"stdout": output, "stderr": output, "env": server.environment()}
        with attaching.running(*command, start_new_session=True, **options | AS_USER) as process:
            try:
                attaching.wait_until(lambda: answers(server, process))
                yield process.pid
            finally:
                process.send_signal(server.ending_signal)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(target.TIMEOUT)
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                said = Path("output").read_text()
                assert process.returncode == 0, said
    # Each of them tells of a child that has died, and starts another.
    assert not any(text in said for text in ("on signal", "by signal", "Error:")), said


class Load:
    """One client keeps its connection, and another makes a new one every 100 requests."""

    def __init__(self, server: Server) -> None:
        self.server, self.is_over = server, False
        self.seconds: list[float] = []

    def run_client(self, requests_in_connection: int) -> None:
        while not self.is_over:
            with self.server.connect() as request:
                for _ in range(requests_in_connection):
                    start = time.monotonic()
                    request(len(self.seconds))
                    self.seconds.append(time.monotonic() - start)
                    time.sleep(0.002)
                    if self.is_over:
                        return

    @contextlib.contextmanager
    def applied(self, title: str) -> Iterator[None]:
        with ThreadPoolExecutor() as pool:
            clients = [pool.submit(self.run_client, count) for count in (10**9, 100)]
            try:
                time.sleep(2)
                yield
            finally:
                self.is_over = True
                for client in clients:
                    client.result()
        print(
            f"\n{type(self.server).__name__}: {WALKS} {title}; {len(self.seconds):,} requests, "
            f"none failed, the slowest took {1000 * max(self.seconds):.0f} ms"
        )


def busy_processes(server: int) -> list[int]:
    """It, and its lasting children that get requests. An attach waits for an idle one to wake."""

    def sleeps_by_child() -> dict[int, int]:
        sleeps = {}
        for child in target.run("pgrep", f"--parent={server}", status=None).stdout.split():
            with contextlib.suppress(OSError):
                status = Path(f"/proc/{child}/status").read_text()
                sleeps[int(child)] = int(status.split("\nvoluntary_ctxt_switches:")[1].split()[0])
        return sleeps

    before = sleeps_by_child()
    time.sleep(3)
    after = sleeps_by_child()
    return [server, *(child for child in before if after.get(child, 0) > before[child] + 30)]


def attach_and_walk(process: int) -> str:
    files = ["--profile-file=attached.lw", "--massif-out-file=/dev/null", "--source-lines=no"]
    arguments = recorder.command(f"--pid={process}", "--leak-check=full", *files)
    with attaching.running(*arguments) as command:
        assert command.stderr
        while "recording process" not in (said := command.stderr.readline()):
            assert "waiting for process" in said, said
        time.sleep(0.05)
        return attaching.detach(command)


def test_attaches(server: Server) -> None:
    with serving(server) as pid, Load(server).applied("attaches, each with a walk"):
        for process in itertools.islice(itertools.cycle(busy_processes(pid)), WALKS):
            log = attach_and_walk(process)
            assert "LEAK SUMMARY" in log or "no leaks are possible" in log, log


def test_walks_of_a_run_from_the_start(server: Server) -> None:
    """The observers are under the filter too."""
    options = ["-q", "--profile-file=%p.lw", "--massif-out-file=/dev/null", "--source-lines=no"]
    with serving(server, *recorder.command(*options)) as pid, Load(server).applied("walks"):
        for process in itertools.islice(itertools.cycle(busy_processes(pid)), WALKS):
            answer = target.run(target.BUILD / "run-in-place", f"--ask={process}", "leak_check")
            assert "LEAK SUMMARY" in answer.stdout, answer
    assert Path(f"{pid}.lw").exists()
