"""Generated code gets its names from the perf map, and stacks go on through it."""

import os
import re
import shlex
from pathlib import Path

import pytest

from harness import recorders, report, target

pytestmark = pytest.mark.once

BLOCKS = 10
NAMES = [
    "first (my app.js:3)",
    "second (b.js:7)",
    "shop.Cart.add(int, int)",
    r"evil\x1b[31m",
    "RegExp",
]
UNNAMED = r"generated code at 0x\w+"


@pytest.fixture(autouse=True)
def no_map_is_left():
    yield
    for path in Path().glob("*.lw"):
        (pid,) = re.findall(r"^run \S+ (\d+)", report.records(path), re.M)
        Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)


def stacks_by_size():
    """The functions of each stack of `keep`, innermost first."""
    folded = report.run("folded", "--measure=total", "profile.lw").stdout
    rows = [line.rpartition(" ") for line in folded.splitlines()]
    return {
        int(size) // BLOCKS: stack.split(";")[::-1] for stack, _, size in rows if "keep" in stack
    }


def check_versions(recorder):
    stacks = stacks_by_size()
    ends_there = target.NAME == "arm" and recorder == recorders.NATIVE

    assert {size: stack[1] for size, stack in stacks.items()} == dict(enumerate(NAMES, 1001))
    for stack in stacks.values():
        assert ("cut short" if ends_there else "run") in stack[2]
    assert b"secret" not in Path("profile.lw").read_bytes()


def test_each_call_has_the_name_that_its_code_had_at_the_time(recorder):
    recorder.run("--profile-file=profile.lw", target.build("compiling.c"), "before")

    check_versions(recorder)


@pytest.mark.unemulated
def test_a_stack_that_is_at_the_end_of_the_addresses():
    command = recorders.NATIVE.command("--profile-file=profile.lw", target.build("compiling.c"))

    target.run("setarch", "--addr-no-randomize", *command, "before")

    check_versions(recorders.NATIVE)


@pytest.mark.unemulated
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its root")
def test_the_map_is_found_through_the_programs_own_root(recorder):
    Path("tmp").mkdir()

    recorder.run("--profile-file=profile.lw", target.build("compiling.c"), "chroot")

    assert len(list(Path("tmp").iterdir())) == 1
    check_versions(recorder)


@pytest.mark.portable
def test_a_later_map_names_only_the_code_that_is_still_there(recorder):
    with recorder.start(
        "--profile-file=profile.lw", target.build("compiling.c"), "after"
    ) as service:
        if recorder == recorders.NATIVE:
            service.monitor("top")  # So its observer has seen the code.
        assert service.finish() == 0

    callers = {size: stack[1] for size, stack in stacks_by_size().items()}
    assert callers.pop(2001) == "Late.kept()"
    assert re.fullmatch(UNNAMED, callers.pop(sum(range(1001, 1006)))) and not callers


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("age, name", [(0, "anything"), (3600, UNNAMED)])
def test_a_map_that_an_earlier_process_left_is_not_believed(recorder, age, name):
    command = recorder.command("--profile-file=profile.lw", target.build("compiling.c"), "none")
    write = f"echo 1 7fffffffffff anything >$map; touch -d '{age - 60} seconds ago' $map"

    target.run("sh", "-c", f"map=/tmp/perf-$$.map; {write}; exec {shlex.join(command)}")

    (stack,) = stacks_by_size().values()
    assert re.fullmatch(name, stack[1])
