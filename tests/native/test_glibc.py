"""The oldest and the newest glibc, in brief. `tests/trials/run glibc` has every target's."""

import pytest

from trials.glibc import RELEASES, Glibc, check_walks

pytestmark = [pytest.mark.once, pytest.mark.targets("amd64", "x86")]


def test_it_builds_and_records_on_the_oldest():
    check_walks(Glibc(min(RELEASES, key=RELEASES.get)))


def test_the_usual_build_records_a_program_of_the_newest():
    check_walks(Glibc("sid", has_own_build=False))
