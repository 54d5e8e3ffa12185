"""The page of leakwalk-report html. Chromium has it wide and light, and Firefox narrow and dark."""

import contextlib
import json
import re
from pathlib import Path

import pytest

from harness import chromium, firefox, report, target
from harness.page import Page, numbers
from harness.target import build, line_of

pytestmark = [pytest.mark.targets("amd64"), pytest.mark.once]
ENTER, SHIFT, ESCAPE, TAB = "\ue007", "\ue008", "\ue00c", "\ue004"
PAGE_DOWN, END, HOME, LEFT, RIGHT, DOWN = "\ue00f", "\ue010", "\ue011", "\ue012", "\ue014", "\ue015"
BOTH = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


@pytest.fixture(scope="module")
def browsers(tmp_path_factory):
    """Starts each when it is first asked for."""
    started = {}
    with contextlib.ExitStack() as stack:

        def get(name):
            if name not in started:
                start = {"chromium": chromium.start, "firefox": firefox.start}[name]
                started[name] = stack.enter_context(start(tmp_path_factory.mktemp(name)))
            return started[name]

        yield get


@pytest.fixture
def browser(request, browsers):
    driver = browsers(getattr(request, "param", "chromium"))
    yield driver
    assert driver.execute_script("return window.errors ?? []") == []
    if driver.name == "chrome":
        assert driver.get_log("browser") == []  # Nor anything that it tried to fetch.


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explored")
    program = build("explored.c", output=folder / "explored")
    for name, entries in [("old.lw", 100), ("profile.lw", 200)]:
        options = ["--track=all", f"--profile-file={name}"]
        target.valgrind(*options, program, str(entries), cwd=folder)
    return folder


@pytest.fixture
def explored(recorded):
    for name in ("old.lw", "profile.lw"):
        Path(name).symlink_to(recorded / name)


def page_of(browser, *arguments):
    report.run("html", "-o", "page.html", *(arguments or ["profile.lw"]))
    return Page(browser, Path("page.html"))


def at(function, tag):
    return report.site("explored.c", function, tag)


def answer(*arguments):
    return json.loads(report.run(*arguments, "--json").stdout)


def changes(*arguments):
    return report.sites_in(report.run("diff", "--lines=1000", *arguments).stdout)


def all_parts(page):
    """The bytes that each part shows."""
    return {
        "line": page.selected(),
        "flame": page.bars()[()],
        "table": sum(size for size, _ in page.sites().values()),
        "tree": sum(page.holders().values()),
        "chains": sum(page.chains()),
    }


def layers(page):
    return page.each(".legend .layer .name", "e.title")


@BOTH
def test_one_selection_drives_every_part_and_the_url_holds_it(browser, explored):
    page = page_of(browser)
    for measure in ("live", "total", "leaked", "peak"):
        page.press(measure.capitalize())
        assert page.sites() == report.sites(f"--measure={measure}")
    headings = page.each("#site-table thead th")
    assert len(set(headings)) == len(headings) > 4

    page.press("Leaked")
    assert set(all_parts(page).values()) == {50 * 5000 + 2 * 3008}
    assert set(layers(page)) == set(report.sites("--measure=leaked"))

    page.press("Live")
    page.find("#search").send_keys("WARM_UP")  # A caller, and for one block the site.
    searched = 24 + 40 + 2000 + 7000
    assert set(all_parts(page).values()) == {searched}
    assert page.text(".legend .total .number") == f"{searched / 1024:.1f} KiB"
    page.click(".bar", at("warm_up", "warm_up"))
    assert set(all_parts(page).values()) == {searched - 7000}

    rows, row = page.sites(), "#site-table tbody tr:nth-child(2)"
    page.in_sight(page.find(row))
    place = page.each(row, "e.getBoundingClientRect().top")
    page.find(f"{row} td").click()
    assert page.sites() == rows and page.each("tr.chosen", "e.rowIndex") == [2]
    assert page.each(row, "e.getBoundingClientRect().top") == place
    assert all_parts(page) == dict(line=40, flame=40, table=2064, tree=40, chains=40)
    assert layers(page) == [at("remember", "key")]

    address = browser.current_url
    page.press("Clear the frame")
    page.press("Clear the search")
    assert page.selected() == 601 * 40
    page.press("Clear the site")
    assert page.sites() == report.sites("--measure=live")
    for expected in (601 * 40, 40, 40, searched - 7000, searched):
        browser.back()
        assert page.selected() == expected
    browser.back()  # Past all the letters of the search.
    assert page.each("#search", "e.value") == [""]

    page = Page(browser, Path("page.html"), "#" + address.split("#")[1])
    assert page.selected() == 40 and page.each(".chip .note") == ["search", "frame", "site"]
    page = Page(browser, Path("page.html"), "#measure=none&site=99999&time=1_x&holder=-1&sort=%")
    assert page.sites() == report.sites()


