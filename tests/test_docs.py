"""The reference lists what the tool has, and nothing else."""

import re

import pytest

from harness import live, target

REFERENCE = (target.SOURCE / "docs" / "reference.md").read_text()


@pytest.mark.targets("amd64")
def test_the_options_and_their_defaults_are_those_of_help():
    text = target.valgrind("--help").stdout.split("user options for Leakwalk")[1].split("\n\n")[0]
    entries = re.findall(r"^ +(--[\w-]+)=((?:.|\n(?! {2,4}\S))*)", text, re.M)

    documented = re.findall(r"^\| `(--[\w-]+)=[^`]*` \| ?`?(.*?)`? \|.*\|$", REFERENCE, re.M)

    assert dict(documented) == {
        name: "".join(re.findall(r"\[(.*)\]$", rest)) for name, rest in entries
    }


@pytest.mark.targets("amd64")
def test_the_commands_are_those_of_monitor_help():
    with live.start(target.build("service.c")) as service:
        answer = service.monitor("help").split("leakwalk monitor commands:")[1]

    table = REFERENCE.split("## Monitor commands")[1].split("\n## ")[0]
    cells = " ".join(re.findall(r"^\| (`.*?`) \|", table, re.M))
    assert set(re.findall(r"(?:^| )`(\w+)", cells)) == set(re.findall(r"^  (\w+)", answer, re.M))
