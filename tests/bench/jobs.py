"""What the benchmark runs, and what it runs them under."""

import functools
import os
from pathlib import Path

from harness import target

HERE = Path(__file__).parent
CHURN = 24 * 10**6
REAL = ["cache service", "sqlite3", "perl", "python3", "cc1"]

SQL = (
    "create table t(a, b); create index i on t(b); with recursive n(x) as (select 1 union all "
    "select x + 1 from n where x < {rows}) insert into t select x, printf('%08x', "
    "x * 7919 % 100003) from n; select count(*), max(b) from t where b like '%a%';"
)
PERL = 'my %h; $h{"key$_"} = [$_, "x" x 20] for 1 .. 250000; my @k = sort keys %h; print "$#k\\n"'
PYTHON = (
    "import json\ndata = {str(i): [i, 'x' * 20, {'a': i / 3}] for i in range(20000)}\n"
    "for _ in range(8): json.loads(json.dumps(data))"
)


@functools.cache
def built(source: str, *flags: str) -> str:
    return str(target.build(HERE / source, *flags))


def synthetic(*arguments: object) -> list[str]:
    return [built("synthetic.c"), *map(str, arguments)]


def cc1() -> list[str]:
    """Compiles one of the tests' programs."""
    target.run("gcc", "-E", target.PROGRAMS / "control_flow.c", "-o", "input.i")
    compiler = target.run("gcc", "-print-prog-name=cc1").stdout.strip()
    return [compiler, "-quiet", "-O2", "-fpreprocessed", "input.i", "-o", "/dev/null"]


def native_jobs() -> dict[str, list[str]]:
    os.environ["PYTHONMALLOC"] = "malloc"
    target.run("fpc", "-O2", "-gw", "-FE.", HERE / "words.pas")
    return {
        "churn": synthetic("churn", CHURN, 20),
        "changing paths": synthetic("paths", CHURN // 3, 20),
        "calls": synthetic("calls", 39),
        "10M live blocks": synthetic("list", 10**7),
        "cache service": [built("../programs/cache_service.cpp"), "100000"],
        "sqlite3": ["sqlite3", ":memory:", SQL.format(rows=200000)],
        "perl": ["perl", "-e", PERL],
        "python3": ["/usr/bin/python3", "-Sc", PYTHON],
        "cc1": cc1(),
        "Free Pascal": ["./words"],
        "Boehm": [built("trees.c", "-lgc")],
    }


def emulated_jobs() -> dict[str, list[str]]:
    sqlite = str(target.debian_program("/usr/bin/sqlite3"))
    return {
        "churn": synthetic("churn", 10**6, 20),
        "calls": synthetic("calls", 35),
        "sqlite3": [sqlite, ":memory:", SQL.format(rows=10000)],
    }


def leakwalk(*options: str) -> list[str]:
    """With default options, but for the leak check at exit, which is timed apart."""
    return target.valgrind_command(["--leak-check=no", "--massif-out-file=out.ms", *options])


def leakwalk_of(build: Path, *options: str) -> list[str]:
    """The same command, for another build of this target."""
    return [str(build / "run-in-place"), *leakwalk(*options)[1:]]


def memcheck(*options: str) -> list[str]:
    return target.valgrind_command(["--leak-check=no", *options], "memcheck")


def runners() -> dict[str, list[str]]:
    return {
        "none": target.valgrind_command([], "none"),
        "native": [],
        "leakwalk": leakwalk(),
        "massif": target.valgrind_command(["--massif-out-file=massif.ms"], "massif"),
        "fp": leakwalk("--capture=fp"),
        "unwind": leakwalk("--capture=unwind"),
        "DHAT": target.valgrind_command(["--dhat-out-file=out.json"], "dhat"),
        "memcheck": memcheck(),
        "heaptrack": ["heaptrack", "-o", "out.heaptrack"],
    }
