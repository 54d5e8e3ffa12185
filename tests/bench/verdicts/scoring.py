"""How often the verdict is right on short runs of Debian's programs, leaking and healthy.

A first finding is the leak if it names the tagged line or, where the leak is a script's or a
server's, if it has from half to four times what was kept.
"""

import os
import re
import socket
import subprocess
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from harness import live, target, verdict
from harness.recorders import BOTH, Recorder

from .batch import batch_cases
from .cases import Case
from .clients import client_cases
from .scripts import script_cases
from .services import service_cases

RIGHT = "leak, first finding", "healthy, not said to grow"


@dataclass(frozen=True)
class Finding:
    text: str

    @property
    def amount(self) -> float:
        found = re.search(r"([\d.,]+) (?:([KMG]?)B|descriptors)", self.text)
        assert found, self.text
        return float(found[1].replace(",", "")) * 1000.0 ** " KMG".index(found[2] or " ")

    @property
    def is_growing(self) -> bool:
        return "under steady work" in self.text

    @property
    def lacks_holder(self) -> bool:
        return bool(re.match(r".* blocks? piled up", self.text)) and "Held by" not in self.text

    @property
    def identity(self) -> str:
        """Its kind and its line, without the amounts."""
        words = re.sub(r"(?<![\w:.])\d[\d.,]*( [KMG]?B)?|s\b", "", self.text.splitlines()[0])
        return words + ", growing" * self.is_growing


def has_ended(server: "subprocess.Popen[bytes]") -> bool:
    """nginx misses a signal that comes just before it sleeps, so this wakes it."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.setblocking(False)
        connection.connect_ex("socket")
    return server.poll() is not None


def run(command: list[str], case: Case) -> int:
    Path("socket").unlink(missing_ok=True)
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            if case.client:
                case.client()
                process.terminate()
                live.wait_until(lambda: has_ended(process))
            return process.wait(target.TIMEOUT)
        finally:
            process.kill()


def findings_in(log: str) -> list[Finding]:
    """Of the process that ends last. A child that does not call exec has a verdict too."""
    lines = log.splitlines(keepends=True)
    own = [line for line in lines if line.startswith(lines[-1].split()[0])]
    return [Finding(text) for text in verdict.findings("".join(own))]


def findings_of(recorder: Recorder, case: Case) -> list[Finding]:
    log = Path(f"{case.name}, {recorder}.log")
    log.unlink(missing_ok=True)
    options = f"--log-file={log}", "--massif-out-file=/dev/null"
    run(recorder.command(*options, *case.command), case)
    return findings_in(log.read_text())


def outcome(case: Case, findings: list[Finding]) -> str:
    if not case.leaks:
        is_growing = any(finding.is_growing for finding in findings)
        return "healthy, said to grow" if is_growing else "healthy, not said to grow"
    if not findings:
        return "leak, no finding"
    if case.line:
        is_first = bool(re.search(case.line, findings[0].text.splitlines()[0]))
    else:
        is_first = case.kept / 2 <= findings[0].amount <= case.kept * 4
        is_first &= "unexplained" not in findings[0].text
    return "leak, first finding" if is_first else "leak, not the first finding"


def score(recorder: Recorder, cases: list[Case], runs: int) -> None:
    """The outcome is the first run's."""
    counts: Counter[str] = Counter()
    for case in cases:
        repeats = [findings_of(recorder, case) for _ in range(runs)]
        results = [outcome(case, repeats[0])]
        if any(finding.lacks_holder for findings in repeats for finding in findings):
            results.append("a pile has no holder")
        answers = Counter(tuple(finding.identity for finding in one) for one in repeats)
        if len({answer[:1] for answer in answers}) > 1:
            results.append("the first finding varies")
        elif len(answers) > 1:
            results.append("a later finding varies")
        counts.update(results)
        if results[1:] or results[0] not in RIGHT:
            print(f"{recorder}: {case.name}: {'; '.join(results)}", flush=True)
        for answer, count in answers.items() if len(answers) > 1 else ():
            print(f"    {count} x {' | '.join(answer) or 'No finding'}")
    for result, count in sorted(counts.items()):
        print(f"{recorder}, in all: {count} {result}", flush=True)


@contextmanager
def display() -> Iterator[None]:
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            os.environ["DISPLAY"] = f":{int(server.stdout.readline())}"
            yield
        finally:
            server.terminate()


def all_cases(set_aside: bool) -> list[Case]:
    libraries = target.BUILD.parent / "redis/usr/lib/x86_64-linux-gnu"
    os.environ.update(LD_LIBRARY_PATH=str(libraries), NO_AT_BRIDGE="1", GSETTINGS_BACKEND="memory")
    os.environ.update(DBUS_SESSION_BUS_ADDRESS="disabled:", DBUS_SYSTEM_BUS_ADDRESS="disabled:")
    os.environ.update(PERL_HASH_SEED="0", PYTHONHASHSEED="0")  # Or their own runs would differ.
    os.environ.update(R_HOME="/usr/lib/R", R_DEFAULT_PACKAGES="NULL", SDL_VIDEODRIVER="x11")
    cases = script_cases() + client_cases() + batch_cases() + service_cases()
    return [case for case in cases if case.is_set_aside == set_aside]


def verdicts(runs: int, set_aside: bool, wanted: list[str]) -> None:
    cases = [case for case in all_cases(set_aside) if case.name.startswith(tuple(wanted or [""]))]
    with display():
        for recorder in BOTH:
            score(recorder, cases, runs)
