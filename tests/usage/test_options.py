"""Bad options are refused before the program starts, with the cause."""

from pathlib import Path

import pytest

from harness import leaks, target

FILES = {"utf16": "f\n".encode("utf-16"), "typo": b"f\n\naloc-fn=g\n", "huge": b"f\n" * 600000}
REFUSED = {
    "--skip-frames=mips:2": "amd64, x86, arm or arm64",
    "--skip-frames=arm:x": "from 0 to 200",
    "--skip-frames=-1": "from 0 to 200",
    "--skip-frames=1,": "the targets are amd64, x86, arm and arm64",
    "--skip-frames=99999999999999999999": "from 0 to 200",
    "--blame=me": "caller or user",
    "--time-unit=s": "ms or B",
    "--depth=201": "from 1 to 200",
    "--threshold=101": "from 0.0 to 100.0",
    "--alloc-fn=": "Give a name",
    "--write-every=0": "number of seconds",
    "--write-at=10X": "512K",
    "--write-on=SIGKILL": "SIGUSR1, SIGUSR2",
    "--massif-out-file=missing/out": "No such file or directory",
    "--massif-out-file=.": "Is a directory",
    "--massif-out-file=" + "n" * 300: "File name too long",
    "--massif-out-file=out.%z": "a % must start",
    "--massif-out-file=%q{NOT_SET_ANYWHERE}": "is not set",
    "--leak-check=all": "no, summary, full",
    "--show-leak-kinds=lost": "reachable,possible,indirect,definite",
    "--why-at=soon": "512K",
    "--retention-file=missing/out": "No such file or directory",
    "--alloc-fns-file=missing": "No such file or directory",
    "--alloc-fns-file=.": "Is a directory",
    "--alloc-fns-file=utf16": "UTF-16",
    "--alloc-fns-file=typo": "line 3",
    "--alloc-fns-file=huge": "at most 1 MiB",
    "--suppressions=missing": "No such file or directory",
    "--profile-file=missing/out": "No such file or directory",
    "--xtree-leak=yes --xtree-leak-file=missing/out": "No such file or directory",
    "--profile-file=a --massif-out-file=a": "different names",
}
# The native recorder has none of these options, and says so.
REFUSED_BY_THE_TOOL = {
    "--capture=lbr": "shadow, fp or unwind",
    "--heap": "as in --heap=no|yes",
    "--pages-as-heap=yes --stacks=yes": "leave out --stacks",
    "--capture=fp --verify-stacks=yes": "Only --capture=shadow",
    "--xtree-memory=full --xtree-memory-file=missing/out": "No such file or directory",
    "--xtree-memory=full --xtree-memory-file=a --massif-out-file=a": "different names",
    "--memcheck:leak-resolution=all": "low, med or high",
    "--why=1 --pages-as-heap=yes": "Only blocks can be walked",
    "--heaps=dlmalloc": "libc,fpc,boehm",
    "--heap-fn=get": "FUNCTION=ROLE(ARGUMENTS)",
    "--heap-fn=get=make(size)": "the role is alloc",
    "--heap-fn=get=alloc(bytes)": "an argument is size",
    "--heap-fn=get=alloc(pool)": "needs the argument size",
    "--heap-fn=put=free(ptr,ptr)": "named twice",
    "--heap-fn=get=alloc(size)@pascal": "@regparm or @fastcall",
    "--heap-fn=get=alloc(size) --capture=fp": "Only --capture=shadow",
    "--heap-fns-file=typo": "line 1",
}


@pytest.mark.quick
@pytest.mark.targets("amd64")
@pytest.mark.parametrize("options", REFUSED | REFUSED_BY_THE_TOOL, ids=lambda options: options[:60])
def test_a_bad_option_is_refused_with_its_cause(recorder, options):
    for name, contents in FILES.items():
        Path(name).write_bytes(contents)

    result = recorder.run(*options.split(), target.build("endings.c"), "_exit", status=1)

    if options in REFUSED or recorder.has("Valgrind's own options"):
        assert (REFUSED | REFUSED_BY_THE_TOOL)[options] in result.stderr
    else:
        assert "leave out --native" in result.stderr.lower()
    assert {path.name for path in Path().iterdir()} == {*FILES, "endings"}


@pytest.mark.targets("amd64")
def test_valgrind_refuses_an_option_of_the_leakwalk_command():
    assert "Give it to the leakwalk command" in target.valgrind("--top=1", "true", status=1).stderr


@pytest.mark.portable
@pytest.mark.parametrize("callers, frames", [(1, 1), (500, 3)])
def test_the_recorders_take_the_same_ranges(recorder, callers, frames):
    options = [f"--num-callers={callers}", "--max-contexts=100000000", "--peak-inaccuracy=1.5"]

    log = recorder.run(*options, "--leak-check=full", target.build("promised.c")).stderr

    assert [len(record.frames) for record in leaks.records(log)] == [frames] * 3


@pytest.mark.targets("amd64")
def test_a_recorder_offers_only_the_time_units_that_it_takes(recorder):
    message = recorder.run("--time-unit=s", "true", status=1).stderr

    assert ("i, ms or B" in message) == recorder.has("More than the heap")


@pytest.mark.targets("amd64")
def test_an_error_status_that_no_leak_can_reach_gets_a_warning(recorder):
    option = "--pages-as-heap=yes" if recorder.has("More than the heap") else "--sample=1K"

    log = recorder.run("-q", "--error-exitcode=9", option, target.build("one_leak.c")).stderr

    assert "no leak can fail --error-exitcode" in log
