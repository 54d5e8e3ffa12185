"""Fetches a package, compiles copies of it, and runs its tests."""

import contextlib
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Sequence

from harness import target

from .packages import Package

CACHE = (target.SOURCE / "build" / "deleted-releases").resolve()
ENVIRONMENT = {"PATH": "/usr/bin:/bin", "LC_ALL": "C", "HOME": "/nonexistent"}
DEBIAN = (
    "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"
    " http://deb.debian.org/debian bookworm main\n"
)


def tarball_of(package: Package) -> Path:
    """apt gets lists of its own, so this needs no root and leaves the system's alone."""
    folder = CACHE / "apt"
    own = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "parts", "State::Lists": "lists"}
    apt = ["apt-get", f"-oDir::Cache={folder}", *(f"-oDir::{k}={folder / own[k]}" for k in own)]
    if not list(folder.glob("lists/*Sources*")):
        (folder / "lists" / "partial").mkdir(parents=True, exist_ok=True)
        (folder / "sources.list").write_text(DEBIAN)
        target.run(*apt, "update")
    pattern = f"{package.name}_{package.version}*.orig.tar.*z*"
    if not list(folder.glob(pattern)):
        target.run(*apt, "source", "--download-only", "--tar-only", package.name, cwd=folder)
    if not (found := sorted(folder.glob(pattern))):
        raise SystemExit(f"Debian's {package.name} is not version {package.version}")
    return found[0]


@dataclass(frozen=True)
class Test:
    line: str  # As `Package.tests` prints it.

    def parts(self) -> tuple[dict[str, str], list[str], str]:
        """Its variables, its command and its input."""
        words, variables = shlex.split(self.line), {}
        while "=" in words[0]:
            name, _, variables[name] = words.pop(0).partition("=")
        if words[-2:-1] == ["<"]:
            return variables, words[:-2], words[-1]
        return variables, words, "/dev/null"

    @property
    def program(self) -> str:
        return self.parts()[1][0]

    def shell_line(self, folder: Path, runner: Sequence[str], binary: Path) -> str:
        variables, command, stdin = self.parts()
        settings = [f"{name}={value}" for name, value in (ENVIRONMENT | variables).items()]
        words = ["env", "-i", *settings, *runner, str(binary), *command[1:]]
        return f"cd {shlex.quote(str(folder))} && exec {shlex.join(words)} < {shlex.quote(stdin)}"

    def run(
        self, folder: Path, runner: Sequence[str], binary: Path, seconds: int = 60
    ) -> subprocess.CompletedProcess[str]:
        """A deletion can make a loop endless, so the run is killed after that processor time. It
        can also leave a lock held."""
        script = f"ulimit -t {seconds}; {self.shell_line(folder, runner, binary)}"
        command = "timeout", "--signal=KILL", str(4 * seconds), "sh", "-c", script
        return target.run(*command, status=None, timeout=None)


class Tree:
    """An unpacked copy of a package. Each file is compiled once, when it is first needed."""

    def __init__(self, package: Package, name: str, *flags: str):
        self.package, self.root = package, CACHE / package.name / name
        self.flags = ["-w", "-D_GNU_SOURCE", *flags, *shlex.split(package.flags)]
        self.folder = self.root / package.folder

    def unpack(self) -> None:
        if not (self.root / "objects").exists():
            self.root.mkdir(parents=True, exist_ok=True)
            target.run("tar", "xf", tarball_of(self.package), "--strip-components=1", cwd=self.root)
            target.run("bash", "-ec", self.package.prepare, cwd=self.root)
            (self.root / "objects").mkdir()

    def files(self, patterns: str) -> list[str]:
        paths = {path for pattern in patterns.split() for path in self.root.glob(pattern)}
        return sorted(str(path.relative_to(self.root)) for path in paths)

    def programs(self) -> dict[str, str]:
        return {Path(file).stem: file for file in self.files(self.package.programs)}

    def tests(self) -> list[Test]:
        variables = ENVIRONMENT | {"programs": " ".join(self.programs())}
        listed = target.run("bash", "-c", self.package.tests, cwd=self.folder, env=variables)
        return [Test(line) for line in dict.fromkeys(listed.stdout.splitlines())]

    def read(self, file: str) -> str:
        return (self.root / file).read_bytes().decode("latin-1")

    def write(self, file: str, text: str) -> None:
        (self.root / file).write_bytes(text.encode("latin-1"))

    @contextlib.contextmanager
    def changed(self, file: str, text: str) -> Iterator[None]:
        original = self.read(file)
        try:
            self.write(file, text)
            yield
        finally:
            self.write(file, original)

    def gcc(self, *arguments: str | Path) -> str:
        return target.run("gcc", *self.flags, *arguments, cwd=self.root, timeout=None).stdout

    def active_lines(self, file: str) -> set[int]:
        lines, current, number = set(), "", 0
        for line in self.gcc("-E", "-fdirectives-only", file).split("\n"):
            if marker := re.match(r'# (\d+) "(.*)"', line):
                number, current = int(marker[1]), marker[2]
                continue
            if current == file and line.strip():
                lines.add(number)
            number += 1
        return lines

    def object_of(self, file: str) -> Path:
        result = self.root / "objects" / f"{file.replace('/', '-')}.o"
        if not result.exists():
            self.gcc("-c", "-MMD", file, "-o", result)
        return result

    def includes(self, file: str, other: str) -> bool:
        names = self.object_of(file).with_suffix(".d").read_text().split()
        return self.root / other in [(self.root / name).resolve() for name in names]

    def archive(self) -> Path:
        result = self.root / "objects" / "library.a"
        if not result.exists():
            files = self.files(f"{self.package.library} {self.package.support}")
            target.run("ar", "rcs", result, *map(self.object_of, files))
        return result

    def link(self, result: Path, *inputs: str | Path) -> None:
        """The inputs come before the archive, so they stand in for its members."""
        libraries = [*self.package.libraries.split(), "-Wl,--as-needed", "-lstdc++", "-lm"]
        self.gcc(*inputs, self.archive(), *libraries, "-o", result)

    def binary(self, program: str, *other_files: str) -> Path:
        result = self.root / "objects" / program
        if not result.exists():
            self.link(result, *map(self.object_of, [self.programs()[program], *other_files]))
        return result
