"""What is written, when, and that the real readers take it."""

import os
import re
import signal
import threading
from pathlib import Path

import pytest

from harness import callgrind, live, massif, target
from harness.massif import profile
from harness.target import build, line_of, place


@pytest.mark.quick
@pytest.mark.portable
def test_the_summary_names_the_peak_the_sites_and_the_files():
    program = build("wrappers.c")

    log = target.valgrind("--xtree-memory=allocs", program).stderr

    (profile_file,), (tree_file,) = Path().glob("massif.out.*"), Path().glob("xtmemory.kcg.*")
    assert "At the peak: 360,000 B in 8 blocks" in log
    mark = "" if target.NAME == "x86" else "[tail call]"  # Its argument takes room on the stack.
    assert f"60,000 B (16.7%) in 1 block from site_tail_b {mark}" in log
    assert place("wrappers.c", "tail_b") in log and "Wrappers passed over: xmalloc" in log
    assert f"{profile_file.absolute()}; open it with ms_print" in log
    assert f"{tree_file.absolute()}; open it with kcachegrind" in log
    assert (
        massif.read(profile_file).peak.heap == 360000
    )  # Massif has no peak here: nothing is freed.
    assert target.valgrind("-q", program).stderr == ""


@pytest.mark.portable
def test_an_unhooked_allocator_is_reported_even_when_quiet():
    Path("idle.c").write_text("int main(void) { return 0; }\n")

    static = profile("-q", build("wrappers.c", "-static", "-s"))
    idle = profile("-q", build(Path("idle.c").absolute()))

    assert "no allocator was hooked" in static.log and "statically linked" in static.log
    assert idle.log == "" and idle.peak.heap == 0


@pytest.mark.portable
def test_the_readers_show_each_frames_file_and_line():
    options = ["--xtree-memory=full", "--xtree-memory-file=tree"]

    result = profile(*options, build("blame.cpp", "-O0"))

    assert re.search(rf"lambda.*\(blame.cpp:{line_of('blame.cpp', 'lambda')}\)", result.printed)
    annotated = callgrind.annotate("tree")
    assert callgrind.costs(annotated, "blame.cpp:main::{lambda")["curB"] == 6005
    assert callgrind.costs(annotated, "@lambda")["curB"] == 6005
    assert callgrind.costs(annotated, "PROGRAM TOTALS")["curB"] == result.last.heap


@pytest.mark.portable
def test_an_execution_tree_in_massifs_format_has_a_snapshot_for_each_event():
    profile(
        "--xtree-memory=full",
        "--xtree-memory-file=tree.ms",
        build("misuse.c", "-fno-builtin", "-w"),
    )

    events = massif.read("tree.ms", whole_run=False).snapshots

    freed = 200 * 24 + 100000
    assert [event.heap for event in events] == [5000, 1, 5000 + freed, 202, freed, 201]
    assert {stack[0].name for stack, _ in events[4].stacks} == {"release"}


@pytest.mark.quick
@pytest.mark.portable
def test_odd_names_and_arguments_break_no_reader():
    folder = Path(os.fsdecode(b"a b (c)\n#\xff"))
    folder.mkdir()
    program = build("odd_names.c", output=str(folder / "odd"))
    options = ["--xtree-memory=allocs", "--xtree-memory-file=tree", "--fullpath-after="]

    result = profile(*options, program, "one\nsnapshot=9", b"#\xfe")

    odd, main = result.peak.stack_of(9001)
    assert r"odd name (x:1) \x232 <b>&" in result.printed
    line = line_of("odd_names.c", "odd")
    assert re.search(rf"dir \(1\)/new\\x0aline \\x233 &<.>\.c:{line}\)", result.printed)
    assert r"one\x0asnapshot=9 \x23" in result.header["cmd"]
    assert callgrind.costs(callgrind.annotate("tree"), "odd name")["curB"] == 9001


@pytest.mark.quick
@pytest.mark.parametrize(
    "way, status", [("crash", -signal.SIGSEGV), ("abort", -signal.SIGABRT), ("_exit", 7)]
)
def test_a_sudden_end_leaves_a_profile(way, status):
    assert profile(build("endings.c"), way, status=status).last.names_of(8001) == ["main"]


def test_exec_leaves_a_profile():
    result = profile(build("endings.c"), "exec", "/bin/echo", "replaced")

    assert result.stdout == "replaced\n"
    assert result.last.names_of(8001) == ["main"]


