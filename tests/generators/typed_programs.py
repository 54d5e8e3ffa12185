"""Random C and C++ programs that know the type of each of their blocks.

A program builds a heap from its globals, and prints a line with the type of each block that it
leaves live, as leakwalk-report spells it with --shorten-templates=yes. Records are small, so many
have the same size, and a size alone tells little.
"""

import random
from dataclasses import dataclass, field

RECORDS = 10

PRELUDE = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define APART __attribute__((noinline))
static void born(const char *type) { puts(type); }
"""

C_PRELUDE = """
struct link { struct link *next, *prev; };
static void link_add(struct link *head, struct link *item) {
    if (!head->next) head->next = head->prev = head;
    item->next = head; item->prev = head->prev; head->prev->next = item; head->prev = item;
}
"""

CXX_PRELUDE = """
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>
struct Shape { virtual ~Shape() {} };
struct Named { virtual ~Named() {} long id = 0; };
"""


@dataclass
class Member:
    declaration: str  # With @ for its name.
    filling: str = ""  # With @ for the member.
    leads_to: int | None = None  # The record that it holds, directly or in a container.


@dataclass
class Program:
    source: str
    types_of_line: dict[int, set[str]]
    leads_to: dict[str, str]  # By field.


@dataclass
class Record:
    members: dict[str, Member] = field(default_factory=dict)
    bases: str = ""
    tail: int | None = None


def repeat(count: int, statement: str) -> str:
    return f"for (int i = 0; i < {count}; i++) {{ {statement} }}"


def c_member(rng: random.Random, records: dict[int, Record], other: int) -> Member:
    name, count = f"T{other}", rng.randint(2, 3)
    kinds = [
        Member(f"struct {name} *@", f"@ = make_{name}();", other),
        Member(f"struct {name} *@[{count}]", repeat(count, f"@[i] = make_{name}();"), other),
        Member(
            f"struct {name} **@",
            f'@ = calloc({count + 20}, sizeof *@); born("{name} *[]");'
            + repeat(count, f"@[i] = make_{name}();"),
            other,
        ),
        Member(
            f"struct {name} *@",
            repeat(count, f"struct {name} *one = make_{name}(); one->next = @; @ = one;"),
            other,
        ),
        Member("struct link @", repeat(count, f"link_add(&@, &make_{name}()->link);"), other),
    ]
    if "link" not in records[other].members:
        del kinds[4]
    if "next" not in records[other].members:
        del kinds[3]
    if records[other].tail is None:
        array = f'@ = calloc({count}, sizeof *@); born("{name}[]");'
        kinds += [
            Member(f"struct {name} *@", array + repeat(count, f"fill_{name}(&@[i]);"), other),
            Member(f"struct {name} @", f"fill_{name}(&@);"),
        ]
    return rng.choice(kinds)


def cxx_member(rng: random.Random, records: dict[int, Record], other: int) -> Member:
    name, count = f"T{other}", rng.randint(2, 3)
    make = f"make_{name}()"

    def nodes(container: str, add: str, node: str, more: str = "") -> Member:
        return Member(f"std::{container} @", repeat(count, f'{add}; born("{node}");') + more, other)

    kinds = [
        Member(f"{name} *@", f"@ = {make};", other),
        Member(f"std::unique_ptr<{name}> @", f"@.reset({make});", other),
        Member(f"std::optional<std::unique_ptr<{name}>> @", f"@.emplace({make});", other),
        Member(
            f"std::shared_ptr<{name}> @",
            f'@.reset({make}); born("reference count of {name} *");',
            other,
        ),
        Member(
            f"std::shared_ptr<{name}> @",
            f'@ = std::make_shared<{name}>(); fill_{name}(@.get()); born("shared {name}");',
        ),
        Member(
            f"std::vector<{name}> @",
            f'@ = std::vector<{name}>({count}); born("{name}[]");'
            + repeat(count, f"fill_{name}(&@[i]);"),
        ),
        Member(
            f"std::vector<{name} *> @",
            f'born("{name} *[]");' + repeat(count, f"@.push_back({make});"),
            other,
        ),
        Member(
            f"std::unique_ptr<std::deque<{name} *>> @",
            f'@.reset(new std::deque<{name} *>); born("std::deque<>"); born("{name} *[]");'
            f' born("deque index of {name} *");' + repeat(count, f"@->push_back({make});"),
            other,
        ),
        nodes(f"list<{name}>", f"fill_{name}(&@.emplace_back())", f"list node of {name}"),
        nodes(f"forward_list<{name} *>", f"@.push_front({make})", f"list node of {name} *"),
        nodes(f"map<long long, {name}>", f"fill_{name}(&@[i])", "tree node of std::pair<>"),
        nodes(
            f"unordered_map<std::string, {name} *>",
            f"@[std::to_string(i)] = {make}",
            "hash node of std::pair<>",
            'born("hash buckets of std::pair<>");',
        ),
    ]
    if records[other].bases:
        kinds += [Member(f"{base} *@", f"@ = {make};", other) for base in ("Shape", "Named")] * 2
    return rng.choice(kinds)


def leaf_member(rng: random.Random, is_cxx: bool) -> Member:
    text = 'born("char[]"); @ = '
    return rng.choice(
        [
            Member("int @", "@ = 7;"),
            Member("double @", "@ = 0.5;"),
            Member("char @[3]"),
            Member("double *@", '@ = (double *)calloc(41, sizeof *@); born("double[]");'),
            Member("std::string @", text + "std::string(40, 'x');")
            if is_cxx
            else Member("char *@", text + 'strdup("some text");'),
        ]
    )


def random_record(
    rng: random.Random, records: dict[int, Record], number: int, is_cxx: bool
) -> Record:
    record = Record()
    members = [leaf_member(rng, is_cxx) for _ in range(rng.randint(1, 3))]
    for other in rng.sample(sorted(records), min(len(records), 2)):
        members.append((cxx_member if is_cxx else c_member)(rng, records, other))
    named = [(f"field{number}_{index}", member) for index, member in enumerate(members)]
    if is_cxx:
        record.bases = rng.choice(["", ": Shape, Named"])
    else:
        extras = [("next", Member(f"struct T{number} *@")), ("link", Member("struct link @"))]
        named += [extra for extra in extras if rng.random() < 0.5]
        record.tail = rng.choice(sorted(records)) if records and rng.random() < 0.2 else None
    rng.shuffle(named)
    record.members = dict(named)
    return record


def record_lines(number: int, record: Record, is_cxx: bool) -> list[str]:
    """Each allocation is on a line of its own, with the names of the types that it makes."""
    name = f"struct T{number}"
    fields = [member.declaration.replace("@", own) + ";" for own, member in record.members.items()]
    tail = "" if record.tail is None else f"struct T{record.tail} *tail[];"
    size = f"sizeof({name})" + (" + 2 * sizeof(void *)" if tail else "")
    return [
        f"{name} {record.bases} {{ {' '.join(fields)} {tail} }};",
        f"APART void fill_T{number}({name} *self) {{",
        *(member.filling.replace("@", f"self->{own}") for own, member in record.members.items()),
        repeat(2, f"self->tail[i] = make_T{record.tail}();") if tail else "",
        "}",
        f"APART {name} *make_T{number}(void) {{",
        f"{name} *self = {f'new T{number}()' if is_cxx else f'calloc(1, {size})'};"
        f' born("T{number}");',
        f"fill_T{number}(self); return self; }}",
    ]


def generate(seed: int, is_cxx: bool) -> Program:
    rng = random.Random(seed)
    records: dict[int, Record] = {}
    lines = (PRELUDE + (CXX_PRELUDE if is_cxx else C_PRELUDE)).splitlines()
    for number in range(RECORDS):
        records[number] = random_record(rng, records, number, is_cxx)
        lines += record_lines(number, records[number], is_cxx)

    # Every other one is held only by a void *, and so needs a vote.
    last = f"T{RECORDS - 1}"
    lines += [
        f"struct {last} *typed[2]; void *untyped[2]; volatile int count = 4;",
        "int main(void) { setvbuf(stdout, (char *)0, _IONBF, 0);",
        '_Pragma("GCC unroll 1") for (int i = 0; i < count; i++) {',
        f"void *volatile one = make_{last}();",
        f"if (i % 2) untyped[i / 2] = one; else typed[i / 2] = (struct {last} *)one; }} }}",
    ]
    return Program(
        "\n".join(lines) + "\n",
        {
            number: {part.split('"')[0] for part in line.split('born("')[1:]}
            for number, line in enumerate(lines, 1)
        },
        {
            own: f"T{member.leads_to}"
            for record in records.values()
            for own, member in record.members.items()
            if member.leads_to is not None
        },
    )
