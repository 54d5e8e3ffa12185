"""A stripped program's profile gets its names on the workstation."""

import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from generators import stack_programs
from harness import recorder, report, target
from harness.massif import profile
from harness.report import as_massif, record, take_to_board
from harness.target import binutil, build, line_of

only_amd64 = pytest.mark.targets("amd64")


def build_apart(source, *flags, **options):
    """Where no run will look for it."""
    Path("workstation").mkdir(exist_ok=True)
    return build(source, *flags, output=f"workstation/{Path(source).stem}", **options)


def named_stacks(snapshot):
    stacks = Counter()
    for stack, held in snapshot.stacks:
        stacks[tuple((f.function, f.file, f.line, f.tail) for f in stack)] += held
    return stacks


def direct_and_named(program, *options):
    """The peak of a direct run, and that of a stripped one after it has been given names."""
    brief = ["--max-snapshots=10", "--detailed-freq=1000"]
    direct = profile(*options, *brief, program)
    stripped = take_to_board(program)
    target.valgrind(*brief, "--profile-file=profile.lw", stripped)

    named = as_massif(*options, "--debug-dir=workstation")

    assert "\nframe main " not in report.records()
    assert str(stripped) not in named.log
    return direct.peak, named.peak


def check_same_as_direct(program, *options):
    direct, named = direct_and_named(program, *options)

    assert named_stacks(named) == named_stacks(direct)


def without_tail_lines(snapshot, unnamed):
    stacks = Counter()
    for stack, held in snapshot.stacks:
        jumps = {frame.address for frame in stack if frame.tail}
        kept = [frame for frame in stack if frame.tail or frame.address not in jumps]
        names = ["" if (f.file, f.line) in unnamed else f.function for f in kept]
        stacks[tuple(n if f.tail else (n, f.file, f.line) for n, f in zip(names, kept))] += held
    return stacks


def check_same_but_for_lines_of_unsure_jumps(program, *options):
    direct, named = direct_and_named(program, *options)

    # Valgrind cannot name a function that was inlined from another unit, and the report can.
    frames = {frame for stack, _ in direct.stacks for frame in stack}
    unnamed = {(f.file, f.line) for f in frames if f.function.startswith("inlined at ")}

    def lines(snapshot):
        return {tuple((f.file, f.line, f.tail) for f in stack) for stack, _ in snapshot.stacks}

    assert without_tail_lines(named, unnamed) == without_tail_lines(direct, unnamed)
    assert all(("", 0, True) in stack for stack in lines(named) - lines(direct))


@pytest.mark.quick
@pytest.mark.smoke
@pytest.mark.parametrize(
    "source, level", [("wrappers.c", "-O2"), ("wrappers.c", "-O0"), ("blame.cpp", "-O2")]
)
def test_stripped_gives_the_functions_files_and_lines_of_a_direct_run(isa, source, level):
    check_same_as_direct(build_apart(source, level, *isa))


@pytest.mark.unemulated
@pytest.mark.parametrize("family, seed", [("gcc", 11), ("clang", 12)])
def test_so_does_a_random_program(family, seed):
    Path("random.cpp").write_text(stack_programs.generate(seed).source)

    program = build_apart(Path("random.cpp").absolute(), family=family)
    check_same_but_for_lines_of_unsure_jumps(program, "--depth=8")


@only_amd64
@pytest.mark.once
def test_so_does_rust(rust_program):
    Path("workstation").mkdir()
    check_same_but_for_lines_of_unsure_jumps(rust_program(1).rename("workstation/rust").absolute())


