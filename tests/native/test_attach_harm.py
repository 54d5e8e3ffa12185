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


@pytest.mark.long
def test_a_small_stack_is_not_used():
    with case("coroutine") as process:
        assert "small stack" in refusal(process.pid)


def test_a_damaged_list_of_objects_is_refused():
    with case("ring") as process:
        assert "cannot attach" in refusal(process.pid)


def killed_at_ptrace_call(number):
    """strace kills the tracer as it is about to make that call."""
    injection = f"--inject=ptrace:signal=KILL:when={number}"
    return ["strace", "-f", "-o/dev/null", "--trace=ptrace", injection]


@pytest.mark.parametrize("name", ["idle", "compute"])
@pytest.mark.parametrize("growth", [1.5, pytest.param(1, marks=pytest.mark.long)])
def test_the_command_can_be_killed_at_any_moment(name, growth):
    has_avx = name == "compute" and " avx " in Path("/proc/cpuinfo").read_text()
    number, is_done = 0, False
    while not is_done:
        number = int(number * growth) + 1
        with case(name, *["-mavx"] * has_avx) as process:
            descriptors = os.listdir(f"/proc/{process.pid}/fd")
            command = recorder.command(f"--pid={process.pid}", *QUIET)
            with running(
                *killed_at_ptrace_call(number), *command, start_new_session=True
            ) as tracer:
                said = tracer.stderr.readline()
                is_done = "recording process" in said
                assert is_done or "the observer has died" in said
                if is_done:
                    os.killpg(tracer.pid, signal.SIGKILL)
            wait_until(lambda: os.listdir(f"/proc/{process.pid}/fd") == descriptors)
    assert number > 60


def test_the_session_of_a_killed_observer_is_taken_over():
    with case("idle") as process:
        command = recorder.command(f"--pid={process.pid}", *QUIET)
        with running(*command, start_new_session=True) as first:
            wait_for_recording(first)
            os.killpg(first.pid, signal.SIGKILL)
        assert has_library(process.pid)
        attach_once(process)
