"""The top frame is the line that the user would edit."""

import re
from pathlib import Path

import pytest

from harness import target
from harness.massif import profile
from harness.target import build, line_of

WRAPPERS = [
    "xmalloc",
    "os_malloc",
    "AllocateHeap",
    "tail_wrapper",
    "tagged_alloc",
    "inline_xmalloc",
]
TAGS = "plain inline_a inline_b tailwrap tail_a tail_b clone inline_direct".split()
SIZES = {tag: 10000 * n for n, tag in enumerate(TAGS, 1)}  # From the header of wrappers.c.
LEVELS = pytest.mark.parametrize("level", ["-O0", "-O2"])


def by_line(sizes):
    return {line_of("wrappers.c", tag): size for tag, size in sizes.items()}


@pytest.mark.quick
@LEVELS
def test_wrappers_give_the_same_sites_at_every_level(isa, level):
    result = profile(*(f"--alloc-fn={name}" for name in WRAPPERS), build("wrappers.c", level, *isa))

    assert result.peak.by_top_line("wrappers.c") == by_line(SIZES)
    assert result.peak.names_of(50000) == ["site_tail_a", "dispatch", "main"]
    assert "Warning" not in result.log


@pytest.mark.portable
@LEVELS
def test_skipping_counts_source_frames(level):
    peak = profile("--skip-frames=1", build("wrappers.c", level)).peak

    expected = dict(SIZES)  # Two sites are two wrappers deep, so AllocateHeap is left.
    expected["AllocateHeap"] = expected.pop("inline_a") + expected.pop("inline_b")
    assert peak.by_top_line("wrappers.c") == by_line(expected)


def test_skipping_by_target_with_a_default_in_valgrindrc():
    program = build("wrappers.c")
    others = ",".join(f"{t}:3" for t in ["amd64", "x86", "arm", "arm64"] if t != target.NAME)
    stack = ["os_malloc", "AllocateHeap", "site_inline_a", "main"]

    for setting, skipped in [(f"{target.NAME}:2,1,{others}", 2), (f"{others},1", 1), (others, 0)]:
        Path(".valgrindrc").write_text(f"--leakwalk:skip-frames={setting}\n")
        assert profile(program).peak.names_of(20000) == stack[skipped:]


@pytest.mark.once
@pytest.mark.portable
@pytest.mark.parametrize("rule", ["--skip-frames=200", "--alloc-fn=*", "--alloc-obj=*"])
def test_no_rule_empties_a_stack(rule):
    peak = profile(rule, build("wrappers.c")).peak

    assert {tuple(frame.name for frame in stack) for stack, _ in peak.stacks} == {("main",)}
    assert peak.heap == sum(SIZES.values())


@pytest.mark.portable
@LEVELS
def test_ignoring_takes_patterns_and_sees_inlined_frames(level):
    program = build("wrappers.c", level)

    peak = profile(
        "--ignore-fn=inline_*", "--alloc-fn=os_?alloc", "--ignore-fn=Alloc*Heap", program
    ).peak

    assert peak.heap == sum(size for tag, size in SIZES.items() if not tag.startswith("inline_"))


@pytest.mark.portable
@LEVELS
@pytest.mark.parametrize(
    "names",
    [
        ["pool::grab", "pool::grab_inline", "pool::make", "pool::Arena::operator()"],
        ["pool::grab(*)", "grab_inline", "pool::make<char>", "operator()"],
    ],
    ids=["qualified", "other"],
)
def test_cxx_names_match_without_their_arguments(level, names):
    result = profile(*(f"--alloc-fn={name}" for name in names), build("blame.cpp", level))

    for size in range(6001, 6005):
        assert result.last.names_of(size) == ["main"]
    assert "Warning" not in result.log


def test_a_cold_piece_matches_its_function():
    Path("cold.c").write_text(
        '#include "testing.h"\n'
        "OPAQUE __attribute__((cold)) void rare(void) { AFTERWARDS(); }\n"
        "OPAQUE int wrap(int n) { if (n) { rare(); ALLOCATE(77); rare(); } return n + 1; }\n"
        "int main(void) { return wrap(1) - 2; }\n"
    )
    program = build(Path("cold.c").absolute(), "-freorder-blocks-and-partition")

    assert profile(program).peak.names_of(77) == ["wrap", "main"]
    assert profile("--alloc-fn=wrap", program).peak.names_of(77) == ["main"]


