"""The graph in a profile file, and the questions that it answers later."""

import json
import random
import re
from pathlib import Path

import pytest

from generators import graph_programs
from harness import leaks, live, pprof, report, target
from harness.target import build, place

pytestmark = pytest.mark.once
portable = pytest.mark.portable
on_one_target = pytest.mark.targets("amd64")


def ask(*words, path="profile.lw", **options):
    return report.run(*words, path, **options).stdout


def ask_json(*words, **options):
    return json.loads(ask("--json", *words, **options))


def without_heading(answer):
    return re.sub(r"\AWhy the heap is held .*\n\n", "", answer).strip()


ASKING = """
#include <valgrind/valgrind.h>
int main(int count, char **commands)
{
    static char lines[20][99];
    build();
    /* All at once, since formatting an address can leave it in a register. */
    for (int i = 1; i < count; i++)
        snprintf(lines[i], sizeof lines[i], commands[i], root0[0]);
    wipe_stack();
    for (int i = 1; i < count; i++) {
        VALGRIND_PRINTF("----\\n");
        VALGRIND_PRINTF("%s\\n", lines[i]);
        VALGRIND_MONITOR_COMMAND(lines[i]);
    }
    VALGRIND_PRINTF("----\\n");
}
"""


@pytest.mark.quick
@portable
@pytest.mark.parametrize("seed", range(4))
def test_the_file_and_the_live_process_give_the_same_answers(seed):
    graph = graph_programs.generate(seed, interior_share=seed / 10)
    Path("graph.c").write_text(graph.source(main=ASKING))
    questions = ["why top 1000", "why build", "why %p", "why random 50 3", "retainers 1000"]
    program = build(Path("graph.c").absolute(), "-O1")

    questions += ["who_points_at %p", "why", "ret", "types", "top", "summary", "block %p"]
    questions.append("leak_check full reachable any")

    # Each is given by the same code, so that the registers are alike, once the first has run.
    log = target.valgrind(program, "top", *questions, "profile profile.lw").stderr

    answers = re.sub(r"^(==|\*\*)\d+\1 ?", "", log, flags=re.M).split("----\n")[2:-2]
    assert len(answers) == len(questions)
    for question, live_answer in (answer.split("\n", 1) for answer in answers):
        # A file does not say which thread allocated a block.
        live_answer = live_answer.replace(" by thread 1\n", "\n").strip()
        asked = report.run("--types=no", "ask", "profile.lw", question).stdout
        assert asked.strip() == live_answer != "", question
        if question.startswith(("why ", "retainers", "who")):
            later = ask("--types=no", *question.replace("_", "-").split())
            assert without_heading(later) == live_answer, question


@on_one_target
def test_ask_says_why_a_file_cannot_answer():
    report.record(build("many_walks.c"), "0", "", status=7)
    reasons = {
        "mark": "'mark' is not available: it needs the running process",
        "growth start": "compare two with diff",
        "why growth start": "why --since",
        "sample build": "does not have the contents",
        "snapshot": "leakwalk-report massif",
        "leak_check heuristics none": "--leak-check-heuristics",
        "idle": "--track=use",
        "top 0": "'0' is not a number from 1",
        "t": "'t' is ambiguous",
        "nonsense": "'nonsense' is not a command",
    }

    for question, reason in reasons.items():
        result = report.run("ask", "profile.lw", *question.split(), status=2)
        assert reason in result.stderr and not result.stdout, question
    listed = re.findall(r"^  (\w+)", report.run("ask", "profile.lw").stdout, re.M)
    assert set(listed) == set(
        "help summary top line block leak_check why who_points_at retainers types idle".split()
    )


@portable
def test_json_has_the_answers_of_brute_force():
    graph = graph_programs.generate(5, interior_share=0)
    Path("graph.c").write_text(graph.source())
    report.record(build(Path("graph.c").absolute(), "-O1"))

    retainers = ask_json("retainers", "1000")
    explanations = ask_json("why", "top", "1000")["explanations"]

    assert {row["size"]: row["retains"]["bytes"] for row in retainers["blocks"]} == {
        graph.size(block): size for block in range(graph.count) if (size := graph.retained(block))
    }
    kinds = {
        chain["held"]["bytes"]: chain["kind"] for one in explanations for chain in one["chains"]
    }
    assert {size for size, kind in kinds.items() if kind == "reachable"} == {
        graph.size(block) for block, kind in graph.kinds().items() if kind == "still reachable"
    }
    holder = retainers["blocks"][0]
    pointers = ask_json("who-points-at", holder["address"])
    assert pointers["count"] == sum(graph.size(to) == holder["size"] for _, to, _ in graph.edges)
    assert sum(line["bytes"] for line in ask_json("top", "--lines=1000")["lines"]) == sum(
        map(graph.size, range(graph.count))
    )


