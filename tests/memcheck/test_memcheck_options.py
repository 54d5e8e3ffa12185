"""A command line or a .valgrindrc that was written for memcheck."""

import os
import re
from pathlib import Path

import pytest

from harness import leaks
from harness.recorders import WITH_MEMCHECK
from harness.target import build, valgrind

pytestmark = pytest.mark.portable


def sizes(recorder, *options, **keywords):
    log = recorder.run("-q", *options, build("lost_by_depth.c"), **keywords).stderr
    return [record.total for record in leaks.records(log)]


@pytest.mark.parametrize("recorder", WITH_MEMCHECK, ids=str)
@pytest.mark.parametrize(
    "options, expected",
    [
        ("--leak-resolution=low", [50, 1500]),
        ("--leak-resolution=med", [50, 100, 200, 1200]),
        ("--leak-resolution=med --num-callers=3", [50, 100, 1400]),
        ("--leak-resolution=high --show-possibly-lost=no", [100, 200, 400, 800]),
        ("--show-leak-kinds=none --show-possibly-lost=yes", [50]),
    ],
)
def test_leak_options(options, expected, recorder):
    assert sizes(recorder, "--leak-check=yes", *options.split()) == expected


@pytest.mark.targets("amd64")
@pytest.mark.needs("Valgrind's own options")
def test_each_option_in_memchecks_help_is_taken_and_the_idle_ones_get_one_note():
    def options_of(tool):
        text = valgrind("--help", tool=tool).stdout.split(f"options for {tool.title()}")[1]
        return dict(re.findall(r"^    (--[\w-]+)=(\w*)", text.split("Extra options")[0], re.M))

    theirs, ours = options_of("memcheck"), options_of("leakwalk")
    values = {"--show-leak-kinds": "all", "--errors-for-leak-kinds": "all"}
    values["--leak-check-heuristics"] = "all"
    given = [f"{name}={values.get(name, value or '1')}" for name, value in theirs.items()]

    log = valgrind("-q", *given, "true").stderr

    (note,) = leaks.plain(log).splitlines()
    assert set(re.findall(r"--[\w-]+", note)) == set(theirs) - set(ours) > {"--track-origins"}
    assert not any("leak" in name or "lost" in name for name in set(theirs) - set(ours))


@pytest.mark.quick
@pytest.mark.parametrize("recorder", WITH_MEMCHECK, ids=str)
@pytest.mark.needs("Valgrind's own options")
def test_prefixed_options_apply_in_their_order(recorder, monkeypatch):
    Path(os.environ["HOME"], ".valgrindrc").write_text(
        "--memcheck:leak-check=full\n--memcheck:leak-resolution=low\n--memcheck:error-exitcode=7\n"
        "--memcheck:track-origins=yes\n--helgrind:error-exitcode=8\n"
    )
    Path("work").mkdir()
    monkeypatch.chdir("work")
    assert sizes(recorder, status=7) == [50, 1500]

    monkeypatch.setenv("VALGRIND_OPTS", "--leak-resolution=high --memcheck:show-possibly-lost=no")
    assert sizes(recorder, status=7) == [100, 200, 400, 800]

    Path(".valgrindrc").write_text("--memcheck:leak-resolution=med --memcheck:suppressions=a.supp")
    Path("a.supp").write_text("{\na\nMemcheck:Leak\nfun:malloc\nfun:second\nfun:main\n}\n")
    assert sizes(recorder, status=7) == [200, 1200]
    assert sizes(recorder, "--show-possibly-lost=yes", status=7) == [50, 200, 1200]
    assert sizes(recorder, "--leak-check=full", "--memcheck:leak-check=no") == []


@pytest.mark.needs("More than the heap")
def test_a_prefixed_leak_check_does_not_stop_a_profile_of_pages(recorder, monkeypatch):
    monkeypatch.setenv("VALGRIND_OPTS", "--memcheck:leak-check=full")

    assert sizes(recorder, "--pages-as-heap=yes") == []
    assert sizes(recorder, "--pages-as-heap=yes", "--pages-as-heap=no") != []
