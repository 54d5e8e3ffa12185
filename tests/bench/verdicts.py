"""How often the verdict is right on small runs of Debian's programs, leaking and healthy.

Each script serves requests in a loop. Its leaking form keeps a little of each, and its healthy form
keeps only the latest few. The first finding is right if it has at least half of what was kept.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from harness import report
from harness.recorders import BOTH, Recorder

REQUESTS, SIZE = 4000, 1000
KEPT = REQUESTS * SIZE


@dataclass(frozen=True)
class Case:
    name: str
    command: list[str]
    kept: int = 0  # Bytes, or descriptors. 0 for a healthy run.


SCRIPTS = {
    "perl": (
        ["perl", "-e"],
        "for $n (1..COUNT) { my $page = 'x' x 5000; undef $page;"
        "$kept{$n % SLOTS} = 'y' x SIZE . $n if $n % EVERY == 0 }",
    ),
    "python": (
        ["/usr/bin/python3", "-Sc"],
        "kept = {}\nfor n in range(COUNT):\n page = [str(i) * 400 for i in range(10, 20)]\n"
        " if n % EVERY == 0: kept[n % SLOTS] = 'y' * SIZE + str(n)",
    ),
    "bash": (
        ["bash", "-c"],
        "printf -v y %SIZEs; for ((n = 0; n < COUNT; n++)); do"
        " ((n % EVERY)) || kept[n % SLOTS]=$y$n; done; true",
    ),
    "awk": (
        ["awk"],
        'BEGIN { for (n = 0; n < COUNT; n++) { page = sprintf("%5000s", n);'
        ' if (n % EVERY == 0) kept[n % SLOTS] = sprintf("%SIZEs", n) } }',
    ),
    "sqlite": (
        ["sqlite3", ":memory:"],
        "create table kept(slot integer primary key, body); with recursive r(n) as (select 0 union"
        " all select n + 1 from r limit COUNT) insert or replace into kept select n % SLOTS,"
        " randomblob(SIZE) from r where length(hex(randomblob(2000))) and n % EVERY = 0",
    ),
    "vim": (
        ["vim", "-u", "NONE", "-i", "NONE", "-es", "-c"],
        "let kept = {} | for n in range(COUNT) | if n % EVERY == 0 |"
        " let kept[n % SLOTS] = repeat('y', SIZE) | endif | endfor | quit",
    ),
}

DESCRIPTORS = {
    "perl": "for $n (1..400) { open my $file, '<', '/dev/null'; $kept{$n % SLOTS} = $file }",
    "python": "kept = {}\nfor n in range(400): kept[n % SLOTS] = open('/dev/null')",
}


def filled(script: str, slots: int, every: int = 1) -> str:
    for word, value in ("COUNT", REQUESTS), ("SIZE", SIZE), ("SLOTS", slots), ("EVERY", every):
        script = script.replace(word, str(value))
    return script


def all_cases() -> list[Case]:
    cases = []
    for name, (start, script) in SCRIPTS.items():
        for speed, every in ("fast", 1), ("slow", 20):
            leaking = [*start, filled(script, REQUESTS + 1, every)]
            cases.append(Case(f"{name}, {speed} leak", leaking, KEPT // every))
        for slots in 7, 501:
            cases.append(Case(f"{name}, cache of {slots}", [*start, filled(script, slots)]))
    for name, script in DESCRIPTORS.items():
        start = SCRIPTS[name][0]
        cases.append(Case(f"{name}, open files", [*start, filled(script, 1000)], 400))
        cases.append(Case(f"{name}, closed files", [*start, filled(script, 5)]))
    source = str(Path(__file__).parent.parent)
    return cases + [
        Case("git status", ["git", "-C", source, "status", "--short"]),
        Case("python imports", ["/usr/bin/python3", "-c", "import json, decimal, argparse"]),
        Case("perl modules", ["perl", "-MPOSIX", "-MGetopt::Long", "-e1"]),
        Case("ls -lR", ["ls", "-lR", source]),
    ]


def outcome(recorder: Recorder, case: Case) -> str:
    recorder.run("-q", "--profile-file=profile.lw", *case.command, status=None)
    findings = json.loads(report.run("summary", "--json", "profile.lw").stdout)["findings"]
    if not case.kept:
        is_growing = any(finding["kind"] == "growing" for finding in findings)
        return "healthy, said to grow" if is_growing else "healthy, not said to grow"
    if not findings:
        return "leak, no finding"
    size = findings[0].get("descriptors" if "files" in case.name else "bytes", 0)
    return "leak, first finding" if size >= case.kept / 2 else "leak, not the first finding"


def verdicts() -> None:
    for recorder in BOTH:
        outcomes = {case.name: outcome(recorder, case) for case in all_cases()}
        for kind in sorted(set(outcomes.values())):
            names = [name for name in outcomes if outcomes[name] == kind]
            print(f"{recorder.name}: {len(names)} {kind}: {'; '.join(names)}", flush=True)
