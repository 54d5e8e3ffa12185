"""The real shells complete our commands, as if the user pressed Tab."""

import os
import pty
import select
import subprocess
from pathlib import Path

import pytest

from harness import commands, target

pytestmark = [pytest.mark.targets("amd64"), pytest.mark.once]
FOLDER = target.SOURCE / "packaging" / "completion"
SHELLS = {
    "bash": ("bash --norc -i", f"source {FOLDER}/bash"),
    "zsh": (
        "zsh -f -i",
        f"ln -s {FOLDER}/zsh _leakwalk; fpath+=$PWD; autoload compinit; compinit -u; bindkey -e",
    ),
}
COMPLETED = {
    "leakwalk --profile-f\tx": "leakwalk --profile-file=x",
    "leakwalk --leak-check=f\t": "leakwalk --leak-check=full",
    "leakwalk --nat\t--samp\t1M": "leakwalk --native --sample=1M",
    "leakwalk --ask\t1 top": "leakwalk --ask=1 top",
    "leakwalk --top\t1": "leakwalk --top=1",
    "leakwalk --suppressions=kno\t": "leakwalk --suppressions=known.supp",
    "leakwalk-report retai\t--blame=u\tap\t": "leakwalk-report retainers --blame=user app.lw",
}
TO_LINES_START = "\x01"


@pytest.mark.parametrize("shell", SHELLS)
def test_options_values_commands_and_files_are_completed(shell, monkeypatch):
    commands.put_on_path(monkeypatch)
    for name in ("app.lw", "known.supp"):
        Path(name).touch()
    command, set_up = SHELLS[shell]
    lines = [set_up, *(f"{typed}{TO_LINES_START}echo >>lines " for typed in COMPLETED), "exit"]
    ours, theirs = pty.openpty()
    terminal = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)

    with subprocess.Popen(["setsid", "-wc", *command.split()], **terminal) as process:
        shown = b""
        for number, line in enumerate(lines):
            # What is typed before the shell's editor has the terminal is not completed.
            while shown.count(b"\x1b[?2004h") <= number:
                assert select.select([ours], [], [], target.TIMEOUT)[0], shown
                shown += os.read(ours, 4096)
            os.write(ours, f"{line}\n".encode())
        process.wait(target.TIMEOUT)

    assert Path("lines").read_text().splitlines() == list(COMPLETED.values())
