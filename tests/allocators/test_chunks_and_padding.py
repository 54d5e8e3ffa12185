"""Memory that a block's size does not tell of: chunks, padding, and the program's own mappings."""

import re

import pytest

from harness import leaks, live, target
from harness.leaks import EVERYTHING
from harness.massif import profile
from harness.target import build

DESCRIBED = "--heap-fn=pool_get=alloc(pool,size)"


@pytest.mark.portable
@pytest.mark.parametrize(
    "heaps, is_described, source",
    [
        ("auto", True, ""),
        ("libc", True, ""),
        ("auto", False, ""),
        ("libc", False, ""),
        ("auto", True, "mapped"),
    ],
)
def test_a_pools_blocks_go_with_their_chunk(heaps, is_described, source):
    program = build("growing_pool.c", f"-DREQUESTS={int(not is_described)}")
    pool = DESCRIBED if is_described else "--alloc-fn=pool_get"

    result = profile(f"--heaps={heaps}", pool, *EVERYTHING, program, source)

    assert sorted(held for _, held in result.last.stacks) == [64, 101, 102, 1001]
    assert leaks.kind_by_size(result.log) == dict.fromkeys([64, 101, 102, 1001], "still reachable")
    assert "Warning" not in result.log


def test_a_pointer_in_the_usable_bytes_of_glibcs_own_malloc_holds_its_block(isa):
    program = build("usable_bytes.c", "-fno-builtin", *isa)

    result = profile("--heaps=libc", "--heap-admin=0", *EVERYTHING, program)

    kinds = leaks.kind_by_size(result.log)
    assert (kinds[1001], kinds[1024]) == ("still reachable", "definitely lost")
    assert 0 < result.last.extra < 16  # Only one block that was asked about is left.


@pytest.mark.portable
@pytest.mark.parametrize("arguments", [[], ["reserved"]])
def test_the_summary_tells_of_large_mappings(arguments):
    log = profile(build("own_mappings.c"), *arguments).log

    place = target.place("own_mappings.c", "map")
    assert re.search(rf"for itself.*\n.*\n.* {56 << 20:,} B .* from main \({place}\)", log)
    assert "Warning" not in log
    assert target.valgrind("-q", "./own_mappings", *arguments).stderr == ""


@pytest.mark.portable
def test_memory_that_glibc_has_trimmed_is_not_listed():
    with live.start("--heaps=libc", build("trimmed.c")) as service:
        answer = service.monitor("memory")

    rows = dict(re.findall(r"^([a-z ]+?) +([\d,]+) +[\d,]+$", answer, re.M))
    assert leaks.number(rows["own mappings"]) + leaks.number(rows["allocator slack"]) < 1_000_000
