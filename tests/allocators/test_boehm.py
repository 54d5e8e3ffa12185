"""The Boehm collector. The answers are in boehm.c's header, and in the collector's own marks."""

import os
import re

import pytest

from harness import leaks, live, target
from harness.massif import profile
from harness.target import build, line_of, place

ROOT = target.BUILD.parent / f"sysroot-{target.NAME}"
NODE = 48 + 2 * target.WORD
# Under qemu-user, Valgrind cannot end a process whose marker threads are asleep.
ENVIRONMENT = {**os.environ, **({"GC_MARKERS": "1"} if target.EMULATOR else {})}


def build_with_collector(source):
    libraries = list(ROOT.glob("usr/lib/*/libgc.so.1"))
    flags = [f"-Wl,-rpath,{path.parent}" for path in libraries]
    return build(source, *flags, *(libraries or ["-lgc"]))


@pytest.mark.parametrize("threads", [1, 4])
def test_what_is_live_and_why(threads):
    arguments = ["threads"] if threads > 1 else []

    result = profile("--why=3", build_with_collector("boehm.c"), *arguments, env=ENVIRONMENT)

    lines = result.last.by_top_line("boehm.c")
    # A stale word may pin a little of the garbage.
    assert lines.pop(line_of("boehm.c", "garbage"), 0) < 50 * 1000
    sizes = {"node": 1000 * NODE, "payload": 500000, "grown": 50000}
    assert lines == {line_of("boehm.c", tag): threads * size for tag, size in sizes.items()}
    # On a 32-bit target a count in the loader can look like a pointer to one of them.
    shown = (f"{threads * 500000 - stray:,} B in" for stray in (0, 500))
    root, nodes = leaks.chain(result.log, next(filter(lambda s: f"== {s}" in result.log, shown)))
    assert root == "g_lists (global)"
    site = f"grow_retained_list ({place('boehm.c', 'node')})"
    assert nodes == f"-> {threads * 1000:,} x {NODE} B from {site}"
    assert leaks.summary(result.log)["definitely lost"] == 0


@pytest.mark.quick
def test_live_blocks_are_the_marked_ones():
    result = profile(
        "--sanity-level=2", "--why=9", build_with_collector("boehm_marks.c"), env=ENVIRONMENT
    )

    marked, batched = map(int, result.stdout.split())
    lines = result.last.by_top_line("boehm_marks.c")
    assert 1100 <= marked < 1200
    assert lines[line_of("boehm_marks.c", "make")] == 48 * marked
    assert lines[line_of("boehm_marks.c", "batch")] == 200 * batched > 200
    assert leaks.retained(result.log)["atomic (global)"] == 3000 * target.WORD  # Only itself.


@pytest.mark.targets("amd64")
def test_why_random_and_why_top_through_gdb():
    commands = ["break exit", "continue", "monitor why random 50", "monitor why top 1"]

    answer = live.debug(build_with_collector("boehm.c"), commands)

    for heading in (re.search(r"\d+ of 50 picks", answer)[0], "500,000 B in 1,000 blocks"):
        root, nodes = leaks.chain(answer, heading)
        assert root == "g_lists (global)" and "x 64 B from grow_retained_list" in nodes


@pytest.mark.targets("amd64")
def test_guile():
    script = "(define kept (make-vector 1000000 0)) (do ((i 0 (1+ i))) ((= i 300)) "
    script += "(make-vector 100000 0)) (gc) (display (vector-length kept))"

    result = profile("--threshold=1", "guile-3.0", "--no-auto-compile", "-c", script)

    assert result.stdout == "1000000"
    assert 8e6 < result.last.heap < 16e6  # It allocated 248 MB.
    assert result.last.root.children[0].bytes >= 8e6
    assert "libguile" in result.last.root.children[0].frame.object
