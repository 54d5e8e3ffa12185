"""The page of leakwalk-report html, in Chromium."""

import re
from pathlib import Path

import pytest

from harness import chromium, report, target
from harness.report import record
from harness.target import build, line_of

pytestmark = [pytest.mark.targets("amd64"), pytest.mark.once]
CSS = "css selector"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium.start(tmp_path_factory.mktemp("chromium")) as driver:
        yield driver


class Page:
    def __init__(self, browser):
        self.browser = browser
        report.run("html", "-o", "page.html", "profile.lw")
        browser.get(Path("page.html").absolute().as_uri())
        self.find("#chains > *, #flame:not(:empty)")

    def find(self, selector):
        return self.browser.find_element(CSS, selector)

    def each(self, selector, expression):
        script = f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})"
        return self.browser.execute_script(script, selector)

    def press(self, text):
        self.browser.find_element("xpath", f"//button[.='{text}']").click()

    def rows(self):
        return self.each("#sites tbody tr", "[...e.cells].map(cell => cell.textContent)")

    def bars(self):
        """The bytes and the width of each bar of the flame graph, by name."""
        bars = self.each(
            "#flame g", "[e.querySelector('title').textContent, e.firstChild.getBBox()]"
        )
        return {
            title.split("%): ", 1)[1]: (report.number(title.split()[0]), box["width"])
            for title, box in bars
        }


@pytest.fixture
def open_page(browser):
    yield lambda: Page(browser)
    assert browser.get_log("browser") == []  # No error, and nothing that it tried to fetch.


def at(function, tag):
    return report.site("measures.c", function, tag)


def test_the_flame_graph_follows_the_measure_and_zooms_and_searches(open_page):
    record(build("measures.c"))
    page = open_page()

    for measure, size in [("live", 6300), ("total", 145300), ("leaked", 700), ("peak", 85300)]:
        page.press(measure)
        assert page.bars()["main"][0] == size
    whole = page.bars()["all"][1]
    assert page.bars()[at("spike", "second")] == (9000, pytest.approx(whole * 9000 / 85300, abs=1))

    page.find("#flame g[name='lose']").click()
    assert page.bars()["lose"] == (700, pytest.approx(whole, abs=1))
    assert at("spike", "second") not in page.bars()
    page.press("Zoom out")
    assert at("spike", "second") in page.bars()

    page.find("#search").send_keys("SPIKE (")
    assert page.find("#found").text == "79,000 B in stacks that match"
    assert [row[0] for row in page.rows()] == [at("spike", "first"), at("spike", "second")]


def test_the_table_sorts(open_page):
    record(build("measures.c"))
    page = open_page()

    assert page.rows()[0] == [at("spike", "first"), *"70,000 1 0 0 70,000 1 0 0 0 0".split()]
    page.press("live B")
    assert page.rows()[0][0] == at("remember", "cache")
    page.press("live B")
    assert page.rows()[-1][0] == at("remember", "cache")
    page.press("Site")
    assert [row[0] for row in page.rows()] == sorted(report.sites("--measure=total"))


def test_the_timeline_is_stacked_by_site_and_the_chains_are_drawn(open_page):
    record(build("measures.c"))
    page = open_page()

    legend = dict(page.each(".u-series", "[...e.cells].map(cell => cell.textContent)"))
    assert legend[at("spike", "first")] == "68.4 KiB" and legend[at("lose", "inside")] == "600 B"
    (colours,) = page.each(
        "canvas",
        "new Set(new Uint32Array(e.getContext('2d').getImageData(0, 0, e.width, e.height).data"
        ".buffer)).has(0xffa7794e)",
    )
    assert colours, "the largest site is not painted"
    chains = page.each(".chain", "[...e.querySelectorAll('b')].map(b => b.textContent)")
    assert chains[0] == ["cache (global)", "9 x 500 B", "10 x 500 B"]
    assert "lost: no root reaches it" in [chain[0] for chain in chains]


def test_markup_in_names_and_arguments_stays_text(open_page):
    argument = "</script><script>document.title='run'</script>"
    record(build("markup_names.c"), argument)
    page = open_page()
    name = "<script>document.title='run'</script><!--<img src=x>\ufffd"

    assert page.browser.title.endswith(argument) and page.find("h1").text.endswith(argument)
    line = line_of("markup_names.c", "odd")
    assert page.rows()[0][0] == f"{name} (<img src=y onerror=document.title='run'>.c:{line})"
    assert page.bars()[page.rows()[0][0]][0] == 9001
    assert page.find(".box.root").text == "<b>holder</b> (global)"
    assert name in page.find(".u-legend").get_attribute("textContent")
    assert page.each("img, section script, b b", "e.tagName") == []


def test_a_program_that_allocates_nothing_has_a_page(open_page):
    record("/bin/true")

    assert open_page().find("#flame").text == "Nothing, by this measure."


def test_with_131072_stacks_only_what_can_be_seen_is_drawn(open_page):
    """The benchmark times this page."""
    target.valgrind("--profile-file=profile.lw", build("many_stacks.c"))
    page = open_page()

    assert page.bars()["all"][0] == 3 * 2**20
    assert len(page.each("#flame g", "1")) < 2000
    page.find("#search").send_keys("descend")
    assert page.find("#found").text == f"{2 * 2**20:,} B in stacks that match"
    assert re.fullmatch(r"descend \(many_stacks.c:\d+\)", page.rows()[0][0])
    assert page.rows()[0][1:3] == [f"{2 * 2**20:,}", f"{2**17:,}"]
