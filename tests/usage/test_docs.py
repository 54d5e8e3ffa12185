"""The references list what there is and nothing else, and the guide's commands work."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness import live, report, target

pytestmark = pytest.mark.targets("amd64")
DOCS = target.SOURCE / "docs"
REFERENCE = (DOCS / "reference.md").read_text()
GUIDE = dict(re.findall(r"^## (.*)\n((?:(?!## ).*\n)*)", (DOCS / "guide.md").read_text(), re.M))


@pytest.mark.quick
def test_the_options_and_their_defaults_are_those_of_help():
    text = target.valgrind("--help").stdout.split("user options for Leakwalk")[1].split("\n\n")[0]
    entries = re.findall(r"^ +(--[\w-]+)=((?:.|\n(?! {2,4}\S))*)", text, re.M)

    documented = re.findall(r"^\| `(--[\w-]+)=[^`]*` \| ?`?(.*?)`? \|.*\|$", REFERENCE, re.M)

    assert dict(documented) == {
        name: "".join(re.findall(r"\[(.*)\]$", rest)) for name, rest in entries
    }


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
    assert set(re.findall(r"^\| `(--[\w-]+)=", page, re.M)) == set(
        re.findall(r"  (?:-o, )?(--[\w-]+)=", text)
    )


@pytest.mark.quick
@pytest.mark.once
@pytest.mark.parametrize("source, page", [("reference", "leakwalk"), ("report", "leakwalk-report")])
def test_a_man_page_shows_every_option_of_its_reference(source, page):
    folder = target.BUILD if page == "leakwalk" else report.BUILD

    shown = target.run(
        "man", "--warnings", "-l", folder / f"{page}.1", env=os.environ | {"MANWIDTH": "999"}
    )

    assert shown.stderr == "" and "`" not in shown.stdout and "](" not in shown.stdout
    for option in re.findall(r"^\| `(--[^`]*)`", (DOCS / f"{source}.md").read_text(), re.M):
        assert f"  {option}".replace("\\|", "|") in shown.stdout


@pytest.mark.quick
@pytest.mark.once
def test_links_lead_somewhere():
    for page in [target.SOURCE / "README.md", *DOCS.glob("*.md")]:
        for path, heading in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            found = (page.parent / path if path else page).read_bytes().lower()
            assert not heading or f"# {heading.replace('-', ' ')}\n".encode() in found


def commands_of(section):
    code = re.findall(r"^    (.*)", GUIDE[section].replace("\\\n", ""), re.M)
    return [line for line in code if re.match(r"valgrind|leakwalk|vgdb|ms_print", line)]


@pytest.fixture
def shell(monkeypatch):
    """Runs a line with this build's commands under their installed names."""
    Path("bin").mkdir()
    Path("bin/valgrind").symlink_to(target.BUILD / "run-in-place")
    Path("bin/leakwalk-report").symlink_to(report.BUILD / "leakwalk-report")
    Path("bin/leakwalk").write_text('#!/bin/sh\nexec valgrind --tool=leakwalk "$@"\n')
    Path("bin/ms_print").write_text(f'#!/bin/sh\nexec perl {target.VALGRIND_BIN}/ms_print "$@"\n')
    for name in ("leakwalk", "ms_print"):
        Path("bin", name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{os.getcwd()}/bin:{target.VALGRIND_BIN}:{os.environ['PATH']}")

    def run(lines, status=0):
        results = [target.run("sh", "-c", line, status=status) for line in lines]
        output = "".join(result.stdout + result.stderr for result in results)
        assert lines and "Warning" not in output and "error:" not in output
        return output

    return run


@pytest.mark.quick
@pytest.mark.once
def test_each_section_of_the_guide_has_a_test():
    tests = Path(__file__).read_text()
    services = "My service forks workers, or drops root"  # services/ runs it against nginx.

    assert [name for name in GUIDE if f'commands_of("{name}")' not in tests] == [services]


def test_guide_my_process_grows(shell):
    program = target.build("service.c", output="app")
    lines = commands_of("My process grows")
    mark, *questions = [line for line in lines if line.startswith("vgdb")]

    assert "main (service.c:" in shell([line for line in lines if not line.startswith("vgdb")])
    assert Path("app.html").stat().st_size > 100000
    with live.start(program) as service:
        options = " ".join(service.vgdb_options)
        shell([mark.replace("vgdb", f"vgdb {options}")])
        service.do("leak 20")
        for line in questions:
            assert re.search(
                r"20,000 B .* from leak", shell([line.replace("vgdb", f"vgdb {options}")])
            )


def test_guide_from_the_board_to_the_workstation_and_past_a_wrapper(shell):
    Path("build").mkdir()
    shutil.copy(report.take_to_board(target.build("wrappers.c", output="build/app")), "app")

    output = shell(commands_of("My board's stacks are `???`"))

    plain, tail = (report.site("wrappers.c", f"site_{tag}", tag) for tag in ("plain", "tailwrap"))
    assert "from app+0x" in output and f"by {tail}" in output
    assert plain in Path("named.ms").read_text()
    shutil.copy("build/app", "app")
    assert f"from {plain}" in shell(commands_of("A wrapper gets the blame"))


@pytest.mark.quick
def test_guide_who_holds_this(shell):
    target.build("cache_service.cpp", output="app")

    output = shell(commands_of("Who holds this?"))

    example = re.findall(r"^    (?!valgrind)(.*)", GUIDE["Who holds this?"], re.M)
    assert "\n".join(example) in re.sub(r"(?m)^==\d+== ", "", output)


def test_guide_which_field_holds_it(shell):
    Path("build").mkdir()
    shutil.copy(report.take_to_board(target.build("cache_service.cpp", output="build/app")), "app")

    output = shell(commands_of("Which field holds it?"))

    assert "Registry, field blobs" in output and "by g_sessions (global)" in output
    assert "Registry" in Path("app.heapsnapshot").read_text()


def test_guide_its_own_allocator(shell):
    target.build("apr_pools.c", "-I/usr/include/apr-1.0", "-lapr-1", output="app")

    assert "70,000 B (" in shell(commands_of("It has its own allocator"))


def test_guide_in_ci(shell):
    check, record, check_later, compare = commands_of("In CI")
    Path("memcheck.supp").write_text("")
    target.build("one_leak.c", output="app")

    assert "definitely lost" in shell([check], status=1)
    shell([record, "mv new.lw release.lw", record, compare])
    assert "definitely lost" in shell([check_later], status=1)
    target.build("rise_and_fall.c", output="app")
    shell([record])
    assert "above the limit" in shell([compare], status=1)
