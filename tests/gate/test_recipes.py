"""The recipes of docs/ci.md, with the real runners and the real leakwalk command."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness import report, target

pytestmark = [pytest.mark.targets("amd64"), pytest.mark.once]
PAGE = (target.SOURCE / "docs/ci.md").read_text()
OPTIONS, SUMMARY, ACCEPT = re.findall(r"```sh\n(.*?)```", PAGE.split("## Runners")[0], re.S)
RECIPES = dict(re.findall(r"^### (\w+)\n[^#]*?```sh\n(.*?)```", PAGE, re.M | re.S))

NEW_IN_C = """
__attribute__((constructor)) static void planted(void)
{
    for (void *volatile block = malloc(77); block; block = NULL)
        ;
}
"""
LEAK_IN_RUST = """
#[test]
fn {}() {{
    for _ in 0..10 {{ std::mem::forget(std::hint::black_box(vec![1u8; 77])); }}
}}
"""
PROJECTS = {
    "CTest": {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(a C)\ninclude(CTest)\n"
        "add_executable(a a.c)\nadd_test(NAME a COMMAND a)\n"
    },
    "Meson": {"meson.build": "project('a', 'c')\ntest('a', executable('a', 'a.c'))\n"},
    "Automake": {  # A test of a libtool library is a script, which ends in exec.
        "configure.ac": "AC_INIT([a],[1])\nAM_INIT_AUTOMAKE([foreign no-dependencies])\n"
        "AC_PROG_CC\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
        "Makefile.am": "check_PROGRAMS = a\nTESTS = start\n",
        "start": "#!/bin/sh\nexec ./a\n",
    },
    "Cargo": {
        "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n'
        '[lib]\npath = "a.rs"\ndoctest = false\n',
        "a.rs": LEAK_IN_RUST.format("old"),
    },
    "pytest": {
        "test_a.py": "import ctypes\ndef test_a():\n"
        "    ctypes.CDLL('./a.so').main(1, (ctypes.c_char_p * 1)(b'a'))\n"
    },
}
SET_UP = {"Automake": "chmod +x start && autoreconf -i && ./configure CFLAGS=-g"}
BUILD = {"pytest": "cc -g -shared -fPIC a.c -o a.so\n"}


@pytest.fixture
def shell(monkeypatch, real_home):
    """Runs some lines in a project's folder, with the installed form of the command."""
    Path("bin").mkdir()
    script = (target.SOURCE / "packaging/leakwalk.in").read_text()
    script = script.replace("@tool_folder@", str(target.BUILD / "lib"))
    Path("bin/leakwalk").write_text(script.replace("@launcher@", "/usr/bin/valgrind"))
    Path("bin/leakwalk").chmod(0o755)
    Path("bin/leakwalk-report").symlink_to(report.BUILD / "leakwalk-report")
    Path("bin/python3").symlink_to("/usr/bin/python3")
    monkeypatch.setenv("PATH", f"{Path('bin').absolute()}:{os.environ['PATH']}")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("RUSTUP_HOME", os.environ.get("RUSTUP_HOME", f"{real_home}/.rustup"))
    for name in ("MAKEFLAGS", "MAKELEVEL"):
        monkeypatch.delenv(name, raising=False)
    return lambda lines, status=0: target.run("sh", "-ec", lines, status=status)


def make_project(runner):
    shutil.copy(target.PROGRAMS / "early_return.c", "a.c")
    for name, text in PROJECTS[runner].items():
        Path(name).write_text(text)


@pytest.mark.parametrize("runner", PROJECTS)
def test_a_suite_fails_only_on_a_new_leak(runner, shell):
    make_project(runner)
    Path("leaks.supp").touch()
    shell(SET_UP.get(runner, ""))
    suite = BUILD.get(runner, "") + OPTIONS + RECIPES[runner]

    assert shell(suite, None).returncode
    shell(ACCEPT)
    shell(suite)
    assert not re.search("^Finding .* lost", shell(SUMMARY).stdout, re.M)
    source = Path("a.rs" if runner == "Cargo" else "a.c")
    with source.open("a") as file:
        file.write(LEAK_IN_RUST.format("planted") if runner == "Cargo" else NEW_IN_C)
    assert shell(suite, None).returncode

    (line,) = [n for n, text in enumerate(source.read_text().splitlines(), 1) if "77" in text][-1:]
    (lost,) = re.findall("^Finding .* lost.*", shell(SUMMARY, 1).stdout, re.M)
    assert f"planted ({source}:{line})" in lost


def test_ctests_own_options_run_leakwalk_and_not_memcheck(shell):
    make_project("CTest")

    output = shell(RECIPES["CTest"]).stdout

    assert "Memory Leak - 1" in output
    assert list(Path("build").glob("massif.out.*"))


def test_only_leakwalks_own_arguments_lose_their_tool(shell):
    assert shell("leakwalk -q --tool=memcheck echo --tool=a 'b  c'").stdout == "--tool=a b  c\n"
    assert "use valgrind" in shell("leakwalk --tool=massif true", 1).stderr


def test_help_fits_one_screen_and_help_all_has_everything(shell):
    def names(text):
        return set(re.findall(r"--[a-z][a-z-]*", text))

    short, whole = shell("leakwalk --help").stdout, shell("leakwalk --help-all").stdout

    assert len(short.splitlines()) < 24 and max(map(len, short.splitlines())) < 80
    assert {"--native", "--track", "--error-exitcode"} <= names(short)
    assert names(short) - names(whole) == {"--help-all"}
    assert target.valgrind("--help").stdout in whole
    assert shell("leakwalk --native --help").stdout in whole
