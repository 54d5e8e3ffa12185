"""Answers in cases where a near miss would blame the wrong line or the wrong holder."""

import re

import pytest

from harness import leaks, live, report, target
from harness.target import build, place

LOST, REACHABLE = "definitely lost", "still reachable"


def at(function, tag):
    return f"from {function} ({place('culprits.c', tag)})"


def culprits():
    return build("culprits.c", "-fno-builtin")


@pytest.mark.quick
@pytest.mark.portable
def test_holders_and_losses_live_and_from_the_file(recorder):
    log = recorder.record("--why=20", "--depth=1", "--skip-wrappers=no", culprits()).log

    for answer in leaks.plain(log), report.run("why", "--types=no", "profile.lw").stdout:
        line = at("xmalloc", "wrapper")
        assert leaks.chain(answer, f"21,600 B in 200 blocks {line}, held")[0] == "history (global)"
        assert f"3,000 B in 10 blocks {line}, lost" in answer
        assert leaks.chain(answer, "3,004 B")[0].endswith(" (global)")
        assert answer.count("lost cycle") == 1
    assert leaks.chain(answer, "3,004 B") == ["in_own_section (global)"]
    assert "3,001 B" in report.run("why", "--depth=1", "far_caller", "profile.lw").stdout


@pytest.mark.portable
def test_a_line_that_stands_for_several_has_the_most_bytes(recorder):
    recorder.record(culprits())

    answer = report.run("why", "--alloc-fn=other_wrapper", "mix", "profile.lw").stdout

    assert re.search(rf"^5,0\d\d B in \d blocks? {re.escape(at('z_large', 'large'))}", answer, re.M)
    assert not re.search("from a_small .* other line", answer)


@pytest.mark.portable
def test_what_is_ignored_is_left_out_of_the_log_and_the_report_alike(recorder):
    log = recorder.record("--ignore-fn=unimportant", "--why=50", *leaks.EVERYTHING, culprits()).log
    recorder.record(culprits(), path="whole.lw")

    assert not re.search(r"3,00[23] (B|bytes)", log)
    for kind, words in [("definite", LOST), ("reachable", REACHABLE)]:
        sites = report.sites(f"--measure={kind}")
        later = report.sites(f"--measure={kind}", "--ignore-fn=unimportant", path="whole.lw")
        assert sum(size for size, _ in sites.values()) == leaks.summary(log)[words]
        assert sites == later
    assert "unimportant" not in report.run("why", "--ignore-fn=unimportant", "whole.lw").stdout


def test_a_plugins_thread_local_variable_holds_its_block(recorder):
    plugin = build("thread_local_plugin.c", "-shared", "-fPIC")

    log = recorder.run("-q", *leaks.EVERYTHING, "--why=50", culprits(), plugin).stderr

    assert leaks.kind_by_size(log)[3009] == REACHABLE
    assert re.search(r"3,009 B in 1 block .*, held by", log)


def test_a_tagged_pointer_is_found_with_a_mask(recorder):
    mask = "0x0000ffffffffffff" if target.WORD == 8 else "0x7fffffff"

    usual = leaks.kind_by_size(recorder.run("-q", *leaks.EVERYTHING, culprits()).stderr)
    masked = recorder.run("-q", *leaks.EVERYTHING, f"--pointer-mask={mask}", culprits()).stderr

    assert (usual[3005], leaks.kind_by_size(masked)[3005]) == (LOST, REACHABLE)
    assert usual[3006] == (REACHABLE if target.NAME == "arm64" else LOST)


@pytest.mark.portable
def test_growth_is_explained_by_the_blocks_since_the_mark(recorder):
    with recorder.start(build("service.c"), *live.POLL) as service:
        service.do("cache 100")
        service.monitor("mark")
        service.monitor("profile old.lw")
        service.do("cache 7")
        service.monitor("profile new.lw")

        answers = [service.monitor("why growth")]

    answers.append(report.run("why", "--types=no", "--since=old.lw", "new.lw").stdout)
    for answer in answers:
        assert leaks.chain(answer, "2,100 B in 7 blocks from cache") == ["cached (global)"]
    assert "earlier file" in report.run("why", "--since=new.lw", "old.lw", status=2).stderr


@pytest.mark.portable
def test_a_lines_callers_are_shown_with_their_share(recorder):
    recorder.record("--skip-wrappers=no", culprits())

    listing = report.run("--measure=live", "--callers=1", "profile.lw").stdout

    assert re.search(
        r"24,600 B .*\n +the largest of its 3 stacks, with 20,000 B, is called", listing
    )


@pytest.mark.unemulated
def test_marks_with_no_change_between_them_take_no_memory():
    program = build("many_stacks.c")

    few, many = (target.peak_memory("--leak-check=no", program, n) for n in ("2", "50"))

    assert many - few < 2 << 20


@pytest.mark.portable
def test_a_number_of_the_loaders_holds_no_block(recorder):
    recorder.record(build("loaders_number.c", "-ldl"), status=-15)

    assert list(report.sites("--measure=definite").values()) == [(5000, 1)]
