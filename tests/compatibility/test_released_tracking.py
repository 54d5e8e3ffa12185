"""--track, as its first release documented it. The figures are in the header of promised.c."""

import json
import re
from xml.etree import ElementTree

import pytest

from harness import leaks, live, report, target
from harness.target import build

pytestmark = [pytest.mark.portable, pytest.mark.quick]
ANSWERS = {
    "pointers": r"Lost in overwrite \(.*\): the last pointer was overwritten",
    "refs": r"Never released: 10 references taken in audit \(",
    "use": r"Never read: 5,000 B in 10 blocks",
}


def log_of(*options):
    return target.valgrind(*options, build("promised.c")).stderr


@pytest.mark.parametrize("kinds", ["none", "pointers", "refs", "use", "pointers,use", "all"])
def test_each_kind_gives_its_answer_and_no_other(kinds):
    log = log_of(f"--track={kinds}")

    asked = set(ANSWERS) if kinds == "all" else set(kinds.split(",")) - {"none"}
    assert {kind for kind, answer in ANSWERS.items() if re.search(answer, log)} == asked
    assert bool(leaks.records(log)) == bool(asked - {"use"})


def test_the_leak_check_and_why_are_implied_unless_they_are_given():
    implied = log_of("--track=pointers")
    given = log_of("--track=pointers", "--leak-check=summary", "--why=0")

    assert "stored in remember" in leaks.chain(implied, "5,000 B in 10 blocks from remember")[-1]
    assert not leaks.records(given) and "stored in" not in given


def test_described_references():
    log = log_of("--track=refs", "--heap-fn=hold=ref(ptr)", "--heap-fn=drop=unref(ptr)")

    assert re.search(ANSWERS["refs"], log) and "Others like them are released in audit" in log


def test_the_answers_are_in_the_xml_and_the_profile_file():
    log_of("--track=all", "--xml=yes", "--xml-file=out.xml", "--profile-file=profile.lw")

    places = [place.text for place in ElementTree.parse("out.xml").iter("auxwhat")]
    records = json.loads(report.run("leaks", "--json", "profile.lw", status=1).stdout)["records"]

    assert any("the last pointer was overwritten" in place for place in places)
    (clue,) = next(record["clues"] for record in records if record["bytes"] == 300)
    assert clue["kind"] and clue["count"] == 1 and clue["stack"][0].startswith("overwrite (")


@pytest.mark.unemulated  # Only ptrace can wake the program.
def test_idle_in_a_live_process_and_in_its_files():
    with live.start("--track=use", build("promised.c"), "serve") as service:
        service.do("")
        service.monitor("mark first")
        service.monitor("profile old.lw")
        service.do("")
        answers = [service.monitor(question) for question in ("idle", "idle first 1")]
        service.monitor("profile new.lw")

    for words in ([], ["1"], ["first", "1"], ["--since=old.lw"]):
        answers.append(report.run("idle", *words, "new.lw").stdout)
    for answer in answers:
        assert "Never read: 10,000 B in 20 blocks" in answer
        assert "4,194,304 B in 64 blocks from reserve" in answer
