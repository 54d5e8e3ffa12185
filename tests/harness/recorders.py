"""Either recorder behind one interface, for the tests that take the `recorder` fixture."""

import subprocess
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from . import differences, live, massif, recorder, report, target


@dataclass(frozen=True)
class Recorder:
    name: str

    def has(self, difference: str) -> bool:
        return differences.ONLY[difference] == self.name

    def command(self, *arguments: Any) -> list[str]:
        if self == NATIVE:
            return recorder.command(*arguments)
        return target.valgrind_command(arguments)

    def run(self, *arguments: Any, **options: Any) -> subprocess.CompletedProcess[str]:
        return target.run(*self.command(*arguments), **options)

    def profile(self, *arguments: Any, **options: Any) -> massif.Profile:
        return massif.profile(*arguments, run=self.run, **options)

    def record(self, *arguments: Any, **options: Any) -> massif.Profile:
        return report.record(*arguments, run=self.run, **options)

    def start(self, *arguments: Any, **options: Any) -> AbstractContextManager[live.Service]:
        return live.start(*arguments, is_native=self == NATIVE, **options)


BOTH = VALGRIND, NATIVE = Recorder("valgrind"), Recorder("native")
