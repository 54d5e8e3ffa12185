"""Other projects' tests give the same results under walks as alone.

Those that are chosen use threads, signals, fork and timers, and no socket but their own."""

import os
import re
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Callable
from xml.etree import ElementTree

from harness import recorder, target

SUITES = target.SOURCE / "build/suites/usr"
LIBUV = target.SOURCE / "build/libuv"

CPYTHON_MODULES = """
    signal eintr subprocess threading thread threadsignals threading_local sched fork1 wait3
    wait4 os posix pty mmap fcntl resource faulthandler select selectors poll epoll
    asyncio.test_subprocess asyncio.test_unix_events asyncio.test_threads asyncio.test_runners
    asyncio.test_timeouts"""
LIBUV_NAMES = re.compile(
    r"(async|barrier|condvar|semaphore|thread_|threadpool_queue|threadpool_cancel_(work|fs|single)"
    r"|timer|loop_|metrics|hrtime|eintr|embed|signal|we_get_signal|kill|fork|spawn_(?!tcp)|process_"
    r"|stdio|fs_|pipe_(sendmsg|set_non_blocking|close_stdout)|tty_pty|env_vars|dlerror)"
)
GLIB_PROGRAMS = """
    thread thread-pool cond private asyncqueue mainloop timeout timer unix spawn-test
    spawn-multithreaded spawn-singlethread gsubprocess module-test-plugin"""

ENVIRONMENT = {"UV_RUN_AS_ROOT": "1", "GIO_USE_VFS": "local", "LC_ALL": "C.UTF-8"}
Results = dict[str, str]


@dataclass
class Part:
    """One process's worth of a suite."""

    name: str
    command: list[str | Path]
    read_results: Callable[[str, int], Results]  # From its output and status.
    data: Path | None = None  # What it expects in its folder.

    def run(self, is_recorded: bool) -> Results:
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as files:
            if self.data:
                target.run("cp", "-a", self.data, folder)
            options = ["--write-every=1", f"--profile-file={files}/profile.lw"]
            options += [f"--massif-out-file={files}/massif", f"--log-file={files}/log"]
            launcher = recorder.command(*options) if is_recorded else []
            result = subprocess.run(
                # A job in the background ignores SIGINT, and some tests would then never end.
                ["env", "--default-signal", *launcher, *self.command],
                cwd=folder,
                env=os.environ | ENVIRONMENT,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                errors="replace",
                start_new_session=True,
                timeout=600,
            )
            assert Path(files, "profile.lw").exists() == is_recorded, self.name
        results = self.read_results(result.stdout, result.returncode)
        assert results or is_recorded, f"{self.name} gives no results: {result.stdout}"
        return results | {"": f"status {result.returncode}"}


def differences(alone: Results, recorded: Results) -> list[str]:
    names = sorted(name for name in alone | recorded if alone.get(name) != recorded.get(name))
    return [f"{name}: {alone.get(name)} alone, {recorded.get(name)} recorded" for name in names]


def compare(part: Part) -> tuple[Counter[str], list[str]]:
    """Tests of timers fail now and then on a busy machine, so a part has a second try."""
    alone = part.run(False)
    if found := differences(alone, part.run(True)):
        print(f"\nRepeating {part.name}, after {found}")
        alone = part.run(False)
        found = differences(alone, part.run(True))
    del alone[""]
    print(".", end="", flush=True)
    return Counter(alone.values()), [f"{part.name} {text}" for text in found]


def compare_all(suite: str, parts: list[Part]) -> None:
    with ThreadPoolExecutor(2) as pool:
        compared = list(pool.map(compare, parts))
    counts = sum((counts for counts, _ in compared), Counter[str]())
    found = [text for _, texts in compared for text in texts]
    print(f"\n{suite}: {dict(counts)} alone, and {len(found)} differences when recorded")
    assert not found, "\n".join(found)
    assert counts["passed"] > 0.8 * counts.total()


def read_junit(output: str, status: int) -> Results:
    report = re.search(r"<testsuites.*</testsuites>", output, re.S)
    results = {}
    for case in ElementTree.fromstring(report[0]).iter("testcase") if report else []:
        marks = {child.tag for child in case} & {"failure", "error", "skipped"}
        results[case.attrib["name"]] = min(marks, default="passed")
    return results


def read_tap(output: str, status: int) -> Results:
    lines = re.findall(r"^(ok|not ok) \d+ (\S+)( # SKIP)?", output, re.M)
    return {
        name: "skipped" if skip else "passed" if word == "ok" else "failure"
        for word, name, skip in lines
    }


def read_libuv_status(output: str, status: int) -> Results:
    return {"result": {0: "passed", 7: "skipped"}.get(status, "failure")}


def test_cpython() -> None:
    python: list[str | Path] = [SUITES / "bin/python3.11", "-m", "test", "--junit-xml=/dev/stdout"]
    names = [f"test_{name}" for name in CPYTHON_MODULES.split()]
    compare_all("CPython", [Part(name, [*python, name], read_junit) for name in names])


def test_libuv() -> None:
    """With its name twice, a test runs in the process itself. One with helpers cannot."""
    runner, data = LIBUV / "uv_run_tests_a", LIBUV / "source/test"
    listed = target.run(runner, "--list", env=ENVIRONMENT).stdout.splitlines()
    names = [line for line in listed if LIBUV_NAMES.match(line) and "helpers" not in line]
    compare_all("libuv", [Part(n, [runner, n, n], read_libuv_status, data) for n in names])


def test_glib() -> None:
    folder = SUITES / "libexec/installed-tests/glib"
    parts = [Part(name, [folder / name, "--tap"], read_tap) for name in GLIB_PROGRAMS.split()]
    compare_all("GLib", parts)
