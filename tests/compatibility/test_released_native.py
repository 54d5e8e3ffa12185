"""--native, --pid and --sample, as their first release documented them. Many options share a run.

The figures are in the headers of measures.c and promised.c.
"""

import gzip
import re
import signal
from collections import Counter
from pathlib import Path

import pytest

from harness import leaks, massif, recorder, report, target
from harness.attaching import attached, detach, running, wait_until
from harness.target import build

pytestmark = [pytest.mark.portable, pytest.mark.once, pytest.mark.quick]
PEAK, LIVE = 85300, 6300  # Of measures.c.
RESERVED = 64 << 16


def live_by_function(path="profile.lw"):
    sizes = Counter()
    for label, (size, _) in report.sites("--measure=live", path=path).items():
        sizes[label.split()[0]] += size
    return sizes


def do_round(process):
    process.stdin.write("\n")
    process.stdin.flush()
    assert process.stdout.readline() == "done\n"


def test_the_defaults():
    log = target.run(*recorder.command(build("measures.c"))).stderr

    (path,) = Path().glob("massif.out.*")
    found = massif.read(path)
    assert (found.peak.heap, found.last.heap, found.header["time_unit"]) == (PEAK, LIVE, "ms")
    assert leaks.summary(log)["definitely lost"] == 300 and not leaks.records(log)
    assert report.site("measures.c", "spike", "first") in log and "inferred" in log


def test_files_and_the_timeline(monkeypatch):
    monkeypatch.setenv("WHO", "me")
    options = """--massif-out-file=%q{WHO}.%%.%p --profile-file=all.lw.gz --log-file=log
        --time-unit=B --max-snapshots=10 --detailed-freq=1 --threshold=8 --heap-admin=1000
        --depth=1 --max-contexts=1000 --write-at=64K --source-lines=no"""

    result = target.run(*recorder.command(*options.split(), build("measures.c")))

    (name,) = (path.name for path in Path().iterdir() if re.fullmatch(r"me\.%\.\d+", path.name))
    found = massif.read(name)
    assert found.header["time_unit"] == "B" and found.last.extra >= 13 * 1000
    assert 5 <= len(found.snapshots) <= 10 and all(s.root for s in found.snapshots[1:])
    assert [held for _, held in found.peak.stacks] == [70000, 9000, LIVE]  # The rest are merged.
    assert found.peak.names_of(70000) == ["spike"]
    assert massif.read(f"{name}.1").peak.heap >= LIVE + 70000
    assert gzip.decompress(Path("all.lw.gz").read_bytes()).startswith(b"leakwalk-profile ")
    assert sum(live_by_function("all.lw.gz").values()) == LIVE
    log = Path("log").read_text()
    assert result.stderr == "" and "from spike" in log and "measures.c:" not in log


@pytest.mark.parametrize("option", ["-q", "--quiet"])
def test_quiet(option):
    assert recorder.run(option, build("measures.c")).stderr == ""


def test_rules_of_blame():
    def last(*options):
        recorder.run(*options, build("measures.c", "-O0"))
        return massif.read("native.ms").last

    Path("rules").write_text("xmalloc\n")

    assert last("--blame=caller", "--skip-wrappers=no").names_of(400)[0] == "xmalloc"
    for rule in ("--alloc-fn=xm*", "--alloc-fns-file=rules", f"--skip-frames=5,{target.NAME}:1"):
        assert last(rule).names_of(400) == ["lose", "main"]
    assert last("--ignore-fn=remember").heap == LIVE - 5000


def test_blame_in_libraries():
    def last(*options):
        recorder.run(*options, build("blame.cpp", "-O0", "-fno-builtin"), lines=True)
        return massif.read("native.ms").last

    short = last("--alloc-obj=libc.so*", "--shorten-templates=yes")

    assert last("--blame=user").names_of(6007) == short.names_of(6006) == ["main"]
    assert short.stack_of(6007)[-2].function.startswith("std::vector<>::vector(")


