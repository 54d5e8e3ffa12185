"""Each stack is stored once, in a tree of bounded size."""

import random
import re
from collections import Counter
from pathlib import Path

import pytest

from harness import massif, report
from harness.massif import profile
from harness.target import build, peak_memory

WIDTHS = [*range(1, 10), 700]


def random_steps():
    chance = random.Random(1)
    widths = chance.choices(WIDTHS, weights=[width + 20 for width in WIDTHS], k=5000)
    return [(width, chance.randrange(width)) for width in widths]


def fans(steps, allocation):
    """Function N has N lines that allocate. They are all called through one variable, so neither
    that call nor malloc's return goes where it first went."""
    source = ['#include "testing.h"', "void (*chosen)(int); void *kept;"]
    line_of = {}
    for width in WIDTHS:
        source.append(f"OPAQUE void fan{width}(int branch) {{")
        for branch in range(width):
            source.append(f"if (branch == {branch}) {{ {allocation}; }}")
            line_of[width, branch] = len(source)
        source.append("}")
    rows = ",".join(f"{{fan{width}, {branch}}}" for width, branch in steps)
    source += [
        f"struct {{ void (*fan)(int); int branch; }} steps[] = {{{rows}}};",
        "OPAQUE void dispatch(int branch) { chosen(branch); AFTERWARDS(); }",
        f"int main(void) {{ for (int i = 0; i < {len(steps)}; i++)",
        "{ chosen = steps[i].fan; dispatch(steps[i].branch); } }",
    ]
    Path("fans.c").write_text("\n".join(source))
    return build(Path("fans.c").absolute(), "-O0"), line_of


@pytest.mark.quick
def test_a_function_with_any_number_of_callees_in_any_order():
    steps = random_steps()
    program, line_of = fans(steps, "ALLOCATE(1)")

    last = report.record(program).last

    assert {(s[0].name, s[0].line, s[1].name): held for s, held in last.stacks} == {
        (f"fan{step[0]}", line_of[step], "dispatch"): count
        for step, count in Counter(steps).items()
    }
    contexts = re.findall(r"^context \d+ (.*)", report.records(), re.M)
    assert len(set(contexts)) == len(contexts) > len(set(steps))


@pytest.mark.quick
@pytest.mark.portable
def test_snapshots_find_the_one_live_site_among_many_that_have_been():
    steps = random_steps()
    program, line_of = fans(steps, "free(kept); kept = malloc(8)")

    result = profile("--time-unit=B", "--heap-admin=0", "--detailed-freq=1", program)

    live = [snapshot for snapshot in result.snapshots if snapshot.heap]
    assert len(live) > 10
    for snapshot in live:
        step = snapshot.time // snapshot.total // 2  # Each before it allocated and freed a block.
        assert snapshot.stack_of(8)[0].line == line_of[steps[step]]


@pytest.mark.portable
def test_contexts_are_bounded_and_the_bound_keeps_the_innermost_frames():
    result = profile("--max-contexts=1000", "--depth=60", build("recursion.c"), "parse", "3000")

    stacks = result.peak.stacks
    assert sum(held for _, held in stacks) == 3000
    assert all(stack[0].name == "innermost" for stack, _ in stacks)
    assert {stack[-1].function for stack, _ in stacks} == {"main", massif.CUT}
    assert result.log.count("more than 1,000 calling contexts") == 1
    assert re.search(r"cut short for 9\d\.\d% .* Raise --max-contexts", result.log)


@pytest.mark.once
@pytest.mark.targets("amd64")
def test_a_recursive_parser_stays_within_the_documented_bound():
    program = build("recursion.c")

    few, many = (peak_memory(program, "parse", str(count)) for count in (10, 1_000_000))

    assert many - few < 60 << 20  # Unbounded, it makes over four million contexts.
