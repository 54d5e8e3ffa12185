"""A run that has a finding saves a profile file, though nobody asked for one."""

import re
from pathlib import Path

import pytest

from harness import commands, leaks, report, target

pytestmark = pytest.mark.portable


def saved():
    return list(Path().rglob("leakwalk.out.*"))


@pytest.mark.parametrize("folder", [".", "it's here"])
def test_the_last_line_is_the_command_that_opens_it(recorder, folder, monkeypatch):
    Path(folder).mkdir(exist_ok=True)
    commands.put_on_path(monkeypatch)

    log = recorder.run(f"--massif-out-file={folder}/out", target.build("one_leak.c")).stderr

    (path,) = saved()
    assert path.parent == Path(folder)
    assert leaks.summary(report.run("leaks", path, status=1).stdout) == leaks.summary(log)
    assert "lose_list" in report.run("why", path).stdout
    target.run("sh", "-c", re.search("leakwalk-report .*", log.splitlines()[-1])[0])
    assert Path(f"{path.name}.html").read_text() == report.run("html", path).stdout


def test_it_says_what_held_a_pile_that_destructors_have_freed(recorder):
    log = leaks.plain(recorder.run(target.build("cache_service.cpp")).stderr)

    (path,) = saved()
    holders = re.findall(r"Held by (\w+)", log)
    assert holders and holders == re.findall(r"Held by (\w+)", report.run("summary", path).stdout)
    assert holders[0] in report.run("why", path).stdout


@pytest.mark.parametrize(
    "option", ["-q", "--massif-out-file=/dev/null", "--profile-file=a.lw", "--suppressions=all"]
)
def test_other_runs_save_none(recorder, option):
    Path("all").write_text("leak:main\n")

    log = recorder.run(option, target.build("one_leak.c")).stderr

    assert not saved() and "To explore" not in log