@BOTH
def test_a_click_shows_a_moment_and_a_drag_a_change(browser, explored):
    page = page_of(browser)
    assert set(page.each(".landmark", "e.title")) == {"peak", "walk", "warm", "busy"}
    plot = page.in_sight(page.find("#time"))
    middle = page.each("#time", "e.getBoundingClientRect().x + e.clientWidth / 2")[0]
    across = dict(page.each(".landmark", "[e.title, e.getBoundingClientRect().x]"))

    def to(actions, landmark):
        return actions.move_to_element_with_offset(plot, int(across[landmark] - middle), 0)

    def snapshots():
        return [f"profile.lw@{n}" for n in numbers(page.text(".chip").split("snapshot")[1])]

    to(page.actions(), "peak").click().perform()
    assert page.sites() == {site: (size, 0) for site, (size, _) in report.sites().items()}

    to(to(page.actions(), "peak").click_and_hold(), "walk").release().perform()
    assert page.sites() == changes(*snapshots())
    assert page.sites()[at("main", "spike")][0] == -3000000
    assert at("main", "spike") in page.each(".bar.down") and page.each(".bar.up")
    assert at("warm_up", "settings") not in page.text("#holders")  # It did not grow then.

    page.type("#time", HOME, PAGE_DOWN)
    assert plot.get_attribute("aria-valuetext").endswith("warm")
    page.type("#time", SHIFT + END, SHIFT + LEFT)
    assert page.sites() == changes(*snapshots())
    page.type("#time", ESCAPE)
    assert page.each(".chip") == []

    picture = page.each("canvas", "e.toDataURL()")
    page.press("Resident in RAM")
    assert page.each("canvas", "e.toDataURL()") != picture
    page.click("option", "Descriptors")
    assert page.text("#selected") == "3 descriptors open"
    assert page.each("#site-table tbody .name") == [at("main", "open")]


def test_one_allocation_is_drawn_as_a_step(browser):
    Path("step.c").write_text(
        "#include <stdlib.h>\nvoid *kept;\nvoid wait(void) { for (int i = 0; i < 1e6; i++); }\n"
        "int main(void) { wait(); kept = malloc(1 << 20); wait(); kept = malloc(1); }\n"
    )
    report.record(build(Path("step.c").absolute(), "-O0", "-w"))
    page_of(browser)

    heights = browser.execute_script(
        """const canvas = document.querySelector("canvas"), { width, height } = canvas;
        const image = canvas.getContext("2d").getImageData(0, 0, width, height);
        const pixels = new Uint32Array(image.data.buffer), blue = 0xffc07f4c;
        return [0.2, 0.4, 0.65, 0.85].map(x => pixels.filter(
            (pixel, i) => i % width == Math.round(x * width) && pixel == blue).length)"""
    )
    assert max(heights[:2]) <= 1 and heights[2] == heights[3] > 150


@BOTH
def test_callers_and_all_that_is_known_of_a_site(browser, explored):
    page = page_of(browser, f"--source-dir={target.SOURCE}", "--measure=live", "profile.lw")
    value, wrapper = at("remember", "value"), at("xmalloc", "wrapper")
    live = report.sites("--measure=live")

    page.press("From sites")
    assert page.bars()[(value,)] == live[value][0]
    assert page.bars()[value, at("serve", "serve")] == live[value][0] - 2000
    assert "Passed over: xmalloc" in page.text("#callers .note")
    page.press("Show wrappers")
    assert page.sites() == report.sites("--measure=live", "--skip-wrappers=no")
    page.type("#flame", DOWN, DOWN, RIGHT, ENTER)
    key = at("remember", "key")
    assert page.selected() == page.bars()[wrapper, key] == live[key][0]
    page.press("Show wrappers")

    page.click("#site-table tbody button", value)
    assert page.text(".source mark").strip().endswith("/* @value */")
    assert sum(numbers(text)[0] for text in page.each(".stack summary b")) == live[value][0]
    (idle,) = [
        line
        for line in answer("idle", "profile.lw")["never_touched"]["lines"]
        if line["line"] == value
    ]
    sizes, ages, unused = page.each(".histogram", "[...e.rows].map(row => row.innerText)")
    assert [numbers(row) for row in sizes] == [[900, 150], [2000, 451]]
    assert [numbers(row)[-1] for row in ages] == [row["blocks"] for row in idle["ages"]]
    assert numbers(unused[0]) == [idle["bytes"]]

    page.press("Copy stack")
    amount, *frames = page.clipboard().splitlines()
    assert amount == f"{150 * 2000 + 50 * 900:,} B in 200 blocks"
    assert frames[:2] == [f"  at {value}", f"  by {at('serve', 'serve')}"]
    assert page.faults() == []


