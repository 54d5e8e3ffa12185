"""--native --pid explains the blocks from before the attach too."""

import re

import pytest

from harness import attaching, inspecting, report, target

pytestmark = [pytest.mark.once, pytest.mark.unemulated]


def test_older_blocks_are_explained_and_lead_to_real_roots():
    with inspecting.ready(target.build("grown.cpp")) as process:
        inspecting.tell(process, "packets 6000")
        inspecting.tell(process, "sessions 2000")
        inspecting.tell(process, "readings 2000")  # Their buckets have room for more.
        with attaching.attached(process.pid, "--profile-file=profile.lw") as command:
            inspecting.tell(process, "sessions 50")
            inspecting.tell(process, "packets 50")
            inspecting.tell(process, "readings 50")
            log = attaching.detach(command)

    older = re.sub(r"==\d+== ", "", log).partition("Of the blocks from before the attach:\n")[2]
    assert re.search(r"in 6,000 blocks, \d+% of the heap, are held by g_sessions \(global\)", older)
    line = re.escape(target.place("grown.cpp", "packet"))
    assert re.search(rf"in 12,000 blocks, .* by g_packets .*\n.*\n +A hint: .*{line}", older)
    chains = report.run("why", "--types=no", "profile.lw").stdout
    assert re.search(r"g_readings \(global\)\n  -> \S+ B from before the attach", chains)
    assert "memory mapped" not in chains
    assert sum(blocks for _, blocks in report.sites("--measure=reachable").values()) == 300