@pytest.mark.parametrize(
    "options, shown, status",
    [
        ("--leak-check=no", set(), 0),
        ("--leak-check=full", {300, 400, 600}, 9),
        ("--leak-check=yes --show-possibly-lost=no", {300, 400}, 9),
        ("--leak-check=full --pointer-mask=0xfffffffffffffffe", {300, 400}, 9),
        ("--leak-check=full --suppressions=a.supp", {400, 600}, 9),
        ("--leak-check=full --show-leak-kinds=possible --errors-for-leak-kinds=none", {600}, 0),
        ("--leak-check=full --show-reachable=yes", {300, 400, 600, 5000, RESERVED}, 9),
    ],
)
def test_leaks_that_are_shown_and_that_are_errors(options, shown, status):
    Path("a.supp").write_text("{\na\nMemcheck:Leak\nfun:malloc\nfun:prepare\n}\n")
    options = [*options.split(), "--error-exitcode=9", "--num-callers=2"]

    records = leaks.records(recorder.run(*options, build("promised.c"), status=status).stderr)

    assert {record.total for record in records} == shown
    assert all(len(record.frames) <= 2 for record in records)


def test_resolution_heuristics_and_why():
    def records(option, *command):
        return leaks.records(recorder.run("--leak-check=full", option, *command).stderr)

    merged = records("--leak-resolution=low", build("lost_by_depth.c"))
    doubted = records("--leak-check-heuristics=length64,newarray", build("questioned.cpp"), "end")
    why = recorder.run("--why=1", build("measures.c")).stderr

    assert [record.total for record in merged] == [50, 1500]
    assert {record.direct for record in doubted if record.kind == "possibly lost"} == {1001, 1008}
    assert leaks.chain(why, "5,000 B in 10 blocks")[0] == "cache (global)"


def test_writing_while_it_runs():
    def has_round(path):
        return Path(path).exists() and RESERVED in dict(massif.parse(path).last.stacks).values()

    options = [*recorder.FILES, "--source-lines=no", "--write-every=0.05", "--write-on=SIGUSR1"]
    with running(*recorder.command(*options, build("promised.c"), "serve")) as process:
        assert process.stdout.readline() == "ready\n"
        do_round(process)
        wait_until(lambda: has_round("native.ms"))
        process.send_signal(signal.SIGUSR1)
        wait_until(lambda: has_round("native.ms.1"))
        process.communicate(timeout=target.TIMEOUT)

    assert process.returncode == 0


def test_a_snapshot_that_the_program_asks_for():
    recorder.run(build("promised.c", "-fPIE", "-pie"), "snapshot")

    assert massif.read("asked.ms", whole_run=False).last.names_of(RESERVED)[0] == "reserve"


@pytest.mark.unemulated
def test_traced_children():
    program = build("endings.c")

    recorder.run("--trace-children=yes", program, "exec", program, "second-image")

    before, after = (massif.read(name).last for name in ("native.ms.before-exec", "native.ms"))
    assert (before.heap, after.heap) == (8001, 8003)


def test_sampling_estimates_and_has_no_leak_check():
    log = recorder.run("--sample=4K", build("promised.c")).stderr

    assert live_by_function()["reserve"] == pytest.approx(RESERVED, rel=0.05)
    assert "estimates" in log and not leaks.summary(log)


@pytest.mark.unemulated
@pytest.mark.parametrize("options", [[], ["--sample=4K"]], ids=["every block", "sampled"])
def test_attaching_records_until_ctrl_c_and_leaves_the_process_running(options):
    with running(build("promised.c"), "serve") as process:
        assert process.stdout.readline() == "ready\n"
        with attached(process.pid, "--profile-file=profile.lw", *options) as command:
            do_round(process)
            detach(command)
        do_round(process)

    found = live_by_function()
    assert found["reserve"] == pytest.approx(RESERVED, rel=0.05 if options else 0)
    assert options or found["remember"] == 5000


def test_an_option_that_needs_valgrind_is_refused():
    assert "--native" in recorder.run("--track=all", "true", status=1).stderr
