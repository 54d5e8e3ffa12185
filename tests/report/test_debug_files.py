"""Each form of debug info gives the true frames, or the run and the report say what is missing."""

import http.server
import lzma
import os
import re
import shutil
import threading
from pathlib import Path

import pytest

from allocators.test_pascal import compile_pascal
from harness import leaks, report, target
from harness.report import as_massif, record, take_to_board
from harness.target import binutil, build, line_of

# Each call is on line 3, since Valgrind joins neighbouring lines that differ only in their file.
SOURCES = {
    "inner.h": """#include <stdlib.h>
extern void *volatile sink;
static inline void inner(int size) { sink = malloc(size); sink = 0; }
static inline void outer(int size) { inner(size + 1); sink = 0; }
""",
    "first.c": """#include "inner.h"
void *volatile sink; struct Pair { long left, right; } pair;
__attribute__((noinline)) void library_call(int size) { outer(size); }
""",
    "second.c": """#include "inner.h"
void library_call(int); extern struct Pair { long left, right; } pair;
int main(int count, char **words) { library_call(1000 * count); return pair.left; }
""",
}
TRUE_FRAMES = [("inner", "inner.h", 3), ("outer", "inner.h", 4), ("library_call", "first.c", 3)]
NO_LINES = [("library_call", "", 0)]
NO_INLINED = [("library_call", "inner.h", 3)]
READS_DWARF_5 = target.VERSION >= (3, 20)
ZSTD = "-Wl,--compress-debug-sections=zstd"

only_amd64 = pytest.mark.targets("amd64")


def build_sample(*flags, family="gcc", output="sample"):
    for name, text in SOURCES.items():
        Path(name).write_text(text)
    Path(output).parent.mkdir(exist_ok=True)
    first, second = Path("first.c").absolute(), Path("second.c").absolute()
    # Otherwise gcc's DWARF 4 starts a list of ranges with the pair of zeros that ends one.
    return build(first, second, "-ffunction-sections", *flags, family=family, output=output)


def frames(profile, size=1001):
    """Those above main."""
    found = [(f.name, f.file or "", f.line or 0) for f in profile.last.stack_of(size)]
    return found[: [name for name, _, _ in found].index("main")]


def notes(profile):
    return re.findall(r"Note: Valgrind \S+ cannot read (.*) in (.*)\.\n", profile.log)


def objcopy(*arguments):
    target.run(binutil("objcopy"), *arguments)


def section(program, name):
    objcopy(f"--dump-section={name}=section", program, "unused")
    return Path("section").read_bytes()


def replace_section(program, name, content):
    Path("section").write_bytes(content)
    objcopy(f"--update-section={name}=section", program)


def overwrite(program, old, new):
    assert program.read_bytes().count(old) == 1 and len(old) == len(new)
    program.write_bytes(program.read_bytes().replace(old, new))


def test_a_line_of_a_header_is_not_taken_for_the_same_line_of_its_includer():
    run = record(build_sample("-gdwarf-5", "-fdebug-types-section"))

    assert (frames(run), notes(run)) == (TRUE_FRAMES, [])


@only_amd64
def test_the_report_names_what_was_inlined_at_link_time():
    run = record(build_sample("-flto"))

    for (name, *place), (true_name, *true_place) in zip(frames(run), TRUE_FRAMES, strict=True):
        assert place == true_place and (name == true_name or name.startswith("inlined at "))
    assert frames(as_massif()) == TRUE_FRAMES


@only_amd64
@pytest.mark.once
def test_the_runs_lines_outrank_those_of_a_later_build_with_the_same_code():
    first, second = Path("first.c").absolute(), Path("second.c").absolute()
    record(build_sample("-Wl,--build-id=none"))
    first.write_text("\n" + first.read_text())
    build(first, second, "-ffunction-sections", "-Wl,--build-id=none", output="sample")

    assert frames(as_massif()) == TRUE_FRAMES


@pytest.mark.parametrize(
    "family, flags, in_the_run",
    [
        ("gcc", ["-gsplit-dwarf"], NO_INLINED if READS_DWARF_5 else NO_LINES),
        pytest.param("gcc", ["-gsplit-dwarf", "-gdwarf-4"], NO_INLINED, marks=only_amd64),
        pytest.param(
            "clang",
            ["-gsplit-dwarf", "-gdwarf-5"],
            NO_INLINED if READS_DWARF_5 else NO_LINES,
            marks=only_amd64,
        ),
        pytest.param("gcc", ["-gdwarf64"], NO_LINES, marks=[only_amd64, pytest.mark.once]),
        pytest.param("gcc", [ZSTD], NO_LINES, marks=pytest.mark.once),
    ],
)
def test_what_valgrind_cannot_read_costs_a_note_and_the_report_reads_it(family, flags, in_the_run):
    program = build_sample(*flags, family=family)

    run = record("-q", program)
    named = as_massif()

    assert frames(run) == in_the_run
    assert [path for _, path in notes(run)] == [str(program)]
    assert "leakwalk-report gives them" in run.log and len(run.log.splitlines()) == 4
    assert frames(named) == TRUE_FRAMES and str(program) not in named.log


