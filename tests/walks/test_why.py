"""Why the rest is still held."""

import re
from pathlib import Path

import pytest

from generators import graph_programs
from harness import callgrind, leaks, live, massif, target
from harness.target import build, line_of, place

BLOB = f"from remember_blob(long) ({place('cache_service.cpp', 'blob')})"
HEADER = {"g_sessions (global)": 1092000, "g_registry (global)": 2248696 + 56}


def check_cache_service(answer):
    links = leaks.chain(answer, f"2,048,000 B in 4,000 blocks {BLOB}, held by")
    assert links[0] == "g_registry (global)"
    assert leaks.chain(answer, "804,000 B in 4,000 blocks")[0] == "g_sessions (global)"
    assert list(leaks.retained(answer))[:2] == ["g_registry (global)", "g_sessions (global)"]
    if target.NAME == "amd64":
        assert HEADER.items() <= leaks.retained(answer).items()
        assert links[1:] == [
            f"-> 56 B from main ({place('cache_service.cpp', 'registry')}), at +0",
            f"-> 40,696 B {BLOB}",
            f"-> 4,000 x 40 B {BLOB}",
        ]


@pytest.mark.quick
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_cache_service_as_it_ends(recorder, level):
    check_cache_service(recorder.run("-q", "--why=3", build("cache_service.cpp", level)).stderr)


@pytest.mark.unemulated
def test_the_cache_service_while_it_runs(recorder):
    with recorder.start(build("cache_service.cpp"), "1000", "live", greeting="round") as service:
        check_cache_service(service.monitor("why top 2") + service.monitor("retainers"))

        service.monitor("mark")
        assert "No line holds more" in service.monitor("why growth")
        assert service.do("") == "round"
        assert leaks.chain(service.monitor("why growth"), "2,048,000 B")[0] == "g_registry (global)"
        assert "g_registry" not in service.monitor("why remember_session")
        assert "No live block has" in service.monitor("why scratch_reply")

        picks = service.monitor("why random 1000 7")
        assert picks == service.monitor("why random 1000 7") != service.monitor("why random 1000 8")
        assert int(picks.split()[0]) == pytest.approx(1000 * 4096000 / 6.8e6, abs=80)

        sample = service.monitor("sample remember_session")
        address = re.search(r"201 B at (\w+) .*\n  (73 ){16} s{16}", sample)[1]
        assert leaks.chain(service.monitor(f"why {address}"), "201 B")[0].startswith("g_sessions+")
        assert re.search(
            r"\+\d+ in \d+ B at .* remember_session", service.monitor(f"who_points_at {address}")
        )
        assert "in no live block" in service.monitor("why 0x10")
        assert "No live block starts with a C++ object" in service.monitor("types")


@pytest.mark.portable
@pytest.mark.parametrize("name", ["tree.ms", "tree.kcg"])
def test_the_retention_file(recorder, name):
    log = recorder.run(f"--retention-file={name}", build("cache_service.cpp")).stderr

    expected = leaks.retained(log)["g_registry (global)"]
    if name.endswith(".ms"):
        roots = massif.read(name, whole_run=False).snapshots[0].root.children
        assert (roots[0].frame.function, roots[0].bytes) == ("g_registry (global)", expected)
    else:
        annotated = callgrind.annotate(name, "--inclusive=yes")
        assert callgrind.costs(annotated, "g_registry")["retB"] == expected


@pytest.mark.quick
@pytest.mark.once
@pytest.mark.portable
@pytest.mark.parametrize("seed", range(10, 18))
def test_retained_sizes_agree_with_brute_force(recorder, seed):
    graph = graph_programs.generate(seed, interior_share=0)
    Path("graph.c").write_text(graph.source())

    log = recorder.run("-q", "--why=1000", build(Path("graph.c").absolute(), "-O1")).stderr

    found = {re.split(" [(B]", holder)[0]: size for holder, size in leaks.retained(log).items()}
    expected = {f"{graph.size(block):,}": graph.retained(block) for block in range(graph.count)}
    expected |= {root: graph.retained(root) for root in graph.roots}
    assert found == {name: size for name, size in expected.items() if size} != {}
    held = sum(graph.size(node) for node in graph.reached(graph.roots) - graph.roots)
    shared = re.search(r"([\d,]+) B in \S+ blocks? shared", log)
    assert leaks.number(shared[1] if shared else "0") == held - sum(
        map(graph.retained, graph.roots)
    )


