"""Cores that are cut short, compressed or damaged, heaps that are corrupt, and bad options."""

import re
import struct
from pathlib import Path

import pytest

from harness import inspecting, target

pytestmark = pytest.mark.host


def core_of(*lines, take=inspecting.crash):
    with inspecting.ready(target.build("grown.cpp", debug=False)) as process:
        answers = [inspecting.tell(process, line) for line in lines]
        return take(process), answers


@pytest.mark.parametrize("take", [inspecting.crash, inspecting.gcore])
def test_a_core_that_is_cut_short_says_how_much_is_missing_and_explains_the_rest(take):
    core, _ = core_of("packets 50000", take=take)
    whole = core.read_bytes()
    core.write_bytes(whole[: 10**7])

    text = inspecting.run(f"--core={core}").stdout

    (missing,) = re.findall(r"The core is cut short: (\S+) MB of", text)
    assert float(missing) == pytest.approx((len(whole) - 10**7) / 1e6, abs=0.1)
    payloads = [block for block in inspecting.blocks().values() if block.size == 312]
    heap_bytes = 9 * 10**6  # The globals come first.
    assert heap_bytes / (320 + 32) < len(payloads) < 50000
    assert not [block for block in payloads if block.group.startswith("lost")]
    assert re.match(r"Finding 1: .* held by (g_packets|the missing part of the core)", text)


def leave_out(core, address):
    """Marks a segment as the kernel does after MADV_DONTDUMP, whichever program wrote the core."""
    data = bytearray(core.read_bytes())
    start, size, count = struct.unpack_from("<Q14xHH", data, 32)
    headers = range(start, start + size * count, size)
    (header,) = [at for at in headers if struct.unpack_from("<Q", data, at + 16) == (address,)]
    struct.pack_into("<Q", data, header + 32, 0)
    core.write_bytes(data)


@pytest.mark.targets("amd64", "arm64")
def test_what_a_cores_left_out_memory_could_hold_is_not_called_lost():
    """That memory has room for 8,192 pointers, so a larger loss is still certain."""
    core, answers = core_of("hold 500", "cycles 9000")
    leave_out(core, int(answers[0].split()[0], 16))

    text = inspecting.run(f"--core={core}").stdout

    def lost(size):
        blocks = [block for block in inspecting.blocks().values() if block.size == size]
        return sum(block.group.startswith("lost") for block in blocks), len(blocks)

    assert "The core leaves out 65.5 KB of writable memory" in text
    assert lost(440) == (0, 500)
    assert lost(552)[0] > 17900


def test_a_core_of_jemalloc_says_how_much_is_missing_wherever_it_is_cut():
    """Its records come last, and without them no block is known."""
    with inspecting.ready(target.build("grown.cpp", "-ljemalloc", debug=False)) as process:
        inspecting.tell(process, "packets 20000")
        core = inspecting.crash(process)
    whole = core.read_bytes()
    for missing in (
        10**4,
        10**5,
        10**6,
        *range(4 * 10**6, len(whole) - 10**6, 4 * 10**6),
    ):
        core.write_bytes(whole[:-missing])

        result = inspecting.run(f"--core={core}", status=None)

        text = result.stdout + result.stderr
        ((number, unit),) = re.findall(r"is cut short(?::| by) (\S+) (KB|MB)", text)
        assert float(number) * {"KB": 1e3, "MB": 1e6}[unit] == pytest.approx(missing, rel=0.05)
        assert result.returncode == 1 or "held by g_packets" in text
        assert missing > 10**4 or result.returncode == 0


def test_a_core_with_only_its_headers_is_refused():
    core, _ = core_of()
    whole = core.read_bytes()
    for size, reason in (0, "not a core"), (100, "cut short before"), (20000, "no heap that can"):
        core.write_bytes(whole[:size])
        assert reason in inspecting.refusal(f"--core={core}")


def test_compressed_cores_and_pipes():
    core, _ = core_of("sessions 100")
    inspecting.run(f"--core={core}", path="plain.lw")
    for program in "gzip", "xz", "zstd", "lz4":
        target.run("sh", "-c", f"{program} -1 <{core} >packed")
        inspecting.run("--core=packed")
        assert Path("inspected.lw").read_bytes() == Path("plain.lw").read_bytes()
    command = f"{target.BUILD}/run-in-place --inspect --core=- --profile-file=piped.lw"
    target.run("sh", "-c", f"cat packed | {command}")
    assert Path("piped.lw").read_bytes() == Path("plain.lw").read_bytes()


def test_a_program_of_another_build_gives_no_names():
    core, _ = core_of("sessions 1000")
    Path("grown").rename("kept")
    target.build("changing.c", output="grown")

    text = inspecting.run(f"--core={core}").stdout

    assert "/grown is not here, or is of another build" in text and "g_sessions" not in text
    assert "held by g_sessions" in inspecting.run(f"--core={core}", "kept").stdout


@pytest.mark.parametrize(
    "bug, words",
    [("overrun", "overrun of the block at"), ("write-to-cached", "list of freed blocks from")],
)
def test_a_corrupt_heap_is_refused_with_the_place(bug, words):
    core, (answer,) = core_of(f"{bug} 0")

    assert f"{words} 0x{int(answer.split()[0], 16):X}" in inspecting.refusal(f"--core={core}")


def test_broken_links_between_free_chunks_leave_the_blocks_right():
    core, _ = core_of("sessions 1000", "write-after-free 0")

    text = inspecting.run(f"--core={core}").stdout

    assert "lists of free chunks are broken" in text and "1,000 x Session" in text


@pytest.mark.parametrize(
    "flags, name",
    [(["-ltcmalloc_minimal"], "tcmalloc"), (["-lmimalloc"], "mimalloc"), ([], "musl's malloc")],
)
def test_another_allocator_is_named_with_what_to_run(flags, name):
    compiler = "gcc" if flags else "musl-gcc"
    target.run(compiler, "-pthread", target.PROGRAMS / "changing.c", *flags, "-o", "other")
    with inspecting.ready("./other", "asleep") as process:
        message = inspecting.refusal(f"--pid={process.pid}")

    assert re.search(rf"it uses {name}, which --inspect cannot read\. .*leakwalk", message)


@pytest.mark.parametrize(
    "arguments, words",
    [
        ([], "either --pid=PID, or --core=FILE"),
        ([f"--pid={2**31 - 1}", "--core=x"], "either --pid=PID, or --core=FILE"),
        (["--core=x", "--why=1"], "--why: That has no meaning with --inspect"),
        (["--core=x", "--sysroot=nowhere"], "no such folder"),
        (["--core=x"], "cannot inspect x: No such file"),
        (["--core=."], "not a file"),
        (["--core=/bin/sh"], "no core"),
        ([f"--pid={2**31 - 1}"], "no such process"),
    ],
)
def test_bad_arguments(arguments, words):
    assert words in inspecting.refusal(*arguments)


def test_its_options_are_refused_without_it():
    result = target.run(target.BUILD / "run-in-place", "--native", "--contents=1", "true", status=1)

    assert "--contents: That needs --inspect." in result.stderr
