"""The replacement allocator charges each call to its caller, and survives misuse."""

import os
import re

import pytest

from harness import target
from harness.massif import profile
from harness.target import build, line_of


@pytest.mark.quick
@pytest.mark.parametrize("option", ["--capture=shadow", "--capture=unwind", "--trace-malloc=yes"])
def test_every_way_to_allocate_is_charged_to_its_caller(option):
    last = profile(option, build("family.cpp", "-fno-builtin", "-funwind-tables")).last

    own = {held: [f.name for f in s] for s, held in last.stacks if s[0].file == "family.cpp"}
    sizes = {*range(101, 111), *range(112, 120), 128, os.sysconf("SC_PAGE_SIZE")}
    assert own == {size: ["main"] for size in sizes}


@pytest.mark.quick
def test_misuse_is_reported_with_its_caller_and_leaves_the_profile_whole():
    result = profile("-q", build("misuse.c", "-fno-builtin", "-w"))

    assert [([f.name for f in s], held) for s, held in result.last.stacks] == [
        (["keep_intact", "main"], 5000)
    ]
    warned = re.findall(
        r"ignored a \w+ of .*\n(?:.*release .*\n)?.*main \(misuse.c:(\d+)", result.log
    )
    tags = ["twice", "twice_large", "inside", "global", "stack", "wild", "realloc"]
    assert list(map(int, warned)) == [line_of("misuse.c", tag) for tag in tags]
    assert "16 bytes inside a block" in result.log


@pytest.mark.parametrize(
    "alignment",
    [[], *(pytest.param([f"--alignment={n}"], marks=pytest.mark.portable) for n in (256, 4096))],
)
def test_random_use_keeps_contents_and_counts(alignment):
    rounds = "20000" if target.EMULATOR else "200000"
    least = alignment[0].split("=")[1] if alignment else "8"

    result = profile(*alignment, build("allocator_stress.c"), rounds, least)

    live, peak = map(int, result.stdout.split())
    assert result.last.heap == live
    assert max(s.heap for s in result.snapshots) <= peak <= result.peak.total