@portable
@pytest.mark.parametrize("moment, least, most", [("1M", 1 << 20, 1.1e6), ("peak", 1.8e6, 2.2e6)])
def test_why_at_saves_that_moments_graph(moment, least, most):
    report.record(f"--why-at={moment}", build("rise_and_fall.c"))

    (root,) = ask_json("retainers")["roots"]

    assert least <= root["retains"]["bytes"] == ask_json("why")["heap_bytes"] <= most
    assert report.sites("--measure=live") == {}


def test_a_stripped_array_is_one_root_once_its_symbol_is_known():
    program = build("service.c")
    with live.start(report.take_to_board(program), *live.POLL) as service:
        service.do("cache 50")
        service.monitor("profile profile.lw")

    named = leaks.retained(ask("retainers", "--debug-dir=."))

    assert named["cached (global)"] == 15000
    assert list(leaks.retained(ask("retainers", "--lines=99")).values()).count(300) == 50


@portable
def test_diff_ranks_by_holder_and_files_are_summed():
    line = report.site("service.c", "cache", "cache")
    with live.start(build("service.c"), *live.POLL) as service:
        for name, count in [("a.lw", 10), ("b.lw", 20), ("c.lw", 40)]:
            service.do(f"cache {count}")
            service.monitor(f"profile {name}")

    assert "cached (global) retains 6,000 B more" in ask("diff", "--by=holder", "a.lw", path="b.lw")
    assert report.sites("--measure=live", "a.lw", "b.lw", path="c.lw")[line] == (33000, 110)
    assert report.sites_in(ask("diff", "a.lw", "b.lw", "to", "c.lw", path="c.lw"))[line][1] == 100
    changes = ask_json("diff", "a.lw", path="c.lw")["grew"]
    assert (changes[0]["line"], changes[0]["bytes"]) == (line, 18000)
    assert pprof.top("-unit=B", "-inuse_space", path="a.lw", others=["b.lw"])["cache"][0] == 12000


@on_one_target
@pytest.mark.parametrize("shape, pointers", [("list", 1), ("tree", 1), ("graph", 2)])
def test_the_graph_takes_a_few_bytes_a_block(shape, pointers):
    count = 100000
    program = build(target.SOURCE / "tests" / "bench" / "synthetic.c")

    report.record(program, shape, str(count))

    assert Path("profile.lw").stat().st_size <= count * (12 + 4 * pointers)
    assert ask_json("retainers")["roots"][0]["retains"]["blocks"] == count


@on_one_target
def test_no_contents_are_saved():
    report.record(build("questioned.cpp"), "at once")

    assert b"n" * 8 not in Path("profile.lw").read_bytes()
    assert f"40 B in 1 block from take_note() ({place('questioned.cpp', 'note')})" in ask("why")


@pytest.mark.quick
@on_one_target
def test_a_cut_or_damaged_graph_is_refused():
    report.record(build("measures.c"))
    whole = Path("profile.lw").read_bytes()
    piece = re.search(rb"^data (\d+) .*\n", whole, re.M)
    rng = random.Random(1)

    for offset in rng.sample(range(piece.end(), piece.end() + int(piece[1])), 25):
        flipped = bytes([whole[offset] ^ 1 << rng.randrange(8)])
        Path("cut").write_bytes(whole[:offset])
        Path("damaged").write_bytes(whole[:offset] + flipped + whole[offset + 1 :])

        assert "is truncated" in report.run("why", "cut", status=2).stderr
        assert "damaged" in report.run("why", "damaged", status=2).stderr.split(" ", 2)[2]


@pytest.mark.quick
@on_one_target
def test_what_a_later_release_may_add_is_skipped():
    report.record(build("measures.c"))
    news = b"novelty 1 two\nmeasure novel\nshare 6 1 1\nmeasure live more\n"
    Path("later.lw").write_bytes(Path("profile.lw").read_bytes().replace(b"measure live\n", news))

    for command in "massif", "why":
        assert ask(command, path="later.lw") == ask(command)
