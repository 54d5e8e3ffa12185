"""A few seconds of what `tests/trials/run stress` does for ten minutes."""

import pytest

from trials import stress

pytestmark = [pytest.mark.once, pytest.mark.unemulated]


@pytest.mark.parametrize("seed, harm", list(enumerate(stress.HARMS)))
def test_a_busy_program_ends_well_whatever_befalls_its_observers(seed, harm):
    counts = stress.run_round(seed, harm, 2, stress.build_programs())

    assert counts["steps"] > 0
    assert harm == "none" or counts["killed"] + counts["stopped"] > 0
