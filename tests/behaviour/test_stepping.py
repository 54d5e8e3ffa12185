"""gdb steps through a program under leakwalk as it does natively."""

import re

import pytest

from harness import live
from harness.target import build, line_of

pytestmark = pytest.mark.unemulated


@pytest.mark.quick
@pytest.mark.parametrize(
    "place", ["count_round", f"stepping.c:{line_of('stepping.c', 'call')}"], ids=["return", "call"]
)
def test_steps_from_a_breakpoint_miss_no_instruction(place):
    program = build("stepping.c", "-O1", "-fno-pie", "-no-pie")
    steps = [f"tbreak {place}", "continue", *["stepi", r'printf "at %x_%d\n", $pc, rounds'] * 20]

    traces = [
        re.findall(r"^at (\w+)$", answer, re.M)
        for answer in (
            live.debug(program, ["tbreak warmed_up", "continue", *steps]),
            live.gdb(program, ["tbreak warmed_up", "run", *steps]),
        )
    ]

    assert traces[0] == traces[1] and len(traces[0]) == 20
