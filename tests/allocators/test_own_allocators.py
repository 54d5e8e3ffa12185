"""Allocators described by --heap-fn or by client request, and those that stand in for malloc."""

import re
from pathlib import Path

import pytest

from harness import leaks, live, target
from harness.leaks import EVERYTHING
from harness.massif import profile
from harness.target import build, line_of

POOL = [
    "pool_get=alloc(pool,size)",
    "pool_put=free(_,ptr)",
    "pool_destroy=destroy(pool)",
    "pool_get_zeroed=zalloc(count,pool,size)@regparm",
    "pool_resize=realloc(&ptr,size,pool)@fastcall",
    "pool_get_into=alloc(_,_,_,_,_,_,_,pool,&out,size)",
]
POOL_OPTIONS = [f"--heap-fn={text}" for text in POOL]
HELD = {**dict.fromkeys(range(101, 106), "still reachable"), 106: "definitely lost"}


@pytest.mark.quick
@pytest.mark.parametrize("chunks", ["malloc", "mmap", "static"])
def test_a_described_pool(isa, chunks):
    result = profile(*POOL_OPTIONS, *EVERYTHING, build("pool.c", *isa), chunks)

    assert result.last.heap == sum(HELD)
    assert result.peak.heap == sum(range(101, 106)) + 5000  # No chunk ever counts.
    for size in (101, 102, 103, 104, 106):
        assert result.last.names_of(size) == ["use", "main"]
    assert result.last.names_of(105) == ["by_tail_jump", "use", "main"]
    assert leaks.kind_by_size(result.log) == HELD


def test_a_stripped_pool_is_described_by_offsets_in_a_file():
    program = build("pool.c")
    symbols = target.run(target.binutil("nm"), program).stdout
    address = {name: at for at, name in re.findall(r"(\w+) T (\w+)", symbols)}
    target.run(target.binutil("strip"), program)
    lines = [re.sub(r"^\w+", lambda m: f"pool+0x{address[m[0]]} ", text) for text in POOL]
    Path("heap").write_bytes("\r\n".join(["\ufeff# Ours.", "", *lines, "absent=upkeep()"]).encode())

    result = profile("--heap-fns-file=heap", program, "malloc")

    assert sorted(held for _, held in result.last.stacks) == sorted(HELD)
    assert re.findall("--heap-fn=(.*) matched no function", result.log) == ["absent=upkeep()"]


@pytest.mark.portable
def test_a_cxx_function_is_described_by_its_plain_name():
    result = profile("--heap-fn=pool::grab=alloc(size)", build("blame.cpp"))

    assert result.last.names_of(6001) == ["main"]


def test_mempool_requests():
    result = profile("--alloc-fn=pool_*", *EVERYTHING, build("pool.c", "-DREQUESTS"), "malloc")

    assert sorted(held for _, held in result.last.stacks) == [99, *range(102, 107)]
    assert result.last.names_of(106) == ["use", "main"]
    assert leaks.kind_by_size(result.log)[106] == "definitely lost"


@pytest.mark.targets("amd64")
def test_a_description_of_apr_takes_the_built_in_ones_place():
    roles = {
        "palloc": "alloc(pool,size)",
        "pool_clear": "destroy(pool)",
        "pool_destroy": "destroy(pool)",
        "pool_create_ex": "upkeep()",
    }
    options = [f"--heap-fn=apr_{name}={role}" for name, role in roles.items()]

    result = profile(*options, build("apr_pools.c", "-I/usr/include/apr-1.0", "-lapr-1"))

    assert result.last.by_top_line("apr_pools.c") == {line_of("apr_pools.c", "kept"): 3000}
    assert result.peak.heap == pytest.approx(100 * 1230, abs=10000)


def check_wrappers(result):
    assert result.peak.names_of(20000) == ["os_malloc", "AllocateHeap", "site_inline_a", "main"]
    assert result.peak.names_of(50000) == ["xmalloc", "site_tail_a", "dispatch", "main"]
    assert result.last.heap - 360000 in range(3000)  # A static glibc allocates as it starts.
    assert "Watching the C library's malloc" in result.log


@pytest.mark.quick
def test_a_static_glibc_program(isa):
    check_wrappers(profile(build("wrappers.c", "-static", *isa)))
    lost = leaks.summary(profile(build("one_leak.c", "-static", *isa)).log)
    assert (lost["definitely lost"], lost["indirectly lost"]) == (700, 200)


