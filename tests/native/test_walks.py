"""A walk from outside finds what is lost, and nothing else."""

import pytest

from harness import leaks, recorder, report, target

pytestmark = pytest.mark.once

SOURCE = "subtle_roots.c"


def expect_the_planted_blocks(*command):
    log = recorder.run(*leaks.EVERYTHING, *command).stderr
    assert leaks.summary(log)["definitely lost"] == 22220
    assert leaks.kind_by_size(log)[11110] == "still reachable"


@pytest.mark.parametrize(
    "case",
    [
        "kept_from_children",
        "variables_of_a_joined_thread",
        "split_heap_of_a_thread",
        "guard_inside_a_mapping",
    ],
)
def test_subtle_roots(case):
    expect_the_planted_blocks(target.build(SOURCE), case)


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("case", ["lose_and_keep", "other_entries"])
@pytest.mark.parametrize("allocator", ["c", "jemalloc", "tcmalloc_minimal", "mimalloc"])
def test_every_allocators_entries_are_seen(allocator, case):
    expect_the_planted_blocks(target.build(SOURCE, "-Wl,--no-as-needed", f"-l{allocator}"), case)


@pytest.mark.targets("amd64")
def test_a_traced_program_is_told_if_its_new_is_not_seen():
    program = target.build("cache_service.cpp", "-Wl,--no-as-needed", "-ljemalloc")
    assert "new are not seen" in recorder.run("--trace-children=yes", "env", program).stderr
    assert "Warning" not in recorder.run(program).stderr


@pytest.mark.unemulated
def test_the_less_usual_ways_to_open_and_join_are_seen():
    recorder.run(target.build(SOURCE, "-D_FORTIFY_SOURCE=2"), "other_resources")
    for measure, start in [("descriptors", "20 descriptors"), ("unjoined", "10 threads")]:
        assert report.run("top", f"--measure={measure}", "profile.lw").stdout.startswith(start)


@pytest.mark.unemulated
@pytest.mark.parametrize(
    "blocks, walks",
    [(20_000, 20), (300_000, 2), pytest.param(300_000, 100, marks=pytest.mark.long)],
    ids=["copied", "running", "running 100 times"],
)
def test_pointers_that_move_during_a_walk_lose_nothing(blocks, walks):
    result = recorder.run(target.build("shuffled_heap.c"), str(blocks), str(walks), timeout=1800)
    for walk in range(1, walks + 1):
        lost = report.sites("--measure=leaked", path=f"profile.lw.{walk}")
        assert list(lost.values()) == [(4321, 1)], result.stderr
    _, before, gained = map(float, result.stdout.split())
    assert gained < before / 10 + 1024
