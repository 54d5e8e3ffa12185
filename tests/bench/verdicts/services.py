"""Servers on a local socket, each with a client that makes it leak and one that does not."""

import socket
from functools import partial
from pathlib import Path

from harness import live, target

from .cases import HERE, REQUESTS, SIZE, SPEEDS, Case, filled


PYTHON_SERVER = """import selectors, socket, signal, sys, time
signal.signal(signal.SIGTERM, lambda *_: sys.exit())
listener = socket.socket(socket.AF_UNIX); listener.bind("socket"); listener.listen()
peer, kept, rest = listener.accept()[0], {}, b""
events = selectors.DefaultSelector(); events.register(peer, selectors.EVENT_READ)
while events.select() and (more := peer.recv(65536)):
    *lines, rest = (rest + more).split(b"\\n")
    for _, key, value in map(bytes.split, lines): kept[key] = value
    peer.sendall(b"+OK\\r\\n" * len(lines))
while True: time.sleep(0.01)"""


def connected() -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    live.wait_until(lambda: connection.connect_ex("socket") == 0)
    connection.settimeout(target.TIMEOUT)
    return connection


def exchange(requests: list[str], last_line: bytes) -> None:
    with connected() as connection, connection.makefile("rb") as answers:
        for start in range(0, len(requests), 10):
            batch = requests[start : start + 10]
            connection.sendall("".join(batch).encode())
            for _ in batch:
                while (line := answers.readline()) != last_line:
                    assert line


def store_cases(
    name: str, command: list[str], request: str, reply: bytes, count: int = REQUESTS
) -> list[Case]:
    """Keys that never expire, among requests that replace a few, and then two bounded sets."""

    def case(title: str, keys: list[int], kept: int = 0) -> Case:
        requests = [request.format(key=key, value="v" * SIZE) for key in keys]
        return Case(f"{name}, {title}", command, kept, client=partial(exchange, requests, reply))

    every = range(count)
    return [
        *(
            case(f"{speed} leak", [n if n % one == 0 else 1 for n in every], count * SIZE // one)
            for speed, one in SPEEDS.items()
        ),
        case("cache of 501", [n % 501 for n in every]),
        case("cache that fills slowly", [n * n // 7 * 31 % 1009 % 400 for n in every]),
    ]


def nginx_cases() -> list[Case]:
    Path("conf").write_text((target.PROGRAMS / "realip.conf").read_text())
    nginx = str(target.BUILD.parent / "nginx/usr/sbin/nginx")
    command = [nginx, "-p", str(Path.cwd()), "-c", "conf", "-e", "error.log"]
    address = ":".join(["abcd"] * 8)
    cases = []
    for header, kept in ("X-Real-IP", REQUESTS * len(address)), ("X-Other", 0):
        requests = [f"GET / HTTP/1.1\r\nHost: test\r\n{header}: {address}\r\n\r\n"] * REQUESTS
        client = partial(exchange, requests, b"\r\n")
        cases.append(Case(f"nginx, {header}", command, kept, client=client))
    return cases


def tuned_services() -> list[Case]:
    redis = [str(target.BUILD.parent / "redis/usr/bin/redis-server")]
    redis += ["--port", "0", "--unixsocket", "socket", "--save", ""]
    python = ["/usr/bin/python3", "-Sc", PYTHON_SERVER]
    # memcached sets the hard limit on descriptors, which Valgrind allows only if that is no change.
    limit = target.valgrind("--massif-out-file=/dev/null", "sh", "-c", "ulimit -Hn").stdout.strip()
    memcached = ["memcached", "-s", "socket", "-u", "root", "-t", "1", "-c", limit]
    request = filled("set key:{key} 0 0 SIZE\r\n{value}\r\n")
    perl = ["perl", str(HERE / "sessions.pl")]
    return [
        *store_cases("redis", redis, "SET key:{key} {value}\r\n", b"+OK\r\n"),
        *store_cases("python server", python, "SET key:{key} {value}\r\n", b"+OK\r\n"),
        # It grows by slabs of 1 MB, so a slow leak takes longer to make the process any larger.
        *store_cases("memcached", memcached, request, b"STORED\r\n", 10 * REQUESTS),
        *store_cases("perl server", perl, "SET key:{key} {value}\n", b"+OK\n"),
        *nginx_cases(),
    ]
