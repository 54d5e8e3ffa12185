"""Servers, each with a client that makes it leak and one that does not."""

from functools import partial
from pathlib import Path
from typing import Callable

from harness import target

from . import protocols
from .cases import HERE, REQUESTS, SIZE, SPEEDS, Case, filled
from .protocols import exchange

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

NODE_SERVER = """const kept = new Map();
require('net').createServer(peer => require('readline').createInterface(peer).on('line', line => {
    const [, key, value] = line.split(' ');
    kept.set(key, JSON.parse(`{"value": "${value}"}`));
    peer.write('+OK\\n');
})).listen('socket');
process.on('SIGTERM', () => process.exit());"""

HAPROXY = """global
    nbthread 1
    maxconn 50
defaults
    mode http
    timeout client 1m
frontend shop
    bind unix@socket
    stick-table type string len 200 size 1m store http_req_cnt
    http-request track-sc0 req.hdr(Session)
    http-request return status 204
"""

BUS = """<busconfig><listen>unix:path=socket</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/></policy>
<limit name="max_match_rules_per_connection">50000</limit></busconfig>"""

IRC = """[Global]
Name = irc.example
Info = chat
Listen = 127.0.0.1
Ports = {port}
MotdPhrase = hello
[Limits]
MaxJoins = 0
MaxPenaltyTime = 0
[Options]
DNS = no
Ident = no
PAM = no
"""


def keys(requests: int, every: int = 0) -> list[int]:
    """One in so many is new, among those of a small set. With 0, none is."""
    return [n + 300 if every and n % every == 0 else n * 7 % 300 for n in range(requests)]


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


def broker_cases(title: str, every: int) -> list[Case]:
    def case(name: str, command: list[str], client: Callable[[], None], each: int = SIZE) -> Case:
        return Case(f"{name}, {title}", command, every and REQUESTS * each // every, client=client)

    jobs, chat = protocols.free_port(), protocols.free_port()
    Path("mosquitto.conf").write_text("user root\nlistener 0 socket\nallow_anonymous true\n")
    Path("bus.conf").write_text(BUS)
    irc = Path(f"{title}.irc")
    irc.write_text(IRC.format(port=chat))
    mosquitto = ["mosquitto", "-c", "mosquitto.conf"]
    gearmand = ["gearmand", "-L", "127.0.0.1", "-p", str(jobs), "-t", "1", "-l", "none"]
    xvfb = ["Xvfb", f":{protocols.DISPLAY}", "-nolisten", "tcp", "-noreset", "-extension", "GLX"]
    return [
        case("mosquitto", mosquitto, partial(protocols.publish, keys(REQUESTS, every))),
        case(
            "beanstalkd",
            ["beanstalkd", "-l", "unix:socket"],
            partial(protocols.work_on_jobs, every),
        ),
        case(
            "dbus",
            ["dbus-daemon", "--config-file=bus.conf"],
            partial(protocols.add_matches, every),
        ),
        case("gearmand", gearmand, partial(protocols.submit_jobs, every, jobs)),
        case(
            "ngircd",
            ["ngircd", "-nf", str(irc.absolute())],
            partial(protocols.join_channels, every, chat),
            each=350,  # By the kernel's count.
        ),
        case("Xvfb", xvfb, partial(protocols.make_pixmaps, every)),
    ]


def session_cases() -> list[Case]:
    Path("haproxy.conf").write_text(HAPROXY)
    cases = []
    for title, leaks in ("leak", 1), ("healthy", 0):
        tmux = ["tmux", "-D", "-f", "/dev/null", "-S", "socket"]
        client = partial(protocols.fill_buffers, keys(REQUESTS, 10 * leaks))
        cases.append(Case(f"tmux, {title}", tmux, leaks * REQUESTS * SIZE // 10, client=client))
        request = "GET / HTTP/1.1\r\nHost: test\r\nSession: {:0200}\r\n\r\n"
        client = partial(exchange, [request.format(n) for n in keys(REQUESTS, leaks)], b"\r\n")
        haproxy = ["haproxy", "-db", "-f", "haproxy.conf"]
        cases.append(Case(f"haproxy, {title}", haproxy, line="pool|stksess" * leaks, client=client))
        requests = [f"SET {key} {'v' * SIZE}\n" for key in keys(40000, leaks)]
        client = partial(exchange, requests, b"+OK\n")
        node = ["node", "-e", NODE_SERVER]
        cases.append(Case(f"node server, {title}", node, leaks * 40000 * SIZE, client=client))
    return cases


def service_cases() -> list[Case]:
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
        *(case for speed, one in SPEEDS.items() for case in broker_cases(f"{speed} leak", one)),
        *broker_cases("healthy", 0),
        *session_cases(),
    ]
