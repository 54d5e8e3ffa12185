"""Recorded stacks are exact, however the program was compiled."""

import itertools
import re
from pathlib import Path

import pytest

from harness import target
from harness.massif import SIGNAL, profile
from harness.target import build, line_of, peak_memory

CHAIN = ["five", "four", "three", "two", "one"]
NO_TABLES = ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]
VARIANTS = list(
    itertools.product(
        [["-O0"], ["-O2"]],
        [["-fno-omit-frame-pointer"], ["-fomit-frame-pointer"]],
        [["-funwind-tables"], NO_TABLES],
    )
)


def own_names(snapshot, size, source):
    """The stack's frames in the test program, and its notes."""
    stack = snapshot.stack_of(size)
    return [frame.name for frame in stack if frame.file == source or not frame.address]


@pytest.mark.quick
@pytest.mark.parametrize("pie", [["-fpie", "-pie"], ["-fno-pie", "-no-pie"]], ids=["pie", "fixed"])
def test_chain_gives_its_five_frames_and_stripped_the_same_addresses(isa, pie):
    objects = [
        build("chain.c", "-c", f"-DVARIANT={n}", *sum(flags, []), *isa, pie[0], output=f"{n}.o")
        for n, flags in enumerate(VARIANTS)
    ]
    # On ARM, main is Thumb whatever the chain is, so the code is mixed.
    program = build("chain_main.c", *objects, *pie)
    target.run(target.binutil("strip"), program, "-o", "stripped")
    expected = [(name, "chain.c", line_of("chain.c", name)) for name in CHAIN]
    expected.append(("main", "chain_main.c", line_of("chain_main.c", "main")))

    named, stripped = profile(program).peak, profile("./stripped").peak

    for size in range(1000, 1000 + len(VARIANTS)):
        stack = named.stack_of(size)
        assert [(frame.function, frame.file, frame.line) for frame in stack] == expected
        bare = [frame for frame in stripped.stack_of(size) if frame.object.endswith("stripped")]
        assert [frame.address for frame in bare] == [frame.address for frame in stack]
        offsets = [frame.function.removeprefix("stripped+") for frame in bare]
        found = target.run(target.binutil("addr2line"), "-fse", program, *offsets).stdout
        assert re.findall(r"(\w+)\n(\S+):(\d+)", found) == [(*e[:2], str(e[2])) for e in expected]


@pytest.mark.quick
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_jumps_signals_coroutines_and_tail_calls(isa, level):
    result = profile("--sanity-level=2", build("control_flow.c", level, *isa))  # Checks our IR.
    optimised = level == "-O2"
    recursion = ["jump_within_recursion"] * 3
    expected = {
        1001: ["before_main"],
        1002: ["jumps", "main"],
        1003: ["jumps", "main"],
        1004: ["jumps", "main"],
        1005: [*recursion, "main"],
        1006: ["variable_frames", "main"],
        1007: ["variable_frames", "main"],
        1008: ["inner_handler", SIGNAL, "outer_handler", SIGNAL, "signals", "main"],
        1009: ["outer_handler", SIGNAL, "signals", "main"],
        1010: ["escaping_handler", SIGNAL, "signals", "main"],
        1011: ["escaping_handler", SIGNAL, "signals", "main"],
        1012: ["unguarding_handler", SIGNAL, "touch_guarded", "signals", "main"],
        1013: ["signals", "main"],
        1014: ["signals", "main"],
        1015 + 1018: ["suspend", "coroutine_body"],
        1016 + 1019: ["coroutine_body"],
        1017: ["resume", "coroutines", "main"],
        1020: ["resume"],
        1021: ["coroutines", "main"],
        1025: ["chosen", "main"],
        1026: ["compare_and_allocate", "main"],
        1027: ["main"],
    }

    found = {size: own_names(result.last, size, "control_flow.c") for size in expected}

    assert found == {size: ["leaf", *callers] for size, callers in expected.items()}
    for size in {*expected} - {
        1001,
        1008,
        1009,
        1010,
        1011,
        1020,
        1026,
    }:  # Those pass through libc.
        assert result.last.names_of(size) == found[size]
    assert result.last.stack_of(1012)[3].line == line_of("control_flow.c", "fault")
    for size, tag in [(1023, "first_tail"), (1024, "second_tail")]:
        top, caller = result.last.stack_of(size)
        assert (top.name, caller.name) == ("either_tail", "main")
        assert top.line == line_of("control_flow.c", tag)
        assert top.tail == optimised or target.NAME == "x86"  # There the PLT needs a register.
    if optimised and target.NAME != "x86":
        _, last, first, caller = result.last.stack_of(1022)
        assert (last.name, last.tail, caller.name) == ("ping", False, "main")
        assert (first.name, first.line, first.tail) == (
            "ping",
            line_of("control_flow.c", "ping"),
            True,
        )


