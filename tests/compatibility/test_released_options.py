"""The options of release 0.1.0, and the core's that it honours. Many share a run.

Each check is of an option's effect, and leaves a later release free to say more.
"""

import itertools
import re
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import callgrind, leaks, live, massif, report, target
from harness.massif import CUT, profile
from harness.target import build, line_of

pytestmark = [pytest.mark.portable, pytest.mark.quick]
PEAK, LIVE = 85300, 6300  # Of measures.c.
KINDS = {300: "definitely lost", 400: "indirectly lost", 600: "possibly lost"}


def test_the_defaults_and_their_names():
    program = build("measures.c")
    named = """--heap=yes --heap-admin=8 --stacks=no --pages-as-heap=no --capture=shadow
        --verify-stacks=no --skip-frames=0 --blame=caller --shorten-templates=no --why=0
        --leak-check=summary --show-reachable=no --xtree-leak=no --heaps=auto --time-unit=i
        --leak-check-heuristics=all --xtree-memory=none"""

    log = target.valgrind(*named.split(), program).stderr
    usual = profile(program)

    (path,) = Path().glob("massif.out.*")
    found = massif.read(path)
    others = {entry.name for entry in Path().iterdir() if not entry.match("leakwalk.out.*")}
    assert others == {"measures", "leakwalk.ms", path.name}
    assert (found.peak.heap, found.last.heap, found.header["time_unit"]) == (PEAK, LIVE, "i")
    assert [(s.heap, s.total) for s in found.snapshots] == [
        (s.heap, s.total) for s in usual.snapshots
    ]
    for text in (log, usual.log):
        assert {kind: size for size, kind in KINDS.items()}.items() <= leaks.summary(text).items()
        assert not leaks.records(text)


def test_snapshots_and_files(monkeypatch):
    monkeypatch.setenv("WHO", "me")
    options = """--massif-out-file=%q{WHO}.%%.%p --profile-file=all.%n --time-unit=B
        --max-snapshots=10 --detailed-freq=1 --threshold=8 --peak-inaccuracy=50 --leakwalk:depth=1
        --xtree-memory=full --xtree-memory-file=tree --xtree-compress-strings=no --write-at=64K
        --heap-admin=1000"""

    log = target.valgrind(*options.split(), build("measures.c")).stderr

    name = "me.%." + re.match(r"==(\d+)==", log)[1]
    found = massif.read(name)
    assert found.header["time_unit"] == "B" and found.last.time > 2 * 145300 - LIVE
    assert 5 <= len(found.snapshots) <= 10 and all(s.root for s in found.snapshots[1:])
    assert found.peak.heap == PEAK and found.last.extra >= 13 * 1000
    assert [held for _, held in found.peak.stacks] == [70000, 9000, LIVE]  # The rest are merged.
    assert found.peak.names_of(70000) == ["spike"]
    assert massif.read(f"{name}.1").last.heap == LIVE + 70000
    totals = callgrind.costs(callgrind.annotate("tree"), "PROGRAM TOTALS")
    assert (totals["curB"], totals["totB"], totals["totFdB"]) == (LIVE, 145300, 145300 - LIVE)
    assert "fn=(" not in Path("tree").read_text()
    assert any((70000, 1) in report.sites(path=path).values() for path in Path().glob("all.*"))


def test_stacks_alignment_and_the_cores_ways_to_show_frames():
    options = """--stacks=yes --time-unit=ms --alignment=4096 --show-below-main=yes --leak-check=no
        --fullpath-after= --trace-malloc=yes --xtree-memory=allocs"""

    result = profile(*options.split(), build("measures.c"))

    assert result.header["time_unit"] == "ms" and result.peak.stack_bytes > 0
    assert result.last.heap + result.last.extra >= 13 * 4096
    spike, main, *below = result.peak.stack_of(70000)
    assert (spike.file, main.name) == (str(target.PROGRAMS / "measures.c"), "main") and below
    assert "malloc(70000)" in result.log and not leaks.summary(result.log)
    annotated = callgrind.annotate(*Path().glob("xtmemory.kcg.*"))
    assert callgrind.costs(annotated, "PROGRAM TOTALS")["curB"] == LIVE


def test_pages_or_nothing_in_place_of_blocks():
    pages = profile("--pages-as-heap=yes", build("pages.c")).last
    nothing = profile("--heap=no", build("measures.c"))

    holed = line_of("pages.c", "holed")
    assert sum(held for stack, held in pages.stacks if stack[-1].line == holed) == 5 << 20
    assert nothing.peak.heap == 0