def test_roots_and_links_are_named(recorder):
    program = build("leaks.cpp", "-fno-builtin")
    fields = ["--read-var-info=yes"] if recorder.has("Valgrind's own options") else []

    log = leaks.plain(recorder.run("-q", "--why=100", *fields, program).stderr)

    frame = ", in hold_on_stack" if recorder.has("Every call") else ""
    assert "thread 2's stack" + frame in leaks.chain(log, "2,001 B")[0]
    assert leaks.chain(log, "2,002 B") == ["thread 2's thread-local storage"]
    assert "in memory mapped by hold_in_mappings" in leaks.chain(log, "2,004 B")[0]
    assert leaks.chain(log, "2,006 B")[0] == "thread 1's thread-local storage"
    assert leaks.chain(log, "2,008 B") == [
        "settings.buffer (global)" if fields else f"settings+{target.WORD} (global)"
    ]
    assert re.search(
        r"2,007 B .*\[by an interior pointer\], possibly lost.*\n +somewhere_inside", log
    )
    assert re.search(r"of class Both from .*\n.* second_base \(global\)", log)
    assert re.search(r"2,009 B .* lost: no root reaches it", log)

    cycle = re.search(r"hang on 3 lost cycles of\n((?:  .*\n)*)", leaks.plain(log))[1]
    assert cycle.count("of class Partner") == 2 and cycle.endswith("-> back to the first\n")
    assert all(f"leaks.cpp:{line_of('leaks.cpp', tag)})" in cycle for tag in ("first", "second"))


def test_a_stripped_root_is_named_by_object_and_offset(recorder):
    program = build("leaks.cpp", "-fno-builtin")
    symbols = target.run(target.binutil("nm"), program).stdout
    target.run(target.binutil("strip"), program)

    log = recorder.run("-q", "--why=100", program).stderr

    address = int(re.search(r"(\w+) B settings", symbols)[1], 16) + target.WORD
    assert leaks.chain(log, "2,008 B") == [f"leaks+{address:#x} (global)"]


@pytest.mark.portable
@pytest.mark.parametrize(
    "moment, least, most", [("1M", 1 << 20, 1.01 * 2**20), ("peak", 1.8e6, 2.2e6)]
)
def test_why_at_a_size_and_near_the_peak(recorder, moment, least, most):
    log = recorder.run("-q", f"--why-at={moment}", build("rise_and_fall.c")).stderr

    (size,) = re.findall(r"Why the heap is held .* at ([\d,]+) B", log)
    assert least <= leaks.number(size) <= most
    assert "lost" not in log
    root, table = leaks.chain(log, re.search(r"[\d,]+00 B in", log)[0])
    assert root == "table (global)" and f":{line_of('rise_and_fall.c', 'table')})" in table


@pytest.mark.portable
def test_an_empty_answer_says_why(recorder):
    log = recorder.run("-q", "--why-at=1G", build("rise_and_fall.c")).stderr

    assert "never reached --why-at" in log and "Nothing is live" in log


@pytest.mark.quick
def test_a_killed_process_is_explained_too(recorder):
    with recorder.start("--why=2", build("service.c"), *live.POLL) as service:
        service.do("cache 1000")
        service.process.terminate()
        service.process.wait(target.TIMEOUT)

        assert leaks.chain(service.log, "300,000 B in 1,000 blocks") == ["cached (global)"]


@pytest.mark.unemulated
@pytest.mark.needs("gdb and memcheck.h")
def test_at_a_breakpoint_in_a_threaded_program_with_unreadable_pages():
    program = build("leaks.cpp", "-fno-builtin")
    monitors = ["types", "why hold_on_stack", "leak_check summary any", "retainers 3"]

    answer = live.debug(program, ["break exit", "continue", *(f"monitor {m}" for m in monitors)])

    assert re.search(r"in 6 blocks of class Partner\n", answer)
    assert re.search(r"in 1 block of class Both\n", answer)
    assert "thread 2's stack, in hold_on_stack" in answer
    assert leaks.summary(answer)["indirectly lost"] > 1000  # A stale register may hold a cycle.