@pytest.mark.targets("amd64")
def test_a_static_musl_program():
    target.run("musl-gcc", "-g", "-O2", "-static", target.PROGRAMS / "wrappers.c", "-o", "musl")

    check_wrappers(profile("./musl"))


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("linking", [["-static"], []])
def test_musls_thread_local_storage_is_told_from_the_globals_around_it(linking):
    target.run("musl-gcc", "-g", *linking, target.PROGRAMS / "global_and_local.c", "-o", "musl")

    log = target.valgrind("--why=10", "./musl").stderr

    assert leaks.chain(log, "1,001 B") == ["in_data (global)"]
    assert leaks.chain(log, "1,002 B") == ["in_bss (global)"]
    assert leaks.chain(log, "1,003 B") == ["thread 1's thread-local storage"]


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("library", ["jemalloc_pic", "tcmalloc_minimal"])
def test_what_a_static_allocator_maps_outside_its_calls_is_its_own(library):
    result = profile(*EVERYTHING, build("reused_blocks.cpp", "-fno-builtin", f"-l:lib{library}.a"))

    assert leaks.summary(result.log)["definitely lost"] == 1000 * 100
    assert "Beside its heap" not in result.log and "Warning" not in result.log


@pytest.mark.portable
def test_heaps_none_watches_nothing():
    assert profile("--heaps=none", build("wrappers.c", "-static")).peak.heap == 0


@pytest.mark.quick
def test_glibcs_own_malloc_shows_its_fragmentation():
    def rows(answer):
        found = re.findall(r"^([a-z ]+?) +([\d,]+) +[\d,]+$", answer, re.M)
        return {name: leaks.number(mapped) for name, mapped in found}

    with live.start("--heaps=libc", build("service.c"), *live.POLL) as service:
        service.do("cache 10000")
        service.do("leak 1")  # Pins the top of the heap.
        before = rows(service.monitor("memory"))
        assert leaks.chain(service.monitor("why cache"), "3,000,000 B") == ["cached (global)"]
        service.do("drop")
        after = rows(service.monitor("memory"))

    assert before["live blocks"] - after["live blocks"] == 3000000
    assert after["allocator slack"] - before["allocator slack"] == pytest.approx(3e6, rel=0.05)


OWN_CALLS = {
    "jemalloc": ["-DOWN_MALLOC=mallocx", "-DOWN_FREE=dallocx"],
    "tcmalloc": ["-DOWN_MALLOC=tc_malloc", "-DOWN_FREE=tc_free"],
    "mimalloc": ["-DOWN_MALLOC=mi_malloc", "-DOWN_FREE=mi_free"],
}


@pytest.mark.targets("amd64")
@pytest.mark.parametrize(
    "name, library",
    [
        ("jemalloc", "-ljemalloc"),
        ("jemalloc", "-l:libjemalloc_pic.a"),
        ("tcmalloc", "-ltcmalloc_minimal"),
        ("tcmalloc", "-l:libtcmalloc_minimal.a"),
        ("mimalloc", "-lmimalloc"),  # Debian has no static build of it.
    ],
)
def test_malloc_mixed_with_an_allocators_own_calls(name, library):
    result = profile(
        *EVERYTHING, build("mixed_calls.cpp", "-fno-builtin", *OWN_CALLS[name], library)
    )

    own = [held for stack, held in result.last.stacks if stack[0].name == "mix"]
    kinds = leaks.kind_by_size(result.log)
    assert sorted(own) == list(range(1001, 1006))
    assert [kinds[size] for size in range(1001, 1006)] == ["still reachable"] * 4 + [
        "definitely lost"
    ]
    assert f"Watching {name}" in result.log and "Warning" not in result.log


@pytest.mark.portable
def test_mapped_memory_with_no_heap_to_show_for_it_is_reported():
    commands = f"map {40 << 20}\n"

    log = target.valgrind("-q", build("service.c"), "poll", input=commands).stderr
    explained = target.valgrind("-q", "./service", "poll", input=commands + "leak 9000\n").stderr

    assert "--heap-fn" in log and f"from map (service.c:{line_of('service.c', 'map')})" in log
    assert explained == ""
