"""The native observer trusts nothing that it reads. observer.c says what an input is."""

import fcntl
import re
import struct
from pathlib import Path

import pytest

from harness import leaks, live, report, target

pytestmark = [pytest.mark.host, pytest.mark.targets("amd64")]

COUNTERS, MEMORY, OBJECT, REGION, SHRINK, REQUEST = range(6)
EXIT_CALL, WRITE, MARK = 1, 6, 8
PAGE, PIECE_BYTES = 4096, 32


def piece(kind, place, data=b"", races=False):
    return struct.pack(f"<Q{PIECE_BYTES}s", place | kind << 56 | races << 63, data)


def pieces(kind, place, data, races=False):
    """None for what is all zeros."""
    parts = ((at, data[at:][:PIECE_BYTES]) for at in range(0, len(data), PIECE_BYTES))
    return b"".join(piece(kind, place + at, part, races) for at, part in parts if any(part))


def read_process(pid, program):
    """Pieces for its counters, and for its memory but for the stacks and the libraries."""
    counters = memory = b""
    with open(f"/proc/{pid}/mem", "rb", 0) as file:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            span, rights, offset, _, _, *path = line.split()
            start, end, offset = (int(number, 16) for number in (*span.split("-"), offset))
            is_counters = line.endswith("/memfd:leakwalk (deleted)")
            if rights[0] != "r" or not (is_counters or path in ([], ["[heap]"], [str(program)])):
                continue
            has_file = path == [str(program)]
            flags = [letter in rights for letter in "rwxs"] + [has_file]
            bits = sum(flag << bit for bit, flag in enumerate(flags))
            shape = struct.pack("<HHB", (end - start) // PAGE, offset // PAGE, bits)
            memory += b"" if is_counters else piece(REGION, start, shape)
            for at in range(0, end - start, PAGE):
                file.seek(start + at)
                if (data := file.read(PAGE)).strip(b"\0") and is_counters:
                    counters += pieces(COUNTERS, offset + at, data)
                elif data.strip(b"\0") and "w" in rights:
                    memory += pieces(MEMORY, start + at, data)
    return counters, memory


@pytest.fixture
def real_run():
    """The pieces of a threaded service that has lost some blocks and keeps 1,500 bytes."""
    program = target.build("service.c", debug=False)
    with live.start("--why=1", program, is_native=True) as service:
        for line in "leak 10", "cache 5", f"map {PAGE}", "churn 3":
            service.do(line)
        counters, memory = read_process(service.process.pid, program)
        service.finish()
    return counters, memory + pieces(OBJECT, 0, program.read_bytes())


@pytest.fixture(scope="session")
def fuzzer():
    with open(report.BUILD / "host-tests.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        target.run("make", "-C", report.BUILD, "-j2", "fuzz-observer", timeout=900)
    return report.BUILD / "fuzz-observer"


def log_of(fuzzer, data):
    Path("input").write_bytes(data)
    return target.run(fuzzer, "input").stderr


def test_the_made_up_process_gives_the_real_ones_answers(fuzzer, real_run):
    log = log_of(fuzzer, b"".join(real_run) + piece(SHRINK, 0))

    assert leaks.retained(log)["cached (global)"] == 1500
    assert leaks.kind_by_size(log)[10000] == "definitely lost"
    assert "damaged" not in log
    assert (1500, 5) in report.sites("--measure=reachable", path="fuzzed.lw").values()


def test_the_observer_survives_fuzzing_under_the_sanitizers(fuzzer, real_run):
    counters, memory = real_run
    requests = [piece(REQUEST, kind) for kind in (MARK, WRITE, EXIT_CALL)]
    racing = bytearray(counters)
    racing[7::40] = bytes(kind | 0x80 for kind in racing[7::40])
    seeds = [counters, counters + memory + b"".join(requests), memory + counters + b"B"]
    seeds += [memory + counters + requests[1] + racing, counters + memory + b"32"]
    corpus = report.BUILD / "observer-seeds"
    corpus.mkdir(exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed)
    Path("found").mkdir()
    runs = 300

    options = ["-seed=1", f"-runs={runs}", "-close_fd_mask=2"]
    log = target.run(fuzzer, *options, "found", corpus, timeout=900).stderr

    assert f"Done {runs} runs" in log and re.search(r"\tNEW ", log)
