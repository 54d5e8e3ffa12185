"""One build with probes says which tests reach each release, and which leak without it."""

import array
import json
from dataclasses import dataclass
from pathlib import Path

from .building import Test, Tree
from .statements import Function, Release, functions_of

PROBE = Path(__file__).with_name("probe.c")
DECLARATION = 'int probe_passes(int) __asm__("probe_passes");'
SELDOM = 0.1  # Of its function's calls.
TESTS_TO_TRY = 4
SANITIZER = "LSAN_OPTIONS=exitcode=0:symbolize=0:use_stacks=0:use_registers=0:malloc_context_size=2"


@dataclass(frozen=True)
class Site:
    file: str
    function: Function
    release: Release
    probe: int
    function_probe: int

    @property
    def name(self) -> str:
        return f"{self.file}:{self.release.statement.lines[0]}"


@dataclass(frozen=True)
class CleanRun:
    """Of a test that leaks nothing as the package stands."""

    test: Test
    status: int
    counts: list[int]  # By probe.


class Screen:
    def __init__(self, plain: Tree):
        self.tree = Tree(plain.package, "probed", "-O0", "-fsanitize=leak")
        self.tree.unpack()
        self.sites: list[Site] = []
        self.probes = 0
        for file in plain.files(plain.package.library):
            self.add_probes(file, plain.read(file), plain.active_lines(file))
        self.runs = self.clean_runs()

    def add_probes(self, file: str, text: str, active_lines: set[int]) -> None:
        insertions = []
        for function in functions_of(text, active_lines):
            entry = self.probes
            self.probes += 1 + len(function.releases)
            insertions.append((function.body.span[0] + 1, f"probe_passes({entry});"))
            for probe, release in enumerate(function.releases, entry + 1):
                start, end = release.statement.span
                insertions += [(start, f"{{if (probe_passes({probe})) "), (end, "}")]
                self.sites.append(Site(file, function, release, probe, entry))
        for offset, addition in reversed(insertions):
            text = text[:offset] + addition + text[offset:]
        self.tree.write(file, f"{DECLARATION}\n{text}")

    def outcome(self, test: Test, setting: str) -> tuple[int, bool]:
        """The test's exit status, and whether it leaks."""
        binary = self.tree.binary(test.program, str(PROBE))
        result = test.run(self.tree.folder, [SANITIZER, setting], binary, seconds=3)
        return result.returncode, "LeakSanitizer: detected memory leaks" in result.stderr

    def clean_runs(self) -> list[CleanRun]:
        """The quickest come first, by their counts, which are the same on any machine."""
        saved, counts = self.tree.root / "coverage.json", self.tree.root / "counts"
        if not saved.exists():
            rows = []
            for test in self.tree.tests():
                counts.write_bytes(bytes(8 * self.probes))
                status, leaks = self.outcome(test, f"PROBE_COUNTS={counts}")
                if status >= 0 and not leaks:
                    rows.append([test.line, status, list(array.array("Q", counts.read_bytes()))])
            saved.write_text(json.dumps(rows))
        runs = [CleanRun(Test(line), *rest) for line, *rest in json.loads(saved.read_text())]
        return sorted(runs, key=lambda run: sum(run.counts))

    def count(self, probe: int) -> int:
        return sum(run.counts[probe] for run in self.runs)

    def is_seldom(self, site: Site) -> bool:
        return self.count(site.probe) <= SELDOM * self.count(site.function_probe)

    def test_that_leaks(self, site: Site) -> Test | None:
        """A release may be given only null by the quickest tests, so the busiest are tried too."""
        reaching = [run for run in self.runs if run.counts[site.probe]]
        busiest = sorted(reaching, key=lambda run: -run.counts[site.probe])[:TESTS_TO_TRY]
        for run in {run.test: run for run in reaching[:TESTS_TO_TRY] + busiest}.values():
            if self.outcome(run.test, f"PROBE_SKIP={site.probe}") == (run.status, True):
                return run.test
        return None
