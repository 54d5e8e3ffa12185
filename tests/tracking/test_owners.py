"""The last pointer to go need not be the owner's. --long runs the whole matrix."""

import re
from itertools import product

import pytest

from harness import leaks, target
from harness.target import build, valgrind


def pytest_generate_tests(metafunc):
    if "level" in metafunc.fixturenames:
        is_whole = metafunc.config.getoption("long") or target.NAME == "amd64"
        cases = product(["gcc", "clang"], ["-O0", "-O2"]) if is_whole else [("gcc", "-O2")]
        metafunc.parametrize("family, level", list(cases))


def assert_named(source, program, sizes):
    log = leaks.plain(valgrind("--track=all", "--leak-check=full", "--why=0", program).stderr)
    named = {}
    for text in log.split("\n\n"):
        for record in leaks.records(text + "\n")[:1]:
            answer = re.search(r"^ (?:Lost|Never).*", text, re.M)
            place = answer and re.match(rf" Lost in .*?\({source}:(\d+)\): ", answer[0])
            named[record.direct // record.blocks] = int(place[1]) if place else 0
    off = {size: named.get(size, 0) - target.line_of(source, str(size)) for size in sizes}
    assert {size: by for size, by in off.items() if abs(by) > 1} == {}, log


def test_the_owner_is_named(family, level):
    assert_named("owners.c", build("owners.c", level, family=family), range(401, 413))


@pytest.mark.targets("amd64")
def test_the_programs_line_is_named_where_glib_frees_the_holder():
    flags = target.run("pkg-config", "--cflags", "--libs", "gobject-2.0").stdout.split()

    assert_named("glib_holders.c", build("glib_holders.c", "-O2", *flags), [501, 502])
