"""Free Pascal's own heap. The answers are in the programs' headers."""

import pytest

from harness import leaks, target
from harness.languages import compile_pascal
from harness.leaks import EVERYTHING
from harness.massif import profile
from harness.target import line_of, place


@pytest.mark.quick
@pytest.mark.parametrize("level", ["-O1", "-O2"])
def test_the_leak_is_found_at_its_line(level):
    log = profile("--leak-check=full", compile_pascal("fpc_leak", level, "-gw")).log

    (record,) = leaks.records(log)
    assert (record.kind, record.direct) == ("definitely lost", 1024)
    assert record.frames == [
        f"TESTALLOCSECOND ({place('fpc_leak.pas', 'second')})",
        f"TESTALLOCFIRST ({place('fpc_leak.pas', 'first')})",
        f"main ({place('fpc_leak.pas', 'main')})",
    ]
    assert "Watching Free Pascal's heap" in log


def api_sizes(**more):
    string_header, array_header = 3 * target.WORD, 2 * target.WORD
    sizes = {"getmem": 1000, "allocmem": 2000, "in_place": 3100, "moved": 500000, "new": 400}
    sizes |= {"object": 64 + target.WORD, "string": 5001 + string_header}
    sizes |= {"array": 6000 + array_header, **more}
    return {line_of("fpc_api.pas", tag): size for tag, size in sizes.items()}


@pytest.mark.quick
def test_every_way_in_is_charged_to_its_line_and_reachable():
    result = profile(*EVERYTHING, compile_pascal("fpc_api", "-O2", "-gw"))

    assert result.last.by_top_line("fpc_api.pas") == api_sizes()
    assert result.last.heap == sum(api_sizes().values())
    assert set(leaks.kind_by_size(result.log).values()) == {"still reachable"}


@pytest.mark.targets("amd64")
def test_threads():
    last = profile(compile_pascal("fpc_api", "-O2", "-gw", "-dMT")).last

    assert api_sizes(thread=7000).items() <= last.by_top_line("fpc_api.pas").items()


@pytest.mark.targets("amd64")
def test_with_cmem_nothing_counts_twice():
    result = profile(*EVERYTHING, compile_pascal("fpc_api", "-O2", "-gw", "-gv"))

    with_header = {line: size + 8 for line, size in api_sizes().items()}  # cmem stores the size.
    assert result.last.by_top_line("fpc_api.pas") == with_header
    assert result.last.heap == sum(with_header.values())
    assert set(leaks.kind_by_size(result.log).values()) == {"still reachable"}


def test_a_stripped_program_is_told_to_use_gw():
    log = profile("-q", compile_pascal("fpc_leak", "-Xs")).log

    assert "Free Pascal" in log and "-gw" in log
