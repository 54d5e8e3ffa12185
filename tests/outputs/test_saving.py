"""When files are written, under what names, and that each is whole and harms no other."""

import gzip
import os
import re
import signal
import threading
from pathlib import Path

import pytest

from harness import live, massif, report, target
from harness.recorders import NATIVE
from harness.target import build

NOBODY = 65534
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


@pytest.mark.quick
@pytest.mark.parametrize(
    "way, status", [("crash", -signal.SIGSEGV), ("abort", -signal.SIGABRT), ("_exit", 7)]
)
def test_a_sudden_end_leaves_a_profile(recorder, way, status):
    recorder.run("--massif-out-file=out", build("endings.c"), way, status=status)

    assert massif.read("out").last.names_of(8001) == ["main"]


def test_exec_leaves_a_profile_and_a_warning(recorder):
    result = recorder.run(
        "-q", "--massif-out-file=out", build("endings.c"), "exec", "/bin/echo", "new"
    )

    assert result.stdout == "new\n"
    assert re.fullmatch(r".*new program is not recorded.*--trace-children=yes.*\n", result.stderr)
    assert massif.read("out").last.names_of(8001) == ["main"]


@pytest.mark.unemulated
def test_a_traced_exec_keeps_both_profiles_where_the_user_asked(recorder):
    program = build("endings.c")
    Path("rules").write_text("main\n")
    options = ["--trace-children=yes", "--massif-out-file=out", "--alloc-fns-file=rules"]

    recorder.run(*options, program, "exec", program, "second-image")

    assert massif.read("out.before-exec").last.heap == 8001
    assert massif.read("out").last.heap == 8003


@pytest.mark.quick
@pytest.mark.parametrize("pattern", ["out.%p", "out"])
def test_fork_gives_a_file_for_each_process(recorder, isa, pattern):
    output = recorder.run(f"--massif-out-file={pattern}", build("endings.c", *isa), "fork").stdout

    parent, child = output.split()
    in_parent = massif.read(pattern.replace("%p", parent)).last
    in_child = massif.read(f"out.{child}").last
    assert in_child.names_of(8002) == ["in_child", "fork_child", "main"]
    assert in_child.heap == 8001 + 8002
    assert 8002 not in [held for _, held in in_parent.stacks]


def test_a_child_that_only_runs_a_command_leaves_no_file(recorder):
    assert recorder.run("-q", build("endings.c"), "system").stderr == ""

    assert len(list(Path().glob("massif.out.*"))) == 1


@pytest.mark.portable
def test_a_daemon_writes_where_the_user_asked(recorder):
    recorder.run("--massif-out-file=out", build("endings.c"), "daemon")

    live.wait_until(lambda: massif.parse("out").last.heap == 8001 + 8002)
    assert massif.read("out").last.names_of(8002) == ["in_child", "become_daemon", "main"]


MASTERS_BLOCK, WORKERS_BLOCK = 6001, 6002


def outlive_master(recorder, way, *options, **more):
    """Gives the master's number, once the worker has ended and so closed the pipes."""
    files = ["--massif-out-file=out", "--profile-file=p.lw"]
    result = recorder.run(*files, *options, build("one_worker.c"), way, **more)
    return result.stdout.split()[0]


def own_blocks(suffix=""):
    """Which of the two blocks both files have."""
    timeline = massif.read(f"out{suffix}").last.stacks
    in_profile = report.sites("--measure=live", path=f"p.lw{suffix}").values()
    sizes = {held for _, held in timeline} & {held for held, _ in in_profile}
    return sizes & {MASTERS_BLOCK, WORKERS_BLOCK}


@pytest.mark.portable
def test_an_only_worker_takes_over_its_masters_names_and_keeps_its_files(recorder):
    master = outlive_master(recorder, "exit")

    assert own_blocks(f".{master}") == own_blocks(".1") == {MASTERS_BLOCK}
    assert own_blocks() == own_blocks(".2") == {WORKERS_BLOCK}


@pytest.mark.targets("amd64")
def test_an_only_worker_keeps_the_files_of_its_masters_next_program(recorder):
    master = outlive_master(recorder, "exec", "--trace-children=yes")

    assert (own_blocks(f".{master}"), own_blocks()) == ({MASTERS_BLOCK}, {WORKERS_BLOCK})


