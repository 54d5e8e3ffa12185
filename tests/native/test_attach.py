"""leakwalk --native --pid. qemu-user has no ptrace, so ARM is tried on whole emulated machines."""

import contextlib
import os
import re
import signal
from pathlib import Path

import pytest

from harness import board, leaks, recorder, report, target
from harness.attaching import (
    ask,
    ask_redis,
    attached,
    detach,
    has_library,
    redis,
    redis_tool,
    refusal,
    running,
    serving,
    wait_until,
)
from harness.target import build

pytestmark = pytest.mark.once
NATIVE = pytest.mark.unemulated
WAYS = ["read", "epoll", "ppoll", "sleep", "churn", "join"]


def site(tag):
    return report.site("attachee.c", "allocate", tag)


def blocks_of_one_round():
    return {
        site("direct"): (1000, 1),
        site("pointer"): (2000, 1),
        site("lazy"): (3000, 1),
        site("libc"): (len("by libc") + 1, 1),
    }


def plugins_block():
    return {report.site("attachees_plugin.c", "start_plugin", "plugin"): (5000, 1)}


def live_blocks(path="profile.lw", *options):
    """The loader's own blocks for the plugin are left out."""
    found = report.sites("--measure=live", *options, path=path)
    return {label: size for label, size in found.items() if re.match("allocate|start_pl", label)}


def attachee(way, *flags):
    build("attachees_plugin.c", "-shared", "-fPIC", output="plugin.so")
    return serving(build("attachee.c", *flags), way)


