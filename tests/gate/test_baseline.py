"""A baseline accepts the leaks that it was made from, in any build, and no others."""

import json
import re
from pathlib import Path

import pytest

from harness import leaks, report, target
from harness.recorders import BOTH, NATIVE, VALGRIND
from harness.target import build

SOURCE = "known_leaks.c"
KNOWN = {101, 202, 303, 404, 505, 606}
NEW_PATHS = {"direct": 1001, "beside-jump": 1002, "pointer": 1003}
QUIET = ["-q", "--massif-out-file=/dev/null", "--errors-for-leak-kinds=definite"]


def make_baseline(recorder, *command):
    recorder.run(*QUIET, "--profile-file=first.lw", *command)
    report.run("leaks", "--gen-suppressions=all", "-o", "base.supp", "first.lw")
    return Path("base.supp").read_text()


def new_leaks(recorder, *command):
    """The sizes that fail the run, which must be those that fail its file."""
    gate = ["--suppressions=base.supp", "--error-exitcode=9", "--show-leak-kinds=definite"]
    run = recorder.run(*QUIET, *gate, "--profile-file=later.lw", *command, status=None)
    later = report.run("leaks", *gate, QUIET[-1], "later.lw", status=run.returncode)
    found = set(leaks.kind_by_size(run.stderr))

    assert found == set(leaks.kind_by_size(later.stdout))
    assert run.returncode == (9 if found else 0)
    return found


def builds(*names):
    return [pytest.param(*name.split(), id=name.replace(" ", "")) for name in names]


@pytest.mark.once
@pytest.mark.parametrize("maker", BOTH, ids=str)
@pytest.mark.parametrize(
    "family, before, after",
    [
        *builds("gcc -O0 -O2", "gcc -O2 -O0"),
        pytest.param("clang", "-O2", "-O1", marks=pytest.mark.targets("amd64")),
        *(
            pytest.param(family, before, after, marks=pytest.mark.long)
            for family in ("gcc", "clang")
            for before in ("-O0", "-O1", "-O3", "-Os")
            for after in ("-O1", "-O2", "-Os")
        ),
    ],
)
@pytest.mark.portable
def test_it_survives_an_edit_another_level_and_the_other_recorder(maker, family, before, after):
    make_baseline(maker, build(SOURCE, before, family=family))
    edited = build(SOURCE, after, "-DEDITED", family=family, output="edited")

    assert [new_leaks(recorder, edited) for recorder in BOTH] == [set(), set()]


def test_it_follows_chains_of_tail_calls_on_each_target(recorder, isa):
    expected = make_baseline(recorder, build(SOURCE, "-O0", *isa))

    optimised = make_baseline(recorder, build(SOURCE, "-O2", *isa))

    chain = "fun:lose fun:second_jump fun:first_jump fun:main }"
    assert chain in " ".join(expected.split()) and chain in " ".join(optimised.split())


@pytest.mark.portable
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_same_function_by_another_path_is_new(recorder, level):
    program = build(SOURCE, level)
    baseline = make_baseline(recorder, program)

    assert len(leaks.suppressions(baseline)) == len(KNOWN)
    for path, size in NEW_PATHS.items():
        assert new_leaks(recorder, program, path) == {size}


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("before, after", [("-O0", "-O2"), ("-O2", "-O0")])
def test_cxx_names_survive_inlining_and_keep_their_classes(recorder, before, after):
    make_baseline(recorder, build("known_leaks_cxx.cpp", before))
    program = build("known_leaks_cxx.cpp", after)

    assert not new_leaks(recorder, program)
    assert new_leaks(recorder, program, "fresh") == {3 * target.WORD}


@pytest.mark.once
@pytest.mark.portable
def test_the_log_of_a_native_run_is_a_baseline():
    program = build(SOURCE)
    NATIVE.run("--gen-suppressions=all", "--log-file=base.supp", program)
    log = Path("base.supp").read_text()

    assert not new_leaks(VALGRIND, program)
    assert new_leaks(NATIVE, program, "direct") == {1001}
    assert sorted(leaks.suppressions(log)) == leaks.suppressions(make_baseline(NATIVE, program))


