"""A service that has no debugger, and ends by being killed."""

import resource
import signal
import time
from pathlib import Path

import pytest

from harness import live, massif, report, target
from harness.target import build


def leaked(path):
    if not Path(path).exists():
        return None
    return sum(held for stack, held in massif.parse(path).last.stacks if stack[0].name == "leak")


@pytest.mark.quick
def test_periodic_files_outlive_sigkill():
    options = ["--write-every=0.05", "--xtree-memory=allocs", "--xtree-memory-file=tree.ms"]
    with live.start(*options, build("service.c"), "poll") as service:
        for total in (10, 20, 30):
            service.do("leak 10")
            live.wait_until(lambda: leaked("out.ms") == total * 1000)  # Never half a file.
        service.process.kill()

    assert massif.read("out.ms").last.heap == massif.read("tree.ms", False).snapshots[0].heap


@pytest.mark.quick
@pytest.mark.portable
def test_a_failed_write_keeps_the_previous_file_and_is_tried_again():
    with live.start("--write-every=0.05", build("service.c"), "poll") as service:
        service.do("leak 1")
        live.wait_until(lambda: leaked("out.ms") == 1000)
        log_room = service.log_path.stat().st_size + 300
        assert Path("out.ms").stat().st_size > log_room
        limits = resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (log_room, limits[1]))

        service.do("leak 1")
        live.wait_until(lambda: "The previous file is kept" in service.log)
        assert leaked("out.ms") == 1000

        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, limits)
        live.wait_until(lambda: leaked("out.ms") == 2000)
        assert service.finish() == 0
        assert service.log.count("cannot write") == 1 and not list(Path().glob(".leakwalk*"))


@pytest.mark.portable
def test_a_periodic_write_follows_mappings_while_the_heap_is_still():
    options = ["--write-every=0.05", "--profile-file=p.lw"]
    with live.start(*options, build("service.c"), "poll") as service:
        service.do("leak 1")
        live.wait_until(lambda: leaked("out.ms") == 1000 and Path("p.lw").exists())
        service.do("map 65536")

        live.wait_until(lambda: "65,536 B" in report.run("--measure=mapped", "p.lw").stdout)


@pytest.mark.portable
def test_a_numbered_profile_for_each_step_of_growth():
    target.valgrind(
        "--write-at=1M", "--massif-out-file=out", build("service.c"), "poll", input="leak 3500\n"
    )

    heaps = [massif.read(path).last.heap for path in sorted(Path().glob("out.*"))]

    assert heaps == [pytest.approx(n << 20, abs=1000 * n) for n in (1, 2, 3)]


@pytest.mark.unemulated
@pytest.mark.parametrize("first, waiting", [("leak 0", ""), ("handle", ""), ("handle", "sleep")])
def test_the_write_signal_is_served_while_idle_and_never_seen(first, waiting):
    with live.start("--write-on=SIGUSR2", build("service.c")) as service:
        service.do(first)
        for number in (1, 2):
            service.do("leak 1")
            if waiting:
                service.send(waiting)
                time.sleep(0.3)
            service.wait_until_asleep()
            service.process.send_signal(signal.SIGUSR2)
            live.wait_until(lambda: leaked(f"out.ms.{number}") == number * 1000)
            assert not waiting or service.answer() == "0"  # Not EINTR.

        assert service.do("signals") == "0"
        assert service.finish() == 0


def test_the_write_signal_is_served_when_the_program_blocks_it_or_waits_for_it():
    with live.start("--write-on=USR2", build("service.c"), "poll") as service:
        service.do("block")
        service.process.send_signal(signal.SIGUSR2)
        live.wait_until(Path("out.ms.1").exists)

        service.send("sigwait")
        time.sleep(0.5)
        service.process.send_signal(signal.SIGUSR2)
        live.wait_until(Path("out.ms.2").exists)
        time.sleep(0.2)
        service.process.send_signal(signal.SIGHUP)
        assert int(service.answer()) == signal.SIGHUP


@pytest.mark.quick
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
def test_being_told_to_stop_leaves_a_profile(ending):
    def as_from_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with live.start(build("service.c"), *live.POLL, preexec_fn=as_from_a_terminal) as service:
        service.do("leak 5")
        service.process.send_signal(ending)
        assert service.process.wait(target.TIMEOUT) == -ending

    assert massif.read("out.ms").last.names_of(5000) == ["leak", "obey", "main"]


@pytest.mark.targets("amd64")
def test_memory_stays_flat_over_100_million_allocations():
    def resident():
        return int(Path(f"/proc/{service.process.pid}/statm").read_text().split()[1]) * 4096

    with live.start("--write-every=0.2", build("service.c")) as service:
        service.do("churn 10000000")
        early = resident()
        service.do("churn 100000000")

        assert resident() - early < 1 << 20


@pytest.mark.parametrize("way", ["sigtimedwait", "signalfd"])
def test_no_way_of_waiting_takes_the_write_signal(way):
    program = build("signal_waits.c", "-D_TIME_BITS=64", "-D_FILE_OFFSET_BITS=64")

    result = target.valgrind("--write-on=USR2", "--massif-out-file=out", program, way)

    assert int(target.alone(program, way).stdout) == signal.SIGUSR2
    assert int(result.stdout) == signal.SIGWINCH and Path("out.1").exists()
