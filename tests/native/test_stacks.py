"""The stacks that --native infers: against the program's own record, the tool's, and DWARF."""

import bisect
import os
import re
from collections import Counter
from pathlib import Path

import pytest

from harness import recorder, stacks, target
from harness.target import build

pytestmark = pytest.mark.once
LONG = pytest.mark.long
NO_WALK = ["--leak-check=no", "--why=0"]


def inferred(*command, **options):
    result = recorder.run(*NO_WALK, "--profile-file=native.lw", *command, **options)
    return result.stdout, stacks.allocations("native.lw")


def stacks_by_size(found):
    """For a program in which no two blocks have one size."""
    return {size: stack for stack, size in found.bytes.items() if found.blocks[stack] == 1}


def call_in(return_address):
    """As a profile file has it."""
    return (return_address & ~1 if target.NAME == "arm" else return_address) - 1


@pytest.mark.parametrize(
    "family, level",
    [("gcc", "-O2"), ("clang", "-O0")]
    + [pytest.param("gcc", level, marks=LONG) for level in ("-O0", "-O1", "-O3", "-Os")]
    + [pytest.param("clang", level, marks=LONG) for level in ("-O2", "-Os")],
)
def test_frames_of_every_shape_give_the_programs_own_stacks(isa, family, level):
    # Without tables, clang does not even save lr in an ARM function that cannot return.
    tables = ["-funwind-tables"] if family == "clang" else []
    program = build("frame_shapes.c", level, "-fPIE", "-pie", *tables, *isa, family=family)

    output, found = inferred(program)

    wanted, got = Counter(), Counter()
    for size, *returns in (map(int, line.split()) for line in output.splitlines()):
        wanted[tuple(map(call_in, returns))] += size
    noted = {address for stack in wanted for address in stack}
    unnoted = set()
    for stack, size in found.bytes.items():
        own = [address for id, address in stack.places if found.names[id] == program.name]
        if found.names[stack.places[0][0]] == program.name:
            assert stack.is_whole, found.show(stack)
            got[tuple(address for address in own if address in noted)] += size
            unnoted |= set(own) - noted
    assert len(wanted) > 500 and got == wanted
    assert len(unnoted) == 4  # The calls of malloc and raise, and those in main and _start.


