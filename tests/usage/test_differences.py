"""The docs and the tests agree on what may differ between the recorders."""

import re

import pytest

from harness import differences, target

pytestmark = pytest.mark.host

HEADINGS = {"Only under Valgrind": "valgrind", "Only with `--native`": "native"}


def test_the_page_has_the_list_of_the_tests():
    page = (target.SOURCE / "docs" / "native.md").read_text()
    sections = [text.split("\n## ")[0] for text in page.split("\n### ")[1:]]

    listed = {
        what: HEADINGS[section.splitlines()[0]]
        for section in sections
        for what in re.findall(r"^\| (.*?) \|", section, re.M)[1:]
    }

    assert listed == differences.ONLY
