"""What leaked. Memcheck is the peer, where it runs."""

import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

from generators import graph_programs
from harness import callgrind, leaks, live, report, target
from harness.leaks import EVERYTHING, PEERS, TOOLS
from harness.target import build, line_of, valgrind

REACHABLE, POSSIBLE, DEFINITE = "still reachable", "possibly lost", "definitely lost"


@pytest.mark.quick
@pytest.mark.parametrize("seed", range(2 if target.EMULATOR else 6))
def test_kinds_in_a_random_graph(recorder, seed):
    graph = graph_programs.generate(seed, interior_share=0.2)
    Path("graph.c").write_text(graph.source())
    program = build(Path("graph.c").absolute(), "-O1")
    truth = {graph.size(block): kind for block, kind in graph.kinds().items()}
    in_cycles = {size for size, kind in truth.items() if kind.startswith("cycle")}

    ours = recorder.run(*EVERYTHING, program).stderr
    peers = [valgrind(*EVERYTHING, program, tool=peer).stderr for peer in PEERS]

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
def test_every_kind_of_root_and_pointer(recorder, isa):
    program = build("leaks.cpp", "-fno-builtin", *isa)
    array, both = 2100 + (8 if target.NAME == "arm" else target.WORD), 7104 + 2 * target.WORD

    log = recorder.run(*EVERYTHING, program).stderr

    kinds = leaks.kind_by_size(log)
    assert {kinds[size] for size in (2001, 2002, 2004, 2005, 2006, 2008, array, both)} == {
        REACHABLE
    }
    assert kinds[2007] == POSSIBLE
    assert {kinds[size] for size in (2003, 2009, 2560)} == {DEFINITE}
    assert [r.kind for r in leaks.records(log) if r.direct == 2048] == [DEFINITE] * 2
    assert len(re.findall("hang on 3 lost cycles of", log)) == 1


@pytest.mark.portable
def test_heuristics_can_be_turned_off(recorder):
    log = recorder.run(*EVERYTHING, "--leak-check-heuristics=none", build("leaks.cpp")).stderr

    assert leaks.kind_by_size(log)[7104 + 2 * target.WORD] == POSSIBLE


def test_the_libraries_own_blocks_stay_in_the_profile_and_out_of_the_leaks(recorder):
    result = recorder.profile(build("failed_new.cpp"))

    assert any("libstdc++" in stack[0].object for stack, _ in result.last.stacks)
    assert leaks.summary(result.log)[REACHABLE] == 0


@pytest.mark.portable
@pytest.mark.parametrize(
    "options, status, kinds",
    [
        ([], 9, [DEFINITE] * 3),
        (["--leak-check=summary"], 0, []),
        (["--leak-check=full"], 9, [DEFINITE] * 3),
        (["--leak-check=full", "--errors-for-leak-kinds=none"], 0, [DEFINITE] * 3),
        (["--leak-check=full", "--show-leak-kinds=indirect"], 9, ["indirectly lost"]),
    ],
)
def test_what_is_shown_and_what_is_an_error(recorder, options, status, kinds):
    log = recorder.record("--error-exitcode=9", *options, build("one_leak.c"), status=status).log

    assert [record.kind for record in leaks.records(log)] == kinds
    assert (leaks.summary(log)[DEFINITE], leaks.summary(log)["indirectly lost"]) == (700, 200)
    assert leaks.summary(report.run("leaks", "profile.lw", status=1).stdout) == leaks.summary(log)


@pytest.mark.portable
def test_ignored_blocks_are_in_no_record_or_total(recorder):
    options = ["--error-exitcode=9", "--errors-for-leak-kinds=indirect", "--ignore-fn=lose_list"]

    log = recorder.run(*EVERYTHING, *options, build("one_leak.c")).stderr

    assert [record.total for record in leaks.records(log)] == [200, 400]
    assert sum(leaks.summary(log).values()) == 600


@pytest.mark.portable
def test_no_leak_check(recorder):
    assert "LEAK SUMMARY" not in recorder.run("--leak-check=no", build("one_leak.c")).stderr


@pytest.mark.portable
@pytest.mark.parametrize("author", TOOLS)
def test_generated_suppressions_apply(recorder, author):
    program = build("one_leak.c")
    log = valgrind(*EVERYTHING, "--gen-suppressions=all", program, tool=author).stderr
    entries = leaks.suppressions(log)
    others = "{\nx\nMemcheck:Param\nwrite(buf)\nfun:f\n}\n{\ny\nMemcheck:Addr4\nfun:g\n}\n"
    Path("all.supp").write_bytes((others + "".join(entries)).replace("\n", "\r\n").encode())
    Path("one.supp").write_text("{\nz\nMemcheck:Leak\nfun:malloc\n...\nfun:main\n}\n")

    every = recorder.run(
        *EVERYTHING, "--error-exitcode=9", "--suppressions=all.supp", program
    ).stderr
    one = recorder.run("--suppressions=one.supp", program).stderr

    assert len(entries) == 4
    assert leaks.summary(every)["suppressed"] == 900
    assert leaks.summary(one)["suppressed"] >= 300 and leaks.summary(one)[DEFINITE] >= 400


@pytest.mark.portable
@pytest.mark.needs("Valgrind's own options")
def test_xml_is_well_formed_whatever_the_names(recorder):
    for source, size, line in [
        ("one_leak.c", "300", line_of("one_leak.c", "list")),
        ("odd_names.c", "9001", line_of("odd_names.c", "odd")),
    ]:
        recorder.run("--xml=yes", "--xml-file=out.xml", build(source))

        errors = ElementTree.parse("out.xml").findall("error")
        (error,) = [e for e in errors if e.findtext("xwhat/leakedbytes") == size]
        assert error.findtext("kind") == "Leak_DefinitelyLost"
        assert error.findtext("stack/frame[2]/line") == str(line)


@pytest.mark.portable
def test_leaks_as_an_execution_tree(recorder):
    recorder.run("--xtree-leak=yes", build("one_leak.c"))

    costs = callgrind.costs(callgrind.annotate(*Path().glob("xtleak.kcg.*")), ":lose_list")

    assert (costs["DB"], costs["DBk"], costs["IB"], costs["DIB"], costs["RB"]) == (
        300,
        1,
        200,
        200,
        0,
    )


def test_leak_check_on_a_live_process(recorder):
    with recorder.start(build("service.c"), *live.POLL) as service:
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


def test_a_constant_that_looks_like_a_pointer_holds_nothing(recorder):
    def run_at_fixed_addresses(constant):
        program = build("constant.c", f"-DVARIANT={constant}UL")
        return target.run("setarch", "--addr-no-randomize", *recorder.command(program))

    address = run_at_fixed_addresses(1).stdout.strip()

    result = run_at_fixed_addresses(address)

    assert result.stdout.strip() == address
    assert leaks.summary(result.stderr)["definitely lost"] == 1234
