"""With debug info, leakwalk-report gives blocks their types and pointers their fields."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

from generators import typed_programs
from harness import report, target
from harness.target import WORD, build, place

pytestmark = pytest.mark.once


def record(program, *options):
    """Gives what the program printed, and the log."""
    return target.valgrind("--profile-file=profile.lw", "--why=20", *options, program)


def ask(command, *words):
    return report.run(command, "--shorten-templates=yes", *words, "profile.lw").stdout


def answer(command, *words):
    return json.loads(ask(command, "--json", *words))


def blocks_by_type():
    return {row["type"]: row["blocks"] for row in answer("types", "1000")["types"]}


def chains(*words):
    return [chain for one in answer("why", *words)["explanations"] for chain in one["chains"]]


def fields_of(link):
    return [field["field"] for field in link.get("fields", []) if "field" in field]


def paths():
    """Each chain as its root, and then each link's type and fields."""
    return {
        (
            chain["root"],
            *(" ".join([link.get("type", "?"), *fields_of(link)]) for link in chain["links"]),
            chain["held"].get("type"),
        )
        for chain in chains("top", "100")
    }


@pytest.mark.quick
def test_a_stripped_service_gets_types_and_fields_on_the_workstation():
    source = "cache_service.cpp"
    Path("workstation").mkdir()
    record(report.take_to_board(build(source, output="workstation/cache_service")))
    symbols = "--debug-dir=workstation"

    why = ask("why", symbols)
    retainers = answer("retainers", symbols)

    registry = rf"Registry, field blobs \(std::unordered_map<>\): \d+ B from main \({source}:\d+\)"
    assert re.search(
        rf"2,048,000 B in 4,000 blocks from remember_blob.*{place(source, 'blob')}\), held by\n"
        r"  g_registry \(global\)\n"
        rf"  -> {registry}\n"
        r"  -> hash node of std::pair<>, field second \(std::vector<>\): .* in 4,001 blocks .*\n"
        r"  -> char\[\]\n",
        why,
    )
    assert re.search(
        r"804,000 B in 4,000 blocks from remember_session.*, held by\n"
        r"  g_sessions \(global\), a std::map<>\n"
        r"  -> tree node of std::pair<>, field second \(std::string\): 4,000 x .*\n"
        r"  -> char\[\]\n",
        why,
    )
    tree_node, hash_node, buckets = 7 * WORD + 16, 5 * WORD, 5087 * WORD
    retained = {row["root"]: row["retains"]["bytes"] for row in retainers["roots"]}
    assert retained["g_sessions (global)"] == 4000 * (tree_node + 201)
    assert retained["g_registry (global)"] == 4000 * (hash_node + 512) + buckets + 7 * WORD
    assert retainers["blocks"][0]["type"] == "Registry"


def check_generated(seed, language, family, level):
    program = typed_programs.generate(seed, language == "cpp")
    source = Path(f"typed.{language}").absolute()
    source.write_text(program.source)
    standard = ["-std=c++17"] if language == "cpp" else []
    born = Counter(record(build(source, level, *standard, family=family)).stdout.splitlines())

    found = Counter(blocks_by_type())

    assert not found - born
    if (seed, language, WORD) == (6, "c", 4):
        # Two T0 fit a T4 too, which starts with one. So they, and what they hold, are not known.
        assert born - found == {"T0[]": born["T0[]"], "double[]": 2 * born["T0[]"]}
    else:
        assert found.total() >= 0.95 * born.total(), born - found
    for chain in chains("top", "1000"):
        links = [*chain["links"], chain["held"]]
        for link in filter(lambda link: "type" in link, links):
            lines = [int(n) for n in re.findall(r"\(typed\.\w+:(\d+)\)", " ".join(link["lines"]))]
            assert not lines or any(link["type"] in program.types_of_line[n] for n in lines)
        for link, below in zip(links, links[1:]):
            held = re.findall(r"T\d+", below.get("type", ""))
            declared = {program.leads_to.get(field.split(".")[-1]) for field in fields_of(link)}
            if held and len(declared) == 1 and not any("aside" in link for link in links):
                assert declared <= {None, *held}, chain


BUILDS = [(family, level) for family in ("gcc", "clang") for level in ("-O0", "-O2")]


@pytest.mark.portable
@pytest.mark.parametrize("language", ["c", "cpp"])
@pytest.mark.parametrize("seed", range(len(BUILDS)))
def test_generated_programs_get_their_types_and_no_wrong_one(seed, language):
    check_generated(seed, language, *BUILDS[seed])


@pytest.mark.long
@pytest.mark.parametrize("language", ["c", "cpp"])
@pytest.mark.parametrize("seed", range(len(BUILDS), 40))
def test_more_generated_programs(seed, language):
    check_generated(seed, language, *BUILDS[seed % len(BUILDS)])


