"""Runs a build of leakwalk on each case, and grades its first answer."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from harness import target

from ..measure import print_table
from .building import Test, Tree
from .cases import Case, binary_of, cases_of, source_of
from .packages import SET_ASIDE, TUNING, Package

NEAR = 3  # Lines.


@dataclass(frozen=True)
class Answer:
    text: str
    file: str = ""
    line: int = 0
    is_sure: bool = False


def first_answer(log: str) -> Answer:
    """A first answer that names no line is a miss, whatever comes after it."""
    found = re.search(
        r"^==\d+== +(?:Finding \d+: )?((?:\w+: )?(?:Lost (?:in|at)|Never released)\b.*)", log, re.M
    )
    if not found:
        return Answer("no answer")
    place = re.search(r"\(([^():]+):(\d+)\)", found[1])
    if not place:
        return Answer(found[1])
    is_sure = re.search(r"(^|[(\[ ])sure([:)\]]|$)", found[1], re.I)
    return Answer(found[1], place[1], int(place[2]), bool(is_sure))


def is_in_file(case: Case, file: str) -> bool:
    return Path(file).name == Path(case.file).name


def is_right(case: Case, file: str, line: int) -> bool:
    is_near = case.lines[0] - NEAR <= line <= case.lines[-1] + NEAR
    return is_in_file(case, file) and (is_near or line in case.way_out)


@dataclass(frozen=True)
class Result:
    case: Case
    answer: Answer
    command: str
    log: str

    @property
    def is_right(self) -> bool:
        return is_right(self.case, self.answer.file, self.answer.line)

    @property
    def is_in_function(self) -> bool:
        first, last = self.case.function
        return is_in_file(self.case, self.answer.file) and first <= self.answer.line <= last


def result_of(package: Package, case: Case, build: Path) -> Result:
    runner = [str(build / "run-in-place"), "--tool=leakwalk", "--track=all"]
    runner += ["--massif-out-file=/dev/null"]
    binary = binary_of(case.package, case.file, case.lines[0])
    test, tree = Test(case.test), Tree(package, "plain")
    folder = tree.folder
    # leakwalk reads the source, if that is no newer than the program. It must not see the release.
    with tree.changed(case.file, source_of(case, tree.read(case.file))):
        binary.touch()
        run = test.run(folder, runner, binary)
    # The program may have left a line of its own unfinished.
    log = "\n".join(re.findall(r"==\d+== .*", run.stderr))
    failure = Answer(f"the exit status was {run.returncode}, and not {case.status}")
    answer = first_answer(log) if run.returncode == case.status else failure
    return Result(case, answer, test.shell_line(folder, runner, binary), log)


def explain(result: Result) -> None:
    case = result.case
    kinds = ", counted" * case.is_counted + ", seldom taken" * case.is_seldom
    way_out = f"the way out is line {case.way_out[0]}" if case.way_out else "no single way out"
    print(f"\n{case.name}: {'right' if result.is_right else 'missed'}{kinds}")
    print(f"  Deleted: {case.statement} ({way_out})")
    print(f"  Answer:  {result.answer.text}")
    print(f"  Run:     ({result.command})", flush=True)


def row_of(name: str, results: list[Result]) -> list[object]:
    def share(among: list[Result], holds: Callable[[Result], bool]) -> str:
        count = sum(map(holds, among))
        return f"{count} of {len(among)} ({count / len(among):.0%})" if among else "-"

    groups = [
        results,
        [result for result in results if result.case.is_counted],
        [result for result in results if result.case.is_seldom],
        [result for result in results if result.answer.is_sure],
    ]
    return [
        name,
        *(share(group, lambda result: result.is_right) for group in groups),
        share(results, lambda result: result.is_in_function),
        share(results, lambda result: is_right(result.case, *result.case.memcheck)),
    ]


def chosen_cases(packages: list[Package], wanted: list[str]) -> list[tuple[Package, Case]]:
    names = [package.name for package in packages]
    if unknown := {name.split("/")[0] for name in wanted} - set(names):
        raise SystemExit(f"{', '.join(unknown)}: this set's packages are {', '.join(names)}")
    chosen = []
    for name in wanted or names:
        package = packages[names.index(name.split("/")[0])]
        cases = [case for case in cases_of(package) if name in (case.package, case.name)]
        if not cases:
            raise SystemExit(f"{name}: there is no such case")
        chosen += [(package, case) for case in cases]
    return chosen


def accuracy(build: Path, is_set_aside: bool, wanted: list[str], lists_misses: bool) -> None:
    """`wanted` has packages and cases. With none, it is the whole set."""
    if target.NAME != "amd64":
        raise SystemExit("accuracy builds its packages only for amd64")
    results: dict[str, list[Result]] = {}
    for package, case in chosen_cases(SET_ASIDE if is_set_aside else TUNING, wanted):
        result = result_of(package, case, build)
        results.setdefault(package.name, []).append(result)
        if case.name in wanted or (lists_misses and not result.is_right):
            explain(result)
        if wanted == [case.name]:
            print(f"\n{result.log}")
    results["All"] = [result for some in results.values() for result in some]
    heads = ["Package", "Right", "Counted", "Seldom taken", "Marked sure", "In the function"]
    title = f"First answers, on the {'set-aside' if is_set_aside else 'tuning'} packages:"
    print_table(title, [*heads, "memcheck right"], [row_of(*pair) for pair in results.items()])
