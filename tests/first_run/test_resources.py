"""The ledgers of descriptors, mappings and threads, against the tags of the program's lines."""

import json
import re

import pytest

from harness import pprof, report, target, verdict
from harness.target import build, line_of, place

PAGE = 4096
SOURCE = (target.PROGRAMS / "resources.c").read_text().splitlines()
ITEMS = {
    "descriptors": "descriptors",
    "unjoined": "threads",
    "mapped": "mappings",
    "mapped-files": "mappings",
}


def tagged(measure):
    """The amount that each line keeps, as JSON gives it."""
    amounts = {}
    for number, line in enumerate(SOURCE, 1):
        if tag := re.search(rf"@{measure} \w+ (\d+) (\d+ )?\*/", line):
            size = {"bytes": int(tag[2]) * PAGE} if tag[2] else {}
            amounts[number] = {**size, ITEMS[measure]: int(tag[1])}
    return amounts


def counted(measure):
    """With --blame=caller, so that no frame of a library is passed over."""
    options = ["--json", "--lines=99", "--blame=caller", f"--measure={measure}"]
    rows = json.loads(report.run("top", *options, "profile.lw").stdout)["lines"]
    return {
        int(re.search(r"resources.c:(\d+)", row["line"])[1]): {
            key: row[key] for key in ("bytes", ITEMS[measure]) if key in row
        }
        for row in rows
    }


def test_each_line_has_what_it_keeps(recorder):
    program = build("resources.c")
    opened = recorder.run("--profile-file=profile.lw", program).stdout

    assert int(opened) == sum(row["descriptors"] for row in tagged("descriptors").values())
    assert {measure: counted(measure) for measure in ITEMS} == {m: tagged(m) for m in ITEMS}


@pytest.mark.targets("amd64")
@pytest.mark.once
def test_the_report_gives_each_in_its_own_unit(recorder):
    program = build("resources.c")
    recorder.run("--profile-file=before.lw", build("first_run.c"), "nothing")
    opened = int(recorder.run("--profile-file=profile.lw", program, "libz.so.1").stdout)
    unjoined = ["--measure=unjoined", "profile.lw"]

    assert report.run("top", *unjoined).stdout.startswith("3 threads ended and never joined, in")
    assert report.run("folded", *unjoined).stdout.endswith("make_threads 3\n")
    assert "unjoinedB : threads ended" in report.run("callgrind", *unjoined).stdout
    assert pprof.top("-sample_index=descriptors")["main"][1] == opened
    pages = sum(row["bytes"] for row in tagged("mapped").values())
    assert pprof.top("-sample_index=mapped_space", "-unit=B")["main"][1] == pages

    limit = ["--measure=descriptors", "--fail-above=0"]
    change = report.run("diff", *limit, "before.lw", "profile.lw", status=1).stdout
    assert change.startswith(f"+{opened} descriptors (descriptors): from 0 descriptors in")
    assert " B" not in change

    library = f"main (resources.c:{line_of('resources.c', 'library')})"
    mapped = report.run("top", "--measure=mapped-files", "profile.lw").stdout
    assert (library in mapped) == recorder.has("More than the heap")  # The loader maps it.
    pinned = report.run("top", "--measure=pinned", "profile.lw", status=None)
    if recorder.has("The program's own allocator"):
        assert pinned.returncode == 0
    else:
        assert pinned.returncode == 2 and "--heaps=libc" in pinned.stderr


@pytest.mark.targets("amd64", "x86")
@pytest.mark.once
def test_the_file_has_the_resident_size_the_marks_and_the_walk(recorder):
    program = build("resources.c")
    native = 1024 * int(target.run("/usr/bin/time", "-f%M", program).stderr)
    recorder.run("--profile-file=profile.lw", program)
    records = report.records()
    time, _, resident, of_files, *amounts = map(
        int, re.findall(r"^reading (.*)", records, re.M)[-1].split()
    )

    assert 2048 * PAGE < resident - of_files < 2048 * PAGE + (1 << 20)
    assert abs(resident - native) < 2 << 20
    assert amounts[3] == len(tagged("unjoined"))
    (marked,) = re.findall(r"^mark (\d+) \d+ half%20way", records, re.M)
    (walked,) = re.findall(r"^graph \S+ \d+ (\d+)$", records, re.M)
    assert 0 < int(marked) < int(walked) <= time


@pytest.mark.targets("amd64")
@pytest.mark.needs("Static programs")
def test_a_static_program_blames_its_own_line(recorder):
    log = recorder.run(build("first_run.c", "-static"), "descriptors").stderr
    assert place("first_run.c", "descriptors") in verdict.findings(log)[0].splitlines()[0]


@pytest.mark.targets("amd64")
def test_the_monitor_sees_mappings_grow(recorder):
    with recorder.start(build("service.c")) as service:
        service.do(f"map {PAGE}")
        service.monitor("mark")
        assert "mapping" not in service.monitor("summary")
        for _ in range(12):
            service.do(f"map {256 * PAGE}")

        size = f"{12 * 256 * PAGE:,} B"
        growth = service.monitor("growth")
        assert re.search(rf"\+{size} in \+12 mappings from \w+ \(service.c", growth)
        assert "in 13 mappings of anonymous" in verdict.findings(service.monitor("summary"))[0]
        is_ours = not recorder.has("The program's own allocator")
        assert ("not the program's" in service.monitor("memory")) == is_ours
