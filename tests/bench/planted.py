"""Plants leaks in Debian's programs, and counts how often a tool names the function to fix.

A plant is a copy of a program with one call of free, or of an unref function, taken out. The calls
are drawn from those that ran, and a plant counts if memcheck finds more lost than before. Neither
the draw nor the right answers depend on leakwalk.
"""

import itertools
import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator
from xml.etree import ElementTree

from harness import target

from . import binaries
from .binaries import CallSite, Place
from .jobs import HERE
from .measure import print_table
from .victims import ENVIRONMENT, VICTIMS, write_files

PLANTS_IN_A_PROGRAM = 18
VERDICTS = ["the function", "its caller", "wrong", "not known"]
FOLDER = Path("planted")


@dataclass(frozen=True)
class Blame:
    question: str  # "Lost", "Never" for a reference, or "Allocated".
    function: Place | None


@dataclass
class Findings:
    lost_blocks: int = 0
    counts: Counter[Blame] = field(default_factory=Counter)
    texts: dict[Blame, str] = field(default_factory=dict)

    def add(self, question: str, count: int, text: str, stack: list[tuple[Path, int]]) -> None:
        blame = Blame(question, binaries.function_at(*stack[0]) if stack else None)
        frames = [f"\n      {at:#x} in {binaries.function_at(path, at)}" for path, at in stack[:5]]
        self.counts[blame] += count
        self.texts[blame] = text + "".join(frames)

    def answers(self, before: "Findings") -> list[Blame]:
        """To each question, the function that is blamed for the most that is new."""
        leading: dict[str, Blame] = {}
        for blame, _ in (self.counts - before.counts).most_common():
            leading.setdefault(blame.question, blame)
        return list(leading.values())


class Program:
    def __init__(self, name: str):
        self.name, self.victim = name, VICTIMS[name]
        self.original = Path(self.victim.library or f"/usr/bin/{name}")
        self.copy = FOLDER.absolute() / self.original.resolve().name
        link = self.copy.with_name(self.original.name)
        if link != self.copy:
            link.symlink_to(self.copy)
        self.command = [f"/usr/bin/{name}" if self.victim.library else link, *self.victim.arguments]
        self.environment = ENVIRONMENT | {"LD_LIBRARY_PATH": str(self.copy.parent)}

    def patch(self, *patches: tuple[int, bytes]) -> None:
        binaries.write_patched(self.original, self.copy, patches)

    def output(self, **variables: str) -> tuple[int, str]:
        result = target.run(*self.command, env=self.environment | variables, status=None)
        return result.returncode, result.stdout

    def calls_that_run(self, logger: Path) -> dict[CallSite, set[Place]]:
        """Each with the functions that called its own when it had something to release."""
        sites = {s.address: s for s in binaries.calls_of(self.original, self.victim.releases)}
        log = Path("calls.log")
        log.write_text("")
        self.patch(*map(binaries.as_trap, sites.values()))
        assert self.output(LD_PRELOAD=str(logger))[0] == 0, self.name
        callers = defaultdict(set)
        for _, site, path, caller in map(str.split, set(log.read_text().splitlines())):
            callers[sites[int(site, 16)]].add(binaries.function_at(Path(path), int(caller, 16)))
        return callers

    def run_under(self, tool: str, *options: str) -> Findings:
        log, xml = Path(f"{tool}.log").absolute(), Path(f"{tool}.xml").absolute()
        usual = ["-v", "-v", f"--log-file={log}", "--xml=yes", f"--xml-file={xml}"]
        leaks = ["--leak-check=full", "--show-leak-kinds=definite", "--child-silent-after-fork=yes"]
        target.valgrind(*usual, *leaks, *options, *self.command, tool=tool, env=self.environment)
        return self.read_findings(tool, ElementTree.parse(xml), log.read_text(errors="replace"))

    def read_findings(self, tool: str, xml: ElementTree.ElementTree, log: str) -> Findings:
        loads = re.findall(r"Reading syms from (.*)\n.*svma (\w+), avma (\w+)", log)
        bias = {path: int(loaded, 16) - int(linked, 16) for path, linked, loaded in loads}

        def places(stack: ElementTree.Element) -> list[tuple[Path, int]]:
            frames = [(f.findtext("obj", ""), int(f.findtext("ip", "0"), 16)) for f in stack]
            return [(Path(path), ip - bias.get(path, 0)) for path, ip in frames]

        findings = Findings()
        for error in xml.iterfind("error[kind='Leak_DefinitelyLost']"):
            blocks = int(error.findtext("xwhat/leakedblocks", ""))
            findings.lost_blocks += blocks
            parts = list(error)
            if tool == "memcheck":
                own = [p for p in places(error.findall("stack")[0]) if p[0] == self.copy]
                findings.add("Allocated", blocks, "Allocated in", own)
            for part, after in zip(parts, [*parts[1:], error]):
                text = part.text or ""
                if part.tag == "auxwhat" and (count := re.search(r"([\d,]+) (block|ref)", text)):
                    stack = places(after) if after.tag == "stack" else []
                    findings.add(text.split()[0], int(count[1].replace(",", "")), text, stack)
                elif part.tag == "auxwhat" and text.startswith("Others"):
                    findings.add("Others", blocks, text, places(after))
        return findings

    def under_memcheck(self) -> Findings:
        return self.run_under("memcheck", "--undef-value-errors=no")

    def under_leakwalk(self) -> Findings:
        return self.run_under("leakwalk", "--track=pointers,refs", "--massif-out-file=/dev/null")


