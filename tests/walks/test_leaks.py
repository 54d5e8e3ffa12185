"""What leaked. Memcheck is the peer, where it runs."""

import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

from generators import graph_programs
from harness import callgrind, leaks, live, target
from harness.leaks import EVERYTHING, TOOLS
from harness.massif import profile
from harness.target import build, line_of, valgrind

REACHABLE, POSSIBLE, DEFINITE = "still reachable", "possibly lost", "definitely lost"


@pytest.mark.quick
@pytest.mark.parametrize("seed", range(2 if target.EMULATOR else 6))
def test_kinds_in_a_random_graph(seed):
    graph = graph_programs.generate(seed, interior_share=0.2)
    Path("graph.c").write_text(graph.source())
    program = build(Path("graph.c").absolute(), "-O1")
    truth = {graph.size(block): kind for block, kind in graph.kinds().items()}
    in_cycles = {size for size, kind in truth.items() if kind.startswith("cycle")}

    ours, *peers = (valgrind(*EVERYTHING, program, tool=tool).stderr for tool in TOOLS)

    found = leaks.kind_by_size(ours)
    assert len(set(truth.values())) >= 4
    assert {size for size in truth if found[size] != truth[size]} == in_cycles
    heads = Counter(truth[size] for size in in_cycles if found[size] == DEFINITE)
    assert heads == Counter({truth[size] for size in in_cycles})
    lost = sum(size for size, kind in found.items() if kind in (DEFINITE, "indirectly lost"))
    assert sum(record.total for record in leaks.records(ours) if record.kind == DEFINITE) == lost
    # Which block of a lost cycle memcheck calls definitely lost depends on their addresses.
    for theirs in map(leaks.kind_by_size, peers):
        for block in range(graph.count):
            size = graph.size(block)
            if {found[size], theirs[size]} == {DEFINITE, "indirectly lost"}:
                assert any(
                    block in graph.reached({other}) for other in graph.reached({block}) - {block}
                )
            else:
                assert found[size] == theirs[size]


@pytest.mark.quick
def test_every_kind_of_root_and_pointer(isa):
    program = build("leaks.cpp", "-fno-builtin", *isa)
    array, both = 2100 + (8 if target.NAME == "arm" else target.WORD), 7104 + 2 * target.WORD

    log = valgrind(*EVERYTHING, program).stderr

    kinds = leaks.kind_by_size(log)
    assert {kinds[size] for size in (2001, 2002, 2004, 2005, 2006, 2008, array, both)} == {
        REACHABLE
    }
    assert kinds[2007] == POSSIBLE
    assert {kinds[size] for size in (2003, 2009, 2560)} == {DEFINITE}
    assert [r.kind for r in leaks.records(log) if r.direct == 2048] == [DEFINITE] * 2
    assert len(re.findall("hang on 3 lost cycles of", log)) == 1


@pytest.mark.portable
def test_heuristics_can_be_turned_off():
    log = valgrind(*EVERYTHING, "--leak-check-heuristics=none", build("leaks.cpp")).stderr

    assert leaks.kind_by_size(log)[7104 + 2 * target.WORD] == POSSIBLE


def test_the_libraries_own_blocks_stay_in_the_profile_and_out_of_the_leaks():
    result = profile(build("failed_new.cpp"))

    assert any("libstdc++" in stack[0].object for stack, _ in result.last.stacks)
    assert leaks.summary(result.log)[REACHABLE] == 0


@pytest.mark.portable
@pytest.mark.parametrize(
    "options, status, kinds",
    [
        ([], 0, []),
        (["--leak-check=full"], 9, [DEFINITE] * 3),
        (["--leak-check=full", "--errors-for-leak-kinds=none"], 0, [DEFINITE] * 3),
        (["--leak-check=full", "--show-leak-kinds=indirect"], 9, ["indirectly lost"]),
    ],
)
def test_what_is_shown_and_what_is_an_error(options, status, kinds):
    log = valgrind("--error-exitcode=9", *options, build("one_leak.c"), status=status).stderr

    assert [record.kind for record in leaks.records(log)] == kinds
    assert (leaks.summary(log)[DEFINITE], leaks.summary(log)["indirectly lost"]) == (700, 200)


