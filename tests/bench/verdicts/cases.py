"""What a case is, and the leaks and healthy runs that need no server.

The rules were chosen on these programs. Each script serves requests in a loop: its leaking form
keeps a little of some, and its healthy forms keep only the latest few or build a result that they
then use.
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
    requests: int = REQUESTS


SCRIPTS = {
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

MORE_SCRIPTS = {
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


def filled(script: str, slots: int = 0, every: int = 1, count: int = REQUESTS) -> str:
    values = {"COUNT": count, "SIZE": SIZE, "SLOTS": slots or count + 1, "EVERY": every}
    for word, value in values.items():
        script = script.replace(word, str(value))
    return script


def script_cases(scripts: dict[str, Script], caches: list[int]) -> list[Case]:
    cases = []
    for name, script in scripts.items():
        count = script.requests
        for speed, every in SPEEDS.items():
            command = [*script.start, filled(script.loop, every=every, count=count)]
            cases.append(Case(f"{name}, {speed} leak", command, count * SIZE // every))
        for slots in caches:
            command = [*script.start, filled(script.loop, slots, count=count)]
            cases.append(Case(f"{name}, cache of {slots}", command))
        if script.use:
            command = [*script.start, filled(script.loop + script.use, count=count)]
            cases.append(Case(f"{name}, job", command))
    return cases


def both_ways(source: str, packages: str, *flags: str, **leaks: int) -> list[Case]:
    """A client of libraries, which takes a kind of leak and how many requests there are to one."""
    found = target.run("pkg-config", "--cflags", "--libs", *packages.split()).stdout.split()
    program = str(target.build(HERE / source, *flags, *found))
    lines = (HERE / source).read_text().splitlines()
    cases = []
    for name, every in leaks.items():
        tagged = [str(n) for n, line in enumerate(lines, 1) if f"/* @{name} */" in line]
        line = rf"\({source}:({'|'.join(tagged)})\)"
        cases.append(Case(f"{name}, one in {every} leaks", [program, name, str(every)], line=line))
        cases.append(Case(f"{name}, healthy", [program, name, "0"]))
    return cases


def window_cases() -> list[Case]:
    wish = ["wish", str(HERE / "viewer.tcl")]
    return [
        *both_ways("windows.c", "gtk+-3.0", gtk=2),
        Case("Tk, images kept", [*wish, "images", "1000"], 300 * 64 * 64 * 4),
        Case("Tk, log kept", [*wish, "log", "1000"], 2 * 300 * SIZE),  # With its layout.
        Case("Tk, images replaced", [*wish, "images", "20"]),
        Case("Tk, log cut", [*wish, "log", "20"]),
    ]


def write_rows() -> Path:
    path = Path("rows")
    path.write_text("".join(f"{n * 7919 % 10007} item {n} {'z' * 40}\n" for n in range(10000)))
    return path


def batch_cases() -> list[Case]:
    source = str(HERE.parent.parent)
    rows = write_rows().read_text().splitlines()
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
        Case("git status", ["git", "-C", source, "status", "--short"]),
        Case("python imports", ["/usr/bin/python3", "-c", "import json, decimal, argparse"]),
        Case("perl modules", ["perl", "-MPOSIX", "-MGetopt::Long", "-e1"]),
        Case("ls -lR", ["ls", "-lR", source]),
    ]


def tuned_cases() -> list[Case]:
    cases = script_cases(SCRIPTS, [7, 501]) + script_cases(MORE_SCRIPTS, [501])
    for name, script in DESCRIPTORS.items():
        start = SCRIPTS[name].start
        cases.append(Case(f"{name}, open files", [*start, filled(script, 1000)], 400))
        cases.append(Case(f"{name}, closed files", [*start, filled(script, 5)]))
    packages = "expat yaml-0.1 sqlite3 libcrypto zlib"
    leaks = {"expat": 1, "yaml": 100, "statement": 5, "digest": 500, "zlib": 40, "rows": 3}
    return [
        *cases,
        *both_ways("documents.c", "libxml-2.0 json-c", xml=50, json=1, registry=4),
        *both_ways("converters.c", packages, **leaks),
        *window_cases(),
        *batch_cases(),
    ]