@pytest.mark.targets("amd64")
def test_memcheck_passes_over_a_baselines_entries():
    program = build(SOURCE)
    make_baseline(VALGRIND, program)

    log = target.valgrind("--suppressions=base.supp", program, tool="memcheck").stderr

    assert leaks.summary(log)["definitely lost"] == sum(KNOWN)


@pytest.mark.targets("amd64")
def test_entries_that_match_nothing_are_listed():
    program = build(SOURCE)
    lines = make_baseline(VALGRIND, program, "copy").splitlines()
    line = lines.index("   lose_a_copy") + 1
    VALGRIND.run(*QUIET, "--profile-file=fixed.lw", program)

    for command in ("leaks", "summary"):
        options = [command, "--suppressions=base.supp", "fixed.lw"]
        result = report.run(*options, "--json")
        assert json.loads(result.stdout)["unused_suppressions"] == [
            {"name": "lose_a_copy", "file": "base.supp", "line": line}
        ]
        assert re.findall(r"base.supp:(\d+): .* nothing", result.stderr) == [str(line)]
        assert "nothing" not in report.run(*options, "first.lw").stderr


@pytest.mark.portable
@pytest.mark.parametrize(
    "text, covered",
    [
        ("{\nany\nLeakwalk:Path\nfun:lose\n...\n}", KNOWN - {303}),
        ("{\nany\nLeakwalk:Path\n...\nfun:first_*\nfun:main\n}", {202}),
        ("{\nnot to the end\nLeakwalk:Path\nfun:lose\nfun:inlined\n}", set()),
        ("\ufeff# LSan's\r\n leak : _jump \r\n\r\nleak:^in_thread$ # ours\r\n", {202, 606}),
    ],
)
def test_typed_entries(recorder, text, covered):
    Path("base.supp").write_bytes(text.encode())

    assert new_leaks(recorder, build(SOURCE, "-O0")) == KNOWN - covered


@pytest.mark.targets("amd64")
@pytest.mark.once
@pytest.mark.parametrize(
    "pattern", ["recurse", "^call", "^back", "jump$", "first*p", "known_leaks.c", "/sanitized$"]
)
def test_a_pattern_covers_what_it_does_in_leaksanitizer(pattern, monkeypatch):
    Path("base.supp").write_text(f"leak:{pattern}\n")
    monkeypatch.setenv("LSAN_OPTIONS", "suppressions=base.supp:fast_unwind_on_malloc=0")
    sanitized = build(SOURCE, "-O0", "-fsanitize=leak", "-no-pie", output="sanitized")
    log = target.run(sanitized, status=None).stderr
    theirs = set(map(int, re.findall(r"Direct leak of (\d+)", log)))

    assert "LeakSanitizer" in log or "Suppressions used" in log
    assert new_leaks(NATIVE, build(SOURCE, "-O0", output="sanitized")) == theirs


@pytest.mark.host
@pytest.mark.parametrize(
    "text, cause",
    [
        ("leak:\n", "line 1: a pattern must follow"),
        ("\nrace:f\n", "line 2: an entry starts with"),
        ("{\na\nLeakwalk:Path\nsrc:a.c\n}\n", "line 4: a step of a path is"),
        ("{\na\nLeakwalk:Path\n...\n}\n", "line 5: an entry needs"),
    ],
)
def test_a_bad_entry_is_refused_with_its_line(text, cause):
    Path("a.supp").write_text(text)

    assert cause in report.run("leaks", "--suppressions=a.supp", "any.lw", status=2).stderr


@pytest.mark.targets("amd64")
@pytest.mark.long
@pytest.mark.parametrize("before, after", [(0, 3), (3, 0)])
def test_rusts_generics_and_closures_survive_optimisation(recorder, rust_program, before, after):
    make_baseline(recorder, rust_program(before, "known_leaks.rs"))
    program = rust_program(after, "known_leaks.rs")

    assert not new_leaks(recorder, program)
    assert new_leaks(recorder, program, "fresh")
