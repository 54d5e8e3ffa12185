"""--native neither hangs nor changes the program."""

import os
import resource
import signal
from pathlib import Path

import pytest

from harness import leaks, massif, recorder, report, target

pytestmark = pytest.mark.once

SOURCE = "native_cases.c"


@pytest.mark.unemulated
@pytest.mark.quick
def test_a_walk_wakes_no_sleeper_and_leaves_no_trace():
    log = recorder.run(*leaks.EVERYTHING, target.build(SOURCE), "sleepers").stderr
    assert leaks.kind_by_size(log)[3000 + 3001 + 3002] == "still reachable"
    assert "could not be stopped" not in log
    assert report.sites("--measure=leaked", path="profile.lw.1") == {}
    assert massif.read("now.ms", whole_run=False).last.names_of(9003)[0].startswith("sleep_with")


@pytest.mark.unemulated
def test_forks_signals_plugins_and_cancellations_at_once():
    recorder.run("--write-every=0.01", target.build(SOURCE), "everything")
    assert report.sites("--measure=live")[report.site(SOURCE, "swap_blocks", "swap")][1] <= 100
    assert len(list(Path().glob("native.ms.*"))) >= 2  # The children that do not exec.


@pytest.mark.unemulated
def test_the_files_are_written_when_the_last_thread_ends_after_main():
    assert "Wrote" in recorder.run("--write-every=10", target.build(SOURCE), "main ends").stderr


@pytest.mark.portable
@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGINT], ids=str)
def test_a_fatal_signal_seems_to_have_no_handler(number):
    def prepare():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(number, signal.SIG_DFL)

    recorder.run(target.build(SOURCE), "die", str(int(number)), status=-number, preexec_fn=prepare)
    assert massif.read("native.ms").last.names_of(1001)[0].startswith("before_main")


@pytest.mark.targets("amd64")
def test_a_full_disk_keeps_the_previous_file():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, resource.RLIM_INFINITY))

    Path("profile.lw").write_text("previous")
    log = recorder.run("--massif-out-file=/dev/full", "true", preexec_fn=limit).stderr
    assert "/dev/full: No space left" in log and "profile.lw: File too large" in log
    assert os.listdir() == ["profile.lw"] and Path("profile.lw").read_text() == "previous"


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("preload", [{}, {"LD_PRELOAD": "libm.so.6"}], ids=str)
def test_the_environment_is_the_users(preload):
    given = {"PATH": os.environ["PATH"], "PWD": os.getcwd(), **preload}
    seen = recorder.run("env", env=given).stdout
    assert dict(entry.split("=", 1) for entry in seen.splitlines()) == given


@pytest.mark.targets("amd64")
def test_children_are_followed_only_on_request():
    program = target.build("one_leak.c")
    for option, found in [("no", False), ("yes", True)]:
        log = recorder.run(f"--trace-children={option}", "sh", "-c", f"exec {program}").stderr
        assert ("lose_list" in log) == found and "Wrote" in log


@pytest.mark.targets("amd64")
def test_a_program_with_its_own_malloc_is_told():
    program = target.build("one_leak.c", "-l:libjemalloc_pic.a", "-lm")
    assert "malloc of its own" in recorder.run(program).stderr
