"""Runs leakwalk --inspect on processes and on their cores, and reads the blocks that it lists."""

import bisect
import contextlib
import os
import re
import resource
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any, Iterator, NamedTuple
from urllib.parse import unquote

from . import attaching, target

LOADERS_BLOCKS = 4  # A vector of thread-local storage for each thread that was started.


def run(
    *arguments: Any, path: str = "inspected.lw", **options: Any
) -> "subprocess.CompletedProcess[str]":
    command = [target.BUILD / "run-in-place", "--inspect", f"--profile-file={path}"]
    return target.run(*command, *arguments, **options)


def refusal(*arguments: Any) -> str:
    result = run(*arguments, status=1)
    assert not result.stdout and not Path("inspected.lw").exists()
    return result.stderr


def allow_cores() -> None:
    most = resource.getrlimit(resource.RLIMIT_CORE)[1]
    resource.setrlimit(resource.RLIMIT_CORE, (most, most))


@contextlib.contextmanager
def ready(*command: Any, **options: Any) -> Iterator["subprocess.Popen[str]"]:
    """A program of the target's, once it has said "ready"."""
    emulator = [target.EMULATOR, "-L", target.SYSROOT] if target.EMULATOR else []
    options.update(stdin=subprocess.PIPE, stdout=subprocess.PIPE, preexec_fn=allow_cores)
    with attaching.running(*emulator, *command, **options) as process:
        assert process.stdout and process.stdout.readline() == "ready\n"
        yield process


def tell(process: "subprocess.Popen[str]", line: str) -> str:
    """Gives its answer."""
    assert process.stdin and process.stdout
    print(line, file=process.stdin, flush=True)
    return process.stdout.readline().strip()


def gcore(process: "subprocess.Popen[str]") -> Path:
    target.run("gcore", "-o", "gcore", str(process.pid))
    return Path(f"gcore.{process.pid}")


def crash(process: "subprocess.Popen[str]") -> Path:
    """The kernel's core, or the emulator's. Where the kernel sends its own elsewhere, gcore's."""
    pattern = Path("/proc/sys/kernel/core_pattern").read_text()
    if not target.EMULATOR and not re.fullmatch(r"core[^/]*", pattern):
        return gcore(process)
    tell(process, "abort")
    process.wait()
    (core,) = Path().glob(f"qemu_*_{process.pid}.core" if target.EMULATOR else "core*")
    return core


class Block(NamedTuple):
    size: int
    group: str


def numbers_in(data: bytes) -> Iterator[int]:
    number = shift = 0
    for byte in data:
        number |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            yield number
            number = shift = 0


def split(path: str) -> tuple[str, bytes]:
    """A profile file's records, and its graph."""
    rest, text, graph = Path(path).read_bytes(), b"", b""
    while piece := re.search(rb"^data (\d+) .*\n", rest, re.M):
        end = piece.end() + int(piece[1])
        text, graph, rest = (
            text + rest[: piece.start()],
            graph + rest[piece.end() : end],
            rest[end:],
        )
    return (text + rest).decode(), graph


def blocks(path: str = "inspected.lw") -> dict[int, Block]:
    """By address, as docs/design/profile-format.md says to read them. The classes must be ASCII."""
    text, graph = split(path)
    labels = dict(re.findall(r"^label (\d+) (\S+)", text, re.M))
    groups = [unquote(labels[call]) for call in re.findall(r"^context \d+ \S+ (\d+)", text, re.M)]
    take = numbers_in(graph).__next__
    count, _ = take(), take()
    found: dict[int, Block] = {}
    start = step = size = context = texts = 0
    while len(found) < count:
        flags, tag = divmod(take(), 8)
        if tag == 6:
            take(), take()
        if tag != 7:
            continue
        step = take() if flags & 2 else step
        size = take() if flags & 4 else size
        if flags & 8:
            context = take() - 6
            if take() >> 3 > texts:
                texts += 1
                for _ in range(take()):
                    take()
        start += step
        found[start] = Block(size, groups[context])
    return found


