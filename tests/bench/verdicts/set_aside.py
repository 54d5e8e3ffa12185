"""The programs that no rule was chosen on. Each run is long enough for its leak to show in the size
of the heap or the process, which heaptrack or the kernel confirmed against a healthy form."""

import socket
import struct
import subprocess
from functools import partial
from pathlib import Path

from .cases import REQUESTS, SIZE, SPEEDS, Case, Script, both_ways, script_cases, write_rows
from .services import connected, exchange

SCRIPTS = {
    "ruby": Script(
        ["ruby", "-e"],
        'kept = {}; COUNT.times { |n| words = "GET /item/#{n} HTTP".split;'
        " kept[n % SLOTS] = words[1].ljust(SIZE) if n % EVERY == 0 };",
        "puts kept.values.sort.sum(&:size)",
        requests=50000,
    ),
    "php": Script(
        ["php", "-n", "-d", "memory_limit=-1", "-r"],
        "$kept = []; for ($n = 0; $n < COUNT; $n++) { $words = explode(' ', \"GET /item/$n HTTP\");"
        " if ($n % EVERY == 0) $kept[$n % SLOTS] = str_pad($words[1], SIZE); }",
        "sort($kept); echo count($kept);",
        requests=100000,
    ),
    "duktape": Script(
        ["duk", "-e"],
        "var kept = {}; for (var n = 0; n < COUNT; n++) { var words = ('GET /' + n).split(' ');"
        " if (n % EVERY == 0) kept[n % SLOTS] = words[1] + 'y'.repeat(SIZE); }",
        "print(Object.keys(kept).sort().length);",
    ),
    "dash": Script(
        ["dash", "-c"],
        "y=$(printf %SIZEs); n=0; while [ $((n += 1)) -le COUNT ]; do page=$y$n;"
        ' [ $((n % EVERY)) != 0 ] || eval "kept$((n % SLOTS))=\\$page"; done',
        "",
    ),
}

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


def keys(requests: int, every: int = 0) -> list[int]:
    """One in so many is new, among those of a small set. With 0, none is."""
    return [n + 300 if every and n % every == 0 else n * 7 % 300 for n in range(requests)]


def publish(topics: list[int]) -> None:
    """MQTT 3.1.1: retained messages, each of which is acknowledged."""

    def send(connection: socket.socket, kind: int, body: bytes) -> None:
        high, low = divmod(len(body), 128)
        connection.sendall(bytes([kind, low | 128, high] if high else [kind, low]) + body)
        assert len(connection.recv(4, socket.MSG_WAITALL)) == 4

    with connected() as connection:
        send(connection, 0x10, b"\0\4MQTT\4\2\0\0\0\1c")
        for number, topic in enumerate(topics, 1):
            name = f"sensors/{topic}".encode()
            head = struct.pack(f">H{len(name)}sH", len(name), name, number)
            send(connection, 0x33, head + b"v" * SIZE)


def work_on_jobs(every: int) -> None:
    """A worker that buries one job in so many, and never comes back to it."""
    with connected() as connection, connection.makefile("rb") as answers:
        for job in range(1, REQUESTS + 1):
            ending = f"bury {job} 0" if every and job % every == 0 else f"delete {job}"
            put = f"put 0 0 60 {SIZE}\r\n{'v' * SIZE}"
            connection.sendall(f"{put}\r\nreserve\r\n{ending}\r\n".encode())
            assert [answers.readline() for _ in range(4)][3] in (b"BURIED\r\n", b"DELETED\r\n")


def fill_buffers(names: list[int]) -> None:
    connected().close()
    command = ["tmux", "-S", "socket", "-C", "new-session", "cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        assert client.stdin and client.stdout
        for name in names:
            client.stdin.write(f"set-buffer -b copy{name} {'v' * SIZE}\n".encode())
            client.stdin.flush()
            assert any(line.startswith(b"%end") for line in client.stdout)
        client.communicate(b"kill-session\n")


def service_cases() -> list[Case]:
    Path("mosquitto.conf").write_text("user root\nlistener 0 socket\nallow_anonymous true\n")
    Path("haproxy.conf").write_text(HAPROXY)
    cases = []
    for title, every in [
        *((f"{speed} leak", one) for speed, one in SPEEDS.items()),
        ("healthy", 0),
    ]:
        kept = every and REQUESTS * SIZE // every
        mosquitto = ["mosquitto", "-c", "mosquitto.conf"]
        client = partial(publish, keys(REQUESTS, every))
        cases.append(Case(f"mosquitto, {title}", mosquitto, kept, client=client))
        beanstalkd = ["beanstalkd", "-l", "unix:socket"]
        client = partial(work_on_jobs, every)
        cases.append(Case(f"beanstalkd, {title}", beanstalkd, kept, client=client))
    for title, leaks in ("leak", 1), ("healthy", 0):
        tmux = ["tmux", "-D", "-f", "/dev/null", "-S", "socket"]
        client = partial(fill_buffers, keys(REQUESTS, 10 * leaks))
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


def window_cases() -> list[Case]:
    def xterm(saved: int) -> list[str]:
        return ["xterm", "-geometry", "80x10", "-sl", str(saved), "-e", "cat", "rows"]

    return [
        *both_ways("dashboard.cpp", "Qt5Widgets", "-fPIC", notice=2, row=25),
        *both_ways("monitor.cpp", "x11", "-lfltk", browser=1),
        Case("xterm, all lines saved", xterm(1000000), 16_000_000),  # By GNU time.
        Case("xterm, 500 lines saved", xterm(500)),
    ]


def batch_cases() -> list[Case]:
    rows = write_rows()
    cases = []
    for title, leaks in ("leak", 1), ("healthy", 0):
        sed = ["sed", "-n", f"s/item/entry/; {'H' if leaks else 'h'}", "rows"]
        cases.append(Case(f"sed, {title}", sed, leaks * rows.stat().st_size))
        name = "${n}" * leaks
        Path(f"{title}.cmake").write_text(
            f"foreach(n RANGE 2000)\nstring(REPEAT y {SIZE} page)\n"
            f'set(kept{name} "${{page}}")\nendforeach()\n'
        )
        cases.append(
            Case(f"cmake, {title}", ["cmake", "-P", f"{title}.cmake"], leaks * 2000 * SIZE)
        )
    Path("table.s").write_text("".join(f"row{n}: .quad row{n // 2}\n" for n in range(5000)))
    Path("rules").write_text("".join(f"row{n}: row{n + 1}\n" for n in range(1000)) + "row1000:\n")
    return [
        *cases,
        Case("as", ["as", "-o", "table.o", "table.s"]),
        Case("make", ["make", "-f", "rules"]),
        Case("grep", ["grep", "-cE", "([0-9]+) item .*\\1", "rows"]),
        Case("tar", ["tar", "-cf", "headers.tar", "-C", "/usr/include", "linux"]),
        Case("xz", ["xz", "-1c", "rows"]),
    ]


def set_aside_cases() -> list[Case]:
    packages = "libpcre2-8 cairo icu-i18n libevent_core"
    return [
        *script_cases(SCRIPTS, [501]),
        *service_cases(),
        *both_ways("handlers.c", packages, match=200, badge=3, collator=10, reply=4),
        *window_cases(),
        *batch_cases(),
    ]
