"""A leak check that could not be made never passes for one that found nothing."""

import pytest

from harness import report
from harness.target import build, valgrind

NO_MEMORY = "--debug-fail-allocation=1"
NOT_WALKED = "The heap was not walked for leaks, because there is not enough memory."


def run(*options, status):
    return valgrind("--error-exitcode=9", *options, build("many_walks.c"), "0", "", status=status)


@pytest.mark.portable
def test_an_abandoned_check_fails_the_run_whatever_is_suppressed(tmp_path):
    everything = tmp_path / "all.supp"
    everything.write_text("{\nall\nMemcheck:Leak\n...\nobj:*\n}\n")
    options = ["-q", "--leak-check=full", f"--suppressions={everything}"]

    run(*options, status=7)
    run(*options, NO_MEMORY, status=9)


@pytest.mark.portable
@pytest.mark.parametrize(
    "options", [["--leak-check=summary"], ["--leak-check=full", "--errors-for-leak-kinds=none"]]
)
def test_a_check_that_counts_no_errors_keeps_the_programs_status(options):
    run(*options, NO_MEMORY, status=7)


@pytest.mark.portable
def test_the_verdict_says_that_the_heap_was_not_walked():
    log = run("--profile-file=p.lw", NO_MEMORY, status=9).stderr
    saved = report.run("summary", "p.lw").stdout

    for text in log, saved:
        assert NOT_WALKED in text and "At the peak:" in text
        assert "nothing is lost" not in text
