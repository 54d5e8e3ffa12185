"""To the program, the allocator that replaces malloc is the C library's."""

import re
import signal
from xml.etree import ElementTree

import pytest

from harness import leaks, target
from harness.leaks import EVERYTHING
from harness.massif import profile
from harness.target import build, line_of


def lines_by_size(result, source):
    return {held: s[0].line for s, held in result.last.stacks if s[0].file == source}


@pytest.mark.quick
def test_odd_calls_have_their_native_results():
    program = build("odd_calls.c", "-fno-builtin", "-w")

    result = target.valgrind("-q", program)

    assert "calloc(4, size): null, errno 12" in result.stdout and result.stderr == ""
    assert result.stdout == target.alone(program).stdout


def test_the_stack_grows_for_probes_and_still_has_its_limit():
    program = build("probed_stack.c", "-fstack-clash-protection")

    assert target.valgrind("-q", "--main-stacksize=8000000", program).stdout == "300\n"
    assert "SIGSEGV" in target.valgrind(program, "overflow", status=-signal.SIGSEGV).stderr


@pytest.mark.targets("amd64")
def test_shared_musl_is_profiled_and_keeps_its_own_ways():
    flags = ["-g", "-fno-builtin", "-w", f"-I{target.PROGRAMS}"]
    target.run("musl-gcc", *flags, target.PROGRAMS / "odd_calls.c", "-o", "musl")

    result = profile("-q", "./musl")

    assert result.stdout == target.alone("./musl").stdout and result.log == ""
    assert sum(held for s, held in result.last.stacks if s[0].name == "main") == sum(range(100))


@pytest.mark.targets("x86")
def test_an_explicit_alignment_stands():
    program = build("odd_calls.c", "-fno-builtin", "-w")

    assert "_Alignof" in target.valgrind("--alignment=8", program, status=99).stderr


@pytest.mark.parametrize("option", ["--capture=shadow", "--capture=unwind", "--trace-malloc=yes"])
def test_a_failed_new_calls_the_handler_and_throws(option):
    program = build("failed_new.cpp")

    result = profile(option, program)

    assert "operator new[](too_much, wide): bad_alloc after 3 calls" in result.stdout
    assert result.stdout == target.alone(program).stdout
    (stack,) = [stack for stack, held in result.last.stacks if held == 4321]
    assert [(f.name, f.line) for f in stack] == [("main", line_of("failed_new.cpp", "afterwards"))]


@pytest.mark.portable
def test_calls_are_traced_as_under_massif():
    program = build("padding.c", "-fno-builtin")

    ours, theirs = (
        re.findall(r"-- ((?:malloc|realloc|free)\((?!0x0\)).*)", re.sub(r"0x\w\w+", "0xA", log))
        for tool in ("leakwalk", "massif")
        for log in [profile("--trace-malloc=yes", program, tool=tool).log]
    )

    assert "realloc(0xA,96) = 0xA" in ours and ours == theirs


@pytest.mark.parametrize(
    "variant, flags",
    [(0, []), (1, []), (2, []), pytest.param(1, ["-static-libstdc++"], marks=pytest.mark.portable)],
)
def test_a_programs_own_operators_run_and_are_profiled(variant, flags):
    program = build("own_operators.cpp", f"-DVARIANT={variant}", "-fno-builtin", *flags)

    result = profile(*EVERYTHING, program)

    assert result.stdout == target.alone(program).stdout == "8 new, 5 delete\n"
    sizes = 1001, 1002, 1003
    lines = lines_by_size(result, "own_operators.cpp")
    assert {held: line for held, line in lines.items() if held < 1024} == {
        size: line_of("own_operators.cpp", str(size)) for size in sizes
    }
    kinds = leaks.kind_by_size(result.log)
    assert [kinds[size] for size in sizes] == ["still reachable"] * 2 + ["definitely lost"]
    assert "Warning" not in result.log


@pytest.mark.portable
def test_own_operators_that_cannot_be_watched_are_profiled_through_malloc():
    program = build("own_operators.cpp", "-DVARIANT=0", "-fno-builtin")

    result = profile("--capture=unwind", program)

    assert result.stdout == "8 new, 5 delete\n"
    assert lines_by_size(result, "own_operators.cpp")[1001] == line_of("own_operators.cpp", "1001")


def test_memory_whose_pages_were_altered_is_fit_to_use_again():
    result = profile(*EVERYTHING, build("altered_pages.c", "-fno-builtin"))

    assert leaks.kind_by_size(result.log)[1234] == "indirectly lost"


def test_tracking_reads_no_guard_page():
    program = build("guard_pages.c", "-fno-builtin")

    assert target.valgrind("--track=all", program, status=None).returncode == 0


def test_mallinfo_and_its_relatives_count_the_programs_blocks():
    program = build("heap_figures.c", "-fno-builtin")
    target.alone(program)

    result = target.valgrind("-q", program)

    in_use, mapped, info = result.stdout.split("\n", 2)
    assert re.findall(r"in use bytes += +(\d+)", result.stderr) == [in_use] * 2
    assert ElementTree.fromstring(info).find("system").get("size") == mapped


def test_padding_holds_blocks_but_nothing_that_realloc_cut_off():
    kinds = leaks.kind_by_size(profile(*EVERYTHING, build("padding.c", "-fno-builtin")).log)

    assert [kinds[size] for size in (1001, 1002)] == ["still reachable"] * 2
    assert [kinds[size] for size in range(2001, 2005)] == ["definitely lost"] * 4


def build_plugin(variant):
    flags = f"-DVARIANT={variant}", "-shared", "-fPIC", "-fno-builtin"
    build("second_malloc.c", *flags, output="plugin.so")


@pytest.mark.parametrize(
    "flags, arguments",
    [
        ([], ["dlmopen"]),
        pytest.param(["-ljemalloc"], [], marks=pytest.mark.targets("amd64")),
        pytest.param(["-ltcmalloc_minimal"], ["dlmopen"], marks=pytest.mark.targets("amd64")),
    ],
)
def test_a_plugin_that_reaches_a_second_malloc_is_profiled(flags, arguments):
    build_plugin(1)
    program = build("second_malloc.c", "-DVARIANT=0", "-fno-builtin", *flags)

    result = profile(*EVERYTHING, program, *arguments)

    assert lines_by_size(result, "second_malloc.c")[4321] == line_of("second_malloc.c", "lost")
    assert leaks.kind_by_size(result.log)[4321] == "definitely lost"
    assert "Warning" not in result.log


@pytest.mark.portable
def test_a_private_malloc_is_warned_of_with_a_cure_that_works():
    build_plugin(2)
    program = build("second_malloc.c", "-DVARIANT=0")

    log = target.valgrind("-q", program).stderr
    cure = [f"--heap-fn={text}" for text in re.findall(r"--heap-fn='(.*?)'", log)]
    cured = profile("-q", *cure, program)

    assert "plugin.so has a malloc of its own" in log and cured.log == ""
    assert any(s[0].name == "entry" and held == 4321 for s, held in cured.peak.stacks)
