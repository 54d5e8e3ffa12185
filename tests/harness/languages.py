"""Builds test programs that need more than a C compiler."""

import os
from pathlib import Path

from harness import target

ROOT = target.BUILD.parent / f"sysroot-{target.NAME}"
FOR_ARM = target.BUILD.parent / "languages-arm" / "usr"
ENVIRONMENT = dict(os.environ)  # With the real HOME, which rustup needs.


def compile_pascal(name: str, *flags: str) -> Path:
    """Each target is compiled by Debian's compiler for it, which is a static program."""
    if target.HOST:
        (folder,) = ROOT.glob("usr/lib/*/fpc/3.2.2")
        (compiler,) = folder.glob("ppc*")
        libraries = [f"-Fl{path}" for path in Path("/usr").glob(f"lib/gcc-cross/{target.HOST}/*")]
        libraries.append(f"-Fl/usr/{target.HOST}/lib")
        command: list[str | Path] = [
            compiler,
            "-n",
            f"-Fu{folder}/units/*/rtl",
            f"-XP{target.HOST}-",
            *libraries,
        ]
        command = [target.EMULATOR, *command] if target.EMULATOR else command
    else:
        command = ["fpc"]
    target.run(*command, "-FE.", *flags, target.PROGRAMS / f"{name}.pas")
    return Path(name).absolute()


def compile_rust(source: str, level: int) -> Path:
    """For amd64 or ARM."""
    command: list[str | Path] = ["rustc"]
    environment = ENVIRONMENT
    if target.HOST:
        debians = target.BUILD.parent / "rustc" / "usr"
        command = [debians / "bin" / "rustc", f"--sysroot={FOR_ARM}", f"-Clinker={target.HOST}-gcc"]
        command.append("--target=armv7-unknown-linux-gnueabihf")
        environment = environment | {"LD_LIBRARY_PATH": str(next(debians.glob("lib/*-linux-*")))}
    result = Path(source).with_suffix("").absolute()
    options = "-g", f"-Copt-level={level}", "-o", result
    target.run(*command, *options, target.PROGRAMS / source, env=environment)
    return result


def gobject_flags() -> list[str]:
    """Links a program with GObject, for amd64 or ARM."""
    folder = FOR_ARM / "lib" / target.HOST
    search = [f"-L{folder}", f"-Wl,--disable-new-dtags,-rpath={folder}"] if target.HOST else []
    return [*search, "-l:libgobject-2.0.so.0", "-l:libglib-2.0.so.0"]
