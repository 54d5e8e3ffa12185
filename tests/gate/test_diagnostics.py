"""The summary of many runs, and the formats for editors, pull requests and dashboards."""

import json
import re
import shutil
from pathlib import Path

import junitparser
import pytest

from harness import report, target
from harness.recorders import NATIVE, VALGRIND

pytestmark = [pytest.mark.targets("amd64"), pytest.mark.once]
VALIDATOR = target.SOURCE / "build/sarif-checker/node_modules/@microsoft/sarif-multitool-linux"
SOURCE = "known_leaks.c"
TREE = f"--source-dir={target.SOURCE}"
FILE = f"tests/programs/gate/{SOURCE}"
KNOWN_BYTES = 2121


def line(tag):
    return target.line_of(SOURCE, tag)


def record(recorder, *paths, options=()):
    """One file for each, as a suite's tests would leave."""
    target.build(SOURCE, "-O0")
    for number, path in enumerate(paths):
        files = ["--massif-out-file=/dev/null", f"--profile-file={number}.lw"]
        recorder.run("-q", *files, *options, "./known_leaks", path)
    return [f"{number}.lw" for number in range(len(paths))]


def suite_with_baseline(recorder):
    """Two of its four tests have a new leak, from one line."""
    files = record(recorder, "old", "none", "copy", "copy")
    recorder.run("-q", "--profile-file=3.lw", "./known_leaks", "copy", "<&\x1b\udcff{1}>")
    report.run("leaks", "--gen-suppressions=all", "-o", "base.supp", files[0])
    return ["--suppressions=base.supp", TREE, *files]


def summary(*arguments, **options):
    return json.loads(report.run("summary", "--json", *arguments, **options).stdout)


def test_each_leak_is_given_once_with_its_tests(recorder):
    files = record(recorder, "old", "none", "copy", options=["--skip-wrappers=no"])

    findings = summary("--blame=caller", "--alloc-fn=strdup", "--alloc-obj=libc.so*", *files)

    tests = {one["frames"][0]["function"]: one["tests"] for one in findings["findings"]}
    both = ["./known_leaks old", "./known_leaks copy"]
    assert tests == {"lose": both, "cloned": both, "lose_a_copy": both[1:]}
    assert sum(one["bytes"] for one in findings["findings"]) == 2 * KNOWN_BYTES + len("copy\0")


def test_the_summary_applies_suppressions_and_can_fail(recorder):
    arguments = suite_with_baseline(recorder)

    text = report.run("summary", "--error-exitcode=9", *arguments, status=9).stdout
    passed = report.run("summary", "--error-exitcode=9", *arguments[:4]).stdout
    single = report.run("summary", "--error-exitcode=9", *arguments[:3]).stdout

    assert len(re.findall("^Finding", text, re.M)) == 1
    assert f"lose_a_copy ({SOURCE}:{line('copy')})" in text
    assert "In 2 of 4 runs: ./known_leaks copy, " in text and "\x1b" not in text
    assert passed.startswith("No error in 2 runs.") and f"{KNOWN_BYTES:,} B" in passed
    assert single.startswith("No finding")


def test_hundreds_of_files_and_what_their_runs_suppressed():
    Path("a.supp").write_text("leak:^lose$\n")
    record(NATIVE, "old", options=["--suppressions=a.supp"])
    for number in range(1, 500):
        text = Path("0.lw").read_bytes()
        Path(f"{number}.lw").write_bytes(text.replace(b"old", b"%03d" % number, 1))

    (finding,) = summary(*Path().glob("*.lw"))["findings"]

    assert (finding["bytes"], len(finding["tests"])) == (500 * 303, 500)


def test_a_run_that_was_not_checked_fails():
    files = record(VALGRIND, "none", "old", options=["--leak-check=no"])
    record(VALGRIND, "none")

    (finding,) = summary("--error-exitcode=9", *files, status=9)["findings"]

    assert (finding["kind"], finding["tests"]) == ("not-checked", ["./known_leaks old"])
    report.run("leaks", "--format=gnu", *files, status=2)


@pytest.mark.parametrize("command, status", [("summary", 0), ("leaks", 1)])
def test_gnu_lines_and_junit_cases(command, status):
    arguments = suite_with_baseline(NATIVE)

    lines = report.run(command, "--format=gnu", *arguments, status=status).stdout.splitlines()
    report.run(command, "--format=junit", "-o", "leaks.xml", *arguments, status=status)

    assert all(re.match(r"[\w/.]+:\d+: (error|note): ", text) for text in lines)
    (error,) = [text for text in lines if ": error: " in text]
    assert error.startswith(f"{FILE}:{line('copy')}: error: 10 B in 2 blocks")
    (suite,) = junitparser.JUnitXml.fromfile("leaks.xml")
    assert (suite.tests, suite.failures) == (4, 2)
    assert [bool(case.result) for case in suite] == [False, False, True, True]
    assert all(error in case.result[0].text for case in suite if case.result)
    assert list(suite)[3].name.endswith("<&\\x1b\\xff{1}>")


