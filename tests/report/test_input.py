"""leakwalk-report, given what it should not be, and files that have been through other hands."""

import gzip
import os
import random
import resource
import shutil
from pathlib import Path

import pytest

from harness import report, target

pytestmark = [pytest.mark.targets("amd64"), pytest.mark.once]
STORED = target.SOURCE / "tests" / "profiles" / "format-1.lw"
WHOLE = STORED.read_bytes()
HEADING = b"".join(WHOLE.splitlines(keepends=True)[:2])


def complaint(*arguments):
    result = report.run(*arguments, status=2)
    assert result.stdout == "" and result.stderr.count("\n") == 1
    return result.stderr


@pytest.mark.quick
@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf\r\n \n", "is empty"),
        (b"desc: (none)\ncmd: ./app\n", "massif's format"),
        (b"# callgrind format\n", "callgrind's format"),
        (gzip.compress(WHOLE)[:-20], "damaged or cut off"),
        (WHOLE.decode().encode("utf-16"), "UTF-16"),
        (Path("/bin/true").read_bytes(), "is a program"),
        (bytes(5000), "not a leakwalk profile"),
        (WHOLE.replace(b"profile 1", b"profile 99"), "format 99, from a later leakwalk"),
        (WHOLE.replace(b"\nrun ", b"\nwalked "), "line 2: 'walked' is no kind of record"),
        (WHOLE.replace(b"\ncall 1 ", b"\ncall 7 "), "does not follow"),
        (WHOLE.replace(b"measure live\n", b"measure live\nshare 9999 1 1\n"), "the number 9999"),
        (WHOLE.replace(b"measure live", b"measure\0live"), "NUL"),
        (gzip.compress(HEADING + b"\n" * 200000)[:-20], "starts with filler"),
        (gzip.compress(HEADING + bytes(200000))[:-20], "starts with filler"),
        (gzip.compress(b"junk\n" * 200000)[:-20], "not a leakwalk profile"),
        (WHOLE + WHOLE, "after the end"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_its_cause(content, cause):
    Path("bad").write_bytes(content)

    assert cause in complaint("bad")


@pytest.mark.quick
def test_a_file_cut_anywhere_is_called_truncated():
    lengths = random.Random(1).sample(range(1, len(WHOLE) - 1), 100)
    for length in [*range(1, 25), len(WHOLE) - 2, *lengths]:
        Path("cut").write_bytes(WHOLE[:length])

        assert "is truncated" in complaint("cut"), length


@pytest.mark.quick
def test_a_file_that_an_editor_has_saved_reads_as_a_clean_one():
    lines = [b" " + line.replace(b" ", b" \t") + b"  " for line in WHOLE.splitlines()]
    Path("saved").write_bytes(b"\xef\xbb\xbf\r\n" + b"\r\n\r\n".join(lines))

    assert report.run("massif", "saved").stdout == report.run("massif", STORED).stdout


@pytest.mark.quick
@pytest.mark.parametrize(
    "arguments, cause",
    [
        ([], "name a profile file"),
        (["missing"], "No such file"),
        (["."], "Is a directory"),
        (["/dev/zero"], "not a leakwalk profile"),
        (["tpo", STORED], "'tpo' is not a command"),
        (["diff", STORED], "two profile files"),
        (["diff", f"{STORED}@999", STORED], "has the snapshots 0 to"),
        (["--measure=size", STORED], "Use live, peak"),
        (["--measure=freed", STORED], "--xtree-memory=full"),
        (["--skip-frames=mips:1", STORED], "amd64, x86, arm or arm64"),
        (["--debug-dir=nowhere", STORED], "no such folder"),
        (["--depth=0", STORED], "from 1 to 200"),
        (["--threshold=101", STORED], "percentage"),
        (["--fail-above=1M", STORED], "is for diff"),
        (["diff", "--fail-above=much", STORED, STORED], "such as 4096"),
        (["--colour", STORED], "Unknown option"),
        (["-o", "/dev/full", STORED], "No space left"),
        (["-o", "nowhere/out", STORED], "cannot write nowhere/out"),
    ],
)
def test_a_bad_command_gets_its_cause(arguments, cause):
    assert cause in complaint(*arguments)


@pytest.mark.quick
def test_the_profile_itself_is_never_overwritten():
    shutil.copy(STORED, "profile.lw")

    assert "the profile itself" in complaint("html", "profile.lw", "-o", "./profile.lw")
    assert Path("profile.lw").read_bytes() == WHOLE


@pytest.mark.quick
def test_the_output_keeps_its_mode_and_owner_and_a_new_one_follows_the_umask():
    owner = (65534, 65534) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    Path("old").touch(0o600)
    os.chown("old", *owner)

    for name in ("old", "new"):
        report.run("-o", name, STORED, umask=0o002)

    status = os.stat("old")
    assert (status.st_mode & 0o777, status.st_uid, status.st_gid) == (0o600, *owner)
    assert os.stat("new").st_mode & 0o777 == 0o664
    assert Path("old").read_text() == Path("new").read_text() == report.run(STORED).stdout


@pytest.mark.quick
@pytest.mark.parametrize("command, unpack", [("massif", bytes), ("pprof", gzip.decompress)])
def test_an_output_named_gz_is_compressed_once(command, unpack):
    for name in ("out", "out.gz"):
        report.run(command, "-o", name, STORED)

    assert gzip.decompress(Path("out.gz").read_bytes()) == unpack(Path("out").read_bytes())


def test_running_out_of_memory_is_an_error():
    def little_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (30 << 20, 30 << 20))

    Path("large.gz").write_bytes(gzip.compress(HEADING + b"later record\n" * 3000000, 1))

    result = report.run("large.gz", status=2, preexec_fn=little_memory)

    assert result.stderr == "leakwalk-report: out of memory\n"


def test_memory_can_run_out_anywhere():
    report.record(target.build("wrappers.c"))
    command = [report.BUILD / "leakwalk-report", "html", "profile.lw"]

    results = [
        target.run("prlimit", f"--data={kilobytes << 10}", *command, status=None)
        for kilobytes in range(1500, 6000, 100)
    ]

    assert {result.returncode for result in results} <= {0, 2, 127}  # The last is the loader's.
    assert any("out of memory" in result.stderr for result in results)


def test_the_reader_survives_fuzzing_under_the_sanitizers():
    target.run("make", "-C", report.BUILD, "-j2", "fuzz-reader", timeout=900)
    shutil.copytree(STORED.parent, "corpus", copy_function=shutil.copyfile)
    Path("corpus").chmod(0o755)
    runs = 10000

    log = target.run(
        report.BUILD / "fuzz-reader", "-seed=1", f"-runs={runs}", "corpus", timeout=900
    ).stderr

    assert f"Done {runs} runs" in log and "\tNEW " in log