@pytest.mark.targets("amd64")
def test_a_killed_master_keeps_its_own_files_and_gets_none_of_an_earlier_run(recorder):
    Path("out").write_text("earlier")

    master = outlive_master(recorder, "killed", status=-signal.SIGKILL)

    assert own_blocks() == {WORKERS_BLOCK}
    if recorder == NATIVE:
        assert own_blocks(f".{master}") == {MASTERS_BLOCK}
    else:
        assert not list(Path().glob(f"*.{master}"))


@pytest.mark.targets("amd64")
def test_a_worker_that_cannot_copy_its_masters_file_leaves_it_alone():
    command = target.valgrind_command(["--massif-out-file=out", build("one_worker.c")])

    result = target.run("sh", "-c", 'mkdir out.$$ && exec "$@"', "sh", *command)

    worker = result.stdout.split()[1]
    assert result.stderr.count("cannot copy the file of an ended parent") == 1
    assert massif.read("out").last.heap == MASTERS_BLOCK
    assert massif.read(f"out.{worker}").last.heap == WORKERS_BLOCK


@needs_root
@pytest.mark.targets("amd64")
def test_a_daemon_that_has_dropped_root_still_writes_where_the_user_asked():
    result = target.valgrind("--massif-out-file=out", build("one_worker.c"), "nobody")

    copy = f"leakwalk-uid-{NOBODY}/out.{result.stdout.split()[0]}"
    assert re.search(f"takes over the file .* kept in .*/{copy}", result.stderr)
    assert massif.read(copy).last.heap == MASTERS_BLOCK
    assert massif.read("out").last.heap == WORKERS_BLOCK


@pytest.mark.portable
@pytest.mark.parametrize(
    "option, path",
    [("--write-every=0.05", "p"), ("--write-at=190K", "p.1"), ("--write-on=USR2", "p.1")],
)
def test_files_are_written_while_a_service_waits(recorder, option, path):
    def has_the_cache():
        if "every" in option and not recorder.has("A timer"):
            service.do("churn 1")
        return Path(path).exists() and cache in report.sites("--measure=reachable", path=path)

    cache = report.site("service.c", "cache", "cache")
    with recorder.start("--profile-file=p", option, build("service.c"), *live.POLL) as service:
        service.do("cache 700")
        if "USR2" in option:
            service.process.send_signal(signal.SIGUSR2)
        live.wait_until(has_the_cache)

        assert service.finish() == 0


@pytest.mark.portable
def test_a_pipe_is_written_straight_and_a_link_is_followed(recorder):
    program = build("wrappers.c")
    os.mkfifo("pipe")
    os.symlink("real", "link")
    reader = threading.Thread(target=lambda: Path("copy").write_bytes(Path("pipe").read_bytes()))
    reader.start()

    recorder.run("--massif-out-file=pipe", program)
    recorder.run("--massif-out-file=link", program)

    reader.join()
    assert massif.read("copy").peak.heap == massif.read("real").peak.heap == 360000
    assert Path("pipe").is_fifo() and Path("link").is_symlink()


@pytest.mark.portable
def test_a_full_device_is_reported(recorder):
    log = recorder.run("-q", "--massif-out-file=/dev/full", build("wrappers.c")).stderr

    assert "cannot write /dev/full: No space left on device" in log


@pytest.mark.portable
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_rewritten_file_keeps_its_mode_and_owner(recorder, mode):
    owner = (NOBODY, NOBODY) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    Path("out").touch()
    os.chmod("out", mode)
    os.chown("out", *owner)

    recorder.run("--massif-out-file=out", build("wrappers.c"))

    status = os.stat("out")
    assert (status.st_mode & 0o777, status.st_uid, status.st_gid) == (mode, *owner)
    assert massif.read("out").peak.heap == 360000


@pytest.mark.targets("amd64")
def test_a_file_that_must_outlast_a_power_cut_is_synced_and_then_its_folder(recorder):
    options = ["--massif-out-file=out", "--write-every=1000", build("wrappers.c")]

    trace = target.run(
        "strace", "-fy", "-etrace=fsync,rename,renameat", *recorder.command(*options)
    )

    folder = re.escape(os.getcwd())
    steps = [r"fsync\(\d+<\S+\.tmp>\)", r'rename(at)?\(.*/out"\)', rf"fsync\(\d+<{folder}>\)"]
    assert re.search(r" += 0\n(\[pid +\d+\] )?".join(steps), trace.stderr)


def test_a_link_to_a_device_is_written_through(recorder):
    result = recorder.run("-q", "--massif-out-file=/dev/stderr", build("wrappers.c"))

    Path("copy").write_text(result.stderr)
    assert massif.read("copy").peak.heap == 360000


