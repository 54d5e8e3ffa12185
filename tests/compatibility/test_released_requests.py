"""The client requests of release 0.1.0, by their names and by the numbers in compiled programs."""

import pytest

from harness import massif, report, target

pytestmark = pytest.mark.quick


def sizes(path):
    return {held for _, held in massif.read(path, whole_run=False).last.stacks}


@pytest.mark.parametrize("flags", [["-DRELEASED_NUMBERS"], []], ids=["numbers", "names"])
def test_every_request_does_its_job(flags):
    log = target.valgrind("--massif-out-file=out", target.build("requests.c", *flags)).stderr

    assert sizes("malloc-like.ms") == {101, 202}
    assert sizes("pools.ms") == {401, 53, 305}
    assert sizes("out.1") == {305}
    early, late = (report.site("requests.c", "marks", tag) for tag in ("early", "late"))
    since_named, since_default = map(report.sites_in, log.split("And since the other:"))
    assert since_named == {early: (5001, 1), late: (5002, 1)}
    assert since_default == {late: (5002, 1)}
