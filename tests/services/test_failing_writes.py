"""Each system call on an output file fails in turn."""

import itertools
import os
import re
import shutil
from pathlib import Path

import pytest

from harness import callgrind, massif, report, target
from harness.target import build

PREVIOUS = "from an earlier run\n"
READERS = {
    "out.ms": massif.read,
    "p.lw": lambda path: report.sites(path=path),
    "tree": callgrind.annotate,
    "leaks": callgrind.annotate,
    "held": callgrind.annotate,
    "asked.ms": lambda path: massif.read(path, whole_run=False),
    "out.ms.1": massif.read,
}
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its user")

# The options, the program's input, and the files that come of them.
RUNS = {
    "durable": (["--massif-out-file=out.ms", "--write-every=1000"], "", ["out.ms"]),
    "profile": (["--profile-file=p.lw"], "", ["p.lw"]),
    "memory": (["--xtree-memory=full", "--xtree-memory-file=tree"], "", ["tree"]),
    "leaks": (["--xtree-leak=yes", "--xtree-leak-file=leaks"], "", ["leaks"]),
    "retention": (["--retention-file=held"], "", ["held"]),
    "requested": (["--massif-out-file=out.ms"], "ask\n", ["asked.ms", "out.ms.1", "out.ms"]),
    "held open": (["--massif-out-file=out.ms"], "user 65534\n", ["out.ms"]),
}


@pytest.mark.targets("amd64")
@pytest.mark.once
@pytest.mark.parametrize(
    "kind", [pytest.param(kind, marks=[needs_root] * (kind == "held open")) for kind in RUNS]
)
def test_a_failed_call_is_reported_and_harms_neither_the_program_nor_a_file(kind):
    options, steps, names = RUNS[kind]
    program = build("confined.c", "-static")  # It starts in a fraction of the time.
    steps = f"quiet\nkeep 7001\n{steps}fail\n"
    usual = ["-q", "--vgdb=no", "--read-inline-info=no", "--massif-out-file=/dev/null"]
    native = target.alone(program, input=steps, status=3)
    folder = Path("files")

    for call in itertools.count(1):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for name in names:
            (folder / name).write_text(PREVIOUS)

        failing = f"--debug-fail-write={call}"
        run = target.valgrind(*usual, *options, failing, program, input=steps, status=3, cwd=folder)

        assert run.stdout == native.stdout
        assert sorted(path.name for path in folder.rglob("*") if path.is_file()) == sorted(names)
        failed = re.findall(r"cannot write (?:the snapshot )?(\S+): Input/output error", run.stderr)
        for name in names:
            text = (folder / name).read_text("latin-1")
            is_blamed = name in [Path(path).name for path in failed]
            if is_blamed and (name == "asked.ms" or "The previous file is kept" in run.stderr):
                assert text == PREVIOUS
            elif is_blamed and kind == "held open":  # It cannot be replaced, only overwritten.
                assert text == ""
            else:
                READERS[name](folder / name)
        if f"fails call {call}." not in run.stderr:
            break
        assert len(failed) + run.stderr.count("will have no graph") == 1, run.stderr
    assert not failed and call > 4 * len(names)  # At the least: open, write, close and rename.