@pytest.mark.portable
def test_names_take_the_process_a_count_and_variables(recorder):
    options = ["--massif-out-file=%q{KIND}-%%p-%n-%p", build("endings.c"), "fork"]

    processes = recorder.run(*options, env={**os.environ, "KIND": "a%n"}).stdout.split()

    assert {path.name for path in Path().glob("a*")} == {f"a%n-%p-1-{pid}" for pid in processes}


@pytest.mark.unemulated
def test_each_traced_exec_keeps_its_own_profile(recorder):
    program = build("endings.c")
    options = ["--trace-children=yes", "--massif-out-file=/dev/null", "--profile-file=p"]

    recorder.run(*options, program, "exec", program, "exec", program, "second-image")

    for name, execs in [("p.before-exec", 2), ("p.before-exec2", 1), ("p", 0)]:
        assert report.as_massif(path=name).header["cmd"].count(" exec ") == execs


@pytest.mark.targets("amd64")
def test_a_start_script_does_not_hide_a_leak_from_the_exit_code(recorder):
    Path("leak.c").write_text("#include <stdlib.h>\nint main(void) { return !malloc(99); }\n")
    script = ["sh", "-c", f"exec {build(Path('leak.c').absolute(), '-O0')}"]
    options = ["-q", "--leak-check=full", "--error-exitcode=9"]

    followed = recorder.run(*options, *script, status=9)
    refused = recorder.run(*options, "--trace-children=no", *script)

    assert "99 bytes in 1 blocks are definitely lost" in followed.stderr
    assert "not recorded" in refused.stderr and "not recorded" not in followed.stderr


@pytest.mark.unemulated
@pytest.mark.parametrize("way", ["fork", "exec"])
@pytest.mark.parametrize("pattern", ["out", "out.%p"])
def test_children_in_new_pid_namespaces_have_files_of_their_own(recorder, pattern, way):
    options = [f"--massif-out-file={pattern}", "--trace-children=yes"]

    recorder.run(*options, build("pid_namespaces.c"), way)

    heaps = sorted(massif.parse(path).last.heap for path in Path().glob("out*"))
    assert heaps == [0, 0, 6000, 6001, 6002]  # Those that made the namespaces kept nothing.


@pytest.mark.quick
def test_a_name_that_ends_in_gz_is_compressed(recorder):
    options = ["--massif-out-file=out.gz", "--profile-file=p.gz", "--write-at=200K"]

    recorder.run(*options, build("wrappers.c"))

    Path("out").write_bytes(gzip.decompress(Path("out.gz").read_bytes()))
    assert massif.read("out").peak.heap == report.as_massif(path="p.gz").peak.heap == 360000
    for name in ("p.gz", "p.gz.1"):
        packed = Path(name).read_bytes()
        assert len(packed) < len(gzip.compress(gzip.decompress(packed), 1)) * 1.1 + 200


@needs_root
@pytest.mark.portable
@pytest.mark.parametrize("name", ["shared/theirs", "ours"])
@pytest.mark.parametrize(
    "mode, folder_owner, is_followed",
    [(0o1777, 0, False), (0o1777, NOBODY, True), (0o777, 0, True), (0o1775, 0, True)],
)
def test_another_users_link_in_a_shared_folder_is_not_followed(
    recorder, name, mode, folder_owner, is_followed
):
    Path("victim").write_text("secret")
    os.mkdir("shared")
    os.chown("shared", folder_owner, 0)
    os.chmod("shared", mode)
    os.symlink("../victim", "shared/theirs")
    os.lchown("shared/theirs", NOBODY, NOBODY)
    os.symlink("shared/theirs", "ours")

    result = recorder.run(f"--massif-out-file={name}", build("endings.c"), status=None)

    assert (Path("victim").read_text() != "secret") == (result.returncode == 0) == is_followed
    assert ("another user's link" not in result.stderr) == is_followed


@needs_root
@pytest.mark.targets("amd64")
def test_a_link_that_is_left_during_the_run_is_not_followed_either(recorder):
    Path("victim").write_text("secret")
    os.chmod(".", 0o1777)
    script = f"ln -s victim out; chown -h {NOBODY} out; :"

    log = recorder.run("--massif-out-file=out", "sh", "-c", script).stderr

    assert "another user's link" in log and Path("victim").read_text() == "secret"


@pytest.mark.portable
def test_a_temporary_file_that_a_killed_run_left_fails_no_write(recorder):
    Path(".leakwalk.1.tmp").mkdir()

    recorder.run("--massif-out-file=out", build("endings.c"))

    assert massif.read("out").last.heap == 8001
