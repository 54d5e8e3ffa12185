"""The native recorder on a real ARM kernel, which has the ptrace and /proc that qemu-user lacks."""

import contextlib
import re
from pathlib import Path

import pytest

from harness import board, report
from harness.target import build

from . import stress

HERE = Path(__file__).parent
LEAK = report.site("service.c", "leak", "leak")
CACHE = report.site("service.c", "cache", "cache")
DEBUG = "--debug-dir=root/work"


def boot(step: str) -> None:
    work = board.make_root(str(HERE / "board_init.sh"))
    with contextlib.chdir(work):
        Path("step").write_text(step)
        build("service.c")
        build(HERE / "on_terminal.c")
        stress.build_programs()
    board.boot(megabytes=256)


def text(name: str) -> str:
    return Path(name).read_text(errors="replace")


def lost(path: str) -> report.Sites:
    return report.sites(DEBUG, "--measure=definite", path=path)


def check_questions() -> None:
    assert re.search(r"30,000 B .* 100 blocks from cache", text("top.txt"))
    assert "cached" in text("why.txt")
    assert report.sites(DEBUG, path="asked.lw")[CACHE] == (30000, 100)
    assert text("screen.status") == "0\n" and "cache" in text("screen"), text("screen")


def test_a_users_run_is_walked_and_questioned() -> None:
    boot("run")

    assert text("status") == "0\n", text("log")
    for path in "run.lw.1", "run.lw":
        by_function = {site.split()[0]: amount for site, amount in lost(path).items()}
        assert by_function == {"leak": (20000, 20), "worker": (7000 + 9000, 2)}
    assert "Finding 1: 20 KB in 20 blocks lost, from leak" in text("log")
    check_questions()


def test_root_attaches_and_asks() -> None:
    boot("attach")

    assert text("attach.status") == text("status") == "0\n", text("attach.log")
    assert lost("run.lw") == {LEAK: (20000, 20)}
    check_questions()


def test_the_stress_ends_with_only_its_own_leak() -> None:
    boot("stress")

    assert text("status") == "0\n", text("log")
    assert lost("run.lw") == stress.PLANTED
    print(f"\nstress: {text('out').strip()}")


@pytest.mark.parametrize("limit", ["machine", "unit"])
def test_the_oom_killer_leaves_a_verdict_that_names_the_leak(limit: str) -> None:
    boot(f"full_{limit}")

    assert re.findall(r"Killed process \d+ \((.*?)\)", text("kernel.log")) == ["service"]
    assert text("status") == "137\n"
    assert re.search(r"Finding 1: .* from leak ", text("log")) and "OOM killer" in text("log")
    (finding,) = re.findall(r"Finding \d+: .*", report.run("summary", DEBUG, "run.lw").stdout)
    assert LEAK in finding
    print(f"\nout of the {limit}'s memory: {finding}")
