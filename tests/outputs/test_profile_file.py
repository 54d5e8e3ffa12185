"""--profile-file holds all that the run knows."""

import re
import signal
from pathlib import Path

import pytest

from harness import live, measures, report
from harness.report import sites
from harness.target import build, line_of

NOT_HEAP = pytest.mark.needs("More than the heap")


def at(function, tag):
    return report.site("measures.c", function, tag)


def without_libcs_frames(text, named_by_symbols):
    """The lines of a massif file, but for those at the addresses that another has in libc or ld."""
    in_libc = set(re.findall(rb"(0x\w+): .*\(in \S*/(?:libc|ld-)[^/+]*\)", named_by_symbols))
    lines = [line.split() for line in text.splitlines()]
    return [words for words in lines if not in_libc & {word.rstrip(b":") for word in words}]


@pytest.mark.quick
@pytest.mark.smoke
def test_every_measure_is_that_of_the_programs_logic(recorder):
    recorder.record(build("measures.c"))

    measures.check("profile.lw", lambda tag: line_of("measures.c", tag))


@pytest.mark.quick
@pytest.mark.parametrize(
    "source, options",
    [
        pytest.param("cache_service.cpp", [], marks=pytest.mark.portable),
        ("control_flow.c", ["--time-unit=B", "--detailed-freq=1"]),
        pytest.param("pages.c", ["--pages-as-heap=yes"], marks=[pytest.mark.portable, NOT_HEAP]),
        pytest.param("odd_names.c", ["--stacks=yes"], marks=NOT_HEAP),
    ],
)
def test_the_report_writes_the_very_massif_file_that_the_recorder_did(recorder, source, options):
    recorder.record(*options, build(source), "20")

    report.as_massif()

    later, then = (Path(name).read_bytes() for name in ("report.ms", "leakwalk.ms"))
    if not recorder.has("The C library's lines"):
        later, then = (without_libcs_frames(text, then) for text in (later, then))
    assert later == then


@pytest.mark.quick
@pytest.mark.portable
def test_chains_are_those_of_why_from_before_the_destructors_ran(recorder):
    log = recorder.record("--why=2", build("cache_service.cpp"), "50").log

    chains = report.run("why", "--types=no", "profile.lw").stdout

    part = log.split("Why the heap is held")[1].split("Roots, by")[0]
    printed = [line.split("== ", 1)[1] for line in part.splitlines()[1:-1]]
    assert "  g_registry (global)" in printed and "g_sessions" in chains
    assert {line for line in printed if "other chains" not in line} <= set(chains.splitlines())


@pytest.mark.portable
def test_a_later_rule_gives_each_caller_of_a_wrapper_its_own_chain(recorder):
    recorder.record(build("wrappers.c"))

    chains = report.run("why", "--alloc-fn=xmalloc", "profile.lw").stdout

    tail_calls = [("50,000", "tail_a"), ("60,000", "tail_b")] if recorder.has("Every call") else []
    for size, tag in [("10,000", "plain"), *tail_calls]:
        assert f"{size} B in 1 block from site_{tag} " in chains
    assert "other line" not in chains


@pytest.mark.portable
def test_with_no_leak_check_there_is_no_walk_and_the_report_says_so(recorder):
    recorder.record("--leak-check=no", build("measures.c"))

    assert sites("--measure=live")[at("remember", "cache")] == (5000, 10)
    assert "leak check" in report.run("--measure=leaked", "profile.lw", status=2).stderr
    assert "leak check" in report.run("why", "profile.lw", status=2).stderr


@pytest.mark.unemulated
def test_a_block_that_has_just_been_allocated_is_not_lost(recorder):
    recorder.run("--write-at=64K", "--profile-file=out.lw", build("measures.c"))

    assert sites("--measure=reachable", path="out.lw.1")[at("spike", "first")] == (70000, 1)


@pytest.mark.portable
def test_a_running_service_writes_it_on_command_and_keeps_it_current(recorder):
    leak = report.site("service.c", "leak", "leak")
    options = ["--profile-file=kept.lw", "--write-every=0.05"]
    with recorder.start(*options, build("service.c"), *live.POLL) as service:
        service.do("leak 20")
        assert "Wrote" in service.monitor("profile early one.lw")
        service.do("leak 30")

        def is_current():
            service.do("churn 1")
            return Path("kept.lw").exists() and sites(path="kept.lw").get(leak) == (50000, 50)

        live.wait_until(is_current)
        service.process.send_signal(signal.SIGKILL)

    assert sites("--measure=live", path="early one.lw")[leak] == (20000, 20)
    # The write can come inside printf, whose frames still hold a few stale pointers.
    assert 45 <= sites("--measure=leaked", path="kept.lw")[leak][1] <= 50
    assert report.sites_in(report.run("diff", "early one.lw", "kept.lw").stdout)[leak] == (
        30000,
        30,
    )


@pytest.mark.unemulated
def test_the_write_signal_walks_the_heap_of_a_sleeping_service(recorder):
    with recorder.start(
        "--profile-file=out.lw", "--write-on=SIGUSR2", build("service.c")
    ) as service:
        service.do("cache 20")
        service.wait_until_asleep()
        service.process.send_signal(signal.SIGUSR2)
        live.wait_until(Path("out.lw.1").exists)

    assert (6000, 20) in sites("--measure=reachable", path="out.lw.1").values()


@pytest.mark.portable
def test_the_command_works_without_the_option(recorder):
    with recorder.start(build("service.c"), *live.POLL) as service:
        service.do("leak 20")
        service.monitor("profile")

    (path,) = Path().glob("leakwalk.out.*")
    assert report.as_massif(path=path).last.names_of(20000)[0] == "leak"
    assert "only totals" in report.run("diff", f"{path}@0", path, status=2).stderr


@pytest.mark.portable
@pytest.mark.parametrize("way, status", [("crash", -signal.SIGSEGV), ("_exit", 7)])
def test_a_sudden_end_leaves_one(recorder, way, status):
    recorder.record(build("endings.c"), way, status=status)

    assert report.as_massif().last.names_of(8001) == ["main"]
