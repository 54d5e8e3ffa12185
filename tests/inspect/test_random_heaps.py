"""The list of blocks, and which are lost, against what a random program knows of itself."""

import pytest

from harness import inspecting, live, target

pytestmark = pytest.mark.once

STEPS = 4000


def check(allocator, seed, *mode, with_gcore=False):
    share = {"share": 0.99 if target.WORD == 8 else 0.96} if "filled" in mode else {}
    program, others = inspecting.build_random_heap(allocator)
    sysroot = [f"--sysroot={target.SYSROOT}", program] if target.EMULATOR else []
    with inspecting.ready(program, str(seed), str(STEPS), *mode) as process:
        live.wait_until_asleep(process.pid)  # One that runs may be allocating, and casts doubt.
        if not target.EMULATOR:
            inspecting.run(f"--pid={process.pid}")
            inspecting.check_random_heap(others, **share)
        cores = [inspecting.gcore(process)] if with_gcore and not target.EMULATOR else []
        for core in *cores, inspecting.crash(process):
            inspecting.run(f"--core={core}", *sysroot)
            inspecting.check_random_heap(others, **share)
            core.unlink()


OLDEST = "glibc-2.28" if target.WORD == 8 else "glibc-bullseye"
USUAL = ["glibc", "static", "jemalloc-bookworm"]
OTHERS = [OLDEST, "glibc-sid", "jemalloc-bullseye", "jemalloc-sid"]


@pytest.mark.parametrize("allocator", USUAL)
def test_the_blocks_are_the_programs_own(allocator):
    check(allocator, 1, "filled", with_gcore=allocator == "glibc")


@pytest.mark.host
@pytest.mark.parametrize("allocator", OTHERS)
def test_older_and_newer_allocators(allocator):
    check(allocator, 2)


@pytest.mark.long
@pytest.mark.targets("amd64")
@pytest.mark.parametrize("seed", range(100, 103))
@pytest.mark.parametrize("version", ["5.0.1", "5.1.0"])
def test_the_first_releases_of_jemalloc_5(version, seed):
    check(f"jemalloc-{version}", seed)


@pytest.mark.unemulated  # qemu-user grows the break over a mapping.
@pytest.mark.parametrize("mode", ["foreign-break", "blocked-break"])
@pytest.mark.parametrize("allocator", ["glibc", "static"])
def test_a_main_heap_in_several_parts(allocator, mode):
    check(allocator, 3, mode)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(100, 105))
@pytest.mark.parametrize("allocator", USUAL + OTHERS)
def test_more_seeds(allocator, seed):
    """With -s, each run says how many of the lost blocks it has found."""
    check(allocator, seed)


@pytest.mark.long
@pytest.mark.host
@pytest.mark.parametrize(
    "triplet, emulator",
    [("arm-linux-gnueabihf", "qemu-arm"), ("aarch64-linux-gnu", "qemu-aarch64")],
)
def test_a_boards_core_is_read_on_the_workstation(triplet, emulator, monkeypatch):
    inspecting.prepare("need_packages", f"gcc-{triplet}", "qemu-user")
    source = target.PROGRAMS / "random_heap.c"
    target.run(f"{triplet}-gcc", "-O2", "-pthread", source, "-o", "program")
    monkeypatch.setattr(target, "EMULATOR", emulator)
    monkeypatch.setattr(target, "SYSROOT", f"/usr/{triplet}")
    with inspecting.ready("./program", "4", str(STEPS)) as process:
        live.wait_until_asleep(process.pid)
        core = inspecting.crash(process)

    text = inspecting.run(f"--core={core}", f"--sysroot=/usr/{triplet}", "program").stdout

    inspecting.check_random_heap(inspecting.LOADERS_BLOCKS)
    assert "held by slots (global)" in text and "is not here" not in text
