"""The guide's and the README's commands give the outputs that they show."""

import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from harness import commands, leaks, live, target

pytestmark = [pytest.mark.targets("amd64"), pytest.mark.once]
DOCS = target.SOURCE / "docs"
GUIDE = (DOCS / "guide.md").read_text()
SECTIONS = dict(re.findall(r"^## (.*)\n((?:(?!## ).*\n)*)", GUIDE, re.M))
SECTIONS["README"] = (target.SOURCE / "README.md").read_text()


def steps_of(text):
    """Each command, with the lines that are shown under it."""
    shown = "".join(re.findall(r"^```console\n(.*?)^```", text, re.M | re.S))
    return [
        (command, output.splitlines())
        for command, output in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", shown, re.M)
    ]


def pattern_of(lines, is_timed):
    """Addresses, folders and resident sizes vary. So do amounts, if a clock stops the program."""
    pattern = "".join(r"(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in lines)
    pattern = re.sub(r"0x[\dA-Fa-f]+", "0x[0-9A-Fa-f]+", pattern).replace("/home/", r"\S+/")
    pattern = re.sub(r"(unexplained:|of\\ the)\\ [\d\\.]+\\ MB", r"\1 2[45][.\\d]* MB", pattern)
    if is_timed:
        pattern = re.sub(r"(?:\\ )*(\\\+)?(?<![:\d])\d[\d,]*(\\\.\d)?", r"[ +\\d,.]+", pattern)
    return re.compile(pattern)


@pytest.fixture
def shell(monkeypatch):
    """Runs a line in one lasting shell. Gives a function that reads its output so far."""
    shutil.copytree(DOCS / "examples", ".", dirs_exist_ok=True)
    commands.put_on_path(monkeypatch)
    monkeypatch.setenv("TMPDIR", os.getcwd())  # So that vgdb finds no other test's process.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}

    def run(line):
        output = Path(f"output.{len(list(Path().glob('output.*')))}")
        bash.stdin.write(f"{{ {line}\n}} </dev/null >>{output} 2>&1; echo\n")
        bash.stdout.readline()
        return lambda: leaks.plain(output.read_text())

    with subprocess.Popen("bash", 1, text=True, start_new_session=True, **pipes) as bash:
        yield run
        with suppress(ProcessLookupError):
            os.killpg(bash.pid, signal.SIGKILL)


@pytest.mark.parametrize("section", [name for name in SECTIONS if steps_of(SECTIONS[name])])
def test_the_outputs_are_those_shown(section, shell):
    steps = steps_of(SECTIONS[section])
    target.run("make", *set(re.findall(r" \./(\w+)", f" {' '.join(dict(steps))}")) or ["arena"])
    is_timed = any(command.endswith("&") for command, _ in steps)

    for command, lines in steps:
        expected, output = pattern_of(lines, is_timed), shell(command)

        if command.endswith("&"):
            live.wait_until(output)
        assert expected.fullmatch(output()), f"$ {command}\n{output()}"


def test_the_unit_files_command_keeps_a_profile(shell):
    unit = SECTIONS["It runs under systemd"].replace("\\\n", "")
    (command,) = re.findall(r"^ExecStart=/usr/local/bin/(.*)", unit, re.M)
    for old, new in [("%S/leakwalk", "."), ("%%", "%"), ("/usr/local/bin", "."), ("=60", "=1")]:
        command = command.replace(old, new)
    target.run("make", "server")

    shell(f"{command} &")

    live.wait_until(lambda: "from log_in" in shell("leakwalk-report top server.*.lw")())
