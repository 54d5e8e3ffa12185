"""Either recorder behind one interface, for the tests that take the `recorder` fixture."""

import subprocess
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from . import differences, leaks, live, massif, recorder, report, target


@dataclass(frozen=True)
class Recorder:
    name: str

    def __str__(self) -> str:
        return self.name

    def has(self, difference: str) -> bool:
        return (differences.ONLY[difference] == "native") == (self == NATIVE)

    def command(self, *arguments: Any) -> list[str]:
        if self == NATIVE:
            return recorder.command(*arguments)
        return target.valgrind_command(arguments, "leakwalk" if self == VALGRIND else self.name)

    def run(self, *arguments: Any, **options: Any) -> subprocess.CompletedProcess[str]:
        return target.run(*self.command(*arguments), **options)

    def profile(self, *arguments: Any, **options: Any) -> massif.Profile:
        return massif.profile(*arguments, run=self.run, **options)

    def record(self, *arguments: Any, **options: Any) -> massif.Profile:
        return report.record(*arguments, run=self.run, **options)

    def start(self, *arguments: Any, **options: Any) -> AbstractContextManager[live.Service]:
        return live.start(*arguments, is_native=self == NATIVE, **options)


BOTH = VALGRIND, NATIVE = Recorder("valgrind"), Recorder("native")

# For a test of what memcheck does alike, where that runs.
WITH_MEMCHECK = [*BOTH, *map(Recorder, leaks.PEERS)]
