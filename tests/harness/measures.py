"""What a profile file of measures.c must hold, by that program's logic."""

from pathlib import Path
from typing import Callable

from . import report


def check(path: str | Path, line_of: Callable[[str], int]) -> None:
    """`line_of` gives a tag's line in measures.c as it was when the file was written."""

    def at(function: str, tag: str, size: int, blocks: int) -> report.Sites:
        return {f"{function} (measures.c:{line_of(tag)})": (size, blocks)}

    def by(measure: str) -> report.Sites:
        return report.sites(f"--measure={measure}", "--alloc-fn=xmalloc", path=path)

    head, tail = at("lose", "head", 300, 1), at("lose", "tail", 400, 1)
    inside, cache = at("lose", "inside", 600, 1), at("remember", "cache", 5000, 10)
    scratch = at("scratch", "scratch", 60000, 30)
    first, second = at("spike", "first", 70000, 1), at("spike", "second", 9000, 1)
    kept = head | tail | inside | cache
    assert by("live") == kept
    assert by("peak") == kept | first | second
    assert by("total") == kept | first | second | scratch
    assert by("temporary") == scratch | second
    assert [by(kind) for kind in ("definite", "indirect", "possible")] == [head, tail, inside]
    assert by("reachable") == cache
    assert by("leaked") == head | tail
