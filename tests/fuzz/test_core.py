"""--inspect trusts nothing in a core. core.c says what an input is."""

import fcntl
import os
import random
import re
import shutil
from pathlib import Path

import pytest

from harness import inspecting, report, target

pytestmark = [pytest.mark.host, pytest.mark.targets("amd64")]


@pytest.mark.parametrize("allocator", ["glibc", "jemalloc-bookworm"])
def test_a_damaged_core_never_crashes_or_hangs_it(allocator):
    with open(report.BUILD / "host-tests.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        target.run("make", "-C", report.BUILD, "-j2", "fuzz-core", timeout=900)
    program, _ = inspecting.build_random_heap(allocator)
    with inspecting.ready(program, "1", "40") as process:
        core = shutil.move(inspecting.crash(process), report.BUILD / f"{allocator}.core")
    fuzzer, environment = report.BUILD / "fuzz-core", {
        **os.environ,
        "LEAKWALK_FUZZ_CORE": str(core),
    }
    Path("found").mkdir()
    for seed in range(10):
        Path(f"found/{seed}").write_bytes(random.Random(seed).randbytes(12 * seed))
    runs = 40

    assert "Live: " in target.run(fuzzer, "found/0", env=environment).stdout
    options = ["-seed=1", f"-runs={runs}", "-close_fd_mask=3", "-len_control=0"]
    log = target.run(fuzzer, *options, "found", env=environment, timeout=900).stderr

    assert f"Done {runs} runs" in log and re.search(r"\tNEW ", log)
