"""Libraries that are loaded again and again."""

from pathlib import Path

import pytest

from harness import target
from harness.massif import profile
from harness.target import build


def library(name, *flags):
    return build("library.c", "-shared", "-fpic", f"-DNAME={name}", *flags, output=f"{name}.so")


@pytest.mark.parametrize("capture", ["shadow", "unwind"])
def test_a_round_adds_no_object_and_each_library_keeps_its_names(isa, capture):
    names, rounds = ["in_first", "in_other"], 30
    libraries = [library(name, *isa) for name in names]
    options = [f"--capture={capture}", "--sanity-level=2", "--profile-file=out"]

    result = profile(*options, build("plugins.c", *isa), *libraries * rounds)

    assert len(set(result.stdout.split())) == 1, "the libraries must share an address"
    for first, name in enumerate(names, 5001):
        total = sum(range(first, 5001 + 2 * rounds, 2))
        assert result.last.names_of(total) == [name, "library_call", "main"]
    # The file has the command line, and one object.
    assert Path("out").read_bytes().count(b"in_first.so") == rounds + 1


@pytest.mark.unemulated
@pytest.mark.portable
def test_rounds_take_no_memory():
    program, plugin = build("plugins.c"), library("again")

    few, many = (target.peak_memory(program, *[plugin] * count) for count in (20, 420))

    assert many - few < 400 * 12_000  # A round leaks 5 KB, and its code is translated anew.


@pytest.mark.portable
@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_file_that_was_rewritten_has_its_new_names(build_id):
    names = ["in_first", "in_other"]
    for name in names:
        library(name, f"-Wl,--build-id={build_id}")

    result = profile(build("rewritten_plugin.c"), "in_first.so", "in_other.so")

    assert [result.last.names_of(size)[0] for size in (5001, 5002)] == names


@pytest.mark.portable
def test_a_described_function_is_watched_in_each_round():
    wish = "--heap-fn=library_call=alloc(size)"

    result = profile(wish, build("plugins.c"), *[library("again")] * 4)

    assert result.last.names_of(sum(range(5001, 5005))) == ["main"]
    assert "Warning" not in result.log
