"""The unwinder by itself, which builds on any glibc that the compiler and its programs use."""

import functools
import re
from pathlib import Path

import pytest

from harness import target
from harness.target import build

pytestmark = pytest.mark.once
WITH_DWARF = pytest.mark.targets("amd64", "x86", "arm64")
MOST_STACK_BYTES = 600
# A weak reference to a name that nothing defines is NULL, as this one is before glibc 2.35.
LOOKUPS = {"usual": [], "old": ["-Wl,--wrap=_dl_find_object"]}
POSITIONS = {"pie": ["-pie"], "fixed": ["-no-pie", "-Wl,-Ttext-segment=0x400000"]}
INCLUDES = f"-I{target.SOURCE / 'leakwalk'}"


@functools.cache
def unwinder_code(*flags):
    sources = sorted((target.SOURCE / "leakwalk/native/library/unwind").glob("*.c"))
    usual = ["-O2", "-D_GNU_SOURCE", "-fPIC", "-fvisibility=hidden", "-r", "-nostdlib", INCLUDES]
    return target.compiled(*target.compiler("gcc", False), *usual, *flags, *sources)


def build_with_unwinder(source, *flags):
    # Distributions build with the stack protector, which makes frames larger.
    Path("unwinder.o").write_bytes(unwinder_code("-fstack-protector-strong"))
    return build(source, Path("unwinder.o").absolute(), "-Wl,-z,now", *flags, "-ldl")


def numbers(text):
    return [[*map(int, line.split())] for line in text.splitlines()]


@pytest.mark.parametrize("lookup", LOOKUPS)
def test_stacks_of_every_shape_take_little_of_the_callers_stack(isa, lookup):
    wrapper = [target.PROGRAMS / "unwinding_malloc.c", "-Wl,--wrap=malloc"]
    program = build_with_unwinder("frame_shapes.c", *wrapper, *LOOKUPS[lookup], *isa)

    result = target.alone(program)

    wanted = {size: returns for size, *returns in numbers(result.stdout)}
    noted = {address for returns in wanted.values() for address in returns}
    sizes, used, whole, stacks = zip(*((*row[:3], row[3:]) for row in numbers(result.stderr)))
    got = {size: [a for a in stack if a in noted] for size, stack in zip(sizes, stacks)}
    print(f"\nstack used: {min(used)} to {max(used)} bytes")
    assert len(wanted) > 500 and got == wanted and all(whole)
    assert 0 < min(used) < max(used) < MOST_STACK_BYTES


def build_plugin(name, *flags, **options):
    return build("busy_loader.c", "-DPLUGIN", "-shared", "-fPIC", *flags, output=name, **options)


def run_busy_loader(staying, *flags, through_loader=False):
    linked, passing = build_plugin("linked.so"), build_plugin("passing.so")
    program = build_with_unwinder("busy_loader.c", "-Wl,--no-as-needed", linked, *flags)
    headers = target.run(target.binutil("readelf"), "-l", program).stdout
    (loader,) = re.findall(r"interpreter: (.*)\]", headers)
    if target.EMULATOR and Path(target.SYSROOT + loader).exists():
        loader = target.SYSROOT + loader

    target.alone(*[loader] * through_loader, program, passing, staying)


@pytest.mark.parametrize("lookup", LOOKUPS)
@pytest.mark.parametrize("through_loader", [False, True])
@pytest.mark.parametrize("position", POSITIONS)
def test_objects_and_stacks_are_found_while_the_loader_is_busy(lookup, through_loader, position):
    plugin = build_plugin("staying.so")
    gaps = "-Wl,-z,max-page-size=0x200000"

    run_busy_loader(
        plugin, *POSITIONS[position], gaps, *LOOKUPS[lookup], through_loader=through_loader
    )


@pytest.mark.parametrize("lookup", LOOKUPS)
def test_a_library_linked_with_rodynamic_is_found(lookup):
    """Only lld has that option, and only glibc 2.35 and later can load the result."""
    flags = ["-fuse-ld=lld", "-Wl,-z,rodynamic", "-nostdlib"]

    run_busy_loader(build_plugin("staying.so", *flags, family="clang"), *LOOKUPS[lookup])


def rule_of_row(row):
    """As dwarf_rules_of.c prints it. readelf writes `u` for unsaved and for undefined."""
    sp, fp = {"amd64": ("rsp", "rbp"), "x86": ("esp", "ebp"), "arm64": ("sp", "x29")}[target.NAME]
    base, _, size = row["CFA"].partition("+")
    places = [row.get(name, "u") for name in ("ra", fp)]
    distances = [0 if p in "us" else int(p[2:]) if p.startswith("c-") else -1 for p in places]
    if base not in (sp, fp) or -1 in distances or row.get(sp, "u") != "u":
        return "unknown 0 0 0"
    return f"{'sp' if base == sp else 'fp'} {size} {distances[0]} {distances[1]}"


def rows_of(library):
    """The first and the last address of each row of the library's unwind tables."""
    tables = target.run(target.binutil("readelf"), "-wNF", library).stdout
    for end, text in re.findall(r"FDE .*pc=\w+\.\.(\w+)\n((?:.+\n)+)", tables):
        columns, *lines = map(str.split, re.sub(r" \(\w+\)", "", text).splitlines())
        starts = [int(line[0], 16) for line in lines] + [int(end, 16)]
        for line, start, after in zip(lines, starts, starts[1:]):
            if start < after <= starts[-1]:
                yield from ((at, dict(zip(columns, line))) for at in (start, after - 1))


@WITH_DWARF
def test_every_row_of_libcs_tables_gives_the_rule_that_readelf_shows():
    program = build_with_unwinder("dwarf_rules_of.c")
    loaded = target.alone(program, env={"LD_DEBUG": "libs"}).stderr
    libc = re.findall(r"calling init: (.*/libc\.so\.6)", loaded)[-1]
    in_sysroot = Path(target.SYSROOT + libc)
    rows = dict(rows_of(in_sysroot if target.EMULATOR and in_sysroot.exists() else libc))

    output = target.alone(program, libc, input="".join(f"{at}\n" for at in rows)).stdout

    found = dict(zip(rows, output.splitlines(), strict=True))
    firsts = {at for at, rule in found.items() if rule.startswith("first")}
    realigned = {at for at, rule in found.items() if rule.startswith("exp")}
    wrong = {
        hex(at): (found[at], row)
        for at, row in rows.items()
        if at not in firsts and at not in realigned and found[at] != rule_of_row(row)
    }
    assert wrong == {} and len(rows) > 10000
    assert all(rows[at]["ra"] == "u" for at in firsts) and len(firsts) < 50
    assert all(rows[at]["CFA"] == "exp" for at in realigned)


@WITH_DWARF
def test_damaged_tables_and_ones_with_no_index_are_read_within_their_bounds():
    assert int(target.alone(build_with_unwinder("dwarf_rules_of.c")).stdout) > 1000
