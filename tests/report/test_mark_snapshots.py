"""Each mark has a snapshot, and each snapshot the totals of the other resources."""

import re

import pytest

from harness import report, target


@pytest.mark.portable
def test_between_two_marks_is_just_what_ran_between_them(recorder):
    recorder.record(target.build("explored.c"), "40")

    text = report.records()
    epochs = dict(re.findall(r"^mark \d+ \d+ (\w+) (\d+)", text, re.M))
    snapshots = [line.split() for line in re.findall(r"^snapshot .*", text, re.M)]
    (warm,), (busy,) = (
        [number for number, fields in enumerate(snapshots) if fields[6] == epochs[name]]
        for name in ("warm", "busy")
    )
    changes = report.sites_in(report.run("diff", f"profile.lw@{warm}", f"profile.lw@{busy}").stdout)

    def at(function, tag):
        return report.site("explored.c", function, tag)

    assert {site: size for site, (size, _) in changes.items()} == {
        at("forget", "draft"): 50 * 5000,
        at("remember", "value"): 30 * 2000 + 10 * 900,
        at("remember", "key"): 40 * 40,
        at("remember", "entry"): 40 * (3 * target.WORD),
        at("lose_cycle", "first"): 3000 + target.WORD,
        at("lose_cycle", "second"): 3000 + target.WORD,
    }
    assert [int(snapshots[number][-1]) for number in (warm, busy)] == [0, 3]  # Descriptors.


@pytest.mark.portable
def test_a_snapshot_inside_pthread_create_does_not_count_the_new_stack():
    """Each round of the program opens a file, maps a MiB, and starts a thread."""
    report.record(target.build(target.SOURCE / "docs" / "examples" / "viewer.c"))

    rows = [line.split()[3:] for line in re.findall(r"^snapshot .*", report.records(), re.M)]
    totals = {(int(row[4]), int(row[7])) for row in rows if int(row[0])}
    assert len(totals) > 20 and all(mapped == opened << 20 for mapped, opened in totals)