@pytest.mark.targets("amd64", "x86")
def test_ways_to_capture_a_stack():
    bare = ["-O0", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]
    only_pointers = build("measures.c", *bare, output="pointers", debug=False)
    only_tables = build("measures.c", "-O0", "-fomit-frame-pointer")

    def stack(capture, program):
        return profile(f"--capture={capture}", program).peak.names_of(70000)

    assert stack("fp", only_pointers) == stack("unwind", only_tables) == ["spike", "main"]
    assert stack("fp", only_tables) == stack("unwind", only_pointers) == ["spike", CUT]


def test_checking_and_bounding_stacks():
    program = build("measures.c", "-funwind-tables")

    log = profile("--verify-stacks=yes", "--debug-drop-calls=lose", program).log
    bounded = profile("--max-contexts=1000", "--depth=60", build("recursion.c"), "parse", "300")

    assert re.search(r"\b[1-9]\d* differ", log)
    assert CUT in {stack[-1].function for stack, _ in bounded.peak.stacks}


def test_rules_of_blame():
    Path("in").mkdir()
    Path("in/rules").write_text("tagged_alloc\nalloc-fn=Allocate*\nignore-fn=site_tail_b\n")
    options = f"""--skip-frames=5,{target.NAME}:1 --alloc-fn=site_pl?in --ignore-fn=site_inline_b
        --started-in={Path("in").absolute()} --alloc-fns-file=rules"""

    peak = profile(*options.split(), build("wrappers.c", "-O0")).peak

    assert peak.names_of(10000) == ["main"]
    assert peak.names_of(20000) == ["site_inline_a", "main"]
    assert peak.names_of(80000) == ["site_inline_direct", "main"]
    assert peak.heap == 360000 - 30000 - 60000


def test_blame_in_libraries():
    program = build("blame.cpp", "-O0", "-fno-builtin")

    user = profile("--blame=user", program).last
    short = profile("--alloc-obj=libc.so*", "--shorten-templates=yes", program).last

    assert user.names_of(6007) == short.names_of(6006) == ["main"]
    assert short.stack_of(6007)[-2].function.startswith("std::vector<>::vector(")


@pytest.mark.parametrize(
    "options, shown, status",
    [
        ("--leak-check=full", {300, 600}, 9),
        ("--leak-check=yes --show-reachable=yes --errors-for-leak-kinds=none", {*KINDS, 5000}, 0),
        ("--leak-check=full --show-leak-kinds=indirect,reachable", {400, 5000}, 9),
        ("--leak-check=full --show-leak-kinds=none --errors-for-leak-kinds=possible", set(), 9),
    ],
)
def test_leaks_that_are_shown_and_that_are_errors(options, shown, status):
    options = [*options.split(), "--error-exitcode=9", "--num-callers=2"]

    log = target.valgrind(*options, build("measures.c"), status=status).stderr

    kinds = {**KINDS, 5000: "still reachable"}
    assert leaks.kind_by_size(log) == {size: kinds[size] for size in shown}
    assert all(len(record.frames) <= 2 for record in leaks.records(log))


def test_heuristics():
    options = ["--leak-check=full", "--leak-check-heuristics=stdstring,multipleinheritance"]
    others = ["--leak-check=full", "--leak-check-heuristics=length64,newarray"]

    for given, doubted in [(options, {1002, 1024}), (others, {1001, 1008})]:
        log = target.valgrind(*given, build("questioned.cpp"), "end").stderr
        assert {r.direct for r in leaks.records(log) if r.kind == "possibly lost"} == doubted


def test_kinds_masks_and_resolution():
    def sizes(*options, source="promised.c"):
        log = target.valgrind("--leak-check=full", *options, build(source)).stderr
        return sorted(record.total for record in leaks.records(log))

    idle = "--track-origins=yes --malloc-fill=ab --keep-stacktraces=none --ignore-ranges=0x1-0x2"

    assert sizes(*idle.split()) == [300, 400, 600]
    assert sizes("--pointer-mask=0xfffffffffffffffe") == [300, 400]
    assert sizes("--memcheck:show-possibly-lost=no") == [300, 400]
    assert sizes("--leak-check-heuristics=all,offsets") == [300, 400, 600]  # One is no pattern.
    assert sizes("--leak-resolution=low", source="lost_by_depth.c") == [50, 1500]


def test_wrappers_are_skipped_unless_that_is_turned_off():
    def blamed(*options):
        return profile("--blame=user", *options, build("measures.c", "-O0")).last.names_of(400)[0]

    assert (blamed(), blamed("--skip-wrappers=no")) == ("lose", "xmalloc")