def prepare(step: str, *arguments: str) -> None:
    """Runs a step of tests/setup.sh."""
    script = f"source {target.SOURCE}/tests/setup.sh; lock_build; {step} {' '.join(arguments)}"
    target.run("bash", "-ec", script, env={**os.environ, "MAKEFLAGS": ""}, timeout=1800)


def build_random_heap(allocator: str) -> tuple[Path, int]:
    """Gives the program, and how many blocks the C library and the allocator's own may add."""
    kind, _, release = allocator.partition("-")
    glibcs = f"{target.SOURCE}/build/glibc/{release}-{target.NAME}/cc"
    if kind == "static":
        return target.build("random_heap.c", "-static", "-s"), LOADERS_BLOCKS + 5
    if not release and kind == "glibc":
        return target.build("random_heap.c", debug=False), LOADERS_BLOCKS
    if kind == "glibc":
        prepare("prepare_glibc", release, target.NAME)
        target.run(glibcs, "-O2", "-pthread", target.PROGRAMS / "random_heap.c", "-o", "program")
        return Path("program").absolute(), LOADERS_BLOCKS
    prepare("prepare_jemalloc", release, target.NAME)
    top = target.SOURCE / f"build/jemalloc/{release}-{target.NAME}"
    (library,) = top.rglob("libjemalloc.so.2")
    compiler = target.compiler("gcc", is_cxx=False)
    if release == "sid":
        prepare("prepare_glibc", release, target.NAME)
        compiler = [glibcs]
    flags = [f"-Wl,--disable-new-dtags,-rpath,{library.parent},--allow-shlib-undefined", library]
    source = target.PROGRAMS / "random_heap.c"
    target.run(*compiler, "-O2", "-pthread", source, *flags, "-o", "program")
    return Path("program").absolute(), 2 * LOADERS_BLOCKS + 2  # It brings libstdc++.


def reached_from(kept: set[int], sizes: dict[int, int], words: dict[int, list[int]]) -> set[int]:
    starts, reached, pending = sorted(sizes), set(kept), list(kept)
    while pending:
        for word in words[pending.pop()]:
            start = starts[bisect.bisect(starts, word) - 1]
            if start <= word < start + sizes[start] and start not in reached:
                reached.add(start)
                pending.append(start)
    return reached


def check_random_heap(others: int, path: str = "inspected.lw", share: float = 0.85) -> None:
    """The share is of the lost blocks that no stale word in a kept block leads to. It leaves room
    for a stale word elsewhere, such as on a stack, which can hold a long chain."""
    own: dict[int, int] = {}
    freed: set[int] = set()
    lost: set[int] = set()
    words: dict[int, list[int]] = defaultdict(list)
    for line in Path("blocks.txt").read_text().splitlines():
        address, state, value = line.split()
        if state == "f":
            freed.add(int(address, 16))
        elif state == "w":
            words[int(address, 16)].append(int(value, 16))
        else:
            own[int(address, 16)] = int(value, 16)
            lost |= {int(address, 16)} if state == "l" else set()
    found = blocks(path)
    called_lost = {start for start, block in found.items() if block.group.startswith("lost ")}

    assert {start: found[start].size for start in found.keys() & own} == own
    assert not (found.keys() - own) & freed and len(found) - len(own) <= others
    assert not called_lost - lost
    unreached = lost - reached_from(own.keys() - lost, own, words)
    print(f"\n{len(own)} blocks; found {len(called_lost)} of {len(lost)} lost")
    assert len(unreached) > 1000 and len(called_lost & unreached) >= share * len(unreached)


def check_changing_heap(finds_lost: bool = True) -> None:
    """That of changing.c. Its other blocks are smaller than these."""
    found = blocks().values()
    lost = [block.size for block in found if block.group.startswith("lost ")]

    assert sum(5000 <= block.size < 5032 for block in found) == 2000
    assert sum(3000 <= block.size < 3032 for block in found) == 500
    assert all(3000 <= size < 3032 for size in lost)
    assert len(lost) >= 495 if finds_lost else not lost
