"""All of leakwalk builds on old and new releases of glibc, and the native recorder runs there."""

import os
from pathlib import Path

import pytest

from harness import report, target

from . import stress

# conda-forge has 2.28 for the 64-bit targets only. Debian's sid moves on.
RELEASES = {"2.28": "2.28", "bullseye": "2.31", "sid": "2.43"}
if target.WORD == 4:
    del RELEASES["2.28"]

STRICT = "-O2 -Wall -Wextra -Werror"
KEPT = [("keep_in_frame", "frame", 200), ("keep_in_variable", "variable", 300)]
KEPT += [("keep_beyond_guard", "guarded", 400)]


class Glibc:
    """Another release, and the build of leakwalk that records its programs."""

    def __init__(self, release: str, has_own_build: bool = True) -> None:
        self.release = release
        self.top = target.SOURCE / f"build/glibc/{release}-{target.NAME}"
        self.build = target.SOURCE / f"build/{target.NAME}-on-{release}"
        if not has_own_build:
            self.build = target.BUILD
        step = "build_on_glibc" if has_own_build else "prepare_glibc"
        script = (
            f"source {target.SOURCE}/tests/setup.sh; lock_build; {step} {release} {target.NAME}"
        )
        environment = {"LEAKWALK_CFLAGS": STRICT, **os.environ, "MAKEFLAGS": ""}
        target.run("bash", "-ec", script, env=environment, timeout=1800)

    def compile(self, source: str, output: str, *flags: str) -> Path:
        command = [
            self.top / "cc",
            "-O2",
            "-g",
            "-pthread",
            f"-I{target.PROGRAMS}",
            target.PROGRAMS / source,
        ]
        target.run(*command, *flags, "-o", output)
        return Path(output).absolute()

    def run(self, *arguments: str | Path) -> str:
        options = ["--native", "--leak-check=full", "--profile-file=run.lw", "--source-lines=no"]
        return target.run(self.build / "run-in-place", *options, *arguments).stdout


def check_walks(glibc: Glibc) -> str:
    """Gives the version that the program ran on."""
    version = glibc.run("--write-on=SIGUSR2", glibc.compile("old_and_new.c", "program")).strip()
    wanted = RELEASES[glibc.release]
    assert version >= wanted if glibc.release == "sid" else version == wanted
    for path in "run.lw.1", "run.lw":
        lost = report.sites("--measure=definite", path=path)
        assert lost == {report.site("old_and_new.c", "lose", "lost"): (100, 1)}
        reachable = report.sites("--measure=reachable", path=path)
        for function, tag, size in KEPT:
            assert reachable[report.site("old_and_new.c", function, tag)] == (size, 1)
    return version


@pytest.mark.parametrize("release", RELEASES)
def test_it_builds_and_records(release: str) -> None:
    glibc = Glibc(release)
    version = check_walks(glibc)

    program = glibc.compile("mixed_stress.c", "stress", "-ldl")
    # An old loader really loses a table for each library that has descriptors for its TLS.
    dialect = ["-mtls-dialect=trad"] if target.NAME == "arm64" else []
    plugin = glibc.compile("mixed_stress_plugin.c", "plugin.so", "-shared", "-fPIC", *dialect)
    steps = glibc.run("--write-every=1", program, "1", "3", plugin).strip()
    assert report.sites("--measure=definite", path="run.lw") == stress.PLANTED
    print(f"\n{target.NAME}, glibc {version}: built, walked, and took {steps} of the stress")
