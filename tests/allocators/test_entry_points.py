"""Every function that jemalloc, tcmalloc and mimalloc export, called from a generated program.

The signatures below are those of the libraries' headers. Each call is on a line of its own, and
the bytes that it must leave live follow from its arguments.
"""

import itertools
import re
from pathlib import Path

import pytest

from harness import leaks, target
from harness.massif import profile
from harness.target import build

pytestmark = pytest.mark.targets("amd64")


def names(*parts):
    """Every way to join one word of each part, where - is an empty word."""
    words = [[word.strip("-") for word in part.split()] for part in parts]
    return ["".join(choice) for choice in itertools.product(*words)]


def in_mimalloc(*rows):
    """Each with and without a heap, and with its aligned forms if its name ends in +."""
    for words, arguments in rows:
        ends = {"": "", "_aligned": " 64", "_aligned_at": " 64 0"} if "+" in words else {"": ""}
        for end, more in ends.items():
            plain = words.replace("+", end)
            yield names("mi_", plain), f"new {arguments}{more}"
            yield names("mi_heap_", plain), f"new heap {arguments}{more}"


ALIGN, NOTHROW = "St11align_val_t", "RKSt9nothrow_t"
STANDARD = [
    (names("malloc valloc"), "new size"),
    (names("calloc"), "new 2 half"),
    (names("realloc"), "new old size"),
    (names("memalign aligned_alloc"), "new 64 size"),
    (names("posix_memalign"), "out &result 64 size"),
    (names("malloc_usable_size"), "room old"),
    (names("free"), "gone old"),
    (names("_Zn", "wm am", f"- {ALIGN}", f"- {NOTHROW}"), "new size 64 0"),
    (names("_Zd", "lPv aPv", f"- {NOTHROW} {ALIGN} {ALIGN}{NOTHROW}"), "gone old 8 0"),
    (names("_Zd", "lPvm aPvm", f"- {ALIGN}"), "gone old asked 8"),
]
LIKE_GLIBC = [
    (names("__libc_", "malloc valloc"), "new size"),
    (names("- __libc_", "pvalloc"), "paged size"),
    (names("__libc_calloc"), "new 2 half"),
    (names("__libc_realloc"), "new old size"),
    (names("__libc_memalign"), "new 64 size"),
    (names("__posix_memalign"), "out &result 64 size"),
    (names("__libc_free __libc_cfree cfree"), "gone old"),
    (names("malloc_size"), "room old"),
]
JEMALLOC = [
    *STANDARD,
    (names("mallocx"), "new size 0"),
    (names("rallocx"), "new old size 0"),
    (names("xallocx"), "in_place old asked+1 2 0"),
    (names("sallocx"), "room old 0"),
    (names("nallocx"), "room asked 0"),
    (names("dallocx"), "gone old 0"),
    (names("sdallocx"), "gone old asked 0"),
]
# Debian's jemalloc has none of these, so later_jemalloc.c stands in.
LATER_JEMALLOC = [
    (names("free_sized"), "gone old asked"),
    (names("free_aligned_sized"), "gone old 8 asked"),
    (names("free_with_usize"), "gone old &usable"),
    (names("malloc_with_usize"), "told asked &usable"),
    (names("calloc_with_usize"), "told 2 asked/2 &usable"),
    (names("realloc_with_usize"), "told MALLOC(8) asked &result &usable"),
]
TCMALLOC = [
    *STANDARD,
    *LIKE_GLIBC,
    (names("tc_", "malloc malloc_skip_new_handler valloc"), "new size"),
    (names("tc_new", "- array", "- _aligned", "- _nothrow"), "new size 64 0"),
    (names("tc_pvalloc"), "paged size"),
    (names("tc_calloc"), "new 2 half"),
    (names("tc_realloc"), "new old size"),
    (names("tc_memalign"), "new 64 size"),
    (names("tc_posix_memalign"), "out &result 64 size"),
    (names("tc_malloc_size MallocExtension_GetAllocatedSize"), "room old"),
    (names("nallocx tc_nallocx MallocExtension_GetEstimatedAllocatedSize"), "room asked 0"),
    (names("tc_", "free cfree free_sized"), "gone old asked"),
    (names("tc_delete", "- array", "- _aligned", "- _nothrow"), "gone old 8 0"),
    (names("tc_delete", "- array", "_sized _sized_aligned"), "gone old asked 8"),
]
MIMALLOC = [
    *STANDARD,
    *LIKE_GLIBC,
    *in_mimalloc(
        ("malloc+ zalloc+", "size"),
        ("calloc+", "2 half"),
        ("realloc+ rezalloc+", "old size"),
        ("recalloc+", "old 2 half"),
        ("malloc_small", "size"),
        ("mallocn", "2 half"),
        ("reallocn", "old 2 half"),
        ("reallocf", "old size"),
        ("strdup", "text(size)"),
        ("strndup", "text(size+9) size-1"),
    ),
    (names("mi_", "zalloc_small valloc"), "new size"),
    (names("mi_new", "- _aligned", "- _nothrow"), "new size 64"),
    (names("mi_new_n"), "new 2 half"),
    (names("mi_heap_alloc_new"), "new heap size"),
    (names("mi_heap_alloc_new_n"), "new heap 2 half"),
    (names("mi_pvalloc"), "paged size"),
    (names("mi_memalign mi_aligned_alloc _aligned_malloc"), "new 64 size"),
    (names("mi_posix_memalign"), "out &result 64 size"),
    (names("mi_new_realloc reallocf"), "new old size"),
    (names("mi_new_reallocn mi_reallocarray reallocarray"), "new old 2 half"),
    (names("mi_aligned_", "- offset_", "recalloc"), "new old 2 half 64 0"),
    (names("mi_reallocarr reallocarr"), "out (result=old,&result) 2 half"),
    (names("mi_expand mi__expand"), "in_place old asked+3"),
    (names("mi_mbsdup"), "new text(size)"),
    (names("mi_wcsdup"), "new text(size-1)"),
    (names("mi_dupenv_s"), "out &result 0 variable(size)"),
    (names("mi_realpath"), 'root "/" 0'),
    (names("mi_heap_realpath"), 'root heap "/" 0'),
    (names("mi_", "usable_size malloc_size malloc_usable_size"), "room old"),
    (names("mi_good_size mi_malloc_good_size malloc_good_size"), "room asked"),
    (names("mi_free mi_cfree vfree"), "gone old"),
    (names("mi_free_size mi_free_size_aligned"), "gone old asked 8"),
    (names("mi_free_aligned"), "gone old 8"),
    (names("mi_u", "malloc zalloc", "- _small"), "new size &usable"),
    (names("mi_u", "malloc zalloc", "_aligned"), "new size 64 &usable"),
    (names("mi_ucalloc"), "new 2 half &usable"),
    (names("mi_urealloc"), "new old size &usable &usable"),
    (names("mi_ufree"), "gone old &usable"),
    (names("mi_free_small"), "gone MALLOC(size)"),
    (names("mi_heap_zalloc_small"), "new heap size"),
    (names("mi_theap_", "malloc zalloc", "- _small"), "new theap size"),
    (names("mi_theap_malloc_aligned"), "new theap size 64"),
    (names("mi_theap_calloc"), "new theap 2 half"),
    (names("mi_theap_realloc"), "new theap old size"),
]
CALLS = {"jemalloc": JEMALLOC, "tcmalloc_minimal": TCMALLOC, "mimalloc": MIMALLOC}
# Its wide characters have 4 bytes, and not 2.
CALLS["mimalloc-3"] = [
    (group, "new text(size-3)" if group == ["mi_wcsdup"] else call) for group, call in MIMALLOC
]
MIMALLOC_3 = target.BUILD.parent / "mimalloc-3"  # It has no malloc or new of those names.
WITH_MIMALLOC_3 = [f"-Wl,-rpath,{MIMALLOC_3}/lib", f"{MIMALLOC_3}/lib/libmimalloc.so"]