def verdict(answers: list[Blame], function: Place, callers: set[Place]) -> str:
    named = {answer.function for answer in answers if answer.function}
    if function in named:
        return "the function"
    return "its caller" if named & callers else "wrong" if named else "not known"


def first_answer(answers: list[Blame]) -> list[Blame]:
    """For a reader who looks at one line: a reference that was never released, or else the loss."""
    known = {answer.question: answer for answer in answers if answer.function}
    return [known[question] for question in ("Never", "Lost") if question in known][:1]


def score(program: Program, logger: Path, only: list[int], explains: bool) -> Iterator[list[str]]:
    """For each plant that leaks: the verdicts on leakwalk, on memcheck, and on our first answer."""
    callers = program.calls_that_run(logger)
    sites = sorted(callers, key=lambda site: site.address)
    random.Random(program.name).shuffle(sites)
    program.patch()
    output, peer_before, before = (
        program.output(),
        program.under_memcheck(),
        program.under_leakwalk(),
    )
    for site in (site for site in sites if not only or site.address in only):
        program.patch(binaries.as_nothing(site))
        if program.output() != output:
            continue
        peer = program.under_memcheck()
        if peer.lost_blocks <= peer_before.lost_blocks:
            continue
        ours = program.under_leakwalk()
        function = binaries.function_at(program.original, site.address)
        answers = ours.answers(before)
        verdicts = [
            verdict(given, function, callers[site])
            for given in (answers, peer.answers(peer_before), first_answer(answers))
        ]
        if only or (explains and verdicts[0] not in VERDICTS[:2]):
            print(f"\n--job={program.name} --plant={site.address:#x}: {verdicts[0]}")
            print(f"  {'jump to' if site.is_jump else 'call of'} {site.callee} in {function},")
            print(f"  which is called by {', '.join(sorted(map(str, callers[site])))}")
            for found, old in [(ours, before), (peer, peer_before)]:
                for blame, count in (found.counts - old.counts).most_common(3):
                    print(f"    {count} new: {found.texts[blame]}", flush=True)
        yield verdicts


def row_of(name: str, verdicts: list[list[str]]) -> list[object]:
    def right(tool: int) -> str:
        count = sum(pair[tool] in VERDICTS[:2] for pair in verdicts)
        return f"{count} ({count / max(len(verdicts), 1):.0%})"

    ours = Counter(pair[0] for pair in verdicts)
    return [name, len(verdicts), right(0), *(ours[word] for word in VERDICTS), right(2), right(1)]


def planted(wanted: list[str], only: list[int], explains: bool) -> None:
    if target.NAME != "amd64":
        raise SystemExit("planted patches amd64 code, so it runs only on that target")
    if unknown := set(wanted) - set(VICTIMS):
        raise SystemExit(f"{', '.join(unknown)}: the programs are {', '.join(VICTIMS)}")
    FOLDER.mkdir()
    write_files()
    logger = target.build(HERE / "call_logger.c", "-shared", "-fPIC", "-Wl,-z,initfirst")
    results = {}
    for name in wanted or VICTIMS:
        scores = score(Program(name), logger, only, explains)
        results[name] = list(itertools.islice(scores, PLANTS_IN_A_PROGRAM))
    results["All"] = [pair for verdicts in results.values() for pair in verdicts]
    heads = ["Program", "Leaks", "Right", *map(str.capitalize, VERDICTS)]
    heads += ["First answer right", "memcheck right"]
    print_table("Planted leaks:", heads, [row_of(*result) for result in results.items()])
