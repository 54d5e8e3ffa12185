"""How long attaching to redis, and a walk of its 1 GB heap, keep it from answering."""

import contextlib
import socket
import threading
import time
from typing import Callable

from harness import report, target
from harness.attaching import ask_redis, attached, detach, redis

from .measure import Figure, print_table

KEYS, VALUE_BYTES = 10**6, 1000
FILL = "for i = 1, ARGV[1] do redis.call('set', i, string.rep('x', ARGV[2])) end"


def longest_wait(work: Callable[[], object]) -> float:
    """In milliseconds, for the answer to a ping. One is sent every millisecond during the work."""
    longest, is_done = 0.0, False

    def ping() -> None:
        nonlocal longest
        with socket.socket(socket.AF_UNIX) as client:
            client.connect("redis.socket")
            while not is_done:
                start = time.perf_counter()
                client.sendall(b"ping\r\n")
                client.recv(100)
                longest = max(longest, time.perf_counter() - start)
                time.sleep(0.001)

    pinger = threading.Thread(target=ping)
    pinger.start()
    try:
        work()
    finally:
        is_done = True
        pinger.join()
    return 1000 * longest


def one_round() -> list[float]:
    with redis() as server, contextlib.ExitStack() as later:
        commands = []
        recording = attached(server.pid, "--profile-file=redis.lw")
        attaching = longest_wait(lambda: commands.append(later.enter_context(recording)))
        ask_redis("eval", FILL, 0, KEYS, VALUE_BYTES)
        idle = longest_wait(lambda: time.sleep(1))
        start = time.perf_counter()
        walking = longest_wait(lambda: detach(commands[0]))
        seconds = time.perf_counter() - start
        assert ask_redis("dbsize") == str(KEYS) and "\ngraph " in report.records("redis.lw")
    return [idle, attaching, walking, seconds]


def pause(runs: int) -> None:
    names = [
        "Longest wait while nothing happens (ms)",
        "While leakwalk attaches (ms)",
        "While it walks the heap, writes its files and detaches (ms)",
        "From Ctrl-C until it has detached (s)",
    ]
    figures = [Figure(list(samples)) for samples in zip(*(one_round() for _ in range(runs)))]
    rows: list[list[object]] = [[name, figure] for name, figure in zip(names, figures)]
    title = f"Pings to redis, which holds 1 GB in {KEYS:,} keys ({target.NAME}):"
    print_table(title, ["Measure", "Result"], rows)