@pytest.mark.quick
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_exceptions_cancellation_and_boost_fibers(isa, level):
    libraries = target.BUILD.parent / f"sysroot-{target.NAME}" / "usr" / "lib"
    archive = next(libraries.glob("*/libboost_context.a"), "-l:libboost_context.a")
    result = profile(build("unwinding.cpp", level, *isa, archive))
    guard = "Guard::~Guard"
    expected = {
        2001: [guard, "cleans_up", "rethrows", "catches", "main"],
        2002: ["rethrows", "catches", "main"],
        2003: ["catches", "main"],
        2004: ["catches", "main"],
        2005: [guard, "sleeps", "cancelled"],
        2006: [guard, "cancelled"],
        2007: ["suspend", "body"],
        2008: ["suspend", "body"],
        2009: ["resume", "resume_elsewhere"],
        2010: [guard, "body"],
        2011: ["resume", "fibers", "main"],
        2012: ["fibers", "main"],
    }

    for size, callers in expected.items():
        assert own_names(result.last, size, "unwinding.cpp") == ["leaf", *callers], size
        assert result.last.names_of(size)[: len(callers) + 1] == ["leaf", *callers], size


@pytest.mark.quick
def test_odd_calls_and_returns_and_generated_code(isa):
    last = profile(build("assembly.c", *isa)).last

    assert last.names_of(3001) == ["leaf", "odd_calls", "main"]
    assert last.names_of(3002) == ["leaf", "odd_returns", "main"]
    leaf, generated, main = last.stack_of(3003)
    assert (leaf.name, main.name) == ("leaf", "main")
    assert generated.function == f"generated code at {generated.address:#x}"
    assert last.names_of(3004) == ["leaf", "main"]


@pytest.mark.quick
def test_stubs_never_appear_and_never_hide_the_callee(isa):
    library = build("library.c", "-shared", "-fpic", "-fno-plt", "-DNAME=f", *isa, output="lib.so")
    flags = ["-fno-pie", "-no-pie", "-Wl,-z,lazy"]
    if target.NAME in ("amd64", "x86"):
        flags += ["-mindirect-branch=thunk", "-mfunction-return=thunk", "-fcf-protection=none"]
    else:
        Path("far.ld").write_text(
            "SECTIONS { .text : { *(.text*) . += 0x8100000; *(.far) } } " "INSERT AFTER .plt;"
        )
        flags += ["-Wl,-T,far.ld"]
    program = build("far_calls.c", library, *flags, *isa)

    last = profile(program).last
    symbols = target.run(target.binutil("nm"), program).stdout
    program.unlink()  # It is over 128 MB on ARM.

    assert re.search("_veneer|_from_thumb|_from_arm|_indirect_thunk", symbols)
    assert last.names_of(4001) == last.names_of(4002) == ["library_tail_call", "main"]
    assert last.names_of(4003) == ["near", "main"]
    assert last.names_of(4004) in (["far_away", "main"], ["library_tail_call", "far_away", "main"])
    assert last.names_of(4005) == ["main"]
    assert last.stack_of(4001)[0].tail


@pytest.mark.quick
@pytest.mark.parametrize("capture", ["shadow", "unwind"])
def test_a_library_loaded_in_place_of_another_keeps_its_own_names(isa, capture):
    names = ["in_first", "in_other"]
    libraries = [
        build("library.c", "-shared", "-fpic", f"-DNAME={name}", *isa, output=f"{name}.so")
        for name in names
    ]

    result = profile(f"--capture={capture}", build("plugins.c", *isa), *libraries)

    assert len(set(result.stdout.split())) == 1, "the libraries must share an address"
    for size, name in zip([5001, 5002], names):
        assert result.last.names_of(size) == [name, "library_call", "main"]


@pytest.mark.quick
def test_400_threads_whose_numbers_are_reused(isa):
    last = profile(build("many_threads.c", *isa)).last

    assert own_names(last, 400 * 10, "many_threads.c") == ["wait_and_allocate", "first_wave"]
    assert own_names(last, 400 * 1000, "many_threads.c") == ["wait_and_allocate", "second_wave"]


def test_recursion_100000_deep_keeps_its_innermost_frames(isa):
    result = profile("--depth=12", build("recursion.c", *isa), "deep", "100000")

    assert result.peak.names_of(7001) == ["innermost"] + ["descend"] * 11


@pytest.mark.portable
def test_a_deep_tree_stops_before_ms_print_would_warn():
    result = profile("--depth=98", build("recursion.c"), "deep", "500")

    assert len(result.peak.stack_of(7001)) == 98


def test_an_endless_loop_of_tail_calls_takes_no_memory(isa):
    program = build("recursion.c", "-fno-pie", "-no-pie", *isa)

    short, long = (peak_memory(program, "tail", str(count)) for count in (10, 2_000_000))

    assert long - short < 4 << 20  # A frame for each call would be 32 MB or more.