# These neither give nor take a block. mi_wdupenv_s always fails on Linux.
OTHERS = re.compile(
    r"_Z(?![nd][wal]).*|(tc_)?(mallctl.*|mallinfo|mallopt|malloc_stats.*)"
    r"|MallocHook_.*|MallocExtension_(?!Get.*AllocatedSize).*|RunningOnValgrind|TCMallocGetenvSafe"
    r"|mmap(64)?|mremap|munmap|sbrk|tc_(version|.*_new_mode)"
    r"|mi_(option|stats|thread|process|register|reserve|manage|is|debug|arena)_.*"
    r"|mi_(heap_)?(check_owned|collect)|mi_version|mi_wdupenv_s"
    r"|mi_heap_(new.*|get_.*|contains_block|visit_blocks)"
    r"|_init|_fini|mi_(subproc|options|arenas)_.*|mi_(any_|unsafe_)?heap_(contains|page_is_.*)"
    r"|mi_heap_(main|of|stats_.*|set_numa_affinity|visit_abandoned_blocks)"
    r"|mi_theap_(collect|get_default|guarded_.*|visit_blocks)"
)
# These are seen by the function that they call. A program's own _aligned_malloc has the same
# arguments in the other order.
WRAPPERS = {"mi_wcsdup", "_aligned_malloc"}
IN_THE_TEST_OF_HEAPS = {"mi_heap_delete", "mi_heap_destroy", "mi_heap_set_default"}
IN_THE_TEST_OF_HEAPS |= {"mi_heap_theap", "mi_theap_set_default"}


def library_path(file):
    return target.run("gcc", f"-print-file-name={file}").stdout.strip()


