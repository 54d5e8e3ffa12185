"""--pid does a process no harm. Each case of attach_cases.c checks that for itself."""

import os
import signal
import socket
import time
from pathlib import Path

import pytest

from harness import recorder, target
from harness.attaching import attached, detach, has_library, refusal, running, serving
from harness.target import build

pytestmark = [pytest.mark.once, pytest.mark.unemulated]
QUIET = ["-q", "--massif-out-file=/dev/null", "--source-lines=no"]


def case(name, *flags, **options):
    return serving(build("attach_cases.c", *flags), name, **options)


def attaching(process):
    return running(*recorder.command(f"--pid={process.pid}", *QUIET))


def attach_once(process):
    with attached(process.pid, *QUIET) as command:
        detach(command)


def wait_for_recording(command):
    assert any("recording process" in line for line in command.stderr)


@pytest.mark.parametrize("wait", ["sleep", "poll", "epoll"])
def test_a_timer_fires_on_time(wait):
    with case(wait) as process:
        time.sleep(1)
        with attaching(process) as command:
            wait_for_recording(command)
            detach(command)


def test_an_event_loop_that_ticks_is_attached_to():
    with case("tick") as process:
        attach_once(process)


def test_a_blocked_write_is_waited_for():
    with case("write") as process, attaching(process) as command:
        assert "waiting for process" in command.stderr.readline()
        process.stdout.readline()
        wait_for_recording(command)
        detach(command)


def test_a_receive_that_has_half_its_bytes_is_left_alone_until_ctrl_c():
    ours, its = socket.socketpair()
    with case("receive", stdin=its) as process, ours, its:
        ours.send(b"half")
        with attaching(process) as command:
            assert "waiting for process" in command.stderr.readline()
            assert "has not been changed" in detach(command, status=1)
        ours.send(b"rest")


def test_a_server_that_waits_on_a_socket_is_attached_to():
    ours, its = socket.socketpair()
    with case("idle", stdin=its) as process, ours, its:
        attach_once(process)


@pytest.mark.parametrize("name", ["setegid", "fork"])
def test_another_thread_goes_on_meanwhile(name):
    for _ in range(10):
        with case(name) as process:
            attach_once(process)


def test_a_constructor_that_waits_for_a_thread_is_not_deadlocked():
    build("waiting_plugin.c", "-shared", "-fPIC", output="plugin.so")
    with case("constructor") as process:
        attach_once(process)


@pytest.mark.long
def test_a_small_stack_is_not_used():
    with case("coroutine") as process:
        assert "small stack" in refusal(process.pid)


def test_a_damaged_list_of_objects_is_refused():
    with case("ring") as process:
        assert "cannot attach" in refusal(process.pid)


def survives(program, name, *options):
    """Attaches under strace, and gives the first line that the command prints. The process is not
    left to exit, where it would wait some seconds for the observer."""
    strace = ["strace", "-f", "-otrace", "--trace=ptrace", *options]
    with running(program, name) as process:
        process.stdout.readline()
        command = recorder.command(f"--pid={process.pid}", *QUIET)
        with running(*strace, *command, start_new_session=True) as tracer:
            said = tracer.stderr.readline()
            os.killpg(tracer.pid, signal.SIGKILL)
        process.stdin.close()
        assert "undisturbed, with descriptor 3" in process.stdout.readline(), process.stderr.read()
    return said


@pytest.mark.parametrize("name", ["idle", "compute"])
def test_the_command_can_be_killed_at_any_moment(name):
    """At each of its first and last calls of ptrace, and at some of those between."""
    has_avx = target.NAME in ("amd64", "x86") and " avx " in Path("/proc/cpuinfo").read_text()
    program = build("attach_cases.c", *["-mavx"] * has_avx)
    assert "recording process" in survives(program, name)
    count = Path("trace").read_text().count("ptrace(")

    numbers = [*range(1, 20), *range(20, count, count // 8), *range(count - 8, count + 1)]
    said = [survives(program, name, f"--inject=ptrace:signal=KILL:when={n}") for n in numbers]
    assert sum("the observer has died" in line for line in said) >= 25


def test_the_session_of_a_killed_observer_is_taken_over():
    with case("idle") as process:
        command = recorder.command(f"--pid={process.pid}", *QUIET)
        with running(*command, start_new_session=True) as first:
            wait_for_recording(first)
            os.killpg(first.pid, signal.SIGKILL)
        assert has_library(process.pid)
        attach_once(process)
