"""Random programs that know their own mistakes. --long runs the whole matrix."""

from collections import Counter
from itertools import product
from pathlib import Path

from generators import loss_programs
from harness import clues, target


def judge(family, level, seed, score, misses):
    program = loss_programs.generate(seed)
    Path("random.c").write_text(program.source)
    built = target.build(Path("random.c").absolute(), level, "-w", family=family)
    options = ["-q", "--track=pointers", "--why=0", built]

    for loss in clues.losses(target.valgrind(*options).stderr):
        is_right = loss.function == program.culprits.get(loss.size)
        score["right" if is_right else "wrong" if loss.function else "not known"] += loss.blocks
        misses += [] if is_right else [(family, level, seed, program.culprits.get(loss.size), loss)]
    score["planted"] += len(program.culprits) * loss_programs.ROUNDS // 2
    if not target.EMULATOR:
        assert "Lost " not in target.valgrind(*options, "no mistakes").stderr


def test_the_function_with_the_mistake_is_named(request, record_property):
    cases = [("gcc", "-O2", 1), ("clang", "-O0", 2)]
    if request.config.getoption("long"):
        cases = product(["gcc", "clang"], ["-O0", "-O1", "-O2", "-Os"], range(100, 102))
    score, misses = Counter(), []

    for case in cases:
        judge(*case, score, misses)

    record_property("score", dict(score))
    assert score["right"] >= 0.95 * score["planted"], (score, misses)
    assert score["wrong"] <= 0.01 * score["planted"], (score, misses)
