"""Reads callgrind's format the way that users do: through callgrind_annotate."""

import re
from pathlib import Path

from . import target


def annotate(path: str | Path, *options: str) -> str:
    command = target.VALGRIND_BIN / "callgrind_annotate"
    result = target.run(command, "--threshold=100", "--show-percs=no", *options, path)
    assert result.stderr == "" and "WARNING" not in result.stdout
    return result.stdout


def costs(annotated: str, pattern: str) -> dict[str, int]:
    """The events on the first line of the report whose text matches."""
    events = re.findall(r"^Events shown: +(.*)", annotated, re.M)[0].split()
    numbers = r" *([\d,.]+) " * len(events)
    match = re.search(f"^{numbers}.*{pattern}", annotated, re.M)
    assert match, f"no line matches {pattern}"
    values = [int(re.sub(r"\D", "", text) or 0) for text in match.groups()]
    return dict(zip(events, values))
