"""Debian's redis, nginx and PostgreSQL, on sockets in the current folder, and their clients."""

import contextlib
import os
import signal
import socket
import subprocess
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Callable, ContextManager, Iterator

from harness import attaching, target

BUILD = target.SOURCE / "build"

# Makes the request with a number, and checks the reply.
Request = Callable[[int], None]

# Debian's units give each a user of its own, and PostgreSQL refuses root.
AS_USER: dict[str, Any] = {"user": "nobody", "group": "nogroup", "extra_groups": []}


class Server(ABC):
    forbidden: list[str] = []  # Sets of system calls, beyond what @system-service leaves out.
    ending_signal = signal.SIGTERM

    @abstractmethod
    def prepare(self) -> list[Any]:
        """Gives the command that starts it."""

    def environment(self) -> dict[str, str]:
        return {"PATH": os.defpath}

    @abstractmethod
    def connect(self) -> ContextManager[Request]:
        pass


@contextlib.contextmanager
def connection() -> Iterator[Callable[[str, int], bytes]]:
    """Gives what sends a text, and reads so many lines."""
    with socket.socket(socket.AF_UNIX) as client, client.makefile("rb") as replies:
        client.connect("socket")
        client.settimeout(target.TIMEOUT)

        def exchange(text: str, lines: int) -> bytes:
            client.sendall(text.encode())
            return b"".join(replies.readline() for _ in range(lines))

        yield exchange


class Redis(Server):
    """It has jemalloc and several threads, and forks to save."""

    forbidden = ["@privileged", "@resources"]  # As in Debian's unit.

    def prepare(self) -> list[Any]:
        Path("redis-server").symlink_to(attaching.REDIS / "usr/bin/redis-check-rdb")
        return ["./redis-server", "--port", "0", "--unixsocket", "socket", "--save", "5 1"]

    def environment(self) -> dict[str, str]:
        (libraries,) = attaching.REDIS.glob("usr/lib/*-linux-gnu")
        return super().environment() | {"LD_LIBRARY_PATH": str(libraries)}

    @contextlib.contextmanager
    def connect(self) -> Iterator[Request]:
        def request(number: int) -> None:
            key, value = f"key:{number % 20000}", str(number) * (1 + number % 50)
            reply = exchange(f"MULTI\r\nSET {key} {value}\r\nGET {key}\r\nEXEC\r\n", 7)
            assert reply.split()[-1] == value.encode(), reply

        with connection() as exchange:
            yield request


class Nginx(Server):
    """A master and two workers."""

    SETTINGS = """daemon off; worker_processes 2; pid nginx.pid; events {}
    http {
        access_log off; keepalive_requests 100000000;
        client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
        uwsgi_temp_path .; scgi_temp_path .;
        server { listen unix:socket; location / { return 200 "$uri\\n"; } }
    }"""

    def prepare(self) -> list[Any]:
        Path("settings").write_text(self.SETTINGS)
        return [BUILD / "nginx/usr/sbin/nginx", "-p", Path.cwd(), "-c", "settings", "-e", "stderr"]

    @contextlib.contextmanager
    def connect(self) -> Iterator[Request]:
        def request(number: int) -> None:
            reply = exchange(f"GET /{number} HTTP/1.1\r\nHost: test\r\n\r\n", 8)
            assert reply.startswith(b"HTTP/1.1 200") and reply.endswith(b"\n/%d\n" % number), reply

        with connection() as exchange:
            yield request


class Postgresql(Server):
    """It forks for each connection, and its processes signal one another."""

    PROGRAMS = BUILD / "postgresql/usr/lib/postgresql/15/bin"
    ending_signal = signal.SIGINT

    def prepare(self) -> list[Any]:
        target.run(self.PROGRAMS / "initdb", "-N", "data", env=self.environment(), **AS_USER)
        settings = ["--listen_addresses=", "--fsync=off", "--shared_buffers=16MB"]
        return [self.PROGRAMS / "postgres", "-D", "data", "-k", Path.cwd(), *settings]

    @contextlib.contextmanager
    def connect(self) -> Iterator[Request]:
        def tell(text: str) -> str:
            assert client.stdin and client.stdout
            print(text, file=client.stdin, flush=True)
            return client.stdout.readline()

        def request(number: int) -> None:
            reply = tell(f"insert into t values ({number}) returning 2 * n;")
            assert reply == f"{2 * number}\n", reply

        command = [self.PROGRAMS / "psql", "-XqAt", "-h", Path.cwd(), "-U", "nobody", "postgres"]
        with attaching.running(*command, "-vON_ERROR_STOP=1", stderr=subprocess.STDOUT) as client:
            if (reply := tell("create temporary table t (n bigint); select 1;")) != "1\n":
                raise ConnectionError(reply)
            yield request
            client.communicate()
