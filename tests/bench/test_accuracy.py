"""The rules by which the benchmark finds releases and grades answers."""

import pytest

from bench.accuracy.cases import Case
from bench.accuracy.scoring import first_answer, is_right
from bench.accuracy.statements import functions_of

pytestmark = pytest.mark.host

# Each release frees the tag of its way out, or `none`.
SOURCE = """
struct __attribute__((packed)) pair { int a, b; };
#define DROP(p) do { \\
    free(in_a_macro); } while (0)
int Reader::read(int n) const {
    puts("} free(in_a_string);"); // free(in_a_comment);
    if (n) {
        free(failure);
        report(n);
        goto fail; // @failure
    } else
        hooks->release(none);
    while (n--) {
        if (n == 1) { item_unref(next); continue; } // @next
        free(none);
    }
    for_each(item, list) { free(none); }
    switch (n) {
    case 1:
        delete[] chosen;
        break; // @chosen
    }
    if (n)
        free(success);
    else if (!n) { do { n++; } while (n < 2); }
    n = free_count(n);
    return 0; // @success
fail:
    try { free(end); } catch (...) { free(end); }
} // @end
"""


def test_each_release_has_the_way_out_that_must_follow() -> None:
    lines = dict(enumerate(SOURCE.split("\n"), 1))
    tags = {line.split("@")[1]: [n] for n, line in lines.items() if "@" in line}
    tags["none"] = []
    (function,) = functions_of(SOURCE, lines)
    freed = "failure none next none none chosen success end end".split()
    assert len(function.releases) == len(freed)
    for release, tag in zip(function.releases, freed):
        assert tag in SOURCE[slice(*release.statement.span)]
        assert list(release.way_out) == tags[tag]


def test_only_the_first_answer_counts() -> None:
    known = "==1==  Lost in read [tail call] (a.c:12): it returned (2 blocks)\n"
    unknown = "==1==  Never released: 1 reference taken at a place that is not known\n"
    assert (first_answer(known + unknown).file, first_answer(known + unknown).line) == ("a.c", 12)
    assert first_answer(unknown + known).line == 0


def test_an_answer_is_right_near_the_statement_or_at_its_way_out() -> None:
    case = Case("p", "src/a.c", [20, 21], [30], [1, 40], "", False, False, "", 0, ("", 0))
    assert [line for line in range(50) if is_right(case, "a.c", line)] == [*range(17, 25), 30]
    assert not is_right(case, "b.c", 20)
