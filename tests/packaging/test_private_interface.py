"""What the tool takes from Valgrind beyond its installed headers is all in one list."""

import re
from pathlib import Path

import pytest

from harness import target

LIST = target.SOURCE / "leakwalk/valgrind/private/interface.h"
PREFIXES = {"VG_": "vgPlain_", "ML_": "vgModuleLocal_", "VEX_": ""}
WRAP = r"(?m)^WRAP\(\w+, (\w+), (\w+),"


def setting(name):
    return re.search(rf"(?m)^{name} = (.*)", (target.BUILD / "Makefile").read_text())[1]


def symbols(option, *files):
    lines = target.run(target.binutil("nm"), "-Pg", option, *files).stdout.splitlines()
    return {line.split()[0] for line in lines if " " in line and not line.endswith(":")}


def symbols_taken_from_valgrind():
    folder = target.BUILD / "objects/tool"
    objects = [
        path
        for path in folder.rglob("*.o")
        if (target.SOURCE / path.relative_to(folder)).with_suffix(".c").exists()
    ]
    main = target.BUILD / "leakwalk/valgrind/tool-main.o"
    archives = [
        f"{setting('VG_ARCHIVES')}/lib{name}-{target.NAME}-linux.a" for name in ("coregrind", "vex")
    ]
    wanted = {name.removeprefix("__real_") for name in symbols("-u", main, *objects)}
    return wanted & symbols("--defined-only", *archives)


def names_in(*headers):
    text = "".join(header.read_text(errors="replace") for header in headers)
    text = re.sub(r"(?s)/\*.*?\*/|//[^\n]*", "", text)
    prefixed = re.findall(r"\b(VG_|ML_)\((\w+)\)", text) + re.findall(WRAP, text)
    return {PREFIXES[prefix] + name for prefix, name in prefixed} | set(re.findall(r"\w+", text))


@pytest.mark.quick
def test_each_symbol_of_valgrinds_is_in_its_headers_or_in_the_list():
    public = names_in(*Path(setting("VG_INCLUDE")).rglob("*.h"))
    compilers = {"memcpy", "memmove", "memset"}

    private = symbols_taken_from_valgrind() - public - compilers

    assert "vgPlain_do_syscall" in private
    assert private - names_in(LIST) == set()


@pytest.mark.once
@pytest.mark.targets("amd64")
def test_the_list_has_nothing_that_the_tool_does_not_use():
    listed = {name for name in names_in(LIST) if name.startswith(("vgPlain_", "vgModuleLocal_"))}
    wrapped = {PREFIXES[prefix] + name for prefix, name in re.findall(WRAP, LIST.read_text())}

    assert listed - wrapped - symbols_taken_from_valgrind() == set()


def test_the_linker_wraps_what_the_list_says():
    listed = [PREFIXES[prefix] + name for prefix, name in re.findall(WRAP, LIST.read_text())]

    assert (target.BUILD / "tool.wraps").read_text().split() == [f"--wrap={s}" for s in listed]
    assert symbols("--defined-only", target.BUILD / "tool") >= {f"__wrap_{s}" for s in listed}


@pytest.mark.portable
@pytest.mark.parametrize("parameter, status", [("SizeT", 0), ("Int", 1)])
def test_a_wrapper_compiles_only_with_the_listed_signature(parameter, status):
    source = Path("wrapper.c").absolute()
    source.write_text(
        '#include "valgrind/private/interface.h"\n'
        f"SysRes wrapped_am_mmap_anon_float_valgrind({parameter} length) {{ return (SysRes){{}}; }}"
    )
    make = ["make", "-s", "--no-print-directory", "print-compile-flags"]
    flags = target.run(*make, cwd=target.BUILD).stdout.split()
    command = [*target.compiler("gcc", is_cxx=False), *flags, "-fsyntax-only", source]

    result = target.run(*command, cwd=target.BUILD, status=status)

    assert ("conflicting types" in result.stderr) == bool(status)
