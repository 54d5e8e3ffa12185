"""This build's commands, under the names that they are installed with."""

import os
from pathlib import Path

import pytest

from . import report, target

IN_PLACE = target.BUILD / "run-in-place"
SCRIPTS = {
    "leakwalk": '[ "$1" != --help-all ] || '
    f"{{ {IN_PLACE} --tool=leakwalk --help; set -- --native --help; }}; "
    "case $1 in --native | --inspect | --ask=* | --top=*) ;; "
    '*) set -- --tool=leakwalk "$@" ;; esac'
    f'; exec {IN_PLACE} "$@"',
    "valgrind": f'exec {IN_PLACE} "$@"',
    "leakwalk-report": f'exec {report.BUILD}/leakwalk-report "$@"',
    "ms_print": f'exec perl {target.VALGRIND_BIN}/ms_print "$@"',
}


def put_on_path(monkeypatch: pytest.MonkeyPatch) -> None:
    folder = Path("bin").absolute()
    folder.mkdir()
    for name, script in SCRIPTS.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:{target.VALGRIND_BIN}:{os.environ['PATH']}")
    monkeypatch.setenv("TERM", "xterm")
