"""The tables of leakwalk/record/python/, against each version's own headers."""

import re
from pathlib import Path

import pytest

from harness import pythons, target

# pyconfig.h is amd64's, but little more than these sizes bears on a structure.
HEADERS = """
#define Py_BUILD_CORE
#include <pyconfig.h>
#undef HAVE_GCC_UINT128_T
#undef SIZEOF_LONG
#undef SIZEOF_SIZE_T
#undef SIZEOF_VOID_P
#define SIZEOF_LONG __SIZEOF_LONG__
#define SIZEOF_SIZE_T __SIZEOF_SIZE_T__
#define SIZEOF_VOID_P __SIZEOF_POINTER__
#include <Python.h>
#include <frameobject.h>
#include <stddef.h>
"""
INTERNAL = "runtime interp frame interpframe dict moduleobject object genobject".split()

pytestmark = [pytest.mark.once, pytest.mark.targets("amd64")]


def rows(kind):
    folder = target.SOURCE / "leakwalk/record/python"
    text = "".join(path.read_text() for path in sorted(folder.glob("*.c")))
    return [re.split(r",\s*", row) for row in re.findall(rf"\b{kind}\(([^()]*)\)", text)]


def claims(python, word):
    """Each is a structure, its member, and where the tables say that this is."""
    other = "WITH_GIL" if python.release.endswith("t") else "FREE_THREADED"
    for _, first, last, build, narrow, wide, structure, member in rows("PYTHON_OFFSET"):
        if int(first) <= python.minor <= int(last) and build != other:
            yield structure, member, narrow if word == 4 else wide
    for _, first, last, place, member in rows("PYTHON_PUBLISHED"):
        if int(first) <= python.minor <= int(last):
            yield "_Py_DebugOffsets", member, place


def check(python, compiler, word):
    headers = python.prefix / f"include/python{python.release}/internal"
    present = [path for name in INTERNAL if (path := headers / f"pycore_{name}.h").exists()]
    checks = [
        f'_Static_assert(offsetof({structure}, {member}) == {at}, "{structure}.{member}");\n'
        for structure, member, at in claims(python, word)
    ]
    source = HEADERS + "".join(f'#include "{path}"\n' for path in present) + "".join(checks)
    Path("offsets.c").write_text(source)

    assert len(checks) > 15
    target.run(compiler, "-fsyntax-only", *python.includes, "offsets.c")


@pytest.mark.parametrize("python", pythons.each())
def test_each_offset_is_that_of_the_headers(python):
    check(python, "gcc", 8)


@pytest.mark.long
@pytest.mark.parametrize("compiler", ["i686-linux-gnu-gcc", "arm-linux-gnueabihf-gcc"])
@pytest.mark.parametrize("python", pythons.each(*pythons.FROM_CONDA))
def test_and_with_words_of_four_bytes(python, compiler):
    check(python, compiler, 4)