def exports(library):
    path = WITH_MIMALLOC_3[-1] if library == "mimalloc-3" else library_path(f"lib{library}.so")
    symbols = target.run("nm", "-D", "--defined-only", path).stdout
    return set(re.findall(r" [TWi] (\w+)", symbols))


def calls_of(rows, present):
    return [(name, call) for group, call in rows for name in group if name in present]


def check_calls(calls, *flags, prefix=""):
    lines, expected = ['#include "entry_points.h"'], {}
    for number, (name, call) in enumerate(calls):
        kind, *arguments = call.split()
        symbol = name if name.startswith("_Z") else prefix + name
        # No two calls ask about one size, and each size that is asked about has room to spare.
        asked, size = 4098 + 2 * number, 64 * (1 + number % 16)
        lines.append(f'CALL({kind}, {number}, "{symbol}", {asked}, {size}, {", ".join(arguments)})')
        held = {"gone": 0, "root": 2, "in_place": asked + 3, "paged": size + 8}
        held |= dict.fromkeys(["room", "told"], asked + 8)
        expected[f"{name} {len(lines)}"] = held.get(kind, size)
    Path("calls.cpp").write_text("\n".join(lines) + "\n")

    program = build(Path("calls.cpp").absolute(), "-O0", f'-DPREFIX="{prefix}"', *flags)
    wrappers = [f"--alloc-fn={name}" for name, _ in calls if name in WRAPPERS]
    result = profile("--leak-check=full", *wrappers, program)

    live = result.last.by_top_line("calls.cpp")
    assert {key: live.get(int(key.split()[1]), 0) for key in expected} == expected
    lost = [record for record in leaks.records(result.log) if "definitely" in record.kind]
    assert [record.direct for record in lost] == [777], result.log
    assert "Warning" not in result.log


@pytest.mark.once
@pytest.mark.parametrize("library", CALLS)
def test_no_export_is_left_out(library):
    called = {name for group, _ in CALLS[library] for name in group} | IN_THE_TEST_OF_HEAPS

    assert {name for name in exports(library) - called if not OTHERS.fullmatch(name)} == set()


@pytest.mark.once
def test_no_known_name_is_misspelt():
    source = (target.SOURCE / "leakwalk/valgrind/watch/known_heaps.c").read_text()
    described = set(re.findall(r'"((?:tc|mi|GC|MallocExtension)_\w+)=', source))
    declared = set(re.findall(r"\w+", (MIMALLOC_3 / "include/mimalloc.h").read_text()))

    assert len(described) > 100
    assert described.difference(declared, *map(exports, [*CALLS, "gc"])) == set()


@pytest.mark.parametrize("library", CALLS)
def test_each_export_is_profiled(library):
    flags = ["-DMIMALLOC_3", *WITH_MIMALLOC_3] if library == "mimalloc-3" else [f"-l{library}"]

    check_calls(calls_of(CALLS[library], exports(library)), *flags)


@pytest.mark.once
@pytest.mark.parametrize("prefix", ["je_", "_rjem_", "ours_"])
def test_a_jemalloc_with_a_prefix(prefix):
    public = {name for name in exports("jemalloc") if not name.startswith("_Z")}
    renamed = [f"--redefine-sym={name}={prefix}{name}" for name in public]
    target.run("objcopy", *renamed, library_path("libjemalloc_pic.a"), "prefixed.a")
    later = build("later_jemalloc.c", "-c", f'-DPREFIX="{prefix}"')
    calls = calls_of(JEMALLOC, public) + [(name, call) for (name,), call in LATER_JEMALLOC]

    check_calls(calls, later, Path("prefixed.a"), prefix=prefix)


def test_mimallocs_heaps():
    result = profile("--leak-check=full", build("mimalloc_heaps.c", "-fno-builtin", "-lmimalloc"))

    own = [held for stack, held in result.last.stacks if "mimalloc_heaps.c" in str(stack[0])]
    assert sorted(own) == list(range(1001, 1008))
    assert leaks.records(result.log) == []


def test_mimalloc_3s_theaps():
    result = profile("--leak-check=full", build("mimalloc_theaps.c", *WITH_MIMALLOC_3))

    assert sorted(held for _, held in result.last.stacks if held > 1000) == list(range(1001, 1005))
    assert leaks.records(result.log) == []


@pytest.mark.parametrize(
    "flags",
    [
        pytest.param(["-l:libtcmalloc_minimal.a"], id="tcmalloc"),
        pytest.param(["-l:libjemalloc_pic.a"], id="jemalloc"),
        pytest.param(["-static"], id="glibc"),
        pytest.param(["-DNO_ALLOCATOR"], id="none"),
    ],
)
def test_a_function_that_is_named_like_an_allocators_is_left_alone(flags):
    result = profile(build("namesakes.cpp", "-fno-builtin", *flags))

    assert [held for stack, held in result.last.stacks if stack[0].name == "main"] == [1001]
    assert result.log.count("Watching") == (flags != ["-DNO_ALLOCATOR"])
