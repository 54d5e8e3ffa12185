"""Programs that nobody wrote for leakwalk."""

import os
import re
from collections import Counter
from pathlib import Path

import pytest

from harness import callgrind, massif, target
from harness.massif import profile
from harness.target import build, line_of

SQL = """
create table t(a, b); create index i on t(b);
with recursive n(x) as (select 1 union all select x + 1 from n where x < 3000)
insert into t select x, printf('%08x', x * 7919 % 10007) from n;
select count(*), sum(length(b)), max(b) from t where b like '%a%';
""".replace(
    "\n", " "
)  # A newline in an argument breaks massif's file.
JOBS = {
    "sqlite3": ["/usr/bin/sqlite3", ":memory:", SQL],
    "perl": [
        "/usr/bin/perl",
        "-e",
        'my %h = map { ("k$_", [$_ x 9]) } 1 .. 5000; eval { die }; print scalar(keys %h), "\\n"',
    ],
    "python3": [
        "/usr/bin/python3",
        "-Sc",
        "import json; print(len(json.loads(json.dumps({str(i): [i] for i in range(3000)}))))",
    ],
}
REPEATABLE = {"PYTHONMALLOC": "malloc", "PYTHONHASHSEED": "0", "PERL_HASH_SEED": "0"}


@pytest.mark.targets("arm")
def test_debians_stripped_ls_has_callers_where_massif_has_none():
    ls = target.debian_program("/bin/ls")
    options = ["--massif-out-file=massif.out.%p", "--xtree-memory=full", "--threshold=0"]

    listing = target.valgrind(*options, ls, "-l", target.PROGRAMS).stdout
    theirs = profile(ls, "-l", target.PROGRAMS, tool="massif")

    ours = massif.read(*Path().glob("massif.out.*"))
    assert "chain.c" in listing
    assert {frame.function for stack, _ in theirs.peak.stacks for frame in stack} == {"???"}
    assert "???" not in ours.printed and re.search(r"ls\+0x\w+ \(in ", ours.printed)
    for stack, _ in ours.peak.stacks:
        assert len(stack) > 1
    assert "ls+0x" in callgrind.annotate(*Path().glob("xtmemory.kcg.*"))

    # objdump is the peer: each frame in ls must lie in a call instruction.
    frames = {f.function for stack, _ in ours.peak.stacks for f in stack if not f.tail}
    for offset in [int(name[3:], 16) for name in frames if name.startswith("ls+")]:
        starts = [offset + 1 - length for length in (4, 2)]
        command = [target.binutil("objdump"), "-d", "-Mforce-thumb", f"--stop-address={offset + 1}"]
        texts = [target.run(*command, f"--start-address={at}", ls).stdout for at in starts]
        assert any(re.search(r"\tblx?\w*\t[^\n]*\n$", text) for text in texts), hex(offset)


@pytest.mark.quick
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_cache_service_gives_the_lines_in_its_header(isa, level):
    program = build("cache_service.cpp", level, *isa)
    session, blob = (line_of("cache_service.cpp", tag) for tag in ("session", "blob"))

    result = profile("--blame=user", "--xtree-memory=full", "--xtree-memory-file=x", program)

    lines = result.peak.by_top_line("cache_service.cpp")
    assert sorted(lines, key=lines.get)[-2:] == [session, blob]
    for stack, _ in result.peak.stacks:
        if stack[0].line in (session, blob):
            assert [frame.name for frame in stack[1:3]] == ["handle_request", "worker_loop"]
    scratch = callgrind.costs(callgrind.annotate("x"), r"std::vector<char> v\(4096")
    assert (scratch["curB"], scratch["totB"], scratch["totBk"]) == (0, 4000 * 4096, 4000)
    assert session not in result.last.by_top_line("cache_service.cpp")
    if target.NAME == "amd64":
        assert (lines[session], lines[blob]) == (288000 + 804000, 160000 + 2048000 + 40696)


def top_callers(snapshot):
    """Bytes by the address that massif would blame, which cannot see a tail call."""
    callers = Counter()
    for stack, held in snapshot.stacks:
        real = next(
            f
            for n, f in enumerate(stack)
            if not any(g.tail and g.address == f.address for g in stack[n:])
        )
        callers[real.address] += held
    return callers


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("name", JOBS)
def test_real_programs_behave_natively_and_agree_with_massif(name):
    environment = {**os.environ, **REPEATABLE}
    options = ["--peak-inaccuracy=0", "--depth=3", "--detailed-freq=1000000", *JOBS[name]]

    ours = profile("--python=no", *options, env=environment)
    theirs = profile(*options, tool="massif", env=environment)

    assert ours.stdout == target.alone(*JOBS[name], env=environment).stdout != ""
    assert ours.peak.heap == pytest.approx(theirs.peak.heap, rel=0.02)
    # The preload objects differ in size, so a library's address differs by whole pages.
    found, expected = (top_callers(result.peak).most_common(3) for result in (ours, theirs))
    assert [address % 4096 for address, _ in found] == [address % 4096 for address, _ in expected]
    for (_, held), (_, peers) in zip(found, expected):
        assert held == pytest.approx(peers, abs=0.02 * theirs.peak.heap)


@pytest.mark.targets("arm", "arm64")
def test_sqlite3_on_arm():
    command = [target.debian_program("/usr/bin/sqlite3"), *JOBS["sqlite3"][1:]]

    result = profile(*command)

    assert result.stdout == target.run(*JOBS["sqlite3"]).stdout
    largest, _ = max(result.peak.stacks, key=lambda item: item[1])
    assert "sqlite3_step" in [frame.function for frame in largest]


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("name", [*JOBS, "cc1", "rust"])
def test_recorded_stacks_equal_the_unwinders(name, rust_program):
    if name == "cc1":
        cc1 = target.run("gcc", "-print-prog-name=cc1").stdout.strip()
        target.run("gcc", "-E", target.PROGRAMS / "recursion.c", "-o", "input.i")
        command = [cc1, "-quiet", "-O2", "-fpreprocessed", "input.i", "-o", "output.s"]
    else:
        command = JOBS.get(name) or [rust_program("2")]
    options = ["--verify-stacks=yes", "--massif-out-file=/dev/null"]

    log = target.valgrind(*options, *command, env={**os.environ, **REPEATABLE}).stderr

    counts = re.search(r"of ([\d,]+) stacks \(([\d,]+) to their end\): ([\d,]+) differ", log)
    stacks, whole, different = (int(number.replace(",", "")) for number in counts.groups())
    assert different == 0, log
    assert whole > 0.95 * stacks > 1000