@pytest.mark.once
@only_amd64
@pytest.mark.parametrize("family", ["gcc", "clang"])
def test_dwarf_5_gives_the_true_frames(family):
    program = build_apart("wrappers.c", "-gdwarf-5", "-gz", family=family)
    record(take_to_board(program))

    peak = as_massif("--debug-dir=workstation").peak

    assert [(frame.name, frame.line) for frame in peak.stack_of(20000)][:3] == [
        ("os_malloc", line_of("wrappers.c", "os_malloc")),
        ("AllocateHeap", line_of("wrappers.c", "AllocateHeap")),
        ("site_inline_a", line_of("wrappers.c", "inline_a")),
    ]
    assert peak.names_of(40000) == ["tail_wrapper", "site_tailwrap", "main"]


@pytest.mark.quick
def test_a_tail_call_gets_a_line_only_if_no_other_jump_could_have_led_there(isa):
    record(take_to_board(build_apart("tail_calls.c", *isa)))

    peak = as_massif("--debug-dir=workstation").peak

    def caller(size):
        frame = peak.stack_of(size)[1]
        return frame.function, frame.line, frame.tail

    assert caller(1001) == ("choose", line_of("tail_calls.c", "left"), True)
    assert caller(2001) == ("choose", line_of("tail_calls.c", "trampoline"), True)
    assert caller(3000) == ("either", 0, True)
    assert caller(4000) == ("calls_and_leaves", line_of("tail_calls.c", "calls"), False)
    assert caller(4001) == ("calls_and_leaves", line_of("tail_calls.c", "leaves"), True)


def test_a_stripped_programs_roots_get_their_names():
    record(take_to_board(build_apart("measures.c")))

    assert re.search(r"  measures\+0x\w+ \(global\)", report.run("why", "profile.lw").stdout)
    assert "  cache (global)\n" in report.run("why", "--debug-dir=workstation", "profile.lw").stdout


def place_debug_file(way, program, stripped):
    """Leaves the names in one place only, and gives the option that finds them."""
    notes = target.run(binutil("readelf"), "-n", program).stdout
    build_id = "".join(re.findall(r"Build ID: (\w+)", notes))
    on_board = stripped.parent.relative_to("/")
    option, path = {
        "build id": ("--sysroot", f"usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug"),
        "any name": ("--debug-dir", "some/where/else.sym"),
        "debuglink": ("--sysroot", f"{on_board}/.debug/names.dbg"),
        "debuglink under debug": ("--sysroot", f"usr/lib/debug/{on_board}/names.dbg"),
        "debuglink in a folder": ("--debug-dir", "names.dbg"),
        "unstripped": ("--sysroot", f"{on_board}/{stripped.name}"),
    }[way]
    file = Path("root", path)
    file.parent.mkdir(parents=True, exist_ok=True)
    target.run(binutil("objcopy"), *["--only-keep-debug"] * (way != "unstripped"), program, file)
    if way.startswith("debuglink"):
        target.run(binutil("objcopy"), f"--add-gnu-debuglink={file}", stripped)
    program.unlink()
    return f"{option}=root", file


@pytest.mark.once
@pytest.mark.targets("amd64", "x86")
@pytest.mark.parametrize(
    "way, build_id",
    [
        ("build id", "sha1"),
        ("any name", "sha1"),
        ("debuglink", "none"),
        ("debuglink under debug", "sha1"),
        ("debuglink in a folder", "none"),
        ("unstripped", "none"),
    ],
)
def test_a_debug_file_is_found_and_one_of_another_build_is_refused(way, build_id):
    flag = f"-Wl,--build-id={build_id}"
    program = build_apart("measures.c", flag)
    stripped = take_to_board(program)
    option, file = place_debug_file(way, program, stripped)
    record(stripped)
    stripped.unlink()

    assert as_massif(option).peak.names_of(70000) == ["spike", "main"]

    shutil.copy(build("measures.c", flag, "-DMOVED"), file)
    refused = as_massif(option)
    assert refused.peak.names_of(70000)[0].startswith("measures+0x")
    assert f"no debug file for {stripped}" in refused.log
    assert way == "any name" or f"refused {file}: it is of another build" in refused.log


