"""What leakwalk-report writes, given to the real readers."""

import gzip
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import callgrind, pprof, report, target
from harness.report import record
from harness.target import build, line_of

pytestmark = [pytest.mark.targets("amd64"), pytest.mark.once]
FLAME_GRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"


def flame_graph(*options):
    folded = report.run("folded", *options, "profile.lw").stdout
    drawn = target.run("perl", FLAME_GRAPH, input=folded)
    assert drawn.stderr == ""
    return drawn.stdout


def test_pprof_reads_each_measure_with_its_lines():
    record(build("measures.c"))

    assert pprof.top("-unit=B")["spike"] == (79000, 79000)
    assert pprof.top("-unit=B")["main"] == (0, 85300)
    assert pprof.top("-unit=B", "-inuse_space")["remember"] == (5000, 5000)
    assert pprof.top("-alloc_objects")["scratch"] == (0, 30)
    assert pprof.top("-unit=B", "-sample_index=leaked_space")["lose"] == (0, 700)
    lines = pprof.top("-unit=B", "-lines", "-sample_index=temporary_space")
    assert lines[f"spike {target.PROGRAMS}/measures.c:{line_of('measures.c', 'second')}"][0] == 9000


@pytest.mark.parametrize("copies", [1, 2])
def test_pprof_keeps_the_rules_of_parca_and_pyroscope(recorder, copies):
    """Those of ValidatePprofProfile in the first, and of ValidateProfile in the second."""
    recorder.record(build("measures.c"))
    report.run("pprof", "-o", "a.pb.gz", *["profile.lw"] * copies)
    profile = pprof.fields(gzip.decompress(Path("a.pb.gz").read_bytes()))
    types, samples, mappings, locations, functions = (
        list(map(pprof.fields, profile[number])) for number in range(1, 6)
    )
    strings = [text.decode() for text in profile[6]]

    assert strings[0] == ""
    for table in mappings, locations, functions:
        assert table and [row[1] for row in table] == [[n + 1] for n in range(len(table))]
    assert all(max(row[5] + row[6]) < len(strings) for row in mappings)
    assert all(max(row[2] + row[3] + row[4]) < len(strings) for row in functions)
    for location in locations:
        (address,), (mapping,) = location[3], location[2]
        assert mappings[mapping - 1][2][0] <= address < mappings[mapping - 1][3][0]
        assert all(0 < pprof.fields(line)[1][0] <= len(functions) for line in location[4])
    for sample in samples:
        assert len(sample[2]) == len(types)
        assert all(0 < location <= len(locations) for location in sample[1])
    names = [strings[row[1][0]] for row in types]
    assert "mapped_files_space" in names and all(re.fullmatch(r"\w+", name) for name in names)


def test_pprof_sees_inlined_frames_and_the_programs_build_id():
    program = build("wrappers.c")
    record(program)

    traces = pprof.show("-traces", "-unit=B")

    assert re.search(
        r"20000B +os_malloc\s+AllocateHeap \(inline\)\s+site_inline_a\s+main\n", traces
    )
    notes = target.run(target.binutil("readelf"), "-n", program).stdout
    assert re.findall(r"Build ID: \w+", notes)[0] in traces


def test_callgrind_annotate_reads_every_measure():
    record("--xtree-memory=full", build("measures.c"))
    report.run("callgrind", "-o", "out.kcg", "profile.lw")

    costs = callgrind.costs(callgrind.annotate("out.kcg", "--inclusive=yes"), "measures.c:main")

    assert {event: value for event, value in costs.items() if event.endswith("B")} == {
        "peakB": 85300,
        "curB": 6300,
        "totB": 145300,
        "tmpB": 69000,
        "totFdB": 139000,
        "leakB": 700,
    }


def test_flamegraph_pl_reads_the_folded_stacks():
    record(build("measures.c"))

    drawing = ElementTree.fromstring(flame_graph("--measure=total"))

    titles = [title.text for title in drawing.findall(".//{*}title")]
    sizes = {title.split()[0]: report.number(title.split()[1][1:]) for title in titles}
    assert (sizes["main"], sizes["scratch"], sizes["spike"]) == (145300, 60000, 79000)


@pytest.mark.quick
def test_odd_names_stay_text_in_every_format():
    record(build("odd_names.c", output="odd;\n%20 -"), "-", "a\tb\x1b[2J")
    report.run("callgrind", "-o", "out.kcg", "profile.lw")

    assert any(name.startswith("odd name (x:1) #2 <b>&") for name in pprof.top("-unit=B"))
    assert re.search(
        r"odd name .x:1. #2 .b.&amp;", flame_graph().replace("&lt;", "(").replace("&gt;", ")")
    )
    assert callgrind.costs(callgrind.annotate("out.kcg"), "odd name")["peakB"] == 9001
    assert r"odd;\x0a%20 - - a\x09b\x1b[2J" in report.run("profile.lw").stdout
    assert report.records().isascii()
