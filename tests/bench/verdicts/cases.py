"""What a case is, and the leaks and healthy runs that need no server.

The rules were chosen on the programs of TUNED. Those of SET_ASIDE, whole programs, were not looked
at until then. Each script serves requests in a loop: its leaking form keeps a little of some, and
its healthy forms keep only the latest few or build a result that they then use.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from harness import target

HERE = Path(__file__).parent
REQUESTS, SIZE = 4000, 1000
SPEEDS = {"fast": 1, "slow": 20}  # One request in so many leaks.


@dataclass(frozen=True)
class Case:
    name: str
    command: list[str]
    kept: int = 0  # The bytes or descriptors that it leaks,
    line: str = ""  # or a pattern for the line that does.
    client: Callable[[], None] | None = None  # For a server, which is then told to end.

    @property
    def leaks(self) -> bool:
        return bool(self.kept or self.line)


@dataclass(frozen=True)
class Script:
    start: list[str]
    loop: str
    use: str  # Reads all that the loop has kept.


TUNED = {
    "perl": Script(
        ["perl", "-e"],
        "for $n (1..COUNT) { my $page = 'x' x 5000; undef $page;"
        "$kept{$n % SLOTS} = 'y' x SIZE . $n if $n % EVERY == 0 }",
        "print length join '', sort values %kept",
    ),
    "python": Script(
        ["/usr/bin/python3", "-Sc"],
        "kept = {}\nfor n in range(COUNT):\n page = [str(i) * 400 for i in range(10, 20)]\n"
        " if n % EVERY == 0: kept[n % SLOTS] = 'y' * SIZE + str(n)\n",
        "print(max(kept.values()))",
    ),
    "bash": Script(
        ["bash", "-c"],
        "printf -v y %SIZEs; for ((n = 0; n < COUNT; n++)); do"
        " ((n % EVERY)) || kept[n % SLOTS]=$y$n; done; true",
        "",
    ),
    "awk": Script(
        ["mawk"],
        'BEGIN { for (n = 0; n < COUNT; n++) { page = sprintf("%5000s", n);'
        ' if (n % EVERY == 0) kept[n % SLOTS] = sprintf("%SIZEs", n) } }',
        "END { for (n in kept) sum += kept[n]; print sum }",
    ),
    "sqlite": Script(
        ["sqlite3", ":memory:"],
        "create table kept(slot integer primary key, body); with recursive r(n) as (select 0 union"
        " all select n + 1 from r limit COUNT) insert or replace into kept select n % SLOTS,"
        " randomblob(SIZE) from r where length(hex(randomblob(2000))) and n % EVERY = 0",
        "",
    ),
    "vim": Script(
        ["vim", "-u", "NONE", "-i", "NONE", "-es", "-c"],
        "let kept = {} | for n in range(COUNT) | if n % EVERY == 0 |"
        " let kept[n % SLOTS] = repeat('y', SIZE) | endif | endfor | quit",
        "",
    ),
}

SET_ASIDE = {
    "lua": Script(
        ["lua5.4", "-e"],
        "kept = {} for n = 1, COUNT do local page = {('x'):rep(300) .. n, n}"
        " if n % EVERY == 0 then kept[n % SLOTS] = ('y'):rep(SIZE) .. n end end ",
        "sum = 0 for _, text in pairs(kept) do sum = sum + #text end print(sum)",
    ),
    "tcl": Script(
        ["tclsh", str(HERE / "evaluate.tcl")],
        "for {set n 0} {$n < COUNT} {incr n} { set page [string repeat x 5000]$n;"
        " if {$n % EVERY == 0} { set kept([expr {$n % SLOTS}]) [string repeat y SIZE]$n } }\n",
        "puts [llength [lsort [array get kept]]]",
    ),
    "gawk": Script(
        ["gawk"],
        'BEGIN { for (n = 0; n < COUNT; n++) { split("GET /item/" n " HTTP", words);'
        ' if (n % EVERY == 0) kept[n % SLOTS] = sprintf("%SIZEs", words[2]) } }',
        "END { print asort(kept) }",
    ),
    "zsh": Script(
        ["zsh", "-fc"],
        "typeset -A kept; printf -v y %SIZEs; for ((n = 0; n < COUNT; n++)); do page=$y$y$n;"
        " ((n % EVERY)) || kept[$((n % SLOTS))]=$y$n; done; true\n",
        "print ${#${(j::)kept}}",
    ),
}

DESCRIPTORS = {
    "perl": "for $n (1..400) { open my $file, '<', '/dev/null'; $kept{$n % SLOTS} = $file }",
    "python": "kept = {}\nfor n in range(400): kept[n % SLOTS] = open('/dev/null')",
}


def filled(script: str, slots: int = REQUESTS + 1, every: int = 1) -> str:
    for word, value in ("COUNT", REQUESTS), ("SIZE", SIZE), ("SLOTS", slots), ("EVERY", every):
        script = script.replace(word, str(value))
    return script


def script_cases(scripts: dict[str, Script], caches: list[int]) -> list[Case]:
    cases = []
    for name, script in scripts.items():
        for speed, every in SPEEDS.items():
            command = [*script.start, filled(script.loop, every=every)]
            cases.append(Case(f"{name}, {speed} leak", command, REQUESTS * SIZE // every))
        for slots in caches:
            command = [*script.start, filled(script.loop, slots)]
            cases.append(Case(f"{name}, cache of {slots}", command))
        if script.use:
            cases.append(Case(f"{name}, job", [*script.start, filled(script.loop + script.use)]))
    return cases


def library_cases(source: str, package: str, leaks: dict[str, int]) -> list[Case]:
    """A client of a library, which takes a kind of leak and how many requests there are to one."""
    flags = target.run("pkg-config", "--cflags", "--libs", *package.split()).stdout.split()
    program = str(target.build(HERE / source, *flags))
    lines = (HERE / source).read_text().splitlines()
    cases = []
    for name, every in leaks.items():
        tagged = [str(n) for n, line in enumerate(lines, 1) if f"/* @{name} */" in line]
        line = rf"\({source}:({'|'.join(tagged)})\)" if every else ""
        outcome = f"one in {every} leaks" if every else "healthy"
        command = [program, name, str(every)]
        cases.append(Case(f"{name}, {outcome}", command, line=line))
    return cases


def both_ways(source: str, package: str, **leaks: int) -> list[Case]:
    return library_cases(source, package, leaks) + library_cases(
        source, package, dict.fromkeys(leaks, 0)
    )


def tuned_cases() -> list[Case]:
    cases = script_cases(TUNED, [7, 501])
    for name, script in DESCRIPTORS.items():
        start = TUNED[name].start
        cases.append(Case(f"{name}, open files", [*start, filled(script, 1000)], 400))
        cases.append(Case(f"{name}, closed files", [*start, filled(script, 5)]))
    source = str(HERE.parent.parent)
    return [
        *cases,
        *both_ways("documents.c", "libxml-2.0 json-c", xml=50, json=1, registry=4),
        *both_ways("windows.c", "gtk+-3.0", gtk=2),
        Case("git status", ["git", "-C", source, "status", "--short"]),
        Case("python imports", ["/usr/bin/python3", "-c", "import json, decimal, argparse"]),
        Case("perl modules", ["perl", "-MPOSIX", "-MGetopt::Long", "-e1"]),
        Case("ls -lR", ["ls", "-lR", source]),
    ]


def window_cases() -> list[Case]:
    wish = ["wish", str(HERE / "viewer.tcl")]
    return [
        Case("Tk, images kept", [*wish, "images", "1000"], 300 * 64 * 64 * 4),
        Case("Tk, log kept", [*wish, "log", "1000"], 300 * SIZE),
        Case("Tk, images replaced", [*wish, "images", "20"]),
        Case("Tk, log cut", [*wish, "log", "20"]),
    ]


def batch_cases() -> list[Case]:
    rows = [f"{n * 7919 % 10007} item {n} {'z' * 40}" for n in range(10000)]
    Path("rows").write_text("\n".join(rows) + "\n")
    Path("other").write_text("\n".join(row[n % 50 == 0 :] for n, row in enumerate(rows)) + "\n")
    Path("rows.xml").write_text(f"<rows>{''.join(f'<row>{row}</row>' for row in rows)}</rows>")
    for name, undo in ("pushed", ""), ("popped", "popdef(`item')"):
        Path(name).write_text(f"pushdef(`item', `{'y' * SIZE}')len(item){undo}\n" * 2000)
    return [
        Case("m4, never popped", ["m4", "pushed"], 2000 * SIZE),
        Case("m4, popped", ["m4", "popped"]),
        Case("sort", ["sort", "--parallel=1", "rows"]),
        Case("diff", ["diff", "rows", "other"]),
        Case("jq", ["jq", "-Rn", '[inputs | split(" ") | .[0]] | unique | length', "rows"]),
        Case("xmllint", ["xmllint", "--xpath", "count(//row)", "rows.xml"]),
    ]


def set_aside_cases() -> list[Case]:
    packages = "expat yaml-0.1 sqlite3 libcrypto zlib"
    leaks = {"expat": 1, "yaml": 100, "statement": 5, "digest": 500, "zlib": 40, "rows": 3}
    return [
        *script_cases(SET_ASIDE, [501]),
        *both_ways("converters.c", packages, **leaks),
        *window_cases(),
        *batch_cases(),
    ]