def faults_in(sarif):
    Path("checked.sarif").write_text(sarif)
    Path("faults.sarif").unlink(missing_ok=True)
    command = [VALIDATOR / "Sarif.Multitool", "validate", "--level=Error", "-o", "faults.sarif"]
    target.run(
        *command, f"--json-schema={VALIDATOR}/sarif-2.1.0.json", "checked.sarif", status=None
    )
    return json.loads(Path("faults.sarif").read_text())["runs"][0]["results"]


def validated_sarif(*arguments, status):
    sarif = report.run(*arguments, "--format=sarif", status=status).stdout
    assert faults_in(sarif) == []
    return json.loads(sarif)["runs"][0]


def place(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


def test_sarif_is_valid_and_its_paths_are_in_a_tree_that_has_moved():
    arguments = suite_with_baseline(VALGRIND)
    Path("a tree/gate").mkdir(parents=True)
    shutil.copy(target.PROGRAMS / SOURCE, "a tree/gate")

    run = validated_sarif("summary", *arguments, "--source-dir=a tree", status=0)

    (result,) = run["results"]
    assert place(result["locations"][0]) == (f"gate/{SOURCE}", line("copy"))
    assert run["originalUriBaseIds"]["SRCROOT"]["uri"] == Path("a tree").absolute().as_uri() + "/"
    assert len(result["properties"]["tests"]) == 2
    assert faults_in(Path("checked.sarif").read_text().replace("startLine", "firstLine"))


def test_a_tracked_loss_has_its_way_its_grade_and_its_variable():
    source = "early_return.c"
    path = f"tests/programs/gate/{source}"
    allocation, loss = (target.line_of(source, tag) for tag in ("allocate", "leave"))
    VALGRIND.run("-q", "--track=all", "--profile-file=a.lw", target.build(source, "-O0"))

    (result,) = validated_sarif("leaks", TREE, "a.lw", status=1)["results"]
    error = report.run("summary", "--format=gnu", TREE, "a.lw").stdout.splitlines()[0]
    (record,) = json.loads(report.run("leaks", "--json", TREE, "a.lw", status=1).stdout)["records"]
    (finding,) = summary(TREE, "a.lw")["findings"]

    steps = result["codeFlows"][0]["threadFlows"][0]["locations"]
    way = [target.line_of(source, "call"), allocation, loss]
    assert [place(step["location"]) for step in steps] == [(path, number) for number in way]
    assert place(result["locations"][0]) == (path, loss)
    grade = result["properties"]["grade"]
    assert grade in ("sure", "likely") and result["properties"]["variable"] == "buffer"
    assert error.startswith(f"{path}:{loss}: error: 'buffer': ") and f"[{grade}]" in error
    for row in record, finding:
        clue = row["clues"][0]
        assert (clue["grade"], clue["variable"]) == (grade, "buffer")
        frames = [row["frames"][0], clue["frames"][0]]
        assert [(one["function"], one["file"], one["line"]) for one in frames] == [
            ("parse", path, allocation),
            ("parse", path, loss),
        ]


def test_growth_is_a_warning_and_fails_nothing():
    program = target.build("cache_service.cpp")
    NATIVE.run("-q", "--profile-file=a.lw", program)
    single = summary("a.lw")["findings"]

    lines = report.run("summary", "--format=gnu", "a.lw", "a.lw").stdout

    growing = [one["sentence"] for one in single if one["kind"] != "lost"]
    assert growing and re.findall(r": warning: (.*) \[.*\]$", lines, re.M) == growing


def test_a_fixed_leak_hides_no_new_one_from_diff():
    old, new = record(NATIVE, "old", "copy")
    Path("rules").write_text("ignore-fn=cloned\n")
    NATIVE.run("-q", f"--profile-file={new}", "--alloc-fns-file=rules", "./known_leaks", "copy")
    command = ["diff", "--measure=leaked", old, new]

    report.run(*command, "--fail-above=0")
    report.run(*command, "--fail-line-above=5")
    text = report.run(*command, "--fail-line-above=4", status=1).stdout

    assert f"lose_a_copy ({SOURCE}:{line('copy')}) grew by more than the limit of 4 B." in text


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("top --format=gnu", "--format is for leaks and summary"),
        ("summary --gen-suppressions=all", "--gen-suppressions is for leaks"),
        ("leaks --json --format=sarif", "only one of"),
        ("leaks --format=xml", "text, gnu, sarif or junit"),
    ],
)
def test_a_misplaced_option_is_refused(arguments, cause):
    assert cause in report.run(*arguments.split(), "any.lw", status=2).stderr


def test_a_short_run_reads_debug_info_only_if_it_loses_something():
    clean, leaking = record(NATIVE, "none", "old", options=["--source-lines=leaks"])
    NATIVE.run("-q", "--profile-file=usual.lw", "./known_leaks", "none")

    has_lines = [SOURCE in report.records(path) for path in (clean, leaking, "usual.lw")]

    assert has_lines == [False, True, True]