def test_more_stacks_than_a_thread_remembers_each_keep_their_own_blocks():
    rounds, depth, first_size = 3, 14, 1000

    _, found = inferred(build("repeated_stacks.c"), "paths")

    assert set(found.blocks.values()) == {rounds}
    by_way = {size // rounds - first_size: stack for stack, size in found.bytes.items()}
    assert sorted(by_way) == list(range(2**depth))
    turns = by_way[0].places[1], by_way[1].places[1]
    assert turns[0] != turns[1]
    for way, stack in by_way.items():
        assert stack.places[1 : depth + 1] == tuple(turns[way >> bit & 1] for bit in range(depth))


def test_stale_return_addresses_do_not_pass_for_a_stack_that_was_met_before(isa):
    _, found = inferred(build("repeated_stacks.c", *isa))

    assert sorted(found.bytes.values()) == [3 * 100, 3 * 200]
    assert all(stack.is_whole for stack in found.bytes)


def test_a_damaged_stack_ends_at_the_damage(isa):
    program = build("damaged_stack.c", "-fno-omit-frame-pointer", *isa)

    _, found = inferred(program)

    sizes = Counter()
    for stack, size in found.bytes.items():
        assert not stack.is_whole
        sizes[len(stack.places)] += size
    assert sizes == {2: sum(range(1001, 1008)), 1: sum(range(2001, 2008))}


def test_code_that_is_loaded_in_the_place_of_other_code_gets_its_own_rules():
    sizes = [200, 232]
    plugins = [
        build("twin_plugins.c", f"-DFRAME={size}", "-shared", "-fPIC", output=f"{size}.so")
        for size in sizes
    ]

    output, found = inferred(build("twin_plugins.c"), *plugins)

    first, second = (stacks_by_size(found)[size] for size in sizes)
    assert len(set(output.split())) == 1 or target.EMULATOR  # qemu does not reuse addresses.
    assert first.places[0][1] == second.places[0][1]
    assert first.is_whole and second.is_whole and first.places[1:] == second.places[1:]


SQL = (
    "create table t(a, b); create index i on t(b); with recursive n(x) as (select 1 union all "
    "select x + 1 from n where x < 300) insert into t select x, hex(x * 7919) from n; "
    "select count(*), max(b) from t group by a % 3;"
)
JOBS = {
    "bin/ls": ["-lR", "tree"],
    "bin/bash": ["-c", 'f() { a[$1]="${1//1/x}"; }; for i in {1..150}; do f $i; done; echo $a'],
    "usr/bin/jq": ["-n", "[range(100) | {a: ., b: tostring}] | group_by(.a % 3) | length"],
    "usr/bin/lua5.4": ["-e", "t = {} for i = 1, 300 do t[i] = {('%dx'):rep(2):format(i, i)} end"],
    "usr/bin/ninja": ["-n", "-j1", "-f", "tree/build.ninja"],
    "usr/bin/perl": ["-e", 'my %h; $h{"k$_"} = [$_, /(\\d)$/] for 1 .. 300; print sort keys %h'],
    "usr/bin/python3.11": ["-SBc", "print(len({str(i): [i] * 99 for i in range(300)}))"],
    "usr/bin/sqlite3": [":memory:", SQL],
}
if target.NAME == "arm":  # It has no unwind tables, which only ARM can do without.
    JOBS["bin/busybox"] = ["awk", 'BEGIN { for (i = 0; i < 300; i++) a[i] = sprintf("%dx", i) }']


def compare_with_the_tool(program, arguments, **environment):
    Path("tree").mkdir()
    for number in range(30):
        Path(f"tree/{number}").touch()
    builds = "".join(f"build out{n}: copy tree/{n}\n" for n in range(30))
    Path("tree/build.ninja").write_text("rule copy\n  command = cp $in $out\n" + builds)
    environment |= {"PATH": os.environ["PATH"], "PYTHONHASHSEED": "0", "PERL_HASH_SEED": "0"}
    # What only one of the two runs would set, since programs allocate for each variable.
    extras = "LD_PRELOAD VALGRIND_LIB GLIBCPP_FORCE_NEW GLIBCXX_FORCE_NEW LD_LIBRARY_PATH"
    environment = dict.fromkeys(extras.split(), "") | environment
    environment["PYTHONMALLOC"] = "malloc"
    environment["QEMU_LD_PREFIX"] = target.SYSROOT
    options = [*NO_WALK, "--heaps=none", "--profile-file=tool.lw"]
    target.valgrind(*options, program, *arguments, env=environment, timeout=900)

    _, found = inferred("--python=no", program, *arguments, env=environment)

    recorded = stacks.allocations("tool.lw").blocks
    whole = {stack.places for stack in recorded}
    inner_parts = {places[:count] for places in whole for count in range(len(places) + 1)}
    wrong = [s for s in found.blocks if s.places not in (whole if s.is_whole else inner_parts)]
    share = sum(n for stack, n in found.blocks.items() if stack in recorded) / found.blocks.total()
    print(f"\n{program.name}: {share:.2%} of {found.blocks.total()}, {len(wrong)} wrong")
    assert [found.show(stack) for stack in wrong] == []
    assert share >= 0.99 and found.blocks.total() > 0.9 * recorded.total()


@pytest.mark.targets("amd64", "arm")
def test_a_stripped_program_has_the_tools_stacks():
    compare_with_the_tool(target.debian_program("/usr/bin/sqlite3"), JOBS["usr/bin/sqlite3"])


@LONG
@pytest.mark.parametrize("job", JOBS)
def test_debians_programs_have_the_tools_stacks(job):
    setup = f"source {target.SOURCE}/tests/setup.sh; lock_build; prepare_programs {target.NAME}"
    target.run("bash", "-ec", setup, timeout=900)
    root = target.SOURCE / "build" / f"programs-{target.NAME}"
    libraries = ":".join(map(str, root.glob("**/lib/*-linux-*/")))

    compare_with_the_tool(root / job, JOBS[job], LD_LIBRARY_PATH=libraries, PYTHONHOME=root / "usr")


def frames_in_dwarf(program):
    """By return address: the base register, the size, and where lr, r7 and r11 are."""
    rows, columns = [], []
    table = target.run(target.binutil("readelf"), "-wF", program).stdout
    for start, end, text in re.findall(r"FDE .*pc=(\w+)\.\.(\w+)\n((?:.+\n)+)", table):
        columns, *lines = map(str.split, text.splitlines())
        rows += [(int(row[0], 16), int(end, 16), dict(zip(columns, row))) for row in lines]
    rows.sort(key=lambda row: row[0])
    code = target.run(target.binutil("objdump"), "-d", program).stdout
    for address, encoding in re.findall(r"^ *(\w+):\t([\w ]+?) +\tblx?\t", code, re.M):
        call = int(address, 16)
        start, end, row = rows[bisect.bisect(rows, call, key=lambda row: row[0]) - 1]
        if start <= call < end:
            saved = [row.get(name, "u") for name in ("ra", "r7", "r11")]
            places = [0 if place == "u" else -int(place[1:]) for place in saved]
            after = call + {4: 3, 9: 5, 8: 4}[len(encoding)]
            yield after, [*map(int, row["CFA"][1:].split("+")), *places]


@LONG
@pytest.mark.targets("arm")
@pytest.mark.parametrize("family", ["gcc", "clang"])
@pytest.mark.parametrize("level", ["-O0", "-O2", "-Os"])
def test_the_frame_at_each_call_is_the_one_that_dwarf_gives(isa, family, level):
    source = target.SOURCE / "leakwalk"
    logic = [source / "native/library/unwind" / name for name in ("arm_code.c", "arm_frames.c")]
    flags = ["-O1", "-no-pie", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    reader = target.compiled(
        "gcc", *flags, f"-I{source}", target.PROGRAMS / "arm_frames_of.c", *logic
    )
    Path("reader").write_bytes(reader)
    Path("reader").chmod(0o755)
    sample = sorted(source.glob("core/[bg]*/*.c"))
    library = build("frame_shapes.c", *sample, level, "-shared", "-fPIC", *isa, family=family)
    wanted = dict(frames_in_dwarf(library))

    output = target.run("./reader", library, input="".join(f"{pc}\n" for pc in wanted)).stdout

    found = {pc: [*map(int, row.split())] for pc, row in zip(wanted, output.split("\n")) if row}
    # A frame of a fixed size can be found from sp as well as from its frame pointer.
    wrong = {
        hex(pc): (frame, wanted[pc])
        for pc, frame in found.items()
        if frame[2:] != wanted[pc][2:] or (frame[0] == wanted[pc][0] and frame != wanted[pc])
    }
    assert wrong == {} and len(found) > 0.99 * len(wanted) > 500
