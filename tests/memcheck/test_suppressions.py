"""Suppressions that memcheck generated, and the names in records and suppressions."""

import re
from pathlib import Path

import pytest

from harness import leaks, target
from harness.leaks import EVERYTHING, TOOLS
from harness.target import build, valgrind

GENERATE = [*EVERYTHING, "--gen-suppressions=all"]
FLAGS = ["-std=c++17", "-fno-builtin"]


def family_suppressions():
    """By the system's memcheck on this machine, and by that of the Valgrind under test."""
    target.run("g++", "-O2", "-g", *FLAGS, target.PROGRAMS / "lost_family.cpp", "-o", "for_host")
    yield target.run("/usr/bin/valgrind", *GENERATE, "./for_host").stderr
    if target.VALGRIND_BIN != Path("/usr/bin") and "memcheck" in TOOLS:
        yield valgrind(*GENERATE, "./for_host", tool="memcheck").stderr


def test_each_allocation_function_matches_memchecks_suppression():
    program = build("lost_family.cpp", *FLAGS)
    size_t = "m" if target.WORD == 8 else "j"

    for log in family_suppressions():
        text = re.sub(r"(fun:_Zn[wa])m", rf"\1{size_t}", "".join(leaks.suppressions(log)))
        text = re.sub(r" +match-leak-kinds.*\n", "", text)
        Path("all.supp").write_text(re.sub(r"{[^}]*lose_callocv[^}]*}\n", "", text))

        ours = valgrind(*EVERYTHING, "--suppressions=all.supp", program).stderr

        assert [record.total for record in leaks.records(ours)] == [102]
        assert leaks.summary(ours)["suppressed"] == leaks.summary(log)["in use at exit"] - 102


@pytest.mark.portable
def test_a_suppression_for_another_allocation_function_does_not_match():
    Path("a.supp").write_text("{\na\nMemcheck:Leak\nfun:realloc\n}\n")

    log = valgrind("--suppressions=a.supp", build("lost_family.cpp", *FLAGS)).stderr

    assert leaks.summary(log)["suppressed"] == 103 + 104 + 105 + 106


@pytest.fixture
def host(isa):
    for name in "ab":
        flags = ["-shared", "-fPIC", f"-DNAME=lose_in_{name}", *isa]
        build("closed_plugins.c", *flags, output=f"{name}.so")
    return build("closed_plugins.c", *isa)


@pytest.mark.quick
def test_closed_plugins_keep_their_names(host):
    result = valgrind(*GENERATE, host, "./a.so", "./b.so", "./a.so")

    assert len(set(result.stdout.split())) == 2, "the plugins did not share their addresses"
    lost = {r.total: r.frames[0] for r in leaks.records(result.stderr) if r.total % 100 in (1, 2)}
    assert lost[101 + 301].startswith("lose_in_a (") and lost[201].startswith("lose_in_b (")
    assert lost[1001 + 3001].startswith("tail_entry") and lost[2001].startswith("tail_entry")
    for name in "ab":
        frames = f"fun:malloc fun:lose_in_{name} fun:entry fun:call fun:main }}"
        assert frames in " ".join(result.stderr.split())


@pytest.mark.parametrize("frame", ["fun:lose_in_a", "obj:*/a.so\nfun:entry"])
def test_a_suppression_tells_closed_plugins_apart(host, frame):
    Path("a.supp").write_text(f"{{\na\nMemcheck:Leak\nfun:malloc\n{frame}\n}}\n")
    options = ["--keep-debuginfo=yes", "--suppressions=a.supp", host, "./b.so", "./a.so", "./b.so"]

    for tool in TOOLS:
        assert leaks.summary(valgrind(*options, tool=tool).stderr)["suppressed"] == 201