def test_leaks_as_suppressions_xml_and_a_tree():
    program = build("measures.c")

    log = target.valgrind(*leaks.EVERYTHING, "--gen-suppressions=all", program).stderr
    Path("all.supp").write_text("".join(re.findall(r"^{\n(?:.*\n)*?}\n", log, re.M)))
    suppressed = target.valgrind("--suppressions=all.supp", program).stderr
    target.valgrind("--xml=yes", "--xml-file=out.xml", program)
    target.valgrind("--xtree-leak=yes", "--xtree-leak-file=tree", program)

    assert leaks.summary(suppressed)["suppressed"] == LIVE
    errors = ElementTree.parse("out.xml").findall("error")
    found = {error.findtext("kind"): error.findtext("xwhat/leakedbytes") for error in errors}
    assert found == {"Leak_DefinitelyLost": "700", "Leak_PossiblyLost": "600"}
    totals = callgrind.costs(callgrind.annotate("tree"), "PROGRAM TOTALS")
    assert [totals[event] for event in ("RB", "PB", "IB", "DB")] == [5000, 600, 400, 700]


def test_why_and_when():
    def log_of(*options):
        return target.valgrind("-q", *options, build("measures.c")).stderr

    at_end = log_of("--why=1", "--retention-file=held.ms")

    assert leaks.chain(at_end, "5,000 B in 10 blocks")[0] == "cache (global)"
    assert not re.search(r"(?m)^700 B in 2 blocks", leaks.plain(at_end))
    assert "cache (global)" in str(massif.read("held.ms", False).snapshots[0].root.children[0])
    assert f"{LIVE + 70000:,} B" in log_of("--why-at=64K")
    assert re.search(r"(?m)^70,000 B in 1 block from spike", leaks.plain(log_of("--why-at=peak")))


def test_known_heaps():
    program = build("wrappers.c", "-static")

    assert profile("--heaps=libc", program).peak.names_of(10000)[0] == "xmalloc"
    for others in (
        "none",
        "fpc,boehm,jemalloc,tcmalloc,mimalloc,nginx,apr,talloc,gslice,obstack,pymalloc",
    ):
        assert profile(f"--heaps={others}", program).peak.heap == 0


def test_described_heaps():
    Path("pool.txt").write_text(
        """pool_put=free(_,ptr)
        pool_destroy=destroy(pool)
        pool_get_zeroed=zalloc(count,pool,size)@regparm
        pool_resize=realloc(&ptr,size,pool)@fastcall
        pool_get_into=alloc(_,_,_,_,_,_,_,pool,&out,size)"""
    )
    pool = ["--heap-fn=pool_get=alloc(pool,size)", "--heap-fns-file=pool.txt"]
    batches = ["--heap-fn=take_batch=batch(size)", "--heap-fn=keep_books=upkeep()"]

    pooled = profile(*pool, build("pool.c"), "static").last

    assert sorted(held for _, held in pooled.stacks) == list(range(101, 107))
    assert profile(*batches, build("batches.c")).last.heap == 3 * 64


def test_writing_while_it_runs():
    def has_grown(path):
        return Path(path).exists() and 90000 in dict(massif.parse(path).last.stacks).values()

    with live.start("--write-every=0.05", "--write-on=SIGUSR1", build("questioned.cpp")) as service:
        service.do("g")
        live.wait_until(lambda: has_grown("out.ms"))
        service.process.send_signal(signal.SIGUSR1)
        live.wait_until(lambda: has_grown("out.ms.1"))
        assert service.finish() == 0


def test_every_name_of_a_signal_and_every_unit_of_size_is_taken():
    names = itertools.product(["", "SIG"], ["USR1", "USR2", "HUP", "INT", "QUIT", "TERM"])
    options = [f"--write-on={prefix}{name}" for prefix, name in names] + ["--write-on=40"]
    options += [f"--write-at={size}" for size in ("4096", "1M", "1G", "800K")]

    profile(*options, build("rise_and_fall.c"))  # The last of each counts. It grows to 2.1 MB.

    assert {path.name for path in Path().glob("*.ms.*")} == {"leakwalk.ms.1", "leakwalk.ms.2"}


@pytest.mark.unemulated
def test_traced_children():
    program = build("endings.c")

    result = profile("--trace-children=yes", program, "exec", program, "second-image")

    assert (massif.read("leakwalk.ms.before-exec").last.heap, result.last.heap) == (8001, 8003)
