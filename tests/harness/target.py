"""The target under test, as `make check` describes it: how to compile and run programs for it."""

import functools
import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Iterable


class Programs:
    """A folder of test programs. `programs / name` finds one there, or in a subfolder."""

    def __init__(self, folder: Path):
        self.folder = folder
        self.by_name: dict[str, Path] = {}
        for path in filter(Path.is_file, folder.rglob("*")):
            first = self.by_name.setdefault(path.name, path)
            assert first == path, f"two programs have one name: {first} and {path}"

    def __truediv__(self, name: str | Path) -> Path:
        return self.by_name.get(str(name), self.folder / name)

    def __fspath__(self) -> str:
        return str(self.folder)

    __str__ = __fspath__


SOURCE = Path(__file__).resolve().parents[2]
PROGRAMS = Programs(SOURCE / "tests" / "programs")
BUILD = Path(os.environ["LEAKWALK_BUILD"])
NAME = os.environ["LEAKWALK_TARGET"]
HOST = os.environ["LEAKWALK_HOST"]
EMULATOR = os.environ["LEAKWALK_EMULATOR"]
SYSROOT = os.environ["LEAKWALK_SYSROOT"]
VALGRIND_BIN = Path(os.environ["LEAKWALK_VALGRIND"]) / "bin"
VERSION = tuple(map(int, os.environ["LEAKWALK_VALGRIND_VERSION"].split(".")[:2]))
WORD = 8 if NAME in ("amd64", "arm64") else 4
TIMEOUT = 120

# A Valgrind that is older than the C library says this under every tool.
UNKNOWN_CALL = re.compile(r"--\d+-- WARNING: unhandled \S+ syscall: (334|435|436)\n(--.*\n){4}")

INSTRUCTION_SETS = {"thumb": ["-mthumb"], "arm": ["-marm"]} if NAME == "arm" else {NAME: []}


def run(*command: Any, status: int | None = 0, **options: Any) -> subprocess.CompletedProcess[str]:
    options.setdefault("timeout", TIMEOUT)
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run(
        [os.fsdecode(part) for part in command],
        capture_output=True,
        errors="surrogateescape",
        **options,
    )
    result.stderr = UNKNOWN_CALL.sub("", result.stderr)
    assert status in (None, result.returncode), f"{command}\n{result.stdout}\n{result.stderr}"
    return result


def binutil(name: str) -> str:
    return f"{HOST}-{name}" if HOST else name


def compiler(family: str, is_cxx: bool) -> list[str]:
    if family == "gcc":
        return [binutil("g++")] if is_cxx else os.environ["LEAKWALK_CC"].split()
    cross = [f"--target={HOST}"] if HOST else []
    # clang would name a source from the folder that it shares with the test's, such as /tmp.
    debug_info = ["-gdwarf-4", "-fdebug-compilation-dir=/proc/self/cwd/"]
    return ["clang++" if is_cxx else "clang", *debug_info, *cross]


@functools.cache
def compiled(*command: str | Path) -> bytes:
    """In an empty folder, so that the result cannot depend on any test's own files."""
    with tempfile.TemporaryDirectory() as folder:
        run(*command, "-o", "result", cwd=folder)
        return Path(folder, "result").read_bytes()


def build(
    source: str | Path, *flags: Any, output: str = "", family: str = "gcc", debug: bool = True
) -> Path:
    """Compiles a test program into the current folder, at -O2 unless `flags` say otherwise.

    One of PROGRAMS is compiled once for the same flags, unless a flag is a Path. So a test gives
    each file of its own as a Path.
    """
    path = PROGRAMS / source
    result = Path(output or path.stem).absolute()
    command = compiler(family, path.suffix == ".cpp")
    includes = [f"-I{PROGRAMS}", f"-I{SOURCE / 'leakwalk'}"]
    usual = ["-O2", "-g" if debug else "-g0", "-pthread"]
    whole = [*command, *usual, *includes, path, *flags]
    is_the_tests_own = PROGRAMS.folder not in path.parents
    if is_the_tests_own or any(isinstance(flag, Path) for flag in flags):
        run(*whole, "-o", result)
    else:
        result.unlink(missing_ok=True)
        result.write_bytes(compiled(*whole))
        result.chmod(0o755)
    return result


def alone(*command: Any, **options: Any) -> subprocess.CompletedProcess[str]:
    prefix = [EMULATOR, "-L", SYSROOT] if EMULATOR else []
    return run(*prefix, *command, **options)


def valgrind_command(arguments: Iterable[Any], tool: str = "leakwalk") -> list[str]:
    return [str(BUILD / "run-in-place"), f"--tool={tool}", *map(os.fsdecode, arguments)]


def valgrind(
    *arguments: Any, tool: str = "leakwalk", **options: Any
) -> subprocess.CompletedProcess[str]:
    return run(*valgrind_command(arguments, tool), **options)


def peak_memory(*arguments: Any) -> int:
    """In bytes, of a run under leakwalk."""
    command = valgrind_command(["-q", "--massif-out-file=/dev/null", *arguments])
    return 1024 * int(run("/usr/bin/time", "-f%M", *command).stderr.split()[-1])


def debian_program(path: str) -> Path:
    """Debian's own build of a program, for this target."""
    return Path(SYSROOT + path)


def line_of(source: str, tag: str) -> int:
    """The number of the line that ends with the comment `@tag`, in C's brackets or Pascal's."""
    lines = (PROGRAMS / source).read_text().splitlines()
    comments = f"/* @{tag} */", f"{{ @{tag} }}"
    (number,) = [n for n, line in enumerate(lines, 1) if line.endswith(comments)]
    return number


def place(source: str, tag: str) -> str:
    """A tagged line as reports write it."""
    return f"{source}:{line_of(source, tag)}"


def runnable(family: str, level: str, isa: list[str]) -> list[str]:
    """For atomics in Thumb, clang -O0 writes a comparison that Valgrind cannot decode."""
    return ["-marm"] if isa and (family, level) == ("clang", "-O0") else isa
