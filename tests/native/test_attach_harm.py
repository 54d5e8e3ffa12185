"""--pid does a process no harm. Each case of attach_cases.c checks that for itself."""

import os
import signal
import socket
import time
from pathlib import Path

import pytest

from harness import recorder
from harness.attaching import attached, detach, has_library, refusal, running, serving, wait_until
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


def attach_under_strace(process, *options):
    """Gives the first line that the command prints, and then kills all of it."""
    strace = ["strace", "-f", "--seccomp-bpf", "-otrace", "--trace=ptrace", *options]
    command = recorder.command(f"--pid={process.pid}", *QUIET)
    with running(*strace, *command, start_new_session=True) as tracer:
        said = tracer.stderr.readline()
        os.killpg(tracer.pid, signal.SIGKILL)
    return said


@pytest.mark.parametrize("name", ["idle", "compute"])
def test_the_command_can_be_killed_at_any_moment(name):
    """At each of its first and last calls of ptrace, and at some of those between."""
    flags = ["-mavx"] if " avx " in Path("/proc/cpuinfo").read_text() else []
    with case(name, *flags) as process:
        assert "recording process" in attach_under_strace(process)
    count = Path("trace").read_text().count("ptrace(")
    deaths = 0

    for number in [*range(2, 24), *range(24, count, count // 8), *range(count - 10, count)]:
        with case(name, *flags) as process:
            descriptors = os.listdir(f"/proc/{process.pid}/fd")
            said = attach_under_strace(process, f"--inject=ptrace:signal=KILL:when={number}")
            deaths += "the observer has died" in said
            wait_until(lambda: os.listdir(f"/proc/{process.pid}/fd") == descriptors)
    assert deaths >= 25


def test_the_session_of_a_killed_observer_is_taken_over():
    with case("idle") as process:
        command = recorder.command(f"--pid={process.pid}", *QUIET)
        with running(*command, start_new_session=True) as first:
            wait_for_recording(first)
            os.killpg(first.pid, signal.SIGKILL)
        assert has_library(process.pid)
        attach_once(process)
