"""Programs and libraries of Debian's, each with a planted cause and then healthy."""

import re
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import live, target, verdict
from harness.recorders import NATIVE
from harness.target import build, place

pytestmark = [pytest.mark.targets("amd64"), pytest.mark.once]


def build_with(source, package):
    flags = target.run("pkg-config", "--cflags", "--libs", package).stdout.split()
    return build(source, *flags)


def test_a_glib_program(recorder):
    program = build_with("glib_sessions.c", "glib-2.0")
    first = verdict.findings(recorder.run(program).stderr)[0]

    assert place("glib_sessions.c", "session") in first
    # Natively the line can be g_malloc0's, which GLib calls a few times too.
    assert re.match(r"4 MB in 20,00\d blocks piled up", first)
    assert "Held by sessions (global)" in first
    assert verdict.is_healthy(recorder.run(program, "healthy").stderr)


def test_one_lost_object_of_glibs(recorder):
    result = recorder.run(build_with("glib_lost_node.c", "glib-2.0"))
    (only,) = verdict.findings(result.stderr)

    assert only.startswith(f"{3 * target.WORD} B in 1 block lost")
    assert place("glib_lost_node.c", "node") in only
    assert result.stdout == "G_SLICE is not set\n"


@pytest.mark.long
def test_an_openssl_client(recorder):
    program = build_with("tls_client.c", "openssl")
    (finding,) = verdict.findings(recorder.run(program).stderr)

    assert f" lost, from fetch ({place('tls_client.c', 'connect')})" in finding
    assert "Allocated in SSL_SESSION_new " in finding
    assert verdict.is_healthy(recorder.run(program, "healthy").stderr)


@pytest.mark.long
@pytest.mark.needs("Other allocators")
def test_python_with_a_growing_dict(recorder):
    command = ["/usr/bin/python3", target.PROGRAMS / "python_cache.py"]
    opening = verdict.opening(recorder.run(*command).stderr)

    assert "Held by python_cache.CACHE (dict) -> Record" in opening
    assert verdict.is_healthy(recorder.run(*command, "healthy").stderr)


def wake():
    with socket.socket(socket.AF_UNIX) as connection:
        connection.setblocking(False)
        connection.connect_ex("socket")


@contextmanager
def server(recorder, *command, **options):
    """Gives a connection to it, and a function that asks the monitor. Its log is left in "log"."""
    whole = recorder.command("--log-file=log", *command)
    with subprocess.Popen(whole, stdout=subprocess.DEVNULL, **options) as process:
        try:
            with socket.socket(socket.AF_UNIX) as connection:
                live.wait_until(lambda: connection.connect_ex("socket") == 0)
                connection.settimeout(target.TIMEOUT)
                ask = [target.BUILD / "run-in-place", f"--ask={process.pid}"]
                yield connection.makefile("rwb"), lambda line: target.run(*ask, line).stdout
            # nginx misses a signal that comes just before it sleeps.
            process.terminate()
            live.wait_until(lambda: wake() or process.poll() is not None)
        finally:
            process.kill()


def exchange(connection, requests, last_line):
    for start in range(0, len(requests), 100):
        batch = requests[start:][:100]
        connection.write("".join(batch).encode())
        connection.flush()
        for _ in batch:
            while (line := connection.readline()) != last_line:
                assert line


@pytest.mark.long
@pytest.mark.parametrize("keys", [30000, 5000], ids=["growing", "healthy"])
def test_redis(recorder, keys):
    root = target.BUILD.parent / "redis"
    command = [root / "usr/bin/redis-server", "--port", "0", "--unixsocket", "socket", "--save", ""]
    libraries = {"LD_LIBRARY_PATH": root / "usr/lib/x86_64-linux-gnu", "PATH": "/usr/bin"}
    with server(recorder, *command, env=libraries) as (connection, monitor):
        requests = [f"SET key:{n % keys} {'v' * 200}\r\n" for n in range(30000)]
        exchange(connection, requests, b"+OK\r\n")
        answer = monitor("summary")

    for text in answer, Path("log").read_text():
        if keys == 5000:
            assert verdict.is_healthy(text)
        else:
            assert re.search(r"in 30,0\d\d blocks piled up", verdict.findings(text)[0])
            assert re.search(r"Held by server\S* \(global\)", verdict.findings(text)[0])


@pytest.mark.long
@pytest.mark.parametrize("header", ["X-Real-IP", "X-Other"], ids=["leaking", "healthy"])
@pytest.mark.needs("Other allocators")
def test_nginx(recorder, header):
    Path("conf").write_text((target.PROGRAMS / "realip.conf").read_text())
    address = ":".join(["abcd"] * 8)
    request = f"GET / HTTP/1.1\r\nHost: test\r\n{header}: {address}\r\n\r\n"
    nginx = [target.BUILD.parent / "nginx/usr/sbin/nginx", "-p", Path.cwd(), "-c", "conf"]
    with server(recorder, *nginx, "-e", "error.log") as (connection, monitor):
        exchange(connection, [request] * 20000, b"\r\n")
        answer = monitor("summary")

    for text in answer, Path("log").read_text():
        if header == "X-Other":  # It loses one block as it starts, as memcheck says too.
            for finding in verdict.findings(text):
                assert " in 1 block lost, from ngx_set_environment " in finding
        else:
            assert (
                f"{verdict.rounded(20000 * len(address))} in 20,000 blocks"
                in verdict.findings(text)[0]
            )
            assert "Held by a pool alone" in verdict.findings(text)[0]


def test_natively_python_is_not_said_to_lose_nothing_unless_its_objects_are_seen():
    command = ["/usr/bin/python3", "-Sc", "pass"]
    hidden = verdict.opening(NATIVE.run("--python=no", *command).stderr)
    seen = verdict.opening(NATIVE.run(*command).stderr)

    assert "nothing is lost" not in hidden and "PYTHONMALLOC=malloc" in hidden
    assert "PYTHONMALLOC" not in seen


def test_natively_glibs_slices_are_named_as_a_reason_for_doubt_if_they_are_in_use():
    program = build_with("glib_sessions.c", "glib-2.0")
    has_slices = target.run("pkg-config", "--max-version=2.75", "glib-2.0", status=None)
    log = NATIVE.run(program, env={"G_SLICE": ""}).stderr

    assert ("G_SLICE" in log) == (has_slices.returncode == 0)
    assert "G_SLICE" not in NATIVE.run(program).stderr


@pytest.mark.parametrize("options", [[], ["--leak-check=no"]], ids=["default", "no walks"])
def test_the_work_of_pythons_shutdown_hides_no_growth(recorder, options):
    script = "kept = [open('/dev/null') for _ in range(800)]"
    log = recorder.run(*options, "/usr/bin/python3", "-Sc", script).stderr

    assert verdict.findings(log)[0].startswith("800 descriptors open")
