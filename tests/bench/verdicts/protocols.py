"""Clients of the servers, each of which listens on the file "socket" or on a port of loopback."""

import os
import socket
import struct
import subprocess

from harness import live, target

from .cases import REQUESTS, SIZE

DISPLAY = 700 + os.getpid() % 1000  # Of the X server that is a case.


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def connected(port: int = 0, path: str = "socket") -> socket.socket:
    connection = socket.socket(socket.AF_INET if port else socket.AF_UNIX)
    address: tuple[str, int] | str = ("127.0.0.1", port) if port else path
    live.wait_until(lambda: connection.connect_ex(address) == 0)
    if port:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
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


def add_matches(every: int) -> None:
    """D-Bus: a client that forgets to remove one match rule in so many."""

    def string(text: str) -> bytes:
        return struct.pack("<I", len(text)) + text.encode() + b"\0"

    def call(serial: int, member: str, argument: str = "") -> None:
        bus = "org.freedesktop.DBus"
        fields = [b"\1\1o\0" + string("/org/freedesktop/DBus"), b"\2\1s\0" + string(bus)]
        fields += [b"\6\1s\0" + string(bus), b"\3\1s\0" + string(member)]
        head = b""
        for field in fields + [b"\10\1g\0\1s\0"] * bool(argument):
            head += bytes(-len(head) % 8) + field
        body = string(argument) if argument else b""
        start = struct.pack("<4sIII", b"l\1\0\1", len(body), serial, len(head))
        connection.sendall(start + head + bytes(-len(head) % 8) + body)
        kind = signal
        while kind == signal:
            kind, size, _, more = struct.unpack("<xBxxIII", answers.read(16))
            answers.read(more + -more % 8 + size)
        assert kind == returned

    returned, signal = 2, 4
    with connected() as connection, connection.makefile("rb") as answers:
        connection.sendall(b"\0AUTH EXTERNAL\r\nDATA\r\nBEGIN\r\n")
        assert [answers.readline()[:2] for _ in range(2)] == [b"DA", b"OK"]
        call(1, "Hello")
        for number in range(1, REQUESTS + 1):
            rule = f"type='signal',arg0='{number:0{SIZE - 100}}'"
            call(2 * number, "AddMatch", rule)
            if not every or number % every:
                call(2 * number + 1, "RemoveMatch", rule)


def submit_jobs(every: int, port: int) -> None:
    """Gearman: one job in so many is for a function that no worker has."""

    def request(kind: int, *arguments: bytes, reply: int = 0) -> list[bytes]:
        body = b"\0".join(arguments)
        connection.sendall(struct.pack(">4sII", b"\0REQ", kind, len(body)) + body)
        if not reply:
            return []
        kind, size = struct.unpack(">4xII", answers.read(12))
        assert kind == reply
        return answers.read(size).split(b"\0")

    can_do, created, grab, assigned, complete, submit = 1, 8, 9, 11, 13, 18
    with connected(port) as connection, connection.makefile("rb") as answers:
        request(can_do, b"resize")
        for number in range(1, REQUESTS + 1):
            is_left = every and number % every == 0
            request(submit, b"mail" if is_left else b"resize", b"", b"v" * SIZE, reply=created)
            if not is_left:
                request(complete, request(grab, reply=assigned)[0], b"")


def join_channels(every: int, port: int) -> None:
    """IRC: a robot that stays in one channel in so many."""
    with connected(port) as connection, connection.makefile("rb") as answers:
        connection.sendall(b"NICK robot\r\nUSER robot 0 * :robot\r\n")
        for number in range(1, REQUESTS + 1):
            part = "" if every and number % every == 0 else f"PART #r{number}\r\n"
            connection.sendall(f"JOIN #r{number}\r\n{part}PING p\r\n".encode())
            assert any(b" PONG " in line for line in answers)


def make_pixmaps(every: int) -> None:
    """X11: a client that forgets to free one pixmap in so many."""
    create, free, get_focus, side = 53, 54, 43, 16
    with connected(path=f"/tmp/.X11-unix/X{DISPLAY}") as connection, connection.makefile(
        "rb"
    ) as answers:
        connection.sendall(struct.pack("<cxHHHHxx", b"l", 11, 0, 0, 0))
        is_accepted, words = struct.unpack("<B5xH", answers.read(8))
        assert is_accepted
        setup = answers.read(4 * words)
        base, vendor, formats = struct.unpack_from("<4xI8xH3xB", setup)
        (root,) = struct.unpack_from("<I", setup, 32 + vendor + -vendor % 4 + 8 * formats)
        for number in range(1, REQUESTS + 1):
            requests = struct.pack("<BBHIIHH", create, 24, 4, base + number, root, side, side)
            if not every or number % every:
                requests += struct.pack("<BxHI", free, 2, base + number)
            connection.sendall(requests + struct.pack("<BxH", get_focus, 1))
            assert answers.read(32)[0] == 1
