"""Draws the releases to delete, builds each, and keeps those in which memcheck finds a new leak.

Nothing here runs leakwalk.
"""

import dataclasses
import functools
import itertools
import json
import random
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator
from xml.etree import ElementTree

from harness import target

from .building import CACHE, Test, Tree
from .packages import Package
from .screening import Screen, Site
from .statements import tokens_of

MOST_IN_A_PACKAGE = {"seldom": 30, "counted": 12, "other": 6}
MEMCHECK = ["--leak-check=full", "--show-leak-kinds=definite", "--undef-value-errors=no"]


@dataclass(frozen=True)
class Case:
    package: str
    file: str
    lines: list[int]  # Of the deleted statement.
    way_out: list[int]
    function: list[int]  # Its first line and its last.
    statement: str
    is_counted: bool
    is_seldom: bool
    test: str
    status: int  # The test's, with and without the statement.
    memcheck: tuple[str, int]  # The first frame in the package, of the largest loss.

    @property
    def name(self) -> str:
        return f"{self.package}/{self.file}:{self.lines[0]}"


def binary_of(package: str, file: str, line: int) -> Path:
    return CACHE / package / "mutants" / f"{file.replace('/', '-')}-{line}"


def source_of(case: Case, text: str) -> str:
    """A case's text for leakwalk to read, given its file's. Nothing is left where the release was.
    If it was a whole body, a `;` joins the head's line."""
    line_start = sum(len(line) + 1 for line in text.split("\n")[: case.lines[0] - 1])
    pattern = re.compile(r"\s+".join(map(re.escape, case.statement.split())))
    if not (found := pattern.search(text, line_start)):
        raise SystemExit(f"{case.name}: its statement is not in the source")
    start, end = found.span()
    *_, last = tokens_of(text[:start], range(len(text)))
    cut = last.offset + len(last.text)
    filler = ";" if last.text in (")", "else", "do") else ""
    return text[:cut] + filler + text[cut:start] + "\n" * found[0].count("\n") + text[end:]


@dataclass(frozen=True)
class Check:
    status: int
    kinds: set[str]  # Of memcheck's errors.
    first_frame: tuple[str, int]


class Collector:
    def __init__(self, package: Package):
        self.package, self.tree = package, Tree(package, "plain", "-O2", "-g")
        self.tree.unpack()
        self.screen = Screen(self.tree)
        self.check_original = functools.cache(
            lambda test: self.check(test, self.tree.binary(test.program))
        )

    def is_counted(self, site: Site) -> bool:
        return bool(re.fullmatch(self.package.lowers_count, site.release.callee))

    def group_of(self, site: Site) -> str:
        if self.screen.is_seldom(site):
            return "seldom"
        return "counted" if self.is_counted(site) else "other"

    def check(self, test: Test, binary: Path) -> Check:
        xml = self.tree.root / "objects" / "memcheck.xml"
        options = [*MEMCHECK, "--xml=yes", f"--xml-file={xml}", "--child-silent-after-fork=yes"]
        runner = [str(target.VALGRIND_BIN / "valgrind"), *options]
        status = test.run(self.tree.folder, runner, binary).returncode
        errors = ElementTree.parse(xml).findall("error")
        frames = [
            (frame.findtext("file", ""), int(frame.findtext("line", "0")))
            for error in errors[-1:]
            for frame in error.iterfind("stack/frame")
            if frame.findtext("obj") == str(binary)
        ]
        return Check(
            status, {error.findtext("kind", "") for error in errors}, [*frames, ("", 0)][0]
        )

    def build(self, site: Site, test: Test, binary: Path) -> None:
        """The other lines keep their numbers. Braces take the statement's place, since a lone `;`
        would have a row in the table of lines."""
        main, text = self.tree.programs()[test.program], self.tree.read(site.file)
        start, end = site.release.statement.span
        text = text[:start] + "{}" + "\n" * text.count("\n", start, end) + text[end:]
        inputs: list[str | Path] = [self.tree.object_of(main), site.file]
        if self.tree.includes(main, site.file):
            inputs = [main]
        self.tree.archive()
        with self.tree.changed(site.file, text):
            self.tree.link(binary, *inputs)

    def try_site(self, site: Site) -> Case | None:
        test = self.screen.test_that_leaks(site)
        if not test or (before := self.check_original(test)).kinds:
            return None
        statement, lines = site.release.statement, site.function.body.lines
        binary = binary_of(self.package.name, site.file, statement.lines[0])
        self.build(site, test, binary)
        after = self.check(test, binary)
        if (after.status, after.kinds) != (before.status, {"Leak_DefinitelyLost"}):
            binary.unlink()
            return None
        return Case(
            package=self.package.name,
            file=site.file,
            lines=list(statement.lines),
            way_out=list(site.release.way_out),
            function=[lines[0], lines[-1]],
            statement=" ".join(self.tree.read(site.file)[slice(*statement.span)].split()),
            is_counted=self.is_counted(site),
            is_seldom=self.screen.is_seldom(site),
            test=test.line,
            status=after.status,
            memcheck=after.first_frame,
        )

    def leaks_among(self, sites: list[Site]) -> Iterator[Case]:
        """Each outcome is saved, so a run that was stopped goes on from where it was."""
        for site in sites:
            line = site.release.statement.lines[0]
            saved = Path(f"{binary_of(self.package.name, site.file, line)}.json")
            if not saved.exists():
                saved.parent.mkdir(exist_ok=True)
                case = self.try_site(site)
                saved.write_text(json.dumps(case and dataclasses.asdict(case)))
            if fields := json.loads(saved.read_text()):
                yield Case(**fields)

    def draw(self) -> list[Case]:
        reached = {site.name: site for site in self.screen.sites if self.screen.count(site.probe)}
        sites = list(reached.values())
        random.Random(self.package.name).shuffle(sites)
        cases: list[Case] = []
        for group, most in MOST_IN_A_PACKAGE.items():
            members = [site for site in sites if self.group_of(site) == group]
            cases += itertools.islice(self.leaks_among(members), most)
        return cases


def cases_of(package: Package) -> list[Case]:
    saved = CACHE / package.name / "cases.json"
    if not saved.exists():
        print(f"Collecting the leaks of {package.name}", file=sys.stderr)
        cases = sorted(Collector(package).draw(), key=lambda case: (case.file, case.lines))
        saved.write_text(json.dumps(list(map(dataclasses.asdict, cases)), indent=1))
    return [Case(**fields) for fields in json.loads(saved.read_text())]