@pytest.mark.portable
def test_ignored_blocks_are_in_no_record_or_total():
    options = ["--error-exitcode=9", "--errors-for-leak-kinds=indirect", "--ignore-fn=lose_list"]

    log = valgrind(*EVERYTHING, *options, build("one_leak.c")).stderr

    assert [record.total for record in leaks.records(log)] == [200, 400]
    assert sum(leaks.summary(log).values()) == 600


@pytest.mark.portable
def test_no_leak_check():
    assert "LEAK SUMMARY" not in valgrind("--leak-check=no", build("one_leak.c")).stderr


@pytest.mark.portable
@pytest.mark.parametrize("author", TOOLS)
def test_generated_suppressions_apply(author):
    program = build("one_leak.c")
    log = valgrind(*EVERYTHING, "--gen-suppressions=all", program, tool=author).stderr
    entries = leaks.suppressions(log)
    others = "{\nx\nMemcheck:Param\nwrite(buf)\nfun:f\n}\n{\ny\nMemcheck:Addr4\nfun:g\n}\n"
    Path("all.supp").write_bytes((others + "".join(entries)).replace("\n", "\r\n").encode())
    Path("one.supp").write_text("{\nz\nMemcheck:Leak\nfun:malloc\n...\nfun:main\n}\n")

    every = valgrind(*EVERYTHING, "--error-exitcode=9", "--suppressions=all.supp", program).stderr
    one = valgrind("--suppressions=one.supp", program).stderr

    assert len(entries) == 4
    assert leaks.summary(every)["suppressed"] == 900
    assert leaks.summary(one)["suppressed"] >= 300 and leaks.summary(one)[DEFINITE] >= 400


@pytest.mark.portable
def test_xml_is_well_formed_whatever_the_names():
    for source, size, line in [
        ("one_leak.c", "300", line_of("one_leak.c", "list")),
        ("odd_names.c", "9001", line_of("odd_names.c", "odd")),
    ]:
        valgrind("--xml=yes", "--xml-file=out.xml", build(source))

        errors = ElementTree.parse("out.xml").findall("error")
        (error,) = [e for e in errors if e.findtext("xwhat/leakedbytes") == size]
        assert error.findtext("kind") == "Leak_DefinitelyLost"
        assert error.findtext("stack/frame[2]/line") == str(line)


@pytest.mark.portable
def test_leaks_as_an_execution_tree():
    valgrind("--xtree-leak=yes", build("one_leak.c"))

    costs = callgrind.costs(callgrind.annotate(*Path().glob("xtleak.kcg.*")), ":lose_list")

    assert (costs["DB"], costs["DBk"], costs["IB"], costs["DIB"], costs["RB"]) == (
        300,
        1,
        200,
        200,
        0,
    )


def test_leak_check_on_a_live_process():
    with live.start(build("service.c"), *live.POLL) as service:
        service.do("leak 10")
        service.do("cache 5")
        service.do("churn 0")  # Overwrites the last address that it printed.
        first = service.monitor("leak_check full reachable any")
        unchanged = service.monitor("leak_check")
        service.do("leak 3")
        service.do("drop")
        increased = service.monitor("leak_check full definiteleak increased")
        service.do("cache 2")
        service.monitor("leak_check summary")
        service.do("drop")
        changed = service.monitor("leak_check kinds reachable changed")

        assert leaks.kind_by_size(first)[1500] == REACHABLE
        assert any(r.kind == DEFINITE and r.blocks >= 9 for r in leaks.records(first))
        assert "loss record" not in unchanged
        assert re.search(
            r"\(\+[234],000\) bytes in \d+ \(\+[234]\) blocks are definitely", increased
        )
        assert "0 (-600) bytes in 0 (-2) blocks are still reachable" in changed
        assert service.monitor("leak_check fuller").startswith(live.ERROR_PREFIX)


def test_a_constant_that_looks_like_a_pointer_holds_nothing():
    address = valgrind("-q", build("constant.c", "-DVARIANT=1")).stdout.strip()

    result = valgrind(build("constant.c", f"-DVARIANT={address}UL"))

    assert result.stdout.strip() == address
    assert leaks.summary(result.stderr)["definitely lost"] == 1234
