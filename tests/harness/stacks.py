"""The stacks of a profile file as return addresses, with no symbols and no rules."""

import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from . import report

Place = tuple[str, int]  # An object's build id, and an address inside the calling instruction.


@dataclass(frozen=True)
class Stack:
    places: tuple[Place, ...]  # Innermost first.
    is_whole: bool


@dataclass
class Allocations:
    blocks: Counter[Stack]
    bytes: Counter[Stack]
    names: dict[str, str]  # Of objects, by build id.

    def show(self, stack: Stack) -> str:
        return " ".join(f"{self.names[id]}+{address:#x}" for id, address in stack.places)


def allocations(path: str | Path) -> Allocations:
    """All that were made. Signals, starts of coroutines and leakwalk's own code are left out, and
    so are operator new and reallocarray, which the tool replaces."""
    text = report.records(path)
    place = r"^place (\S+) (\S+)\n(?:frame .*\n)*frame (?:operator%20new|reallocarray )"
    replaced = set(re.findall(place, text, re.M))
    found = Allocations(Counter(), Counter(), {})
    objects: dict[str, str] = {}
    calls: dict[str, tuple[Place, ...]] = {}
    contexts = {"whole": Stack((), True), "cut": Stack((), False)}
    measure = ""
    for kind, *fields in map(str.split, text.splitlines()):
        if kind == "object" and fields[7] == "0":
            objects[fields[0]] = fields[8]
            found.names[fields[8]] = os.path.basename(fields[1])
        elif kind == "call":
            number, where, address, is_signal = fields[:4]
            is_plain = where in objects and is_signal == "0" and (where, address) not in replaced
            calls[number] = ((objects[where], int(address, 16)),) if is_plain else ()
        elif kind == "context" and fields[1] in contexts:
            parent = contexts[fields[1]]
            contexts[fields[0]] = Stack(calls[fields[2]] + parent.places, parent.is_whole)
        elif kind == "measure":
            measure = fields[0]
        elif kind == "share" and measure == "total":
            found.bytes[contexts[fields[0]]] += int(fields[1])
            found.blocks[contexts[fields[0]]] += int(fields[2])
    return found
