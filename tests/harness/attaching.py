"""Processes of our own to attach to, and the command that attaches."""

import contextlib
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator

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


@contextlib.contextmanager
def serving(*command: Any, **options: Any) -> Iterator["subprocess.Popen[str]"]:
    """A test program that prints a line when it is ready. It must end well when its input does."""
    with running(*command, **options) as process:
        assert process.stdout and process.stderr
        assert process.stdout.readline(), process.stderr.read()
        yield process
        log = process.communicate(timeout=target.TIMEOUT)[1]
        assert (process.returncode, log) == (0, "")


def ask(process: "subprocess.Popen[str]", commands: str) -> None:
    """Each command is one byte, and is answered with one line."""
    assert process.stdin and process.stdout and process.stderr
    process.stdin.write(commands)
    process.stdin.flush()
    for _ in commands:
        assert process.stdout.readline(), process.stderr.read()


def has_library(pid: int) -> bool:
    return "leakwalk-native" in Path(f"/proc/{pid}/maps").read_text()


def refusal(pid: int, *prefix: Any) -> str:
    return target.run(*prefix, *recorder.command(f"--pid={pid}"), status=1).stderr


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + target.TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextlib.contextmanager
def attached(
    pid: int, *options: str, prefix: Iterable[Any] = ()
) -> Iterator["subprocess.Popen[str]"]:
    """Gives the command once it has said that it records."""
    with running(*prefix, *recorder.command(f"--pid={pid}", *options)) as command:
        assert command.stderr
        said = command.stderr.readline()
        assert f"recording process {pid}" in said, said
        yield command


def detach(command: "subprocess.Popen[str]", status: int = 0) -> str:
    command.send_signal(signal.SIGINT)
    log = command.communicate(timeout=target.TIMEOUT)[1]
    assert command.returncode == status, log
    return log


def with_redis_libraries(*command: Any) -> list[str]:
    return ["env", f"LD_LIBRARY_PATH={REDIS}/usr/lib/x86_64-linux-gnu", *map(str, command)]


def redis_tool(name: str, *arguments: Any) -> list[str]:
    return with_redis_libraries(REDIS / f"usr/bin/redis-{name}", "-s", "redis.socket", *arguments)


def ask_redis(*words: Any) -> str:
    return target.run(*redis_tool("cli", *words), timeout=None).stdout.strip()


@contextlib.contextmanager
def redis(*prefix: Any) -> Iterator["subprocess.Popen[str]"]:
    """Debian's build, which uses jemalloc. It listens only on a socket in the current folder."""
    Path("redis-server").symlink_to(REDIS / "usr/bin/redis-check-rdb")  # It goes by its name.
    options = ["--port", 0, "--unixsocket", "redis.socket", "--save", "", "--logfile", "redis.log"]
    with running(*prefix, *with_redis_libraries("./redis-server", *options)) as server:
        wait_until(Path("redis.socket").exists)
        yield server
    Path("redis-server").unlink()
    Path("redis.socket").unlink()


def loader_of(program: Path) -> str:
    (loader,) = re.findall(r"interpreter: (\S+)]", target.run("readelf", "-l", program).stdout)
    return str(loader)


def own_root(program: Path) -> Path:
    """With only the program, libc and the loader: no /proc, no /tmp, and nothing of leakwalk's."""
    root = Path("root")
    for path in re.findall(
        r"(/\S+) \(0x", target.run(loader_of(program), "--list", program).stdout
    ):
        (root / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, root / path[1:])
    (root / loader_of(program)[1:]).parent.mkdir(exist_ok=True)
    shutil.copy(loader_of(program), root / loader_of(program)[1:])
    shutil.copy(program, root)
    return root