@pytest.mark.once
@only_amd64
def test_a_symbol_table_alone_gives_functions():
    record(take_to_board(build_apart("measures.c", debug=False)))

    named = as_massif("--debug-dir=workstation")

    assert named.peak.names_of(70000) == ["spike", "main"]
    assert "functions, but no lines" in named.log


@pytest.mark.once
@only_amd64
def test_the_part_that_dwz_shares_is_found_under_the_sysroot():
    program = build_apart("wrappers.c")
    record(take_to_board(program))
    shutil.copy(program, "workstation/twin")
    Path("root/usr/lib/debug/.dwz").mkdir(parents=True)
    shared = ["-m", "root/usr/lib/debug/.dwz/all.debug", "-M", "/usr/lib/debug/.dwz/all.debug"]
    target.run("dwz", *shared, program, "workstation/twin")

    peak = as_massif("--sysroot=root", "--debug-dir=workstation").peak

    assert peak.names_of(20000) == ["os_malloc", "AllocateHeap", "site_inline_a", "main"]


@pytest.mark.portable
def test_libraries_that_shared_an_address_keep_their_own_names():
    Path("workstation").mkdir()
    flags = ["-shared", "-fpic"]
    libraries = [
        take_to_board(build("library.c", *flags, f"-DNAME={name}", output=f"workstation/{name}.so"))
        for name in ("first", "other")
    ]
    record(build("plugins.c"), *libraries)

    last = as_massif("--debug-dir=workstation").last

    assert last.names_of(5001) == ["first", "library_call", "main"]
    assert last.names_of(5002) == ["other", "library_call", "main"]


@only_amd64
@pytest.mark.parametrize(
    "source, rules",
    [
        (
            "wrappers.c",
            ["--alloc-fn=*malloc", "--alloc-fn=AllocateHeap", "--alloc-fn=tail_wrapper"],
        ),
        ("wrappers.c", ["--skip-frames=3,amd64:1,arm:2"]),
        ("wrappers.c", ["--alloc-fns-file=rules", "--depth=1"]),
        ("blame.cpp", ["--blame=user", "--shorten-templates=yes"]),
        ("blame.cpp", ["--alloc-obj=libstdc++*"]),
    ],
)
def test_rules_given_afterwards_act_as_they_would_have_in_the_run(source, rules):
    Path("rules").write_bytes(b"\xef\xbb\xbf# Ours\r\n\r\n  tagged_alloc \r\nalloc-fn=xmalloc")
    program = build_apart(source)

    check_same_as_direct(program, *rules)

    assert named_stacks(as_massif("--debug-dir=workstation").peak) != named_stacks(
        as_massif("--debug-dir=workstation", *rules).peak
    )


@pytest.mark.once
@only_amd64
def test_the_runs_own_rules_leave_the_file_whole():
    record("--alloc-fn=xmalloc", "--skip-frames=1", "--depth=1", build("wrappers.c"))

    assert as_massif().peak.names_of(10000) == ["xmalloc", "site_plain", "main"]
    assert "--alloc-fn=absent matched no frame" in as_massif("--alloc-fn=absent").log


@pytest.mark.once
@pytest.mark.targets("amd64")
def test_names_that_the_run_could_not_demangle_need_no_debug_file():
    program = target.build("known_leaks_cxx.cpp", "-O0")
    recorder.run(program)
    program.unlink()
    Path("a.supp").write_text("{\na\nMemcheck:Leak\n...\nfun:_ZN5Known3runEv\n}\n")
    leaks = ["leaks", "--num-callers=30", "profile.lw"]

    result = report.run(*leaks, status=1)

    assert "Known::run()" in result.stdout and "_ZN" not in result.stdout
    (note,) = [line for line in result.stderr.splitlines() if "debug" in line]
    assert f"no debug file for {program}" in note and "build id" not in note
    assert "build id" in report.run(*leaks, "-v", status=1).stderr
    report.run(*leaks, "--suppressions=a.supp")
