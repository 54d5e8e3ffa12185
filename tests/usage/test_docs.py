"""The references list what there is and nothing else."""

import os
import re

import pytest

from harness import live, recorder, report, target

pytestmark = pytest.mark.targets("amd64")
DOCS = target.SOURCE / "docs"
REFERENCE = (DOCS / "reference.md").read_text()


def defaults_in_help(text):
    entries = re.findall(r"^ +(?:-\w, )?(--[\w-]+)=((?:.|\n(?! {2,4}\S))*)", text.strip(), re.M)
    return {name: "".join(re.findall(r"\[(.*)\]$", rest)) for name, rest in entries}


def defaults_in_page(text):
    return dict(re.findall(r"^\| `(--[\w-]+)=[^`]*` \| ?`?(.*?)`? \|.*\|$", text, re.M))


@pytest.mark.quick
def test_the_options_and_their_defaults_are_those_of_help():
    text = target.valgrind("--help").stdout
    valgrinds, ours = text.split("user options for Leakwalk")
    tool = defaults_in_help(ours.split("\n\n")[0])
    native = defaults_in_help(target.run(*recorder.command("--help")).stdout.split("\n\n")[-1])

    only_native = {name: usual for name, usual in native.items() if f" {name}=" not in valgrinds}
    assert defaults_in_page(REFERENCE) == only_native | tool
    assert {name for name in tool if tool[name] != native.get(name, tool[name])} == {"--time-unit"}
    assert "--native" in ours


@pytest.mark.quick
def test_the_commands_are_those_of_monitor_help():
    with live.start(target.build("service.c")) as service:
        answer = service.monitor("help").split("leakwalk monitor commands:")[1]

    table = REFERENCE.split("## Monitor commands")[1].split("\n## ")[0]
    cells = " ".join(re.findall(r"^\| (`.*?`) \|", table, re.M))
    assert set(re.findall(r"(?:^| )`(\w+)", cells)) == set(re.findall(r"^  (\w+)", answer, re.M))


@pytest.mark.quick
@pytest.mark.once
def test_the_reports_commands_and_options_are_those_of_its_help():
    text, page = report.run("--help").stdout, (DOCS / "report.md").read_text()

    commands = page.split("## Commands")[1].split("\n## ")[0]
    assert re.findall(r"^\| `([\w-]+)`", commands, re.M) == re.findall(
        r"^  (\w[\w-]*)   *\w", text, re.M
    )
    documented, listed = defaults_in_page(page), defaults_in_help(text)
    assert set(documented) == set(listed)
    assert {name: usual for name, usual in listed.items() if usual}.items() <= documented.items()


@pytest.mark.quick
@pytest.mark.once
@pytest.mark.parametrize("source, page", [("reference", "leakwalk"), ("report", "leakwalk-report")])
def test_a_man_page_shows_every_option_of_its_reference(source, page):
    folder = target.BUILD if page == "leakwalk" else report.BUILD

    shown = target.run(
        "man", "--warnings", "-l", folder / f"{page}.1", env=os.environ | {"MANWIDTH": "999"}
    )

    assert shown.stderr == "" and "`" not in shown.stdout and "](" not in shown.stdout
    assert not re.search(r"\*\w+\*", shown.stdout)
    assert "DESCRIPTION" in shown.stdout and "EXAMPLES" in shown.stdout
    for option in re.findall(r"^\| `(--[^`]*)`", (DOCS / f"{source}.md").read_text(), re.M):
        assert f"  {option}".replace("\\|", "|") in shown.stdout


@pytest.mark.quick
@pytest.mark.once
def test_links_lead_somewhere():
    for page in [target.SOURCE / "README.md", *DOCS.rglob("*.md")]:
        for path, heading in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            found = page.parent / path if path else page
            assert found.exists(), (page, path)
            if heading:
                titles = re.findall(r"^#+ (.*)", found.read_text().lower(), re.M)
                assert heading in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]


@pytest.mark.quick
@pytest.mark.once
def test_each_warning_has_its_cure():
    page = (DOCS / "warnings.md").read_text()
    listed = [row.replace("`", "") for row in re.findall(r"^\| (`.*?) \|", page, re.M)]
    sources = "".join(path.read_text() for path in (target.SOURCE / "leakwalk").rglob("*.c"))

    starts = re.findall(r'"(?:Warning|Note): ((?:[^"\\]|\\")*)', sources)

    assert len(starts) > 25
    for start in starts:
        pieces = re.split(r"%['l]*[a-zA-Z]", start)
        words = (
            next((one for one in pieces if len(one) > 10), max(pieces, key=len))
            .split(". ")[0]
            .strip()[:24]
        )
        assert any(words in row for row in listed), start