@BOTH
def test_findings_lead_to_holders_and_holders_to_what_they_keep(browser, explored):
    page = page_of(browser)
    findings = answer("summary", "profile.lw")["findings"]
    assert page.each(".sentence") == [finding["sentence"] for finding in findings]
    assert f"Lost in {at('forget', 'overwritten')}" in page.text("#findings")

    retainers, lost = answer("retainers", "profile.lw"), 50 * 5000 + 2 * 3008
    assert page.holders() == {
        **{root["root"]: root["retains"]["bytes"] for root in retainers["roots"]},
        "Shared by several roots": retainers["shared"]["bytes"],
        "Lost: no root reaches it": lost,
    }
    assert sum(page.chains()) == answer("why", "profile.lw")["heap_bytes"]
    assert page.text(".cycle b") == "1 lost cycle" and len(page.each(".cycle .box")) == 2
    page.press("Copy chain")
    assert page.clipboard() in report.run("why", "profile.lw").stdout
    assert page.faults() == []

    # One stack's blocks are under two roots, and each has only its own.
    order = list(page.holders())
    page.type("#holder-tree", LEFT, *[DOWN] * order.index("recent (global)"), ENTER)
    assert page.sites() == {
        at("remember", "value"): (150 * 900, 150),
        at("remember", "key"): (150 * 40, 150),
        at("remember", "entry"): (150 * 24, 150),
    }
    assert page.selected() == page.bars()[()] == sum(page.chains()) == 150 * 964
    assert set(page.each(".chain .root b")) == {"recent (global)"} and list(page.holders()) == order
    page.type("#holder-tree", DOWN, RIGHT)
    assert page.holders(3) == {
        f"valuechar[] from {at('remember', 'value')}": 150 * 900,
        f"keychar[] from {at('remember', 'key')}": 150 * 40,
    }
    assert f"stored in {at('remember', 'stored')}" in page.each(".stored")

    page.press(f"Show {at('forget', 'draft')}")
    page.press("Show its holders")
    assert page.holders() == {"Lost: no root reaches it": 50 * 5000}
    assert browser.switch_to.active_element.get_attribute("id") == "holders"
    assert page.each("html", "e.scrollWidth <= e.clientWidth") == [True]
    brightness = numbers(page.each("body", "getComputedStyle(e).backgroundColor")[0])[0]
    assert (brightness < 128) == (browser.name == "firefox")


@BOTH
def test_two_profiles_are_compared(browser, explored):
    page = page_of(browser, "old.lw", "profile.lw")

    assert page.sites() == changes("old.lw", "profile.lw")
    by_holder = answer("diff", "--by=holder", "old.lw", "profile.lw")["grew"]
    grown = {holder: size for holder, size in page.holders().items() if size}
    assert grown == {row["holder"]: row["bytes"] for row in by_holder}
    page.press("Old")
    assert page.sites() == report.sites("--measure=live", path="old.lw")


def test_two_builds_are_compared_as_diff_does(browser):
    report.record(build("measures.c"), path="old.lw")
    report.record(build("measures.c", "-DMOVED"), "7")

    page = page_of(browser, "old.lw", "profile.lw")

    assert page.sites() == changes("old.lw", "profile.lw") == {"remember (measures.c)": (3500, 7)}


def test_the_table_sorts_and_long_names_are_whole_on_demand(browser):
    report.record(build("cache_service.cpp"), "10")
    page = page_of(browser)

    page.click("thead button", "Total")
    assert list(page.sites())[0] == list(report.sites("--measure=total"))[0]
    page.click("thead button", "Site")
    assert list(page.sites()) == sorted(report.sites())
    assert any(name.startswith("std::thread::_State_impl<>::_M_run") for name in page.each(".bar"))
    page.press("Whole names")
    assert page.each("#site-table .name") == sorted(report.sites())


