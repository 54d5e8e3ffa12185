"""Random programs that know their own mistakes. --long runs the whole matrix."""

from collections import Counter
from itertools import product
from pathlib import Path

from generators import loss_programs
from harness import clues, target


def pytest_generate_tests(metafunc):
    if metafunc.config.getoption("long"):
        cases = list(product(["gcc", "clang"], ["-O0", "-O1", "-O2", "-Os"], range(100, 102)))
    else:
        cases = [("gcc", "-O2", 1), ("clang", "-O0", 2)]
    metafunc.parametrize("family, level, seed", cases)


def test_the_function_with_the_mistake_is_named(family, level, seed, record_property):
    program = loss_programs.generate(seed)
    Path("random.c").write_text(program.source)
    built = target.build(Path("random.c").absolute(), level, "-w", family=family)
    options = ["-q", "--track=pointers", "--why=0", built]

    score, misses = Counter(), []
    for loss in clues.losses(target.valgrind(*options).stderr):
        is_right = loss.function == program.culprits.get(loss.size)
        score["right" if is_right else "wrong" if loss.function else "not known"] += loss.blocks
        misses += [] if is_right else [(program.culprits.get(loss.size), loss)]
    record_property("score", dict(score))
    planted = len(program.culprits) * loss_programs.ROUNDS // 2
    assert score["right"] >= 0.95 * planted and score["wrong"] <= 0.01 * planted, (score, misses)
    if not target.EMULATOR:
        assert "Lost " not in target.valgrind(*options, "no mistakes").stderr
