"""A program does under --native what it does alone, walks included."""

import re
import resource
from pathlib import Path

import pytest

from harness import leaks, recorder, systemd, target

pytestmark = [pytest.mark.once, pytest.mark.unemulated]

WALKS = "--write-every=0.05"


@pytest.fixture
def program():
    return target.build("unharmed.c", "-Wl,-z,now")


def limited(which, size):
    return {"preexec_fn": lambda: resource.setrlimit(which, (size, size))}


@pytest.mark.parametrize("option", [WALKS, "--sample=512K"])
@pytest.mark.parametrize(
    "case", ["fork_beside_others", "wait_through_walks", "enter_namespaces", "look_around"]
)
def test_the_program_checks_itself(program, case, option):
    assert "Wrote" in recorder.run(option, program, case, timeout=60).stderr


@pytest.mark.parametrize("case", ["reuse_standard_error", "leave_a_stream_to_flush"])
def test_the_programs_file_gets_only_its_own_data(program, case):
    assert "LEAK SUMMARY" in recorder.run(WALKS, program, case).stderr
    assert Path("data").read_text() == "records"


@pytest.mark.targets("amd64")
def test_a_shells_variable_does_not_get_the_summary():
    assert recorder.run("bash", "-c", 'x=$(exec 2>&1; echo a); echo "[$x]"').stdout == "[a]\n"


def test_a_handler_can_jump_out_of_a_wrapped_call(program):
    log = recorder.run("--leak-check=full", program, "jump_out_of_calls").stderr
    assert leaks.kind_by_size(log) == {7777: "definitely lost"}


def test_an_ignored_signal_wakes_no_other_thread(program):
    target.alone(program, "ignore_signals")
    assert "Wrote" in recorder.run(program, "ignore_signals").stderr


def test_signals_do_not_end_the_wait_for_the_last_walk(program):
    log = recorder.run(program, "end_under_a_fast_timer").stderr
    assert leaks.summary(log)["still reachable"] == 3_000_000


def test_blocks_that_could_not_be_recorded_still_hold_others(program):
    log = recorder.run(program, "fill_a_heap_that_is_there").stderr
    assert "no memory to record all" in log
    assert leaks.summary(log)["definitely lost"] == leaks.summary(log)["indirectly lost"] == 0


def test_memory_is_locked_under_a_limit_that_suffices_alone(program):
    size = 1024 * int(target.alone(program, "print_size").stdout) + 400_000
    log = recorder.run(program, "lock_memory", **limited(resource.RLIMIT_MEMLOCK, size)).stderr
    assert "LEAK SUMMARY" in log


def test_a_sampled_program_has_nearly_all_its_address_space(program):
    limit = limited(resource.RLIMIT_AS, 200 << 20)
    alone = int(target.alone(program, "fill_address_space", **limit).stdout)
    result = recorder.run("--sample=512K", program, "fill_address_space", **limit)
    # Each two sampled blocks that happen to share a cell cost a megabyte more.
    assert int(result.stdout) > 0.9 * alone
    assert "from fill_address_space" in result.stderr


@pytest.mark.parametrize("option", [WALKS, "--sample=1"])
def test_the_library_takes_under_a_kilobyte_of_stack(program, option):
    alone = int(target.alone(program, "print_stack_used").stdout)
    assert alone < int(recorder.run(option, program, "print_stack_used").stdout) < alone + 1024


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_sanitizer_build_is_refused(sanitizer):
    program = target.build("one_leak.c", f"-fsanitize={sanitizer}")
    assert "built with a sanitizer" in recorder.run(program, status=126).stderr


@pytest.mark.targets("amd64")
def test_a_child_that_only_calls_exec_leaves_no_files():
    recorder.run("sh", "-c", "for i in $(seq 50); do /bin/true; done")
    assert len(list(Path().glob("profile.lw.*"))) < 25  # A stalled one gets an observer.


def documented_calls():
    text = (target.SOURCE / "docs" / "native.md").read_text()
    return set(re.findall(r"`(\w+)`", re.search(r"system calls are:\n\n((?:.+\n)+)", text)[1]))


@pytest.mark.host
def test_the_documented_system_calls_are_allowed_to_a_service():
    folder = target.SOURCE / "leakwalk" / "native"
    sources = [*folder.glob("library/*/*.[ch]"), folder / "shared" / "system_calls.c"]
    made = {
        name for path in sources for name in re.findall(r"SYSTEM_CALL\((\w+)", path.read_text())
    }
    assert made <= documented_calls() <= systemd.system_calls("@system-service")


@pytest.mark.parametrize("case", ["wait_through_walks", "jump_out_of_calls"])
def test_the_library_makes_only_the_documented_system_calls(program, case):
    def calls(*command):
        """Of the first thread, from the program's start."""
        target.run("strace", "-o", "calls", *command, case)
        return set(re.findall(r"^\w+", Path("calls").read_text().rpartition("execve(")[2], re.M))

    extra = calls(*recorder.command(*recorder.FILES, WALKS, program)) - calls(program)
    assert "memfd_create" in extra and extra <= documented_calls()
