"""A script's lines in stacks."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from generators import python_scripts
from generators.python_scripts import SLOTS
from harness import attaching, callgrind, leaks, pythons, report, target, verdict
from harness.pythons import DEBIANS
from harness.recorders import NATIVE, VALGRIND

pytestmark = pytest.mark.once
on_amd64 = pytest.mark.targets("amd64")


def run(recorder, python, text, *options, name="script.py", **more):
    if recorder == VALGRIND:
        python.need_valgrind()
    Path(name).write_text(text)
    command = [python.program, "-S", Path(name).absolute()]
    environment = python.environment | more.pop("env", {})
    return recorder.run("--profile-file=profile.lw", *options, *command, env=environment, **more)


def sites(measure="peak"):
    return report.sites(f"--measure={measure}")


def stacks(measure="total"):
    """Bytes by stack, outermost frame first."""
    text = report.run("folded", f"--measure={measure}", "--depth=200", "profile.lw").stdout
    rows = (line.rsplit(" ", 1) for line in text.splitlines())
    return {tuple(stack.split(";")): int(size) for stack, size in rows}


def kept_stacks():
    """The file and line of each Python frame, for each object in the script's long list."""
    report.run("heapsnapshot", "--depth=200", "-o", "heap.json", "profile.lw")
    heap = json.loads(Path("heap.json").read_text())
    nodes, infos = heap["nodes"], heap["trace_function_infos"]
    traces, waiting = {}, [(heap["trace_tree"], [])]
    while waiting:
        rows, outer = waiting.pop()
        for at in range(0, len(rows), 5):
            path, line = heap["strings"][infos[6 * rows[at + 1] + 2]], infos[6 * rows[at + 1] + 4]
            is_pythons = re.fullmatch(r".*\.py|<.*>", path)
            traces[rows[at]] = [[path, line]] + outer if is_pythons else outer
            waiting.append((rows[at + 4], traces[rows[at]]))
    # Without the GIL, a list's items have a word before them.
    (items,) = (n for n, size in enumerate(nodes[3::6]) if size // target.WORD - SLOTS in (0, 1))
    first = sum(nodes[4 : 6 * items : 6])
    edges = heap["edges"][3 * first : 3 * (first + nodes[6 * items + 4])]
    return [traces[nodes[node + 5]] for node in edges[2::3]]


def compare_with_tracemalloc(recorder, python, seed):
    run(recorder, python, python_scripts.script(seed), timeout=900)
    command = [python.program, "-S", Path("script.py").absolute(), "trace"]
    expected = json.loads(target.alone(*command, env=python.environment).stdout)

    found = kept_stacks()

    assert len(found) == len(expected) > 200
    pairs = [(kind, theirs, ours) for (kind, theirs), ours in zip(expected, found)]
    assert [pair for pair in pairs if pair[1] != pair[2]][:3] == []


@pytest.mark.parametrize("python", pythons.each())
def test_each_object_has_the_stack_that_tracemalloc_gives(recorder, python):
    compare_with_tracemalloc(recorder, python, seed=1)


@pytest.mark.long
@on_amd64
@pytest.mark.parametrize("seed", range(2, 5))
@pytest.mark.parametrize("python", pythons.each())
def test_on_more_random_scripts(recorder, python, seed):
    compare_with_tracemalloc(recorder, python, seed)


def build_module(python):
    target.build("calling_module.c", "-shared", "-fPIC", *python.includes, output="calling.so")


WITH_EXTENSION = """\
import calling
def inner():
    return bytes(50000)
def middle():
    return [calling.call(inner)]
def outer():
    return calling.call(middle)
def forgetful():
    spare = [None]
    del spare
    calling.forget()
kept = outer()
calling.keep_unlocked()
for _ in range(1000):
    forgetful()
"""


@pytest.mark.parametrize("python", pythons.each())
def test_an_extensions_frames_lie_between_the_scripts(recorder, python):
    build_module(python)

    options = ["--leak-check=full", "--error-exitcode=3"]
    log = run(recorder, python, WITH_EXTENSION, *options, status=3).stderr

    by_size = {size: stack for stack, size in stacks().items()}
    (nested,) = (stack for stack in stacks() if stack[-1].startswith("inner "))
    assert nested == (
        *("<module> (script.py:12)", "outer (script.py:7)", "call"),
        *("middle (script.py:5)", "call", "inner (script.py:3)"),
    )
    assert by_size[30002] == ("<module> (script.py:13)", "keep_unlocked")
    assert by_size[30001][-1] == "keep_in_thread"
    assert not any("script.py" in frame for frame in by_size[30001])
    # The first line of the function leaves a list on the free list for the extension to take.
    line = report.site("calling_module.c", "forget", "forgotten")
    # That list's 80 slots may hide some. So may the heap that qemu keeps after a trim.
    assert (1 if target.EMULATOR else 1000 - 80) <= sites("leaked")[line][1] <= 1000
    if python.name != "3.13t":  # It loses much more of its own.
        (lost,) = (text for text in verdict.findings(log) if f" lost, from {line}" in text)
        assert "Called by forgetful (script.py:11) <- <module> (script.py:15)" in lost


@on_amd64
def test_the_interpreters_own_stacks_fill_no_limit_and_wrappers_are_still_found():
    build_module(DEBIANS)
    script = "import calling\nfor n in range(1, 60):\n    calling.use_wrapper(n)\n"
    script += "    eval('(1, [' * n + 'n' + '])' * n)\n"

    log = run(VALGRIND, DEBIANS, script, "--max-contexts=40000").stderr

    assert "calling contexts" not in log
    assert sites("total")[report.site("calling_module.c", "use_wrapper", "wrapped")][1] == 59


SERVICE = """\
import json, sys
sys.path.append("site-packages")
import shelf
class Session:
    def __init__(self, number):
        self.token = BYTE * 100
def handle(number):
    KEPT.append(Session(number))
    KEPT.append(json.loads('"%s"' % ("x" * 60)))
    shelf.store(number)
BYTE, KEPT = b"x", []
for number in range(COUNT):
    handle(number)
"""
TOKEN = "Session.__init__ (script.py:6)"
TOKEN_BYTES = sys.getsizeof(bytes(100))


def run_service(recorder, count, *options, **more):
    Path("site-packages").mkdir(exist_ok=True)
    Path("site-packages/shelf.py").write_text("ALL = []\ndef store(n): ALL.append(bytes(400))\n")
    return run(recorder, DEBIANS, SERVICE.replace("COUNT", str(count)), *options, **more).stderr


@on_amd64
def test_libraries_are_passed_over_and_each_format_has_the_lines(recorder):
    log = run_service(recorder, 10000, "--massif-out-file=live.ms")

    lines = sites()
    assert lines[TOKEN][0] == pytest.approx(10000 * TOKEN_BYTES, abs=TOKEN_BYTES)
    assert lines["handle (script.py:9)"][1] >= 9999  # Though json's decoder made them.
    assert report.sites("--blame=caller").get("handle (script.py:9)", (0, 0))[1] < 100
    first = verdict.findings(log)[0]
    assert re.match(
        r".* from handle \(script.py:10\)\n    Allocated in store \(shelf.py:2\)", first
    )
    assert verdict.findings(report.run("summary", "profile.lw").stdout)[0] == first
    assert ">    6 |         self.token = BYTE * 100" in log

    assert TOKEN in target.run("ms_print", "live.ms").stdout
    assert ("<module> (script.py:13)", "handle (script.py:8)", TOKEN) in stacks()
    report.run("callgrind", "-o", "out.kcg", "profile.lw")
    assert re.search(r"[\d,]{9} .* self.token = BYTE", callgrind.annotate("out.kcg"))
    top = json.loads(report.run("top", "--json", "profile.lw").stdout)["lines"]
    (frame,) = (row["frame"] for row in top if row["line"] == TOKEN)
    assert (frame["function"], frame["line"], frame["object"]) == ("Session.__init__", 6, None)
    assert frame["file"] == str(Path("script.py").absolute())
    assert TOKEN not in report.sites("--alloc-fn=Session.__init__")


@on_amd64
def test_two_runs_of_an_edited_script_are_matched_by_function():
    run_service(NATIVE, 1000)
    Path("profile.lw").rename("before.lw")
    run(NATIVE, DEBIANS, "\n\n" + SERVICE.replace("COUNT", "3000"))

    grew = report.sites_in(report.run("diff", "--measure=total", "before.lw", "profile.lw").stdout)

    assert grew["Session.__init__ (script.py)"] == (2000 * TOKEN_BYTES, 2000)


@on_amd64
def test_a_sample_estimates_small_objects():
    run_service(NATIVE, 100000, "--sample=4K")

    # Each figure rests on over 3,000 samples, so a tenth is more than five deviations.
    lines = sites("total")
    assert lines[TOKEN][0] == pytest.approx(100000 * TOKEN_BYTES, rel=0.1)
    assert sum(sites("mapped").get(line, [0])[0] for line in (TOKEN, "store (shelf.py:2)")) == 0


@on_amd64
@pytest.mark.parametrize("allocator", ["default", "malloc", "debug"])
@pytest.mark.parametrize("python", pythons.each())
def test_a_sparse_sample_hears_of_each_death(python, allocator):
    script = "kept = [bytes(200) for _ in range(200000)]\nfor _ in range(10**6):\n"
    script += "    text = bytearray(100); text += kept[0]\n"
    is_usable = allocator != "malloc" or not python.name.endswith("t")

    chosen = {"PYTHONMALLOC": allocator if is_usable else "default"}
    run(NATIVE, python, script, "--sample=64K", env=chosen)

    # Over 700 samples each, so a quarter is more than six deviations.
    peak, total = sites(), sites("total")
    kept = sum(size for line, (size, _) in peak.items() if line.endswith(":1)"))
    assert kept == pytest.approx(200000 * (sys.getsizeof(bytes(200)) + 8), rel=0.25)
    assert total["<module> (script.py:3)"][0] > 300 * 10**6
    assert peak.get("<module> (script.py:3)", [0])[0] < 10**6


ATTACHED = """\
import sys
KEPT = [bytes(100) for _ in range(5000)]
def grow():
    for _ in range(1000):
        KEPT.append(bytes(100))
print(flush=True)
while sys.stdin.read(1):
    grow()
    print(flush=True)
"""


@on_amd64
@pytest.mark.parametrize("python", pythons.each())
def test_small_objects_after_an_attach(python):
    Path("script.py").write_text(ATTACHED)
    size = int(target.run(python.program, "-c", "print(bytes(100).__sizeof__())").stdout)

    with attaching.serving(python.program, "-S", "script.py", env=python.environment) as service:
        for rounds in (3, 2):
            with attaching.attached(service.pid, "--profile-file=profile.lw") as command:
                attaching.ask(service, "x" * rounds)
                log = attaching.detach(command)
            attaching.ask(service, "x")

            held, blocks = sites("live")["grow (script.py:5)"]
            assert 1000 * rounds <= blocks <= 1000 * rounds + 1  # The list's items may have moved.
            assert held >= 1000 * rounds * size and leaks.summary(log)["definitely lost"] == 0


NESTING = """\
import sys
print(flush=True)
while sys.stdin.read(1):
    nested = None
    for _ in range(200000):
        nested = [nested]
    del nested
    print(flush=True)
"""


@on_amd64
def test_deeply_nested_objects_are_freed_during_and_after_each_kind_of_attach():
    with attaching.serving(DEBIANS.program, "-Sc", NESTING) as service:
        for options in (["--leak-check=no"], ["--sample=512K"]):
            with attaching.attached(service.pid, *options) as command:
                attaching.ask(service, "x")
                attaching.detach(command)
            attaching.ask(service, "x")


def with_version(minor):
    """A copy of Debian's interpreter whose Py_Version says otherwise."""
    copy = Path(shutil.copy(DEBIANS.program, "python3")).absolute()
    address = int(re.search(r"(\w+) R Py_Version", target.run("nm", "-D", copy).stdout)[1], 16)
    section = re.search(r"\.rodata +\w+ +(\w+) (\w+)", target.run("readelf", "-SW", copy).stdout)
    with copy.open("r+b") as file:
        file.seek(address - int(section[1], 16) + int(section[2], 16) + 2)
        file.write(bytes([minor]))
    return copy


@on_amd64
def test_an_unknown_version_has_its_c_frames_and_says_so(recorder):
    python = with_version(40)
    command = [python, "-Sc", "kept = [bytes(9000) for _ in range(99)]; print(len(kept))"]

    result = recorder.run("--profile-file=profile.lw", *command, env={"PYTHONHOME": "/usr"})

    assert result.stdout == "99\n" and "\nnamed " not in report.records()
    assert f"Warning: the CPython in {python} is 3.40.\n" in result.stderr
    assert any("_PyEval_EvalFrameDefault" in stack for stack in stacks())


@on_amd64
@pytest.mark.parametrize("allocator", ["malloc", "debug"])
def test_natively_with_another_allocator_of_the_interpreter(allocator):
    run_service(NATIVE, 1000, env={"PYTHONMALLOC": allocator})

    assert sites("total")[TOKEN] == (1000 * TOKEN_BYTES, 1000)


ODD_NAME = "δ \x1b[1m\udcff;.py"


@on_amd64
def test_names_in_any_alphabet_stay_text():
    run(NATIVE, DEBIANS, "def größe_𐐀():\n    return bytes(70000)\ngröße_𐐀()\n", name=ODD_NAME)

    assert "größe_𐐀 (δ \\x1b[1m\udcff;.py:2)" in sites("total")


HARD_CASES = """\
import calling, os, sys, threading, tracemalloc
def deep(n):
    return deep(n - 1) if n else bytes(60000)
deep(900)
nested = ()
for _ in range(200000):
    nested = [(nested,), {1: nested}][_ % 2]
del nested
tracemalloc.start()
print(tracemalloc.get_object_traceback(bytes(99))[0].lineno, flush=True)
tracemalloc.stop()
if not os.fork():
    kept = bytes(70000)
    sys.exit()
print(os.wait()[1])
reader, writer = os.pipe()
threading.Thread(target=lambda: calling.churn(writer), daemon=True).start()
os.read(reader, 1)
"""


@on_amd64
@pytest.mark.parametrize("python", pythons.each())
def test_deep_stacks_a_fork_tracemalloc_and_a_thread_that_outlasts_the_interpreter(python):
    build_module(python)

    result = run(NATIVE, python, HARD_CASES, "--profile-file=%p.lw", "--trace-children=yes")

    assert result.stdout == "10\n0\n"
    totals = [report.sites("--measure=total", path=path) for path in Path().glob("[0-9]*.lw")]
    assert len(totals) == 2 and any("deep (script.py:3)" in lines for lines in totals)
    assert sum(lines.get("<module> (script.py:13)", [0])[0] > 70000 for lines in totals) == 1


@pytest.mark.long
@on_amd64
@pytest.mark.parametrize("linking", ["-lpython3.11", '-DLOADED="libpython3.11.so.1.0"'])
def test_a_program_that_embeds_the_interpreter(recorder, linking):
    program = target.build("embedder.c", *DEBIANS.includes, linking)
    script = "def work(byte): return byte * {}\nkept = work(b'x')"

    recorder.run("--profile-file=profile.lw", program, script.format(70000), script.format(80000))

    stack = "main", "run_script", "<module> (<string>:2)", "work (<string>:1)"
    assert stacks()[stack] == 70000 + 80000 + 2 * sys.getsizeof(b"")


@on_amd64
def test_imports_are_no_finding():
    log = run(NATIVE, DEBIANS, "import argparse, asyncio, email.message, json\n").stderr

    assert report.sites()["<module> (script.py:1)"][0] > 2 * 10**6
    assert not any("piled up" in finding for finding in verdict.findings(log))
