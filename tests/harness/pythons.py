"""The builds of CPython that the tests run. All but three are fetched only by a --long test."""

import functools
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from . import inspecting, target

# conda-forge's are named by their version, and Debian's by their suite.
FROM_CONDA = ["3.9", "3.10", "3.11", "3.12", "3.13", "3.13t", "3.14", "3.14t"]
FROM_DEBIAN = {"bullseye": "3.9", "bookworm": "3.11", "trixie": "3.13", "sid": "3.14"}
ON_OWN_GLIBC = ["trixie", "sid"]
AT_HAND = ["bookworm", "3.14", "3.14t"]

prepare_once = functools.cache(inspecting.prepare)


@dataclass(frozen=True)
class Python:
    name: str

    def __str__(self) -> str:
        return self.name

    @property
    def release(self) -> str:
        return FROM_DEBIAN.get(self.name, self.name)

    @property
    def minor(self) -> int:
        return int(self.release.rstrip("t").split(".")[1])

    @property
    def prefix(self) -> Path:
        builds = target.SOURCE / "build"
        if self.name in FROM_CONDA:
            folder, step = builds / f"python-{self}", ["prepare_python", self.name]
        elif self.name == "bookworm" and target.NAME == "amd64":
            return Path("/usr")
        else:
            folder = builds / f"python-{self}-{target.NAME}/usr"
            step = ["prepare_debians_python", self.name, self.release, target.NAME]
        prepare_once(*step)
        return folder

    @property
    def program(self) -> Path:
        return self.prefix / "bin" / f"python{self.release}"

    @property
    def includes(self) -> list[str]:
        """The compiler's flags. Debian's pyconfig.h is in a folder for each target."""
        headers = self.prefix / "include"
        return [f"-I{headers}/python{self.release}", f"-idirafter{headers}"]

    @property
    def environment(self) -> dict[str, str]:
        variables = {**os.environ, "PYTHONHASHSEED": "0"}
        if self.name in FROM_DEBIAN and self.prefix != Path("/usr"):
            variables["PYTHONHOME"] = str(self.prefix)
            if self.name not in ON_OWN_GLIBC:
                libraries = map(str, self.prefix.parent.glob("**/lib/*-linux-*/"))
                variables["LD_LIBRARY_PATH"] = ":".join(libraries)
        return variables

    def need_valgrind(self) -> None:
        """An older Valgrind cannot decode the padding that newer assemblers write for x86."""
        if self.name in ON_OWN_GLIBC:
            command = target.valgrind_command([self.program, "-Sc", "pass"], "none")
            log = target.run(*command, env=self.environment, status=None).stderr
            if "unhandled instruction" in log:
                pytest.skip(f"this Valgrind cannot run {self}'s Python, even with no tool")


DEBIANS = Python("bookworm")


def each(*names: str) -> list[Any]:
    """Parameters for a test: those named, or all. conda-forge's are for amd64 alone."""
    parameters = []
    for name in names or [*FROM_DEBIAN, *FROM_CONDA]:
        marks = [pytest.mark.targets("amd64")] if name in FROM_CONDA else []
        if name not in AT_HAND or target.NAME != "amd64":
            marks.append(pytest.mark.long)
        parameters.append(pytest.param(Python(name), marks=marks, id=name))
    return parameters
