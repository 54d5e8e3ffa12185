"""--track=refs. Each program says at its top what it never releases."""

import itertools
import re
from collections import Counter
from pathlib import Path

import pytest

from generators import count_programs
from harness import leaks, report, target
from harness.languages import compile_pascal, compile_rust, gobject_flags
from harness.target import place

CLUE = re.compile(
    r"Never released: (?P<count>[\d,]+) references? .*?"
    r"(?:\((?P<place>[\w.]+:(?P<line>\d+))\))?(?: \[likely\])?$",
    re.M,
)
BUILDS = [
    ("gcc", "-O2"),
    pytest.param("clang", "-O0", marks=pytest.mark.portable),
    pytest.param("gcc", "-O0", marks=pytest.mark.long),
    pytest.param("clang", "-O2", marks=pytest.mark.long),
]


def tracked(*arguments, **options):
    run = target.valgrind("--track=refs", "--massif-out-file=/dev/null", *arguments, **options)
    return leaks.plain(run.stderr)


def never_released(log):
    """Chains and loss records may both give a line, each for some of its blocks."""
    found = {}
    for clue in CLUE.finditer(log):
        where = clue["place"] or clue[0]
        found[where] = max(found.get(where, 0), leaks.number(clue["count"]))
    return found


def hundred_each(source, *tags):
    return {place(source, tag): 100 for tag in tags}


@pytest.mark.parametrize("family, level", BUILDS)
def test_hand_written_counts(family, level, isa):
    flags = target.runnable(family, level, isa)
    log = tracked("--why=20", target.build("counted.c", level, *flags, family=family))

    taken = "borrow", "shelve", "work", "consult"
    assert never_released(log) == hundred_each("counted.c", *taken, "plain_new")
    assert f"came with the allocation in plain_new ({place('counted.c', 'plain_new')})" in log
    for function, tag in (("borrow", "borrow_end"), ("clear_shelf",) * 2, ("use_plain",) * 2):
        assert f"Others like them are released in {function} ({place('counted.c', tag)})" in log


@pytest.mark.targets("amd64", "x86")
@pytest.mark.parametrize("family, level", BUILDS)
def test_lengths_and_rightly_held_references_get_no_answer(family, level):
    program = target.build("counted.c", level, family=family)
    log = tracked("--why=20", *leaks.EVERYTHING, program, "healthy")

    assert leaks.summary(log)["definitely lost"] > 0
    assert "released" not in log


@pytest.mark.targets("amd64")
def test_the_report_names_the_lines_of_a_stripped_program():
    program = target.build("counted.c", "-Wl,--build-id")
    target.run("objcopy", "--only-keep-debug", program, "counted.debug")
    target.run("objcopy", "--strip-all", "--add-gnu-debuglink=counted.debug", program)
    Path("counted.debug").rename("hidden")
    assert "counted.c" not in tracked("--profile-file=out.lw", program)
    Path("hidden").rename("counted.debug")

    found = never_released(report.run("leaks", "out.lw", status=1).stdout)

    assert hundred_each("counted.c", "borrow", "shelve", "plain_new").items() <= found.items()


@pytest.mark.parametrize(
    "family, level, threads",
    [pytest.param("gcc", "-O2", [], marks=pytest.mark.portable)]
    + [
        pytest.param(family, level, threads, marks=pytest.mark.long)
        for family in ("gcc", "clang")
        for level in ("-O0", "-O2")
        for threads in ([], ["threads"])
        if (family, level, threads) != ("gcc", "-O2", [])
    ],
)
def test_shared_ptr(family, level, threads):
    log = tracked("--why=20", target.build("counted.cpp", level, family=family), *threads)

    assert never_released(log) == hundred_each("counted.cpp", "retry", "knot")


@pytest.mark.targets("amd64", "arm")
def test_gobject():
    log = tracked(target.build("counted_gobjects.c", *gobject_flags()))

    assert never_released(log) == hundred_each("counted_gobjects.c", "audit")


@pytest.mark.targets("amd64", "arm")
@pytest.mark.parametrize("level", [pytest.param(0, marks=pytest.mark.portable), 2])
def test_rc_and_arc(level):
    log = tracked(compile_rust("counted.rs", level))

    assert never_released(log) == hundred_each("counted.rs", "tie", "export")


@pytest.mark.portable
def test_pascals_strings_and_interfaces():
    log = tracked(compile_pascal("counted", "-O2", "-gw"))

    assert never_released(log) == hundred_each("counted.pas", "text", "thing")


@pytest.mark.once
@pytest.mark.targets("amd64")
def test_cpython():
    flags = target.run("/usr/bin/python3-config", "--includes").stdout.split()
    target.build("counted_module.c", "-shared", "-fPIC", *flags, output="counted_module.so")
    script = (
        "import counted_module as m\nfor n in range(300):\n"
        " m.measure('%300d' % n, n % 3 == 0); m.hash(b'%400d' % n, n % 3 == 0)"
    )

    log = tracked("--why=12", "/usr/bin/python3", "-Sc", script)

    # One of the interpreter's caches may still point at the last.
    assert never_released(log) == pytest.approx(
        hundred_each("counted_module.c", "measure", "hash"), abs=1
    )


@pytest.mark.portable
def test_a_count_that_cannot_be_found_can_be_described():
    program = target.build("counted_apart.c")
    roles = "--heap-fn=hold=ref(ptr)", "--heap-fn=drop=unref(_,ptr)"

    assert never_released(tracked(program)) == {}
    assert never_released(tracked(*roles, program)) == hundred_each("counted_apart.c", "inspect")
    assert "--track=refs" in target.valgrind(*roles, program, status=1).stderr