def outward_state(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return os.listdir(f"/proc/{pid}/fd"), re.findall(
        r"^(?:SigIgn|TracerPid|Threads).*", status, re.M
    )


@NATIVE
@pytest.mark.parametrize("way", WAYS)
def test_a_process_is_recorded_and_left_as_it_was(way):
    with attachee(way) as process:
        with attached(process.pid, "--profile-file=profile.lw") as command:
            ask(process, "alg")
            detach(command)

        ask(process, "a")
    assert live_blocks() == blocks_of_one_round() | plugins_block()


@NATIVE
@pytest.mark.parametrize(
    "flags",
    [
        ["-no-pie", "-fno-pie"],
        ["-Wl,-z,now,-z,relro", "-fno-plt"],
        pytest.param(["-ljemalloc"], marks=pytest.mark.targets("amd64")),
    ],
    ids=["not PIE", "read-only tables", "jemalloc"],
)
def test_it_can_be_attached_to_again_and_blocks_cross_each_border(flags):
    with attachee("read", *flags) as process:
        ask(process, "al")
        before = outward_state(process.pid)
        for name in ("first.lw", "second.lw"):
            with attached(process.pid, f"--profile-file={name}") as command:
                ask(process, "fac")
                detach(command)

            assert live_blocks(name) == blocks_of_one_round()
        assert outward_state(process.pid) == before
        ask(process, "f")
    assert len(list(Path().glob("*.lw*"))) == 2  # None of the forked children's.


@NATIVE
def test_the_recording_ends_if_the_command_is_killed():
    with attachee("epoll") as process:
        with attached(process.pid, "--profile-file=profile.lw"):
            ask(process, "al")

        wait_until(Path("profile.lw").exists)
    assert live_blocks() == blocks_of_one_round() | plugins_block()


@NATIVE
def test_the_files_are_written_if_the_process_ends_first():
    with contextlib.ExitStack() as outer:
        with attachee("read") as process:
            command = outer.enter_context(attached(process.pid, "--profile-file=profile.lw"))
            ask(process, "a")

        assert "has ended" in command.communicate(timeout=target.TIMEOUT)[1]
    assert live_blocks() == blocks_of_one_round()


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("allocator", ["c", "jemalloc", "tcmalloc_minimal", "mimalloc"])
def test_new_is_seen_with_any_allocator(allocator):
    with serving(build("attach_new.cpp", "-Wl,--no-as-needed", f"-l{allocator}")) as process:
        with attached(process.pid, "--profile-file=profile.lw") as command:
            ask(process, "aa")
            detach(command)
        ask(process, "a")

    assert live_blocks() == {
        report.site("attach_new.cpp", "allocate(char*)", "array"): (2 * 10000, 2),
        report.site("attach_new.cpp", "allocate(char*)", "aligned"): (2 * 640, 2),
    }


@NATIVE
def test_a_thread_that_was_there_has_its_blocks_descriptors_and_leaks_seen():
    allocator = build("sized_allocator.c", "-shared", "-fPIC", output="sized.so")
    program = build("attach_cases.c", "-D_FORTIFY_SOURCE=2", "-Wl,--no-as-needed", allocator)
    options = ["--profile-file=profile.lw", "--leak-check=full", "--error-exitcode=7"]
    with serving(program, "thread") as process:
        with attached(process.pid, *options, "--show-leak-kinds=all") as command:
            ask(process, "a")
            log = detach(command, status=7)

    kept, lost, opened = (
        report.site("attach_cases.c", "allocate", tag) for tag in ("kept", "lost", "open")
    )
    assert live_blocks() == {kept: (1000, 1), lost: (2000, 1)}
    assert leaks.kind_by_size(log) == {1000: "still reachable", 2000: "definitely lost"}
    assert opened in report.run("top", "--measure=descriptors", "profile.lw").stdout


@NATIVE
def test_a_failed_write_fails_the_command():
    Path("out").mkdir()
    with attachee("read") as process:
        with attached(process.pid, "--profile-file=out/profile.lw") as command:
            Path("out").rmdir()
            assert "out/profile.lw" in detach(command, status=1)


@NATIVE
def test_the_file_is_there_when_timeout_returns():
    """It signals both its child and its group, so the command gets the signal twice."""
    with attachee("churn") as process:
        for number in range(5):
            timeout = ["timeout", "--preserve-status", "-sINT", 100]
            with attached(process.pid, f"--profile-file={number}.lw", prefix=timeout) as command:
                command.send_signal(signal.SIGALRM)
                assert command.wait(target.TIMEOUT) == 0 and Path(f"{number}.lw").exists()


@NATIVE
@pytest.mark.parametrize("times", [10, pytest.param(200, marks=pytest.mark.long)])
def test_attaching_again_and_again_adds_nothing_to_the_process(times):
    def sizes_after(attaches):
        for _ in range(attaches):
            with attached(process.pid, "-q", "--massif-out-file=/dev/null") as command:
                ask(process, "af")
                detach(command)
        ask(process, "af")
        size = Path(f"/proc/{process.pid}/statm").read_text().split()[0]
        return size, outward_state(process.pid)

    with attachee("read") as process:
        assert sizes_after(3) == sizes_after(times)


@NATIVE
def test_refusals_say_why_and_change_nothing():
    without_ptrace = ["setpriv", "--bounding-set=-sys_ptrace"] if os.geteuid() == 0 else []
    with attachee("read") as process:
        with attached(process.pid) as command:
            assert "already attached" in refusal(process.pid)
            detach(command)
        os.kill(process.pid, signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        assert "it is stopped" in refusal(process.pid)
        os.kill(process.pid, signal.SIGCONT)
        ask(process, "p")
        assert "no permission" in refusal(process.pid, *without_ptrace)
    assert "no such process" in refusal(process.pid)
    with attachee("read", "-static") as process:
        assert "static program" in refusal(process.pid)
    with running(*recorder.command(build("attachee.c"), "read")) as process:
        process.stdout.readline()
        assert "already recording" in refusal(process.pid)


@pytest.mark.targets("x86")
def test_a_process_of_another_architecture_is_refused():
    with running("cat") as process:
        assert "a program for amd64" in refusal(process.pid)


@NATIVE
@pytest.mark.long
def test_a_thread_in_a_signal_handler_is_not_used():
    with attachee("handler") as process:
        assert "not safe" in refusal(process.pid)
        assert not has_library(process.pid)


@pytest.mark.targets("amd64")
def test_redis_is_profiled_under_load_and_serves_on():
    load = redis_tool("benchmark", *"-c 4 -r 1000 -d 100 -t set,get -l -q".split())
    with redis() as server, running(*load, stdout=open("load", "w")) as benchmark:
        wait_until(lambda: ask_redis("dbsize") != "0")
        with attached(server.pid, "--profile-file=profile.lw") as command:
            ask_redis("setrange", "large", 3_000_000, "x")
            detach(command)

        assert benchmark.poll() is None and ask_redis("strlen", "large") == "3000001"
    folded = report.run("folded", "--measure=live", "profile.lw").stdout
    (size,) = re.findall(r"aeMain;.*setrangeCommand.* (\d{7})$", folded, re.M)
    assert int(size) >= 3_000_001


@pytest.mark.long
@pytest.mark.targets("arm", "arm64")
def test_it_attaches_on_a_bare_board():
    work = board.make_root("attaching_init.sh")
    build("attachee.c", output=str(work / "attachee"))
    build("attachees_plugin.c", "-shared", "-fPIC", output=str(work / "plugin.so"))

    board.boot()

    for way in WAYS:
        assert Path(f"{way}.status").read_text().split() == ["0", "0"]
        found = live_blocks(f"{way}.lw", f"--debug-dir={work}")
        assert found == blocks_of_one_round() | plugins_block()
    assert "ptrace_scope is 1" in Path("yama.log").read_text()
