"""The two walkers, and the verifier."""

import re

import pytest

from harness import target
from harness.massif import CUT, profile
from harness.target import build

CHAIN = ["five", "four", "three", "two", "one", "main"]
FRAME_POINTERS = ["-fno-omit-frame-pointer", *(["-marm"] if target.NAME == "arm" else [])]
NO_TABLES = ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]


def chain(*flags, **options):
    part = build("chain.c", "-c", "-DVARIANT=0", *flags, output="chain.o", **options)
    return build("chain_main.c", part, *flags, **options)


@pytest.mark.parametrize("family", ["gcc", "clang"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_frame_pointers_give_the_whole_chain(family, level):
    result = profile("--capture=fp", chain(level, *FRAME_POINTERS, family=family))

    assert result.peak.names_of(1000) == CHAIN
    assert "cut short" not in result.log


@pytest.mark.parametrize("family", ["gcc", "clang"])
def test_frame_pointers_without_symbols_go_as_far_as_direct_calls(family):
    program = chain(*FRAME_POINTERS, "-s", family=family)

    walked = profile("--capture=fp", program).peak.stack_of(1000)
    recorded = profile(program).peak.stack_of(1000)

    assert walked[:-1] == recorded[:3]  # three is called through a pointer.
    assert walked[-1].function == CUT


def test_a_function_with_no_frame_pointer_cuts_the_stack_and_is_not_skipped(isa):
    part = build("chain.c", "-c", "-DVARIANT=0", "-fomit-frame-pointer", *isa, output="chain.o")

    result = profile("--capture=fp", build("chain_main.c", part, *FRAME_POINTERS))

    assert result.peak.names_of(1000) == ["five", CUT]
    assert re.search(r"cut short for 100\.0% .* --capture=shadow", result.log)


@pytest.mark.targets("arm")
def test_thumb_has_no_frame_pointers_to_follow():
    result = profile("--capture=fp", chain("-mthumb", "-fno-omit-frame-pointer"))

    assert result.peak.names_of(1000) == ["five", CUT]


@pytest.mark.quick
def test_a_damaged_chain_of_frame_pointers_never_faults():
    result = profile("--capture=fp", build("damaged_frames.c", "-O0", *FRAME_POINTERS))

    assert result.last.names_of(sum(range(1, 7))) == ["damage", "caller", CUT]


def test_unwind_tables_give_the_whole_chain(isa):
    result = profile("--capture=unwind", chain("-fomit-frame-pointer", "-funwind-tables", *isa))

    assert result.peak.names_of(1000) == CHAIN


def test_without_tables_the_unwinder_keeps_only_what_is_certain(isa):
    result = profile("--capture=unwind", chain(*NO_TABLES, *isa, debug=False))

    assert result.peak.names_of(1000) == ["five", CUT]
    assert re.search(r"cut short for 100\.0% .* --capture=shadow", result.log)


def verified(log):
    match = re.search(r"Verified ([\d,]+) frames of .*: ([\d,]+) differ", log)
    return tuple(int(number.replace(",", "")) for number in match.groups())


@pytest.mark.quick
def test_the_verifier_agrees_with_a_sound_stack_and_finds_a_broken_one(isa):
    program = chain("-funwind-tables", *isa)

    sound = profile("--verify-stacks=yes", program).log
    broken = profile("--verify-stacks=yes", "--debug-drop-calls=three", program).log

    frames, differences = verified(sound)
    assert frames >= len(CHAIN) and differences == 0
    assert verified(broken)[1] == 1
    assert re.search(r"recorded +0x\w+: two .*\n.*unwound +0x\w+: three ", broken)