def judge(seed, scenes, family, *flags):
    """Gives each scene with "right", "wrong", "missed" or, if it has no mistake, "quiet"."""
    source, written = count_programs.generate(seed, scenes, 0.75)
    Path("random.c").write_text(source)
    program = target.build(Path("random.c").absolute(), *flags, "-w", family=family)
    run = target.valgrind(
        "--track=refs", "--why=0", "--leak-check=full", "--massif-out-file=/dev/null", program
    )
    made = {name: int(count) for name, count in map(str.split, run.stdout.splitlines())}
    in_records = re.findall("^ Never .*", leaks.plain(run.stderr), re.M)
    clues = [clue for clue in map(CLUE.search, in_records) if clue["line"]]
    for scene in written:
        own = [clue for clue in clues if int(clue["line"]) in scene.lines]
        count = sum(leaks.number(clue["count"]) for clue in own)
        if count > made[scene.name] or any(int(clue["line"]) not in scene.blamed for clue in own):
            yield scene, "wrong"
        else:
            yield scene, "right" if own else "missed" if made[scene.name] else "quiet"


def expect_right_answers(verdicts):
    with_mistakes = [verdict for _, verdict in verdicts if verdict != "quiet"]
    others = [(v, scene.name, scene.summary) for scene, v in verdicts if v in ("wrong", "missed")]

    assert not [scene for scene, verdict in verdicts if verdict == "wrong" and not scene.blamed]
    assert with_mistakes.count("right") >= 0.95 * len(with_mistakes) > 0, others
    assert with_mistakes.count("wrong") <= 0.01 * len(with_mistakes), others


@pytest.mark.targets("amd64", "x86")
def test_random_programs():
    expect_right_answers([*judge(1, 30, "gcc", "-O2"), *judge(2, 30, "clang", "-O0")])


@pytest.mark.targets("arm")
def test_a_release_that_is_a_conditional_store_is_a_step():
    verdicts = judge(103, 30, "clang", "-O2", "-marm")

    conditional = [
        v for scene, v in verdicts if scene.summary.startswith("APART static, o->count >")
    ]
    assert "right" in conditional and set(conditional) <= {"right", "quiet"}


@pytest.mark.long
def test_many_random_programs(isa, record_property):
    verdicts = []
    for seed, build in enumerate(itertools.product(["gcc", "clang"], ["-O0", "-O2"])):
        verdicts += judge(100 + seed, 100, *build, *target.runnable(*build, isa))
    record_property("score", dict(Counter(verdict for _, verdict in verdicts)))
    expect_right_answers(verdicts)


OWED = re.compile(
    r"^ Lost in (\w+).* \(([\w.]+:\d+)\): (.*) \(([\d,]+) references?\) \[(sure|likely)\]$"
)
GIVEN, GOT, REMOVED = "was handed", "left without releasing", "dropped a stored pointer"


def first_answers(log):
    """By the size of the lost blocks."""
    answers = {}
    for text in log.split("\n\n"):
        for record in leaks.records(text + "\n")[:1]:
            first = re.search("^ (?:Lost|Never) .*", text, re.M)
            answers[record.direct // record.blocks] = first[0] if first else ""
    return answers


def fully_tracked(*arguments):
    options = "--track=all", "--why=0", "--leak-check=full", "--massif-out-file=/dev/null"
    return leaks.plain(target.valgrind(*options, *arguments).stderr)


def assert_owes(answer, source, function, tag, how, references):
    """Optimised code may have no instruction of a return's own, so its condition will do."""
    owed = OWED.match(answer)
    tags = [tag] + [f"{tag}_if"] * (f"@{tag}_if" in (target.PROGRAMS / source).read_text())

    assert owed and owed[1] == function and how in owed[3], answer
    assert owed[2] in [place(source, each) for each in tags], answer
    assert leaks.number(owed[4]) == references, answer


# For ARM, clang makes the load and the test of a count conditional.
@pytest.mark.parametrize(
    "family, level", [*BUILDS[:3], ("clang", "-O2") if target.NAME == "arm" else BUILDS[3]]
)
def test_who_owed_the_release(family, level, isa):
    flags = target.runnable(family, level, isa)
    answers = first_answers(fully_tracked(target.build("owed.c", level, *flags, family=family)))

    for size, *expected in [
        (100, "consume", "argument", GIVEN, 25),
        (200, "use_result", "result", GOT, 25),
        (300, "pack", "extra", GOT, 25),
        (400, "empty", "removal", REMOVED, 25),
        (500, "visit", "ring", GOT, 25),
        (600, "keep", "once", GIVEN, 1),
    ]:
        assert_owes(answers[size], "owed.c", *expected)


@pytest.mark.portable
@pytest.mark.parametrize("family, level", BUILDS[:2])
def test_only_the_function_that_lost_a_list_owes_a_release(family, level):
    log = fully_tracked(target.build("owed.c", level, family=family), "healthy")

    assert list(first_answers(log)) == [700]
    assert re.findall(r"^ Lost in (\w+).* references?\)", log, re.M) == ["lose_a_list"], log


@pytest.mark.once
@pytest.mark.targets("amd64")
def test_who_owed_the_release_of_a_python_object():
    flags = target.run("/usr/bin/python3-config", "--includes").stdout.split()
    target.build("counted_module.c", "-shared", "-fPIC", *flags, output="counted_module.so")
    script = "import counted_module as m\nfor n in range(300): m.width(n, n % 3 == 0)"

    log = fully_tracked("--why=12", "/usr/bin/python3", "-Sc", script)

    answer = re.search(r"(Lost in|Never released).*", log)
    assert answer, log
    assert_owes(f" {answer[0]}", "counted_module.c", "width", "width", GOT, 100)
