"""What --inspect costs: on cores of two sizes, and to the clients of a redis that holds 1 GB."""

import shlex
import shutil
import time
from pathlib import Path

from harness import inspecting, target
from harness.attaching import ask_redis, redis

from .attaching import FILL, KEYS, VALUE_BYTES, longest_wait
from .measure import Figure, in_turn, print_table

BLOCKS = 6 * 10**6


def core_of(blocks: int, debug: bool) -> Path:
    name = f"{blocks}-{debug}"
    program = target.build("many_sessions.cpp", output=f"sessions-{name}", debug=debug)
    with inspecting.ready(program, str(blocks)) as process:
        return inspecting.crash(process).rename(f"{name}.dump")


def cores(runs: int) -> None:
    """chap is measured too, if it is on the PATH."""
    large = core_of(BLOCKS, False)
    files = {
        f"{BLOCKS // 10:,} blocks": core_of(BLOCKS // 10, False),
        f"{BLOCKS:,} blocks": large,
        f"{BLOCKS:,} blocks with debug info": core_of(BLOCKS, True),
    }
    start = [str(target.BUILD / "run-in-place"), "--inspect", "--profile-file=core.lw"]
    commands = {name: [*start, f"--core={core}"] for name, core in files.items()}
    if shutil.which("chap"):
        script = f"printf 'count used\\ncount leaked\\n' | chap {shlex.quote(str(large))}"
        commands[f"chap on {BLOCKS:,} blocks"] = ["sh", "-c", script]
    costs = in_turn(commands, runs)
    rows: list[list[object]] = [
        [name, cost.seconds, cost.bytes / 1e6] for name, cost in costs.items()
    ]
    print_table(f"Cores ({target.NAME}):", ["Core", "Seconds", "Peak MB"], rows)


def pings(runs: int) -> None:
    with redis() as server:
        ask_redis("eval", FILL, 0, KEYS, VALUE_BYTES)
        gigabytes = int(Path(f"/proc/{server.pid}/statm").read_text().split()[1]) * 4096 / 1e9
        idle = [longest_wait(lambda: time.sleep(1)) for _ in range(runs)]
        waits = [longest_wait(lambda: inspecting.run(f"--pid={server.pid}")) for _ in range(runs)]
    rows: list[list[object]] = [
        ["While nothing happens", Figure(idle)],
        ["While it is inspected", Figure(waits)],
        ["The same, for each GB", Figure(waits) / gigabytes],
    ]
    print_table(f"The longest wait for redis, which has {gigabytes:.2f} GB:", ["When", "ms"], rows)


def inspect(runs: int) -> None:
    cores(runs)
    pings(runs)