@pytest.mark.unemulated
def test_a_traced_exec_keeps_both_profiles_where_the_user_asked():
    program = build("endings.c")
    Path("rules").write_text("main\n")
    options = ["--trace-children=yes", "--massif-out-file=out", "--alloc-fns-file=rules"]

    target.valgrind(*options, program, "exec", program, "second-image")

    assert massif.read("out.before-exec").last.heap == 8001
    assert massif.read("out").last.heap == 8003


@pytest.mark.quick
@pytest.mark.parametrize("pattern", ["out.%p", "out"])
def test_fork_gives_a_file_for_each_process(isa, pattern):
    output = target.valgrind(
        f"--massif-out-file={pattern}", build("endings.c", *isa), "fork"
    ).stdout

    parent, child = output.split()
    in_parent = massif.read(pattern.replace("%p", parent)).last
    in_child = massif.read(f"out.{child}").last
    assert in_child.names_of(8002) == ["in_child", "fork_child", "main"]
    assert in_child.heap == 8001 + 8002
    assert 8002 not in [held for _, held in in_parent.stacks]


def test_a_child_that_only_runs_a_command_leaves_no_file():
    target.valgrind(build("endings.c"), "system")

    assert len(list(Path().glob("massif.out.*"))) == 1


@pytest.mark.portable
def test_a_daemon_writes_where_the_user_asked():
    target.valgrind("--massif-out-file=out", build("endings.c"), "daemon")

    live.wait_until(lambda: massif.parse("out").last.heap == 8001 + 8002)
    assert massif.read("out").last.names_of(8002) == ["in_child", "become_daemon", "main"]


@pytest.mark.portable
def test_a_pipe_is_written_straight_and_a_link_is_followed():
    program = build("wrappers.c")
    os.mkfifo("pipe")
    os.symlink("real", "link")
    reader = threading.Thread(target=lambda: Path("copy").write_bytes(Path("pipe").read_bytes()))
    reader.start()

    target.valgrind("--massif-out-file=pipe", program)
    target.valgrind("--massif-out-file=link", program)

    reader.join()
    assert massif.read("copy").peak.heap == massif.read("real").peak.heap == 360000
    assert Path("pipe").is_fifo() and Path("link").is_symlink()


@pytest.mark.portable
def test_a_full_device_is_reported():
    log = target.valgrind("-q", "--massif-out-file=/dev/full", build("wrappers.c")).stderr

    assert "cannot write /dev/full: No space left on device" in log


@pytest.mark.portable
def test_a_leak_is_flagged_as_steady_and_caches_are_not():
    result = profile(build("steady.c"))

    flagged = re.findall(r"([\d,]+) B/s from main \(steady.c:(\d+)\)", result.log)
    assert [int(line) for _, line in flagged] == [line_of("steady.c", "leak")]
    assert int(flagged[0][0].replace(",", "")) == pytest.approx(int(result.stdout), rel=0.5)


@pytest.mark.portable
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_rewritten_file_keeps_its_mode_and_owner(mode):
    owner = (65534, 65534) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    Path("out").touch()
    os.chmod("out", mode)
    os.chown("out", *owner)

    target.valgrind("--massif-out-file=out", build("wrappers.c"))

    status = os.stat("out")
    assert (status.st_mode & 0o777, status.st_uid, status.st_gid) == (mode, *owner)
    assert massif.read("out").peak.heap == 360000


@pytest.mark.targets("amd64")
def test_a_file_that_must_outlast_a_power_cut_is_synced_and_then_its_folder():
    options = ["--massif-out-file=out", "--write-every=1000", build("wrappers.c")]

    trace = target.run("strace", "-y", "-etrace=fsync,renameat", *target.valgrind_command(options))

    folder = re.escape(os.getcwd())
    steps = [r"fsync\(\d+<\S+\.tmp>\)", r'renameat\(.*/out"\)', rf"fsync\(\d+<{folder}>\)"]
    assert re.search(r" += 0\n".join(steps), trace.stderr)


def test_a_link_to_a_device_is_written_through():
    result = target.valgrind("-q", "--massif-out-file=/dev/stderr", build("wrappers.c"))

    Path("copy").write_text(result.stderr)
    assert massif.read("copy").peak.heap == 360000
