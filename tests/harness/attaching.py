"""Processes of our own to attach to, and the command that attaches."""

import contextlib
import signal
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, Iterator

from . import recorder, target

REDIS = target.SOURCE / "build" / "redis"
PIPES: dict[str, Any] = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)


@contextlib.contextmanager
def running(*command: Any, **options: Any) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(list(map(str, command)), text=True, **PIPES | options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + target.TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextlib.contextmanager
def attached(pid: int, *options: str) -> Iterator["subprocess.Popen[str]"]:
    """Gives the command once it has said that it records."""
    with running(*recorder.command(f"--pid={pid}", *options)) as command:
        assert command.stderr
        said = command.stderr.readline()
        assert f"recording process {pid}" in said, said
        yield command


def detach(command: "subprocess.Popen[str]") -> str:
    command.send_signal(signal.SIGINT)
    log = command.communicate(timeout=target.TIMEOUT)[1]
    assert command.returncode == 0, log
    return log


def with_redis_libraries(*command: Any) -> list[str]:
    return ["env", f"LD_LIBRARY_PATH={REDIS}/usr/lib/x86_64-linux-gnu", *map(str, command)]


def redis_tool(name: str, *arguments: Any) -> list[str]:
    return with_redis_libraries(REDIS / f"usr/bin/redis-{name}", "-s", "redis.socket", *arguments)


def ask_redis(*words: Any) -> str:
    return target.run(*redis_tool("cli", *words), timeout=None).stdout.strip()


@contextlib.contextmanager
def redis() -> Iterator["subprocess.Popen[str]"]:
    """Debian's build, which uses jemalloc. It listens only on a socket in the current folder."""
    Path("redis-server").symlink_to(REDIS / "usr/bin/redis-check-rdb")  # It goes by its name.
    options = ["--port", 0, "--unixsocket", "redis.socket", "--save", "", "--logfile", "redis.log"]
    with running(*with_redis_libraries("./redis-server", *options)) as server:
        wait_until(Path("redis.socket").exists)
        yield server
    Path("redis-server").unlink()
    Path("redis.socket").unlink()
