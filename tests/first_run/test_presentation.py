"""One answer, said once: the place to fix, its source, and nothing that is empty or repeated."""

import os
import pty
import re
import subprocess
from pathlib import Path

import pytest

from harness import leaks, report, target
from harness.target import build

pytestmark = [pytest.mark.targets("amd64"), pytest.mark.once]

SOURCE = """#include <stdlib.h>
#include <string.h>
char *name;
void rename_to(const char *text)
{
\tname = strdup(text); /* \x1b[31m \u00e9 */
}
int main(void)
{
    rename_to("first");
    rename_to("second");
    free(name);
}
"""
EXCERPT = """
         5 | {
    >    6 |     name = strdup(text); /* \\x1b[31m \u00e9 */
         7 | }
"""


def program(start="", line_end="\n"):
    source = Path("names.c").absolute()
    source.write_bytes((start + SOURCE).replace("\n", line_end).encode())
    source.chmod(0o644)
    return build(source, "-O0")


def test_one_lost_block_takes_at_most_25_lines_with_its_source():
    log = leaks.plain(target.valgrind("--track=all", program()).stderr)
    answer = log.split("\n\n", 1)[1]

    assert len(answer.splitlines()) <= 25
    assert re.search(
        rf"^Finding 1: Lost in rename_to \(names.c:6\).*{re.escape(EXCERPT)}", log, re.M
    )
    assert answer.count("Lost in") == 1
    assert "6 bytes in 1 blocks are definitely lost" in answer and "LEAK SUMMARY" in answer


def test_a_heap_that_is_all_lost_has_no_section_on_what_holds_it():
    source = Path("large.c").absolute()
    source.write_text(SOURCE.replace("    free(name);", "    free(name), free(malloc(1 << 20));"))
    large = build(source, "-O0", "-fno-builtin")
    log = target.valgrind("--track=all", large).stderr

    assert "At the peak" in log and "Why the heap is held" not in log
    assert "No root holds any block" in target.valgrind("--track=all", "--why=5", large).stderr


@pytest.mark.parametrize("start, line_end", [("", "\n"), ("\ufeff", "\r\n")])
def test_the_source_is_in_the_log_and_the_report_but_not_in_the_file(recorder, start, line_end):
    log = leaks.plain(recorder.run("--profile-file=profile.lw", program(start, line_end)).stderr)

    assert EXCERPT in log and EXCERPT in report.run("summary", "profile.lw").stdout
    assert (
        "strdup(text)"
        not in report.records() + report.run("summary", "--json", "profile.lw").stdout
    )


def test_source_that_has_changed_or_is_no_file_is_not_passed_off(recorder):
    built, source = program(), Path("names.c")
    os.utime(source, (0, built.stat().st_mtime + 60))
    assert "newer than the build" in recorder.run(built).stderr

    source.write_text("too\nshort\n")
    assert " | " not in recorder.run(built).stderr

    source.unlink()
    os.mkfifo(source)
    assert " | " not in recorder.run(built).stderr


def on_a_terminal(command, **variables):
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    ours, theirs = pty.openpty()
    with open(ours, "rb", 0) as screen, open(theirs, "wb") as terminal:
        subprocess.run(command, stdout=terminal, stderr=terminal, env=environment, check=True)
        terminal.write(b"\0")
        terminal.flush()
        shown = b""
        while not shown.endswith(b"\0"):
            shown += screen.read(4096)
    return shown.decode()


def test_only_a_terminal_gets_colour(recorder):
    run = recorder.command("--profile-file=profile.lw", program())

    for command in run, [report.BUILD / "leakwalk-report", "summary", "profile.lw"]:
        assert "\x1b[1;31mFinding 1:\x1b[0m" in on_a_terminal(command)
        assert "\x1b" not in on_a_terminal(command, NO_COLOR="1")
        piped = target.run(*command, env={**os.environ, "TERM": "xterm"})
        assert "\x1b" not in piped.stdout + piped.stderr


def test_names_are_whole_only_when_asked_for():
    target.valgrind("--profile-file=profile.lw", build("registry.cpp", "-O0"))
    short, whole = (
        report.run("summary", "--blame=caller", *option, "profile.lw").stdout
        for option in ([], ["--shorten-templates=no"])
    )

    assert "<>" in short and "<std::" not in short and "<std::" in whole
