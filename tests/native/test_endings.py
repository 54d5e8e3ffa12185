"""However the program ends, --native leaves its files and a verdict."""

import resource
import signal

import pytest

from harness import leaks, massif, recorder, report, target

pytestmark = pytest.mark.once

SOURCE = "ways_to_end.c"
GATE = ["--leak-check=full", "--error-exitcode=9"]


def prepare():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)


def run(way, status):
    """Its log is a pipe, so this waits for the observer too."""
    log = recorder.run(*GATE, target.build(SOURCE), way, status=status, preexec_fn=prepare).stderr
    assert massif.read("native.ms").last.names_of(3_000_000)[0].startswith("lose")
    assert report.sites("--measure=live")[report.site(SOURCE, "lose", "lost")] == (3_000_000, 100)
    assert "from lose" in log
    return log


def lost(log):
    """On x86, a random number on the stack can look like a pointer into a block."""
    return leaks.summary(log)["definitely lost"] + leaks.summary(log)["possibly lost"]


@pytest.mark.portable
@pytest.mark.parametrize("name", ["INT", "SEGV", "PIPE", "ALRM", "XCPU", "TRAP"])
def test_a_fatal_signal_still_kills_after_a_leak_check(name):
    number = signal.Signals[f"SIG{name}"]
    assert lost(run(str(int(number)), -number)) == 3_000_000


@pytest.mark.portable
@pytest.mark.parametrize("way", ["quick_exit", "exit_group", "no descriptors"])
def test_an_unusual_end_fails_the_gate(way):
    assert lost(run(way, 9)) == 3_000_000


@pytest.mark.unemulated
def test_a_program_that_is_replaced_as_it_runs_keeps_its_names():
    log = recorder.run(*GATE, target.build(SOURCE), "replaced", status=9, lines=True).stderr
    assert f"from {report.site(SOURCE, 'lose', 'lost')}" in log


@pytest.mark.parametrize(
    "way, number",
    [("9", signal.SIGKILL), ("overflow", signal.SIGSEGV), ("handled abort", signal.SIGABRT)],
)
def test_a_sudden_end_leaves_all_but_the_walk(way, number):
    log = run(way, -number)
    assert "not walked" in log and "LEAK SUMMARY" not in log


@pytest.mark.targets("amd64")
def test_a_kill_does_not_replace_the_last_walk():
    script = "until [ -e profile.lw ]; do sleep 0.2; done; kill -9 $$"
    log = recorder.run("--write-every=0.05", "sh", "-c", script, status=-9).stderr
    assert "kept from its last walk" in log
    assert report.sites("--measure=reachable") and report.sites(path="profile.lw.end")


@pytest.mark.targets("amd64")
def test_a_go_program_gives_a_profile_and_does_not_pass_unchecked(tmp_path_factory):
    cache = tmp_path_factory.getbasetemp() / "go"
    target.run("env", f"GOCACHE={cache}", "go", "build", target.PROGRAMS / "c_strings.go")
    log = recorder.run(*GATE, "./c_strings", status=9).stderr
    assert "2 MB in 2,000 blocks" in log and "not walked" in log


@pytest.mark.targets("amd64")
def test_the_gate_follows_a_start_scripts_exec():
    script = f"/bin/true; exec env -i A=1 {target.build(SOURCE)} 0"
    assert "from lose" in recorder.run(*GATE, "sh", "-c", script, status=9).stderr
    assert recorder.run(*GATE, "env", "-i", "A=1", "env").stdout == "A=1\n"

    log = recorder.run(*GATE, "--trace-children=no", "sh", "-c", script).stderr
    assert "the new program is not recorded" in log
    log = recorder.run(*GATE, "env", target.build(SOURCE, "-static"), "0").stderr
    assert "started by exec was not recorded" in log


@pytest.mark.targets("amd64")
def test_a_program_can_be_started_through_the_loader():
    program = target.build(SOURCE)
    log = recorder.run(*GATE, "/lib64/ld-linux-x86-64.so.2", program, "0", status=9).stderr
    assert "from lose" in log