def test_clangs_dwarf_5_in_a_program_a_library_and_a_plugin_costs_one_note():
    library, plugin = [
        build_sample("-gdwarf-5", "-shared", "-fpic", "-Dmain=other", family="clang", output=name)
        for name in ("library.so", "plugin.so")
    ]
    host = build("plugins.c", "-gdwarf-5", "-Wl,--no-as-needed", library, family="clang")

    run = record("-q", host, library, plugin)
    named = as_massif()

    assert frames(named, 5002) == frames(named, 5003) == TRUE_FRAMES
    if READS_DWARF_5:
        assert frames(run, 5003)[:2] == TRUE_FRAMES[:2] and not run.log
    else:
        assert frames(run, 5002) == frames(run, 5003) == NO_LINES
        assert len(notes(run)) == 1 and "-gdwarf-4" in run.log and "###" not in run.log
        assert {path for _, path in notes(record("-v", host, plugin))} == {
            str(path) for path in (host, library, plugin)
        }


@pytest.mark.portable
def test_free_pascals_dwarf_4_gives_lines():
    program = compile_pascal("fpc_leak", "-O1", "-gw4")
    run = record(program)
    Path("profile.lw").write_bytes(
        Path("profile.lw").read_bytes().replace(b"fpc_leak.pas", b"wrong")
    )

    for profile in run, as_massif():
        frame = profile.last.stack_of(1024)[0]
        assert (frame.file, frame.line) == ("fpc_leak.pas", line_of("fpc_leak.pas", "second"))


def test_a_damaged_unit_costs_no_other_its_lines():
    program = build_sample("-gdwarf-4")
    units = bytearray(section(program, ".debug_info"))
    last = 0
    while (end := last + 4 + int.from_bytes(units[last : last + 4], "little")) < len(units):
        last = end
    units[last + 6 : last + 10] = b"\xff\xff\xff\x7f"  # Where its abbreviations are.
    replace_section(program, ".debug_info", units)

    run = record(program)
    named = as_massif()

    assert notes(run) == [("some of the DWARF", str(program))]
    assert frames(run) == frames(named) == TRUE_FRAMES
    assert run.last.stack_of(1001)[-1].name == "main" and not run.last.stack_of(1001)[-1].line
    assert re.search(f"cannot read .* of {program}", named.log)


@only_amd64
@pytest.mark.parametrize("name", [".debug_info", ".debug_abbrev", ".debug_rnglists"])
def test_the_run_outlives_noise_in_a_section(name):
    program = build_sample("-gdwarf-5")
    sound = section(program, name)
    kept = len(sound) // 3
    overwrite(program, sound, sound[:kept] + b"\xf7" * (len(sound) - kept))

    run = record("--read-var-info=yes", program)

    assert "library_call" in run.last.names_of(1001)
    assert [path for _, path in notes(run)] == [str(program)]
    assert "library_call" in as_massif().last.names_of(1001)


