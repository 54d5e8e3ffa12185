"""--pid as root, on processes of other users, in containers and under seccomp filters."""

import os
import re
import signal
from pathlib import Path

import pytest

from harness import report, target
from harness.attaching import (
    ask,
    ask_redis,
    attached,
    detach,
    has_library,
    loader_of,
    own_root,
    redis,
    refusal,
    running,
    serving,
    wait_until,
)
from harness.systemd import system_calls
from harness.target import build

pytestmark = [pytest.mark.once, pytest.mark.unemulated]
KILL, TRAP, NOT_PERMITTED = 0x80000000, 0x30000, 0x50001
AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]


def record_one_round(process):
    """The verdict must come here, and the file be ours."""
    Path("out").mkdir(0o700, exist_ok=True)
    with attached(process.pid, "--profile-file=out/profile.lw") as command:
        ask(process, "a")
        log = detach(command)

    direct = report.site("attachee.c", "allocate", "direct")
    assert report.sites("--measure=live", path="out/profile.lw")[direct] == (1000, 1)
    assert Path("out/profile.lw").stat().st_uid == os.geteuid()
    return log


def test_another_users_process_gives_its_verdict_and_files_to_the_command():
    with open(build("attachee.c")) as program:  # Only root can enter this folder.
        path = f"/proc/self/fd/{program.fileno()}"
        with serving(*AS_NOBODY, path, "read", pass_fds=[program.fileno()]) as process:
            assert "allocate" in record_one_round(process)


def test_a_private_folder_does_not_get_the_files():
    Path("out").mkdir()
    script = f"mount -t tmpfs none out && exec {build('attachee.c')} read"
    with serving("unshare", "--mount", "sh", "-c", script) as process:
        record_one_round(process)
        assert not os.listdir(f"/proc/{process.pid}/cwd/out")


@pytest.mark.parametrize("users", [[], ["--map-root-user"]], ids=["root", "own users"])
def test_the_first_process_of_a_container_is_recorded(users):
    root = own_root(build("attachee.c"))
    container = ["unshare", *users, *"--mount --pid --net --ipc --kill-child".split()]
    with serving(*container, f"--root={root}", "/attachee", "read") as process:
        outer = process.pid
        process.pid = int(Path(f"/proc/{outer}/task/{outer}/children").read_text())
        try:
            record_one_round(process)
        finally:
            process.pid = outer


def test_a_deleted_program_has_its_names():
    program = build("attachee.c")
    with serving(program, "read") as process:
        program.unlink()
        record_one_round(process)


def test_a_program_that_was_started_through_the_loader_is_recorded():
    program = build("attachee.c")
    with serving(loader_of(program), program, "read") as process:
        record_one_round(process)


@pytest.mark.targets("amd64")
def test_a_program_with_a_read_only_dynamic_section_is_recorded():
    with serving(build("attachee.c", "-fuse-ld=lld", "-Wl,-z,rodynamic"), "read") as process:
        record_one_round(process)


def call_numbers():
    command = [*target.compiler("gcc", False), "-E", "-dM", "-include", "sys/syscall.h", "-"]
    found = re.findall(r"__NR_(\w+) (\d+)$", target.run(*command).stdout, re.M)
    return dict(found)


def confined(action, allowed):
    numbers = [number for name, number in call_numbers().items() if allowed(name)]
    return [build("allow_calls.c"), str(action), " ".join(numbers)]


def without(call, action=KILL):
    return confined(action, lambda name: name != call)


@pytest.mark.targets("amd64", "x86")
@pytest.mark.parametrize("action", [KILL, TRAP], ids=["kill", "trap"])
@pytest.mark.parametrize("call", ["memfd_create", "flock", "rt_sigreturn"])
def test_a_filter_that_might_kill_is_refused_before_anything_changes(call, action):
    stacked = [*without("reboot"), *without(call, action), *without("swapon")]
    with serving(*stacked, build("attachee.c"), "read") as process:
        assert f"might kill it for calling {call}." in refusal(process.pid)
        assert not has_library(process.pid)


@pytest.mark.targets("amd64", "x86")
def test_a_filter_that_only_denies_gives_an_error():
    with serving(*without("flock", NOT_PERMITTED), build("attachee.c"), "read") as process:
        assert "Operation not permitted" in refusal(process.pid)
        ask(process, "a")


@pytest.mark.targets("amd64", "x86")
def test_the_calls_that_are_checked_are_all_that_an_attach_makes():
    program = build("attachee.c")
    trace = target.run("strace", "-o/dev/stdout", program, "read", input="q").stdout
    own = {"execve", "exit_group", *re.findall(r"^(\w+)\(", trace, re.M)}
    source = (target.SOURCE / "leakwalk/native/attach/filters.c").read_text()
    checked = {"".join(pair) for pair in re.findall(r'CALL\((\w+)\)|\{"(\w+)", \d', source)}
    with serving(*confined(KILL, (own | checked).__contains__), program, "read") as process:
        record_one_round(process)


@pytest.mark.targets("amd64", "x86")
def test_a_filter_that_cannot_be_read_is_refused_unless_the_command_has_it_too():
    with serving(*without("reboot"), build("attachee.c"), "read") as process:
        assert "cannot be read" in refusal(process.pid, "setpriv", "--bounding-set=-sys_admin")
        with attached(process.pid, prefix=without("reboot")) as command:
            detach(command)
    with serving(*without("mremap"), build("attachee.c"), "read") as process:
        assert "for calling mremap" in refusal(process.pid, *without("mremap"))


@pytest.mark.targets("amd64")
def test_redis_is_recorded_under_the_filter_of_debians_unit():
    allowed = (
        system_calls("@system-service") - system_calls("@privileged") - system_calls("@resources")
    )
    with redis(*confined(KILL, allowed.__contains__)) as server:
        with attached(server.pid, "--profile-file=profile.lw") as command:
            ask_redis("setrange", "large", 3_000_000, "x")
            detach(command)

        assert ask_redis("strlen", "large") == "3000001"
    assert "setrangeCommand" in report.run("folded", "--measure=live", "profile.lw").stdout


def test_a_process_that_has_ended_is_said_to_have():
    with running("cat") as process:
        process.send_signal(signal.SIGKILL)
        wait_until(lambda: "zombie" in Path(f"/proc/{process.pid}/status").read_text())
        assert "it has ended" in refusal(process.pid)
