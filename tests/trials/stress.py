"""Rounds of mixed_stress.c under walks, in which its observers are stopped and killed."""

import contextlib
import os
import random
import shutil
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

from harness import recorder, report
from harness.target import build

PLANTED = {report.site("mixed_stress.c", "lose_blocks", "lost"): (7770, 10)}

# A process waits 4 s for a silent observer, and its children may do so in turn.
PATIENCE = 40

WALKS = [
    ["--write-every=1"],
    ["--write-every=1", "--trace-children=yes"],
    ["--write-on=SIGUSR2"],
    ["--write-at=100K", "--write-on=SIGUSR2"],
]
HARMS = ["none", "stop for a while", "stop", "kill"]


def build_programs() -> list[Path]:
    plugin = build("mixed_stress_plugin.c", "-shared", "-fPIC", output="plugin.so")
    return [build("mixed_stress.c", "-ldl"), plugin]


def signal_ours(folder: Path, number: int, chance: random.Random | None = None) -> int:
    """Signals all the round's listener and observers, or one by chance. Gives how many."""
    with contextlib.ExitStack() as handles:
        found = []
        for process in sorted(Path("/proc").glob("[0-9]*")):
            with contextlib.suppress(OSError):
                handle = os.pidfd_open(int(process.name))
                handles.callback(os.close, handle)
                is_in_round = (process / "cwd").readlink() == folder
                if is_in_round and (process / "comm").read_text() == "leakwalk\n":
                    found.append(handle)
        chosen = [chance.choice(found)] if chance and found else found
        for handle in chosen:
            with contextlib.suppress(ProcessLookupError):
                signal.pidfd_send_signal(handle, number)
    return len(chosen)


def describe_threads(pid: int) -> str:
    threads = Path(f"/proc/{pid}/task").iterdir()
    return "".join((t / "stat").read_text()[:40] + (t / "syscall").read_text() for t in threads)


class Round:
    def __init__(self, seed: int, harm: str, seconds: int, folder: Path) -> None:
        self.seed, self.harm, self.seconds, self.folder = seed, harm, seconds, folder
        self.chance = random.Random(seed)
        self.walks = self.chance.choice(WALKS)
        self.counts = Counter({"rounds": 1})

    def __str__(self) -> str:
        return f"seed {self.seed}, {self.walks}, harm: {self.harm}, in {self.folder}"

    def lost(self, path: Path) -> report.Sites:
        self.counts["walks checked"] += 1
        return report.sites("--measure=definite", "--types=no", path=path)

    def do_harm(self) -> None:
        if self.harm == "kill":
            self.counts["killed"] += signal_ours(self.folder, signal.SIGKILL, self.chance)
        elif self.harm != "none":
            self.counts["stopped"] += signal_ours(self.folder, signal.SIGSTOP, self.chance)
        if self.harm == "stop for a while":
            time.sleep(self.chance.uniform(0, 0.3))
            signal_ours(self.folder, signal.SIGCONT)

    def disturb(self, process: "subprocess.Popen[str]") -> None:
        """Some harm comes just after a walk is asked for, so as to meet it."""
        end = time.monotonic() + self.seconds
        time.sleep(0.5)
        while time.monotonic() < end and process.poll() is None:
            if "--write-on=SIGUSR2" in self.walks and self.harm in HARMS[:2]:
                process.send_signal(signal.SIGUSR2)
            time.sleep(self.chance.uniform(0, 0.4))
            if self.chance.random() < 0.4 or not self.counts["killed"] + self.counts["stopped"]:
                self.do_harm()

    def check_walks(self) -> None:
        """A stale word can hide a lost block from a walk in mid-run, but none may be added."""
        for path in self.folder.glob("stress.lw.[0-9]"):
            assert self.lost(path).keys() <= PLANTED.keys(), f"{path}: {self}"
        assert self.lost(self.folder / "stress.lw") == PLANTED, str(self)

    def run(self, program: Path, plugin: Path) -> Counter[str]:
        files = ["--profile-file=stress.lw", "--massif-out-file=/dev/null", "--log-file=log"]
        options = [*files, "-q", "--source-lines=no", "--leak-check=full", *self.walks]
        command = recorder.command(*options, program, str(self.seed), str(self.seconds), plugin)
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True) as child:
            try:
                self.disturb(child)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    child.wait(PATIENCE)
                assert child.poll() is not None, f"hung: {describe_threads(child.pid)}{self}"
            finally:
                child.kill()
                signal_ours(self.folder, signal.SIGKILL)
            assert child.returncode == 0 and child.stdout, f"status {child.returncode}: {self}"
            self.counts["steps"] = int(child.stdout.readline().split()[0])
        if self.harm in HARMS[:2]:
            self.check_walks()
        return self.counts


def run_round(seed: int, harm: str, seconds: int, programs: list[Path]) -> Counter[str]:
    """A round that fails leaves its folder."""
    folder = Path(f"round-{seed}").resolve()
    folder.mkdir()
    counts = Round(seed, harm, seconds, folder).run(*programs)
    shutil.rmtree(folder, ignore_errors=True)
    return counts


def test_ten_minutes_pass_with_no_hang() -> None:
    seed, programs = int(os.environ.get("SEED", 1)), build_programs()
    counts: Counter[str] = Counter()
    end = time.monotonic() + 600
    while time.monotonic() < end:
        try:
            counts += run_round(seed, HARMS[seed % len(HARMS)], 3 + seed % 7, programs)
        except AssertionError as failure:
            counts["failed rounds"] += 1
            print(f"\n{failure}", flush=True)
        seed += 1
    print("\n" + ", ".join(f"{count:,} {name}" for name, count in counts.items()))
    assert counts["killed"] and counts["stopped"] and not counts["failed rounds"]