def test_tab_reaches_every_part_and_shows_where_it_is(browser, explored):
    page = page_of(browser)
    visited = set()
    outlined = """const e = document.activeElement, shown = e.querySelector(".holder.active") ?? e;
        return [e.closest("[id]")?.id, getComputedStyle(shown).outlineStyle]"""

    while "chains" not in visited:
        page.actions().send_keys(TAB).perform()
        part, outline = browser.execute_script(outlined)
        assert outline == "solid", part
        visited.add(part)

    assert visited >= {"findings", "search", "time", "flame", "site-table", "site", "holder-tree"}


@BOTH
def test_markup_in_names_arguments_and_source_stays_text(browser):
    argument = "</script><script>document.title='run'</script>"
    file = "<img src=y onerror=document.title='run'>.c"
    report.record(build("markup_names.c"), argument)
    Path(file).write_bytes(b"\xef\xbb\xbf" + b"\t</pre><img src=z>\r\n" * 20)
    page = page_of(browser, "--source-dir=.", "profile.lw")
    name = "<script>document.title='run'</script><!--<img src=x>\ufffd"
    site = f"{name} ({file}:{line_of('markup_names.c', 'odd')})"
    page.press("Whole names")

    assert browser.title.endswith(argument) and page.text("h1").endswith(argument)
    assert page.each("#site-table .name, .legend .layer .name, #site h3") == [site] * 3
    assert page.each(".bar")[-1] == site
    assert page.each(".chain .root b, #holder-tree b") == ["<b>holder</b> (global)"] * 2
    assert set(page.each(".source > *")) == {" " * 8 + "</pre><img src=z>\n"}
    assert page.each("img, main script, b b") == []


def test_source_comes_only_from_the_folder_that_is_named(browser):
    Path("sources").mkdir()
    Path("outside.c").write_text("#include <stdlib.h>\nvoid *p;\nint main() { p = malloc(9); }\n")
    Path("sources/outside.c").symlink_to("../outside.c")
    report.record(build(Path("sources/../outside.c").absolute()))

    for options, lines in [([], 0), (["--source-dir=sources"], 0), (["--source-dir=."], 3)]:
        assert len(page_of(browser, *options, "profile.lw").each(".source > *")) == lines


@BOTH
def test_a_file_that_is_cut_off_or_damaged_says_so(browser, explored):
    whole = report.run("html", "profile.lw").stdout
    in_data = len(whole) - 1000
    damaged = whole[:in_data] + "AAAA" * 10 + whole[in_data + 40 :]

    cuts = whole.index("Loading") + 7, len(whole) // 2, in_data
    for number, text in enumerate([*(whole[:cut] for cut in cuts), damaged]):
        Path(f"{number}.html").write_text(text)
        browser.get(Path(f"{number}.html").absolute().as_uri())
        words = "is damaged" if text is damaged else "was cut off"
        browser.find_element("xpath", f"//body[contains(., 'This file {words}')][not(.//p)]")


def test_a_page_says_that_amounts_are_estimates(browser):
    report.record(build("measures.c"))
    text = Path("profile.lw").read_bytes()
    Path("profile.lw").write_bytes(text.replace(b"\ndata ", b"\nnative 4096 0\ndata ", 1))

    inferred, sampled = page_of(browser).each(".limit")

    assert "inferred" in inferred and "estimates" in sampled and "4,096 B" in sampled


def test_a_run_with_nothing_allocated_or_no_walk_has_a_page(browser):
    report.record("/bin/true")
    assert page_of(browser).text("#flame") == "Nothing is selected."

    report.record("--leak-check=no", build("measures.c"))
    assert "was not walked" in page_of(browser).text("#holders")


def test_with_131072_stacks_only_what_can_be_seen_is_drawn(browser):
    """The benchmark times such a page."""
    target.valgrind("--profile-file=profile.lw", build("many_stacks.c"))
    page = page_of(browser)

    assert page.bars()[()] == 3 * 2**20 and len(page.bars()) < 2000
    page.find("#search").send_keys("go_")
    page.press("From sites")
    assert set(all_parts(page).values()) == {2 * 2**20} and len(page.bars()) < 2000
    ((site, amount),) = page.sites().items()
    assert re.fullmatch(r"descend \(many_stacks.c:\d+\)", site) and amount == (2 * 2**20, 2**17)