def test_the_run_outlives_an_unwind_table_that_leads_out_of_the_file():
    program = build_sample("-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
    # One entry's length and id, then a version and a string with no end.
    table = (64).to_bytes(4, "little") + b"\xff" * 4 + b"\1" + b"z" * 59
    size = len(section(program, ".debug_frame"))
    content = program.read_bytes()
    start = content.index(section(program, ".debug_frame"))
    word = target.WORD
    header = start.to_bytes(word, "little") + size.to_bytes(word, "little")
    moved = len(content).to_bytes(word, "little") + len(table).to_bytes(word, "little")
    program.write_bytes(content + table)
    overwrite(program, header, moved)

    run = record(program)

    assert (frames(run), notes(run)) == (TRUE_FRAMES, [("all the unwind tables", str(program))])


@only_amd64
def test_variables_that_valgrind_cannot_place_print_nothing_in_a_report():
    program = build("leaks.cpp", "-fno-builtin")

    log = target.valgrind("-q", "--why=100", "--read-var-info=yes", program).stderr

    assert "settings.buffer (global)" in leaks.plain(log) and "DW_OP" not in log


def record_stripped(*flags):
    program = build_sample(*flags, output="workstation/sample")
    record(take_to_board(program))
    return program


@pytest.mark.once
@only_amd64
class TestTheReport:
    def test_finds_a_dwo_beside_a_moved_debug_file_or_says_why_not(self):
        program = record_stripped("-gsplit-dwarf", "-dumpdir", "parts-")
        part, beside = Path("parts-first.dwo").absolute(), program.with_name("parts-first.dwo")
        part.rename(beside)
        assert frames(as_massif("--debug-dir=workstation")) == TRUE_FRAMES

        beside.unlink()
        missing = as_massif("--debug-dir=workstation")
        assert frames(missing) == NO_INLINED
        assert missing.log.count(f"put it at {beside} or {part}. Without it inlined calls") == 1

        shutil.copy("parts-second.dwo", part)
        assert f"{part} is of another build" in as_massif("--debug-dir=workstation").log

    def test_reads_a_dwp_or_names_the_libdw_that_would(self):
        program = record_stripped("-gsplit-dwarf", "-gdwarf-4")
        target.run("dwp", "-e", program, "-o", f"{program}.dwp")
        for part in Path().rglob("*.dwo"):
            part.unlink()
        version = target.run("pkg-config", "--modversion", "libdw").stdout.strip()

        named = as_massif("--debug-dir=workstation")

        if int(version.split(".")[1]) >= 191:
            assert frames(named) == TRUE_FRAMES
        else:
            assert f"{program}.dwp needs libdw 0.191, and this is {version}" in named.log

    @pytest.mark.parametrize("form", [[], ["--dwarf-5"]])
    def test_follows_dwzs_relative_link_to_the_right_build_only(self, form):
        def share(program):
            shutil.copy(program, "twin")
            target.run("dwz", *form, "--relative", "-m", "shared/part", program, "twin")

        Path("shared").mkdir()
        share(record_stripped())
        assert frames(as_massif("--debug-dir=workstation")) == TRUE_FRAMES

        share(build_sample("-Dinner=wrong", "-Douter=other"))
        named = as_massif("--debug-dir=workstation")
        assert [name.split("+")[0] for name, _, _ in frames(named)[:2]] == ["inlined at sample"] * 2
        assert f"refused {Path('shared/part').absolute()}: it is of another build" in named.log
        assert "the part that dwz took out of workstation/sample" in named.log

    @pytest.mark.parametrize("method", ["zlib", "zlib-gnu", "zstd"])
    def test_expands_sections_or_names_the_damaged_one(self, method):
        program = record_stripped()
        objcopy("--only-keep-debug", f"--compress-debug-sections={method}", program)
        assert frames(as_massif("--debug-dir=workstation")) == TRUE_FRAMES

        headers = target.run("readelf", "-SW", program).stdout
        name, start = re.search(r"(\.z?debug_info) +\w+ +\w+ (\w+)", headers).groups()
        packed = program.read_bytes()[int(start, 16) :][24:80]
        overwrite(program, packed, bytes(len(packed)))
        named = as_massif("--debug-dir=workstation")
        assert frames(named) == NO_LINES
        assert f"workstation/sample: {name} cannot be expanded" in named.log

    def test_reads_mini_debug_info(self):
        program = build_sample()
        objcopy("--only-keep-debug", program, "symbols")
        objcopy("--strip-debug", "symbols")
        Path("packed").write_bytes(lzma.compress(Path("symbols").read_bytes()))
        objcopy("--strip-all", "--add-section=.gnu_debugdata=packed", program)
        record(program)
        assert frames(as_massif()) == NO_LINES

        replace_section(program, ".gnu_debugdata", Path("packed").read_bytes()[:-40])
        assert f"{program}: .gnu_debugdata is not an ELF file packed with xz" in as_massif().log

    def test_asks_debuginfod_only_if_it_is_named(self, debuginfod):
        url, asked = debuginfod
        program = record_stripped()
        build_id = re.search(r"Build ID: (\w+)", target.run("readelf", "-n", program).stdout)[1]

        def top(cache, **more):
            clean = {"PATH": os.environ["PATH"], "DEBUGINFOD_CACHE_PATH": cache}
            return report.run("top", "-v", "profile.lw", env=clean | more)

        assert "debuginfod gave" not in top("cache").stderr and not asked
        assert "/board/sample: no server has one" in top("cache", DEBUGINFOD_URLS=url).stderr

        served = Path("buildid", build_id, "debuginfo")
        served.parent.mkdir(parents=True)
        program.rename(served)
        assert "from inner (inner.h:3)" in top("another", DEBUGINFOD_URLS=url).stdout
        assert f"/{served}" in asked


@pytest.fixture
def debuginfod():
    """Serves the current folder. elfutils' own server cannot be kept to the loopback interface."""
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()
