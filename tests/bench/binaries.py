"""Reads and patches stripped amd64 programs. An address is the one that objdump gives."""

import bisect
import functools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable

from harness import target


@dataclass(frozen=True)
class Place:
    file: str  # Without its folder, and with links followed.
    address: int

    def __str__(self) -> str:
        return f"{self.file}+{self.address:#x}"


@dataclass(frozen=True)
class CallSite:
    address: int
    offset: int  # In the file.
    callee: str
    is_jump: bool


@functools.cache
def function_ranges(path: Path) -> list[tuple[int, int]]:
    frames = target.run("readelf", "--debug-dump=frames,no-follow-links", path, status=None).stdout
    pairs = re.findall(r" FDE .* pc=(\w+)\.\.(\w+)", frames)
    return sorted((int(start, 16), int(end, 16)) for start, end in pairs)


def function_at(path: Path, address: int) -> Place:
    """The start of the function that .eh_frame has there, or else the address itself."""
    ranges = function_ranges(path.resolve()) if path.is_file() else []
    index = bisect.bisect(ranges, address, key=lambda pair: pair[0]) - 1
    is_inside = index >= 0 and address < ranges[index][1]
    return Place(path.resolve().name, ranges[index][0] if is_inside else address)


def calls_of(path: Path, pattern: str) -> list[CallSite]:
    """The calls and tail calls, through the PLT, of the functions that match."""
    code = target.run("objdump", "--disassemble", "--section=.text", "--file-offsets", path).stdout
    start = re.search(r"^(\w+) <.*> \(File Offset: (\w+)\):$", code, re.M)
    assert start
    shift = int(start[2], 16) - int(start[1], 16)
    found = re.findall(rf"^ *(\w+):\t(e8|e9) .*<({pattern})@plt>", code, re.M)
    return [CallSite(int(at, 16), int(at, 16) + shift, name, op == "e9") for at, op, name in found]


def write_patched(original: Path, copy: Path, patches: Iterable[tuple[int, bytes]]) -> None:
    image = bytearray(original.read_bytes())
    for offset, code in patches:
        image[offset : offset + len(code)] = code
    copy.unlink(missing_ok=True)
    copy.write_bytes(image)
    copy.chmod(0o755)


def as_trap(site: CallSite) -> tuple[int, bytes]:
    """For call_logger.c: int1 for a jump, and int3 for a call."""
    return site.offset, b"\xf1" if site.is_jump else b"\xcc"


def as_nothing(site: CallSite) -> tuple[int, bytes]:
    return site.offset, b"\xc3" if site.is_jump else b"\x90" * 5
