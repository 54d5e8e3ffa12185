"""The examples of docs/design/tracking-design.md give the answers that it shows."""

import re
from pathlib import Path

import pytest

from harness import leaks, target

PAGE = (target.SOURCE / "docs" / "design" / "tracking-design.md").read_text()


def without_addresses(text):
    return re.sub(r"0x[\dA-F]+", "", text).strip()


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("section", ["A lost block", "A leaked reference"])
def test_the_answers_are_those_shown(section):
    source, console = re.findall(r"```\w+\n(.*?)```", PAGE.split(f"## {section}\n")[1], re.S)[:2]
    compile_line, run_line, shown = console.split("\n", 2)
    path = Path(compile_line.split()[-1]).absolute()
    path.write_text(source)

    log = target.valgrind(*run_line.split()[2:-1], target.build(path, "-O0")).stderr

    assert without_addresses(leaks.plain(log)) == without_addresses(shown)