@pytest.mark.portable
def test_a_stripped_library_can_be_a_wrapper():
    library = build("library.c", "-shared", "-fpic", "-s", "-DNAME=f", output="libwrap.so")

    result = profile("--alloc-obj=libwrap*", build("plugins.c"), library)

    assert result.last.names_of(5001) == ["main"]


@pytest.mark.quick
@pytest.mark.once
@pytest.mark.portable
def test_a_rule_that_matches_nothing_is_reported():
    rules = ["--alloc-fn=xmaloc", "--ignore-fn=nobody", "--alloc-obj=libnone*"]

    log = profile("-q", "--alloc-fn=xmalloc", *rules, build("wrappers.c")).log

    assert re.findall(r"Warning: (\S+) matched no frame", log) == rules


@pytest.mark.quick
@pytest.mark.once
@pytest.mark.portable
@pytest.mark.parametrize(
    "start, line_end", [("", "\n"), ("\ufeff", "\r\n"), ("", "\r"), ("\n\n", " \t\n\n  ")]
)
def test_a_file_of_rules_is_read_as_people_save_it(start, line_end):
    lines = ["xmalloc", "# A comment.", "alloc-fn=os_malloc", "--alloc-fn='AllocateHeap'"]
    lines += ["tail_*  # Another.", "alloc-fn = tagged_alloc", "ignore-fn inline_xmalloc"]
    Path("rules").write_bytes((start + line_end.join(lines)).encode())

    result = profile("--alloc-fns-file=rules", build("wrappers.c"))

    kept = {tag: size for tag, size in SIZES.items() if tag != "inline_direct"}
    assert result.peak.by_top_line("wrappers.c") == by_line(kept)
    assert result.peak.heap == sum(kept.values())
    assert "Warning" not in result.log


@LEVELS
def test_the_user_is_blamed_in_the_summary_and_on_request_in_files(level):
    program = build("blame.cpp", level, "-fno-builtin")

    default, user = profile(program), profile("--blame=user", program)

    assert default.last.stack_of(6006)[0].file != "blame.cpp"
    assert default.last.stack_of(6007)[0].file != "blame.cpp"
    for size, tag in [(6006, "strdup"), (6007, "vector"), (6008, "string")]:
        (frame,) = user.last.stack_of(size)
        assert (frame.name, frame.line) == ("main", line_of("blame.cpp", tag))
    assert user.last.by_top_line("blame.cpp")[line_of("blame.cpp", "map")] > 60000
    assert f"from main (blame.cpp:{line_of('blame.cpp', 'map')})" in default.log


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("level", ["0", "2"])
def test_rust_is_blamed_on_the_users_line(level, rust_program):
    last = profile("--blame=user", rust_program(level)).last

    for size, tag in [(6101, "vector"), (6102, "string")]:
        top = last.stack_of(size)[0]
        assert (top.file, top.line) == ("blame.rs", line_of("blame.rs", tag))


@pytest.mark.portable
def test_templates_can_be_shortened():
    program = build("blame.cpp", "-O0")

    full, short = profile(program).last, profile("--shorten-templates=yes", program).last

    assert [f.address for f in short.stack_of(6007)] == [f.address for f in full.stack_of(6007)]
    assert short.stack_of(6007)[-2].function.startswith("std::vector<>::vector(unsigned ")
    assert not any(re.search("<[^>]", f.function) for stack, _ in short.stacks for f in stack)


@pytest.mark.targets("amd64")
def test_a_function_that_gcc_splits_is_one_frame():
    body = "".join(f'if (n == {i}) puts("{i}"); ' for i in range(2, 30))
    Path("split.c").write_text(
        '#include "testing.h"\n'
        "static void rarely(int n)\n{\n if (__builtin_expect(!n, 1)) return;\n"
        f"{body} ALLOCATE(77);\n}}\n"
        "OPAQUE void other(int n) { rarely(n); rarely(n + 1); AFTERWARDS(); }\n"
        "int main(int count, char **arguments) { rarely(count); return 0; }\n"
    )

    part, caller = profile(build(Path("split.c").absolute())).peak.stack_of(77)

    assert (part.function, caller.function) == ("rarely.part.0", "main")
