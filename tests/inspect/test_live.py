"""A process that runs on gets a right answer, and does not notice."""

import re
import signal
from pathlib import Path

import pytest

from harness import attaching, inspecting, target

pytestmark = [pytest.mark.once, pytest.mark.unemulated]


def check(process):
    inspecting.run(f"--pid={process.pid}")
    inspecting.check_changing_heap()


def status_of(process, field):
    return re.findall(rf"^{field}:\s+(\S+)", Path(f"/proc/{process.pid}/status").read_text(), re.M)[
        0
    ]


@pytest.mark.parametrize(
    "flags, options", [([], []), (["-static"], []), ([], ["--long-pause=yes"])], ids=str
)
def test_a_heap_that_is_changing(flags, options):
    with inspecting.ready(target.build("changing.c", *flags, debug=False), "busy") as process:
        texts = []
        while len(texts) < 3 or all("no block is called lost" in text for text in texts):
            texts.append(inspecting.run(f"--pid={process.pid}", *options).stdout)
            inspecting.check_changing_heap(finds_lost="no block is called lost" not in texts[-1])
            assert len(texts) < 20
        assert inspecting.tell(process, "") == "unharmed"


def test_no_call_returns_early_and_no_memory_is_added():
    with inspecting.ready(target.build("changing.c", debug=False), "asleep") as process:
        tasks = Path(f"/proc/{process.pid}/task")
        attaching.wait_until(
            lambda: all(") S " in (task / "stat").read_text() for task in tasks.iterdir())
        )
        before = status_of(process, "RssAnon"), status_of(process, "VmSize")
        for _ in range(3):
            check(process)

        assert (status_of(process, "RssAnon"), status_of(process, "VmSize")) == before
        assert inspecting.tell(process, "") == "unharmed"


def test_a_thread_that_streams_is_never_stopped():
    with inspecting.ready(target.build("changing.c", debug=False), "streaming") as process:
        text = inspecting.run(f"--pid={process.pid}").stdout

        # With its reader stopped, the writer may sleep all through the copy.
        inspecting.check_changing_heap(finds_lost="no block is called lost" not in text)
        assert inspecting.tell(process, "") == "unharmed"


def test_a_process_whose_filter_forbids_nearly_everything():
    with inspecting.ready(target.build("grown.cpp", debug=False)) as process:
        inspecting.tell(process, "sessions 1000")
        inspecting.tell(process, "strict 1")
        assert status_of(process, "Seccomp") == "1"

        assert "held by g_sessions" in inspecting.run(f"--pid={process.pid}").stdout
        assert inspecting.tell(process, "nothing 1") == "done"


@pytest.mark.parametrize("users", [[], ["--map-root-user"]], ids=["root", "own users"])
def test_the_first_process_of_a_container(users):
    root = attaching.own_root(target.build("grown.cpp", debug=False))
    container = ["unshare", *users, *"--mount --pid --net --ipc --kill-child".split()]
    with inspecting.ready(*container, f"--root={root}", "/grown") as process:
        inspecting.tell(process, "sessions 1000")
        (inner,) = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()

        text = inspecting.run(f"--pid={inner}").stdout

    assert re.match(r"Finding 1: .* held by g_sessions .*\n.* 1,000 x Session", text)


def test_a_stopped_process_stays_stopped():
    with inspecting.ready(target.build("changing.c", debug=False), "asleep") as process:
        process.send_signal(signal.SIGSTOP)
        attaching.wait_until(lambda: status_of(process, "State") == "T")
        check(process)

        attaching.wait_until(lambda: status_of(process, "State") == "T")
        assert status_of(process, "TracerPid") == "0"
