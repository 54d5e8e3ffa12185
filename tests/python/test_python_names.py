"""Chains through Python's objects have the script's own names, and none of its data."""

import re
from pathlib import Path

import pytest

from harness import attaching, inspecting, pythons, recorders, report, target, verdict

pytestmark = [pytest.mark.once, pytest.mark.unemulated]

KEEPER = target.PROGRAMS / "keeper.py"
COUNT = 3000
WITH_GIL = [python for python in pythons.each() if not python.id.endswith("t")]

# How each of keeper.py's cases starts its chain. The last has ended before the script does.
HOLDERS = {
    "dict": "keeper.SESSIONS (dict) -> Session.token",
    "attribute": "keeper.JOURNAL -> Journal.entries (list) -> bytes",
    "materialised": "keeper.JOURNAL -> Journal.entries (list) -> bytes",
    "class": "keeper.Journal -> Journal.shared (list) -> bytes",
    "slot": "keeper.SLOTTED -> Slotted.größen (list) -> bytes",
    "lru_cache": "keeper.render (functools._lru_cache_wrapper) -> dict -> bytes",
    "default": "keeper.with_default -> with_default.__defaults__ (tuple) -> list -> bytes",
    "weak": "keeper.JOURNAL -> Journal.entries (list) -> ",
    "tasks": "keeper.PENDING (set) -> _asyncio.Task -> ",
    "local": "with_local.batch (list) -> bytes",
}


def in_ci(python, *cases):
    """Each pair of a Python and a case, which are long but for these."""
    return [
        pytest.param(
            *each.values,
            case,
            marks=[*each.marks] + [pytest.mark.long] * (each.id != python or case not in cases),
            id=f"{each.id}-{case}",
        )
        for each in pythons.each()
        for case in ["dict", "attribute", "slot", "lru_cache", "tasks"]
    ]


def inspected(python, script, *arguments):
    with inspecting.ready(
        python.program, script, *arguments, "wait", env=python.environment
    ) as run:
        return inspecting.run(f"--pid={run.pid}").stdout


def inspected_chain(text):
    """Of the first finding, without its counts."""
    root, rest = re.match(r"Finding 1: .* are held by (.*)\n +(.*)", text).groups()
    return re.sub(r"[\d,]+ x ", "", f"{root} {rest}")


def check_first_finding(recorder, python, case, count=COUNT):
    log = recorder.run(python.program, KEEPER, case, str(count), env=python.environment).stderr
    first = verdict.findings(log)[0]
    assert re.match(r".* piled up, from \S+ \(keeper.py:\d+\)", first)
    assert f"Held by {HOLDERS[case]}" in first


@pytest.mark.parametrize("python", WITH_GIL)
def test_inspect_names_each_kind_of_holder(python):
    found = {case: inspected_chain(inspected(python, KEEPER, case, COUNT)) for case in HOLDERS}

    assert {case: chain[: len(HOLDERS[case])] for case, chain in found.items()} == HOLDERS
    assert found["tasks"].endswith("respond.body -> bytes")


@pytest.mark.parametrize("python, case", in_ci("bookworm", "dict", "lru_cache", "tasks"))
def test_the_native_recorder_names_the_holder(python, case):
    check_first_finding(recorders.NATIVE, python, case)


@pytest.mark.parametrize("python, case", in_ci("3.14t", "attribute"))
def test_the_tool_names_the_holder(python, case):
    python.need_valgrind()
    check_first_finding(recorders.VALGRIND, python, case)


@pytest.mark.targets("amd64")
def test_a_finding_leaves_out_where_the_interpreter_stored_it():
    command = pythons.DEBIANS.program, KEEPER, "dict", str(COUNT)

    first = verdict.findings(recorders.VALGRIND.run("--track=pointers", *command).stderr)[0]

    assert f"Held by {HOLDERS['dict']}" in first and "Stored in" not in first


@pytest.mark.targets("amd64")
def test_a_pile_that_is_gone_before_the_script_ends_has_its_holder_too():
    check_first_finding(recorders.NATIVE, pythons.DEBIANS, "local", 10 * COUNT)


def check_arrays(chain, path):
    """Each array is a view of one with 300 floats."""
    types = report.run("types", path).stdout
    size, count = re.search(r"(\S+) B in (\S+) blocks of .*numpy.ndarray's data", types).groups()

    assert "keeper.record -> remember.history (list) -> numpy.ndarray.base" in chain
    assert report.number(count) == pytest.approx(COUNT, abs=150)  # numpy has some too.
    assert report.number(size) == pytest.approx(COUNT * 300 * 8, rel=0.02)


@pytest.mark.targets("amd64")
def test_inspect_gives_arrays_their_data():
    text = inspected(pythons.DEBIANS, KEEPER, "closure", COUNT)

    check_arrays(inspected_chain(text), "inspected.lw")


@pytest.mark.targets("amd64")
@pytest.mark.parametrize(
    "way", [recorders.NATIVE, pytest.param(recorders.VALGRIND, marks=pytest.mark.long)], ids=str
)
def test_a_recorder_gives_arrays_their_data(way):
    command = pythons.DEBIANS.program, KEEPER, "closure", str(COUNT)

    first = verdict.findings(way.run("--profile-file=profile.lw", *command).stderr)[0]

    assert re.match(r".* from \S*remember \(keeper.py:\d+\)", first)
    check_arrays(first, "profile.lw")


def check_nothing_private(text, path):
    written = Path(path).read_bytes()

    assert b"private_keys.others" in written and b"Bag.plain" in written
    assert b"hush" not in written and "hush" not in text


@pytest.mark.parametrize("python", WITH_GIL)
def test_inspect_writes_no_key_that_is_data(python):
    check_nothing_private(inspected(python, target.PROGRAMS / "private_keys.py"), "inspected.lw")


@pytest.mark.parametrize("python", pythons.each())
def test_a_recorder_writes_no_key_that_is_data(python):
    command = python.program, target.PROGRAMS / "private_keys.py"
    options = "--profile-file=profile.lw", "--why=5", "--source-lines=no"

    log = recorders.NATIVE.run(*options, *command, env=python.environment).stderr

    check_nothing_private(re.sub(verdict.SOURCE_LINE.pattern[1:], "", log), "profile.lw")


@pytest.mark.parametrize("python", WITH_GIL)
def test_objects_from_before_an_attach_are_explained(python):
    command = python.program, KEEPER, "weak", 10 * COUNT, "wait"
    with inspecting.ready(*command, env=python.environment) as process:
        with attaching.attached(process.pid, "--profile-file=profile.lw") as attach:
            log = re.sub(r"==\d+== ", "", attaching.detach(attach))

    older = log.partition("Of the blocks from before the attach:\n")[2]
    assert re.match(r".* held by keeper.JOURNAL\n.*list.* (29,\d+|30,000) x Session.token", older)