@pytest.mark.portable
def test_conflicting_evidence_gives_offsets_and_no_names():
    printed = record(build("typed_conflicts.c")).stdout
    addresses = dict(line.split() for line in printed.splitlines())

    found = {name: answer("who-points-at", address) for name, address in addresses.items()}

    typed = {name: one["block"]["type"] for name, one in found.items() if "type" in one["block"]}
    assert typed == {"basket": "basket", "agreed": "apple", "seed": "seed"}
    fields = {
        name: [pointer.get("field") for pointer in one["pointers"] if "offset" in pointer]
        for name, one in found.items()
    }
    assert fields["disputed"] == ["disputed", "also_disputed"]
    assert fields["untyped"] == ["anything"]
    assert fields["in_union"] == fields["under_disputed"] == fields["under_cast"] == [None]
    assert f"-> basket, at +{WORD}: " in ask("why", addresses["in_union"])
    assert ", field agreed\n" in ask("who-points-at", addresses["agreed"])
    assert answer("types")["unknown"]["blocks"] == len(addresses) - len(typed)


@pytest.mark.parametrize("family", ["gcc", "clang"])
def test_locals_hold_types_and_a_vectors_leftovers_do_not(family):
    tracking = ["--track=pointers"] * (family == "gcc")  # It watches the frames' returns.
    record(build("typed_locals.cpp", family=family), *tracking)

    why, found = ask("why"), blocks_by_type()

    assert re.search(r"lost cycles of\n  shared Route, field back \(std::shared_ptr<>\)", why)
    if (family, target.NAME) == ("clang", "arm64"):  # Its debug info cannot place this local.
        assert found == {"shared Route": 20}
        return
    assert found == {
        "Parcel *[]": 1,
        "Parcel": 3,
        "Label[]": 1,
        "char[]": 5,
        "std::list<>": 1,
        "list node of long" + " int" * (family == "gcc"): 3,
        "shared Route": 20,
        "hash node of int": 1,
        "hash buckets of int": 1,
    }
    assert re.search(
        r"depot.labels, on thread 1's stack, in serve.*\n  -> Label\[\], field text", why
    )


@pytest.fixture
def lists_log():
    """The type that the program only declares is defined in a library."""
    library = build("typed_secret.c", "-shared", "-fPIC", output="libsecret.so")
    return record(build("typed_lists.c", library)).stderr


@pytest.mark.portable
def test_intrusive_lists_declared_types_and_lost_cycles(lists_log):
    why = ask("why")

    assert blocks_by_type() == {"char[]": 20, "Job": 20, "ring": 102, "secret": 1, "double[]": 1}
    assert paths() >= {
        ("state.jobs (global)", "Job text", "char[]"),
        ("state.rings[2] (global)", "ring partner", "ring"),
        ("state.secret (global)", "secret key", "double[]"),
    }
    assert "-> Job, field text, linked by siblings." in why
    assert f"50 lost cycles of\n  ring, field partner: 2 x {2 * WORD} B from new_member" in why


@pytest.mark.portable
def test_without_types_the_answer_is_the_live_one(lists_log):
    live = re.sub(r"^==\d+== ?", "", lists_log, flags=re.M)

    offline = report.run("why", "--types=no", "profile.lw").stdout

    assert "add_job" in offline and offline.split("\n", 1)[1].strip() in live


@pytest.mark.targets("amd64")
@pytest.mark.parametrize("level", [0, 2])
def test_rusts_boxes_counts_and_collections(level, real_home, monkeypatch):
    monkeypatch.setenv("HOME", real_home)
    target.run("rustc", "-g", f"-Copt-level={level}", target.PROGRAMS / "typed.rs")
    record(Path("typed").absolute())

    found = blocks_by_type()

    app, entries = "typed::APP (global)", "hash table of (u64, typed::Entry)"
    expected = {"typed::App": 1, "typed::Node": 10, "typed::Leaf[]": 1, "typed::Leaf": 11}
    expected |= {entries: 1, "u32[]": 20, "shared typed::Owner": 2, "u16[]": 1}
    assert {name: found.get(name) for name in expected} == expected
    assert paths() >= {
        (app, "typed::App entries", f"{entries} [].1.samples", "u32[]"),
        (app, "typed::App list", "typed::Node next", "typed::Node"),
        (app, "typed::App counted", "shared typed::Owner leaf", "typed::Leaf"),
        (app, "typed::App atomic", "shared typed::Owner leaf", "typed::Leaf"),
        (app, "typed::App leaves", "typed::Leaf[]"),
    }
