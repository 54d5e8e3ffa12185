"""What only --native does. Tests that take the `recorder` fixture cover what the tool does too."""

import math
import os

import pytest

from harness import leaks, massif, recorder, report, target

pytestmark = pytest.mark.once

SOURCE = "native_cases.c"


def line(tag, *options, **arguments):
    """The bytes and blocks of a tagged line in the profile file."""
    sites = report.sites(*options, **arguments)
    return next(
        (n for label, n in sites.items() if f"({target.place(SOURCE, tag)})" in label), None
    )


def test_the_log_and_the_report_say_that_stacks_are_inferred(isa):
    log = recorder.run(target.build("one_leak.c", *isa)).stderr
    assert massif.read("native.ms").last.names_of(300)[-1] == "main"
    assert "Stacks are inferred" in log
    assert "Stacks are inferred" in report.run("profile.lw").stderr


@pytest.mark.targets("amd64")
def test_a_real_program_has_as_many_blocks_as_under_the_tool():
    command = [
        "sqlite3",
        ":memory:",
        "create table t(a); insert into t values (1); select * from t",
    ]
    target.valgrind("--leak-check=no", "--profile-file=tool.lw", *command)
    assert recorder.run(*command).stdout == "1\n"
    for measure in ("total", "live"):
        exact, found = (
            report.run("top", f"--measure={measure}", path).stdout.split(", in")[0].split()[3]
            for path in ("tool.lw", "profile.lw")
        )
        assert found == exact


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("allocator", [[], ["-ljemalloc"], ["-ltcmalloc"]], ids=str)
def test_why_names_the_holder_with_any_allocator(allocator):
    program = target.build("cache_service.cpp", "-Wl,--no-as-needed", *allocator)
    result = recorder.run("--why=3", program, lines=not allocator)
    assert result.stdout == target.alone(program).stdout
    assert "g_sessions" in result.stderr
    retained = leaks.retained(report.run("retainers", "profile.lw").stdout)
    assert retained["g_registry (global)"] > 4000 * 512


def test_threads_that_free_each_others_blocks_are_counted_exactly():
    recorder.run(target.build(SOURCE), "threads", "20000")
    assert line("swap", "--measure=live") == line("swap", "--measure=reachable") == (10000, 100)
    assert line("swap", "--measure=total") == (6000000, 60000)
    assert line("before", "--measure=live") == (1001, 1)
    assert line("after", "--measure=live") == (1002, 1)
    assert massif.read("native.ms").peak.heap < 20000 + 4 * 32768


@pytest.mark.portable
def test_samples_estimate_the_totals():
    """Six standard deviations of the number of samples: it fails once in 10^8 runs."""
    log = recorder.run("--sample=16K", target.build(SOURCE), "sizes").stderr
    margin = 6 / math.sqrt(40e6 / 16384)
    assert line("small", "--measure=total") == pytest.approx((40e6, 400000), rel=margin)
    assert line("large", "--measure=live") == pytest.approx((40e6, 1000), rel=margin)
    assert line("small", "--measure=live") is None
    assert "estimates" in log and "LEAK SUMMARY" not in log


@pytest.mark.targets("amd64")
@pytest.mark.parametrize(
    "options, words",
    [
        (["--time-unit=i"], "Only Valgrind counts instructions"),
        (["--sample=1M", "--why=1"], "need every block"),
        (["--pid=1"], "either a program or --pid"),
    ],
)
def test_a_bad_option_is_refused_before_the_run(options, words):
    result = recorder.run(*options, "echo", "ran", status=1)
    assert words in result.stderr and not result.stdout


def test_the_library_does_not_ask_the_loader_for_its_variables():
    """The loader may then free a block of the program's, and that would not be recorded."""
    library = target.BUILD / f"lib/leakwalk-native-{target.NAME}.so"

    wanted = target.run(target.binutil("nm"), "-Du", library).stdout

    assert "dlsym" in wanted and "tls_get_addr" not in wanted


@pytest.mark.targets("amd64")
def test_a_program_that_takes_no_preload_is_refused():
    static = target.build("one_leak.c", "-static")
    assert "statically" in recorder.run(static, status=126).stderr
    assert "no such program" in recorder.run("absent", status=127).stderr
    if os.getuid() == 0:
        os.chown(static, 1, 1)
        static.chmod(0o4755)
        assert "setuid" in recorder.run(static, status=126).stderr
