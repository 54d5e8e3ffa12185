"""The gate of docs/ci.md on libarchive's suite, which has a process for each test.

libarchive has next to no leaks, so the trial gives it an old one that most tests reach."""

import json
import re
import shutil
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import report, target
from harness.recorders import BOTH, NATIVE, Recorder

TOP = target.SOURCE / "build/libarchive"
WORK, BUILD = (TOP / "work").resolve(), (TOP / "build").resolve()
TAR, CPIO, ALL = (
    f"libarchive/archive_read_support_format_{name}.c" for name in ("tar", "cpio", "all")
)
RUNNER = "test_utils/test_main.c"
UNDER_VALGRIND = 200
Suite = dict[str, list[str]]


def edit(name: str, old: str, new: str) -> None:
    before, found, after = (WORK / name).read_text().rpartition(old)
    assert found
    (WORK / name).write_text(before + new + after)


def build() -> None:
    target.run("make", "-C", BUILD, "-j2", "libarchive_test", timeout=3600)


@pytest.fixture
def suite(monkeypatch: pytest.MonkeyPatch) -> Suite:
    """Each test's command, in a fresh build."""
    if not WORK.exists():
        shutil.copytree(TOP / "source", WORK)
    for name in TAR, CPIO, ALL, RUNNER:
        shutil.copyfile(TOP / "source" / name, WORK / name)
    parts = [f"-DENABLE_{part}=OFF" for part in ("WERROR", "TAR", "CPIO", "CAT")]
    configure = ["cmake", "-S", WORK, "-B", BUILD, "-DCMAKE_BUILD_TYPE=RelWithDebInfo"]
    target.run(*configure, *parts, timeout=3600)
    build()
    monkeypatch.setenv("TMPDIR", str(Path().absolute()))
    Path("leaks.supp").touch()
    listed = json.loads(target.run("ctest", "--show-only=json-v1", cwd=BUILD).stdout)
    return {test["command"][-1]: test["command"] for test in listed["tests"]}


def run_test(recorder: Recorder, command: list[str]) -> int:
    options = ["--source-lines=leaks"] if recorder == NATIVE else []
    options += ["-q", "--error-exitcode=99", "--errors-for-leak-kinds=definite"]
    options += ["--suppressions=leaks.supp", "--massif-out-file=/dev/null"]
    options += [f"--profile-file=leaks/{command[-1]}.lw"]
    return recorder.run(*options, *command, status=None, timeout=3600).returncode


def run_suite(recorder: Recorder, suite: Suite, stage: str) -> tuple[set[str], list[str]]:
    """Gives the tests that leak, and the summary's errors."""
    shutil.rmtree("leaks", ignore_errors=True)
    Path("leaks").mkdir()
    if recorder != NATIVE:  # Valgrind takes most of a second to start each.
        suite = {name: suite[name] for name in suite if re.match("test_(read_fo|compat)", name)}
        suite = dict(list(suite.items())[:UNDER_VALGRIND])
    with ThreadPoolExecutor(2) as pool:
        statuses = dict(zip(suite, pool.map(lambda name: run_test(recorder, suite[name]), suite)))
    options = ["--format=gnu", "--suppressions=leaks.supp", f"--source-dir={WORK}"]
    start = time.monotonic()
    summary = report.run("summary", *options, *Path("leaks").glob("*.lw")).stdout
    errors = re.findall(r"^(\S+): error: ", summary, re.M)
    failed = {name for name, status in statuses.items() if status == 99}
    print(
        f"\n{stage}, {recorder}: {len(failed)} of {len(suite)} tests fail, with {errors}. "
        f"The summary took {time.monotonic() - start:.1f} s."
    )
    assert len(suite) >= UNDER_VALGRIND and set(statuses.values()) <= {0, 99}
    return failed, errors


def is_random(name: str) -> bool:
    return name.startswith("test_fuzz")


def test_only_a_new_leak_fails(suite: Suite) -> None:
    suite = {name: command for name, command in suite.items() if not is_random(name)}
    edit(TAR, "\tfree(tar);\n", "")
    build()
    assert run_suite(NATIVE, suite, "With no baseline")[0]
    report.run("leaks", "--gen-suppressions=all", "-o", "leaks.supp", *Path("leaks").glob("*.lw"))
    print(f"The baseline has {Path('leaks.supp').read_text().count('{')} entries.")
    for recorder in BOTH:
        assert run_suite(recorder, suite, "Against the baseline") == (set(), [])

    for name in TAR, CPIO, ALL, RUNNER:
        unrelated = "static __attribute__((used)) int unrelated(int n)\n{\n\treturn n;\n}\n"
        (WORK / name).write_text(unrelated + (WORK / name).read_text())
    build()
    for recorder in BOTH:
        assert run_suite(recorder, suite, "After an unrelated edit") == (set(), [])

    edit(CPIO, "\tfree(cpio);\n", "")
    build()
    lines = (WORK / CPIO).read_text().splitlines()
    (line,) = [n for n, text in enumerate(lines, 1) if "calloc(1, sizeof(*cpio))" in text]
    for recorder in BOTH:
        failed, errors = run_suite(recorder, suite, "With a new leak")
        assert "test_read_format_cpio_bin" in failed and errors == [f"{CPIO}:{line}"]


def test_the_suite_takes_at_most_half_as_long_again(suite: Suite) -> None:
    """Each test runs alone and then recorded, so that other load falls on both alike."""
    Path("leaks").mkdir()
    times = {}
    for name, command in suite.items():
        start = time.monotonic()
        target.run(*command, timeout=3600)
        middle = time.monotonic()
        run_test(NATIVE, command)
        times[name] = middle - start, time.monotonic() - middle

    def ratio(names: list[str], what: str) -> float:
        alone, recorded = (sum(times[name][side] for name in names) for side in (0, 1))
        print(f"\n{len(names)} {what}: {alone:.1f} s alone, {recorded / alone:.2f} times recorded")
        return recorded / alone

    ratio([name for name in times if not is_random(name)], "tests that are not random")
    ratio([name for name in times if times[name][0] < 0.1], "tests of under 0.1 s")
    extra = statistics.median(recorded - alone for alone, recorded in times.values())
    print(f"The median test takes {1000 * extra:.0f} ms longer.")
    assert ratio(list(times), "tests") <= 1.5
