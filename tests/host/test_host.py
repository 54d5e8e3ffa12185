"""Runs each case of the C files here, which test core/ and record/ under the sanitizers."""

import fcntl
import os
import re
from pathlib import Path

import pytest

from harness import report, target

pytestmark = [pytest.mark.host, pytest.mark.quick]

HERE = Path(__file__).parent
CASES = [
    pytest.param(name, id=f"{path.parent.name}/{path.stem}/{name}")
    for path in sorted(HERE.glob("*/*.c"))
    for name in re.findall(r"^TEST\(\s*(\w+)\)", path.read_text(), re.M)
]


@pytest.fixture(scope="session")
def program():
    with open(report.BUILD / "host-tests.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Each of pytest's workers comes here.
        command = ["make", "-C", report.BUILD, f"-j{os.cpu_count()}", "host-tests"]
        target.run(*command, timeout=900)
    return report.BUILD / "host-tests"


@pytest.mark.parametrize("case", CASES)
def test_on_the_host(program, case):
    target.run(program, case, env={"ASAN_OPTIONS": "handle_abort=1", "G_SLICE": "always-malloc"})
