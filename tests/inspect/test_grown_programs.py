"""Real programs, each grown by a known cause with nothing recording."""

import os
import re
import socket
import tempfile

import pytest

from harness import attaching, inspecting, target
from trials import servers

pytestmark = [pytest.mark.host, pytest.mark.targets("amd64")]


def first_lines(pid):
    text = inspecting.run(f"--pid={pid}").stdout
    print(text)
    return "\n".join(text.splitlines()[:10])


def test_redis_with_keys_that_never_expire():
    with attaching.redis() as server:
        fill = "for i = 1, 30000 do redis.call('set', i, string.rep('x', 1000)) end"
        attaching.ask_redis("eval", fill, 0)
        text = first_lines(server.pid)

        assert attaching.ask_redis("dbsize") == "30000"
    assert re.match(r"Finding 1: .*, 9\d% of the heap, are held by server\+\d+ \(global\)", text)
    assert re.search(r"-> (30,000|29,\d+) x 1,024 B\n", text)


@pytest.mark.parametrize("python", ["/usr/bin/python3", "build/python-3.14/bin/python3"])
def test_a_python_service_that_keeps_its_sessions(python):
    with inspecting.ready(target.SOURCE / python, target.PROGRAMS / "grown_service.py") as service:
        for number in range(500):
            with socket.socket(socket.AF_UNIX) as client:
                client.connect("socket")
                client.sendall(f"GET /{number} HTTP/1.0\r\n\r\n".encode())
                assert client.recv(100).startswith(b"HTTP/1.0 204")
        text = first_lines(service.pid)

    assert re.match(r"Finding 1: .* are held by grown_service.sessions \(dict\)\n", text)
    assert re.search(r"-> [45]\d\d x Session.history \(list\) -> 1[45]\d,\d+ x str\n", text)


@pytest.mark.long
def test_postgresql_with_statements_that_are_never_deallocated(monkeypatch):
    inspecting.prepare("prepare_services")
    postgresql = servers.Postgresql()
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        monkeypatch.chdir(folder)
        psql = [postgresql.PROGRAMS / "psql", "-XqAt", "-h", folder, "-U", "nobody", "postgres"]
        with attaching.running(*postgresql.prepare(), **servers.AS_USER) as server:
            attaching.wait_until(lambda: not target.run(*psql, "-c", "", status=None).returncode)
            with attaching.running(*psql) as client:
                for number in range(3000):
                    print(f"prepare s{number} as select * from pg_class;", file=client.stdin)
                text = first_lines(inspecting.tell(client, "select pg_backend_pid();"))
            server.send_signal(postgresql.ending_signal)
            server.wait()

    assert re.search(r"^Finding [12]: .* are held by CacheMemoryContext ", text, re.M)


@pytest.mark.long
def test_a_qt_program_whose_timers_are_never_deleted():
    inspecting.prepare("prepare_qt")
    top = target.SOURCE / "build/qt/usr"
    libraries, headers = top / "lib/x86_64-linux-gnu", top / "include/x86_64-linux-gnu/qt5"
    flags = ["-fPIC", f"-I{headers}", f"-I{headers}/QtCore", libraries / "libQt5Core.so.5"]
    path = f"-Wl,--disable-new-dtags,-rpath,{libraries}"
    with inspecting.ready(target.build("grown_qt.cpp", *flags, path, debug=False)) as program:
        text = first_lines(program.pid)

    assert re.match(r"Finding 1: .*\n    -> .*QCoreApplicationPrivate.* x QTimer", text)
