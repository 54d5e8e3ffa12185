"""The page of leakwalk-report html. Chromium has it wide and light, and Firefox narrow and dark."""

import contextlib
import json
import re
import shutil
from pathlib import Path

import pytest

from harness import chromium, firefox, inspecting, page_walk, recorders, report, target
from harness.page import Page, numbers
from harness.page_truth import Run
from harness.target import build, line_of

pytestmark = [pytest.mark.targets("amd64"), pytest.mark.once]
ENTER, SHIFT, ESCAPE, TAB = "\ue007", "\ue008", "\ue00c", "\ue004"
PAGE_DOWN, END, HOME, LEFT, RIGHT, DOWN = "\ue00f", "\ue010", "\ue011", "\ue012", "\ue014", "\ue015"
FIREFOX = pytest.mark.parametrize("browser", ["firefox"], indirect=True)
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


def record_explored(*arguments):
    return lambda path: report.record("--track=all", build("explored.c"), *arguments, path=path)


def inspect_grown(path):
    with inspecting.ready(build("grown.cpp", debug=False)) as process:
        for line in ("sessions 300", "queue 500", "packets 200", "cycles 40"):
            assert inspecting.tell(process, line) == "done"
        inspecting.run(f"--pid={process.pid}", path=path)


PERL = "my %h = map { $_ => [($_) x 9] } 1 .. 400; $h{$_}[0] =~ s/(\\d)/$1$1/g for sort keys %h"
RECORDINGS = {
    "explored": record_explored("200"),
    "other": record_explored("100", "other"),
    "service": lambda path: recorders.NATIVE.record(build("cache_service.cpp"), "40", path=path),
    "inspected": inspect_grown,
    "perl": lambda path: recorders.NATIVE.record("perl", "-e", PERL, path=path),
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Gives the name of a profile. Each is recorded when it is first asked for."""
    folder = tmp_path_factory.mktemp("profiles")

    def get(name):
        kept = folder / f"{name}.lw"
        if not kept.exists():
            RECORDINGS[name](str(kept))
        return shutil.copy(kept, kept.name)

    return get


def page_of(browser, *arguments, view=""):
    report.run("html", "-o", "page.html", *(arguments or ["profile.lw"]))
    return Page(browser, Path("page.html"), view)


@pytest.fixture
def page(browser, recorded):
    return page_of(browser, f"--source-dir={target.SOURCE}", recorded("explored"))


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


def place_of(page, selector):
    return page.each(selector, "Math.round(e.getBoundingClientRect().top)")[0]


def marked_lines(page, part):
    """The tags of the lines of source, each with its look."""
    lines = page.each(f"{part} .source mark", "[e.textContent, e.className]")
    return {re.search(r"@(\w+)", text)[1]: look.split()[1:] for text, look in lines}


LOST = 50 * 5000 + 2 * 3008

# The profiles, with the later first; words to search for, which name no field and no root that
# shares its blocks with another global; and how deep their holders are checked.
WALKS = {
    "tracked": (["explored"], ["WARM_UP", "serve", "xmalloc", "entry", "cache (", "lose_"], 3),
    "compared": (["explored", "other"], ["warm_up", "forget", "char[", "entry", "main"], 1),
    "native": (["service"], ["handle_request", "g_sessions", "hash node", "scratch"], 1),
    "inspected": (["inspected"], ["g_queue", "peer", "text", "std::map node"], 1),
    "perl": (["perl"], ["Perl_pp_", "perl_construct", "Perl_hv_common", "yyparse"], 1),
}


def walk(browser, recorded, name, count, seed):
    names, words, deepest = WALKS[name]
    paths = [recorded(name) for name in names]
    page = page_of(browser, *paths[::-1])
    page_walk.walk(page, [Run(path) for path in paths], words, count, seed, deepest)


@pytest.mark.parametrize(
    "browser, name",
    [
        ("chromium", "tracked"),
        ("chromium", "native"),
        ("firefox", "compared"),
        ("firefox", "inspected"),
    ],
    indirect=["browser"],
)
def test_random_selections_show_only_true_figures(browser, recorded, name):
    walk(browser, recorded, name, count=12, seed=1)


@pytest.mark.long
@BOTH
@pytest.mark.parametrize("name", WALKS)
def test_a_thousand_random_selections_show_only_true_figures(browser, recorded, name):
    walk(browser, recorded, name, 1000 // len(WALKS), seed=2 + (browser.name == "firefox"))


@BOTH
def test_the_first_screen_has_the_line_to_change_and_each_place_is_a_link(browser, page):
    findings = answer("summary", "explored.lw")["findings"]
    fix = at("forget", "overwritten")

    assert page.each(".sentence") == [finding["sentence"] for finding in findings]
    assert page.each(".finding", "e.classList[1]") == [finding["kind"] for finding in findings]
    assert marked_lines(page, "#findings") == {"draft": [], "overwritten": ["fix", "likely"]}
    assert page.each("#findings mark.fix", "e.getBoundingClientRect().bottom < 600") == [True]
    assert page.each(".steps a") == [at("forget", "draft"), fix]
    assert page.each("html", "e.scrollWidth <= e.clientWidth") == [True]
    brightness = numbers(page.each("body", "getComputedStyle(e).backgroundColor")[0])[0]
    assert (brightness < 128) == (browser.name == "firefox")
    assert page.faults() == []

    page.point_and_click(".sentence a", fix)
    assert marked_lines(page, "dialog") == {"overwritten": []}
    assert page.faults("dialog") == []
    page.press("Close")
    assert page.run("return document.activeElement.textContent") == fix
    page.click(".steps a", fix)
    page.press("Select what is allocated, stored or lost here")
    assert page.each("dialog") == [] and list(page.sites()) == [at("forget", "draft")]
    assert page.selected() == 50 * 5000

    page.press(f"Show Lost in {fix}")
    assert marked_lines(page, "#site") == marked_lines(page, "#findings")
    page.press("Show its holders")
    assert page.holders() == {"Lost: no root reaches it": 50 * 5000}
    assert browser.switch_to.active_element.get_attribute("id") == "holders"


def test_a_story_goes_from_the_allocation_to_where_others_are_released(browser):
    report.record("--track=all", build("owed_release.c"))
    page = page_of(browser, f"--source-dir={target.SOURCE}", "profile.lw")

    assert marked_lines(page, "#findings") == {
        "allocated": [],
        "taken": [],
        "given": [],
        "left": ["fix", "sure"],
        "released": ["right"],
    }
    assert [step.split(" in ")[0] for step in page.each(".steps li")] == [
        "Allocated",
        "A reference is taken",
        "Handed over",
        "Not released",
        "Others are released",
    ]
    assert page.each(".sentence .grade", "e.className") == ["grade sure"]


def test_the_url_holds_the_selection_and_back_undoes_a_choice(browser, page):
    for measure in ("live", "total", "leaked", "peak"):
        page.press(measure.capitalize())
        assert page.sites() == report.sites(f"--measure={measure}", path="explored.lw")
    page.press("Live")
    page.find("#search").send_keys("WARM_UP")  # A caller, and for one block the site.
    searched = 24 + 40 + 2000 + 7000
    assert set(all_parts(page).values()) == {searched}
    page.click(".bar", at("warm_up", "warm_up"))
    page.click("#site-table tbody tr", at("remember", "key"))
    assert page.selected() == 40 and len(page.sites()) == 3

    address = browser.current_url
    page.press("Clear all")
    for expected in (40, searched - 7000, searched):
        browser.back()
        assert page.selected() == expected
    browser.back()  # Past all the letters of the search.
    assert page.each("#search", "e.value") == [""]

    page = Page(browser, Path("page.html"), "#" + address.split("#")[1])
    assert page.selected() == 40 and page.each(".chip .note") == ["search", "site", "frame"]
    page = Page(browser, Path("page.html"), "#measure=none&site=99999&time=1_x&holder=-1&sort=%")
    assert page.sites() == report.sites(path="explored.lw")


@BOTH
def test_a_click_shows_a_moment_and_a_drag_a_change(browser, page):
    plot = page.in_sight(page.find("#time"))
    middle = page.each("#time", "e.getBoundingClientRect().x + e.clientWidth / 2")[0]
    across = dict(page.each(".landmark", "[e.title, e.getBoundingClientRect().x]"))
    assert across.keys() == {"peak", "walk", "warm", "busy"}

    def to(actions, landmark):
        return actions.move_to_element_with_offset(plot, round(across[landmark] - middle), 0)

    def snapshots():
        return [f"explored.lw@{n}" for n in numbers(page.text(".chip").split("snapshot")[1])]

    to(to(page.actions(), "warm").click_and_hold(), "busy").release().perform()
    assert page.sites() == changes(*snapshots())
    assert page.selected() == LOST + 150 * 2000 + 50 * 900 + 200 * 64
    assert page.key()["Open descriptors"] == "+3"
    assert at("warm_up", "settings") not in page.text("#holders")  # It did not grow then.

    page.type("#time", HOME, PAGE_DOWN, PAGE_DOWN)
    assert plot.get_attribute("aria-valuetext").endswith("peak")
    page.type("#time", SHIFT + END, SHIFT + LEFT)
    assert page.sites() == changes(*snapshots())
    assert at("main", "spike") in page.each(".bar.down") and page.each(".bar.up")
    page.type("#time", ESCAPE)
    assert page.each(".chip") == []


def test_another_resource_has_a_timeline_of_its_own(browser, page):
    picture = page.each("canvas", "e.toDataURL()")
    page.press("Resident in RAM")
    assert page.each("canvas", "e.toDataURL()") != picture

    page.point_and_click("option", "Descriptors")
    assert page.text("#selected") == "3 descriptors open at the end"
    assert page.each("#site-table tbody .name") == [at("main", "open")]
    page.type("#time", HOME, PAGE_DOWN, SHIFT + PAGE_DOWN)
    assert page.text("#selected") == "+3 descriptors in that time, in the whole process"
    assert page.text("#timeline h2") == "Open descriptors over time"


def test_an_older_file_does_not_claim_what_it_has_not_recorded(browser, recorded):
    text = Path(recorded("explored")).read_bytes()
    text = re.sub(rb"(?m)^(snapshot \w+( \d+){4}).*", rb"\1", text)
    Path("profile.lw").write_bytes(re.sub(rb"(?m)^reading .*\n(?=reading)", b"", text))
    page = page_of(browser, view="#time=20_40")

    assert page.key()["Open descriptors"] == page.key()["Resident in RAM"] == "not known"
    assert "no snapshots at its marks" in page.text("#timeline .note")


def test_the_files_of_earlier_releases_have_pages(browser):
    for version in ("1", "2", "3-tracked"):
        path = target.SOURCE / "tests" / "profiles" / f"format-{version}.lw"
        page = page_of(browser, "--measure=live", path)
        assert page.selected() == answer("top", "--measure=live", path)["bytes"]
        assert page.run("return errors") == []


def test_a_measure_of_leaks_has_one_total_at_each_moment(browser, page):
    page.press("Leaked")
    assert set(all_parts(page).values()) == {LOST} and page.key()["Leaked"] == "256 KB"
    assert "Pale areas" in page.text("#timeline .note")

    page.type("#time", END)
    assert page.selected() == LOST and next(iter(page.key().values())) == "256 KB"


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


def test_callers_and_all_that_is_known_of_a_site(browser, page):
    value, wrapper = at("remember", "value"), at("xmalloc", "wrapper")
    live = report.sites("--measure=live", path="explored.lw")

    page.press("Live")
    page.press("From sites")
    assert page.bars()[value, at("serve", "serve")] == live[value][0] - 2000
    assert "Passed over: xmalloc" in page.text("#callers .note")
    page.press("Show wrappers")
    assert page.sites() == report.sites("--measure=live", "--skip-wrappers=no", path="explored.lw")
    page.type("#flame", DOWN, DOWN, RIGHT, ENTER)
    key = at("remember", "key")
    assert page.selected() == page.bars()[wrapper, key] == live[key][0]
    page.press("Show wrappers")

    page.click("#site-table tbody button", value)
    assert marked_lines(page, "#site") == {"value": []} and page.text("tr.chosen .type") == "char[]"
    never_touched = answer("idle", "explored.lw")["never_touched"]["lines"]
    (idle,) = [line for line in never_touched if line["line"] == value]
    sizes, _, unused = page.each(".histogram", "[...e.rows].map(row => row.innerText)")
    assert [numbers(row) for row in sizes] == [[900, 150], [2000, 451]]
    assert numbers(unused[0]) == [idle["bytes"]] == [451 * 2000]

    page.point_and_click("button", "Copy stack")
    amount, *frames = page.clipboard().splitlines()
    assert amount == f"{150 * 2000 + 50 * 900:,} B in 200 blocks"
    assert frames[:2] == [f"  at {value}", f"  by {at('serve', 'serve')}"]


def test_a_holder_has_only_its_own_blocks_with_their_stores_and_their_use(browser, page):
    retainers = answer("retainers", "explored.lw")
    assert page.holders() == {
        **{root["root"]: root["retains"]["bytes"] for root in retainers["roots"]},
        "Shared by several roots": retainers["shared"]["bytes"],
        "Lost: no root reaches it": LOST,
    }
    assert sum(page.chains()) == answer("why", "explored.lw")["heap_bytes"]
    types = answer("types", "explored.lw")["types"]
    assert page.types().items() >= {(row["type"], row["bytes"]) for row in types}

    # One stack's blocks are under two roots.
    order = list(page.holders())
    page.type("#holder-tree", LEFT, *[DOWN] * order.index("recent (global)"), ENTER)
    assert page.selected() == page.bars()[()] == sum(page.chains()) == 150 * 964
    assert set(page.each(".chain .root b")) == {"recent (global)"} and list(page.holders()) == order
    assert page.text("#use caption") == "Held and not used: 0.0% of 135,000 B"
    page.click("#site-table tbody tr", at("remember", "entry"))
    assert page.each("#site .store") == [f"Stored in {at('keep_recent', 'recent')} (150 blocks)"]
    assert page.each(".chain button.box b") == ["150 x 24 B "]  # And not 149 of them before that.

    page.press("Clear all")
    for text, size in [("keep_recent", 150 * 24), ("Entry", 601 * 24), ("cache (", 451 * 2064)]:
        page.search(text)
        assert page.selected() == size
    page.press("Peak")
    assert "only the walk tells one from another" in page.text("#caveats")


@FIREFOX
def test_chains_and_cycles_are_copied_as_they_are_drawn(browser, page):
    page.point_and_click("button", "Copy cycle")
    amount, *lines = [line.strip() for line in page.clipboard().splitlines()]
    drawn = page.each(".cycle :is(.name, .stored)")
    assert amount == "6,016 B in 2 blocks hang on 1 lost cycle" and len(drawn) == 4
    assert all(map(str.endswith, lines, drawn)) and lines[4:] == ["back to the first"]

    page.run("Object.defineProperty(navigator, 'clipboard', {})")
    page.search("warm_up")
    page.click(".chain .copy")
    page.click(".chain:nth-child(2) .copy")
    selected = "e.value.slice(e.selectionStart, e.selectionEnd)"
    amount, *lines = page.each("textarea", selected)[-1].splitlines()
    assert amount == "2,000 B in 1 block (of 902,000 B) held by" and "451" not in "".join(lines)


@FIREFOX
def test_a_click_is_never_empty_and_keeps_the_readers_place(browser, page):
    row = "#holder-tree > [aria-level='3']"
    page.in_sight(page.find(row))
    place = place_of(page, row)
    page.find(row).click()
    assert page.selected() == 451 * 2000 and place_of(page, row) == place

    page.point_and_click("button.box", at("remember", "entry"))
    assert page.selected() == 601 * 24 and "holder" in page.text("#caveats")
    assert page.run("return document.activeElement.closest('section').id") == "holders"

    page.press("Clear the site")
    lines = """e.offsetWidth > 0 &&
        e.getBoundingClientRect().right <= e.closest("th").getBoundingClientRect().right"""
    page.run("document.querySelector('#sites .panel').style.width = '260px'")
    assert set(page.each("#site-table .place:last-child", lines)) == {True}

    panel = "const panel = document.querySelector('#sites .panel');"
    scroll = """panel.style.height = "70px"; panel.scrollTop = 50;
        panel.onscroll = () => arguments[0]()"""
    browser.execute_async_script(panel + scroll)
    page.press("Total")
    assert page.run(panel + "return panel.scrollTop") == 0


def test_a_comparison_opens_on_what_changed(browser, recorded):
    paths = recorded("other"), recorded("explored")
    page = page_of(browser, *paths)

    assert page.sites() == changes("--measure=peak", *paths)  # The spike is gone by the end.
    findings = dict(
        page.each(".finding", "[e.querySelector('.sentence').textContent, e.classList[2]]")
    )

    def change_of(text):
        return {change for sentence, change in findings.items() if text in sentence}

    assert change_of("forget") == {"new"} and change_of("Lost in main") == {"gone"}
    assert change_of("lose_cycle") == {"same"} and len(page.each(".finding .small")) == len(
        findings
    )

    page.type("#time", END)
    assert page.sites().keys() == report.sites("--measure=live", path=paths[1]).keys()
    page.type("#time", ESCAPE)
    assert page.each("[aria-label=Run] [aria-pressed=true]") == ["Change"]

    by_holder = answer("diff", "--by=holder", *paths)
    changed = {row["holder"]: row["bytes"] for row in by_holder["grew"] + by_holder["shrank"]}
    assert sorted(filter(None, page.holders().values())) == sorted(changed.values())
    # The old run's list was shared, so all of it is new to its root, and half of it is new.
    assert page.holders()["recent (global)"] == 150 * 964 and page.types()["Entry"] == 300 * 24
    page.click("#holder-tree > *", "recent (global)")
    page.click("#holder-tree > *", "was under Shared by several roots")
    assert page.selected() == 75 * 964
    assert page.each("[aria-selected=true] .share", "e.lastChild.textContent") == [f"+{75 * 964:,}"]
    assert page.faults() == []


def test_two_builds_are_compared_as_diff_does(browser):
    report.record(build("measures.c"), path="old.lw")
    report.record(build("measures.c", "-DMOVED"), "7")

    page = page_of(browser, "--measure=live", "old.lw", "profile.lw")

    assert page.sites() == changes("old.lw", "profile.lw") == {"remember (measures.c)": (3500, 7)}


def test_an_inspection_opens_on_the_resident_size_and_on_holders_and_types(browser, recorded):
    page = page_of(browser, recorded("inspected"))
    summary = report.run("summary", "inspected.lw").stdout

    assert page.each("main > section", "e.id")[:4] == [
        "resident",
        "findings",
        "controls",
        "holders",
    ]
    assert page.each("#resident b") == re.findall(r"^ +([\d.]+ \w?B) +[\d.]+%  ", summary, re.M)
    page.click("#types tbody tr", "Session")
    assert numbers(page.text("#selected b"))[1] == 300
    page.press("are held by g_sessions")
    assert page.each(".chip .name") == ["g_sessions (global)"] and page.each("#caveats") == []
    findings = answer("summary", "inspected.lw")["findings"]
    assert [page.selected()] == [
        one["bytes"] for one in findings if "g_sessions" in one["sentence"]
    ]
    assert page.faults() == []


def test_library_frames_are_folded_the_table_sorts_and_names_are_whole_on_demand(browser, recorded):
    path = recorded("service")
    page = page_of(browser, path)

    assert page.each(".bar")[1].startswith("worker_loop")
    page.press("Show wrappers and libraries")
    assert any(name.startswith("start_thread") for name in page.each(".bar"))
    page.press("Show wrappers and libraries")
    page.click("thead button", "Total")
    assert list(page.sites())[0] == list(report.sites("--measure=total", path=path))[0]
    page.click("thead button", "Site")
    page.press("Whole names")
    assert page.each("#site-table .name") == sorted(report.sites(path=path))
    assert "inferred" in page.text(".limit")


def test_a_script_has_its_own_frames_and_types(browser):
    Path("shop.py").write_text(
        "class Order:\n"
        "    def __init__(self): self.price = len(orders) + 0.5\n"
        "def take(): orders.append(Order())\n"
        "orders = []\n"
        "for _ in range(5000): take()\n"
    )
    report.record("--leak-check=summary", "/usr/bin/python3", "-IS", "shop.py")
    page = page_of(browser, "--source-dir=.", "--measure=peak", "profile.lw")

    assert page.each(".bar[class*=script]")[:2] == ["<module> (shop.py:5)", "take (shop.py:3)"]
    page.search("Order.price")
    steps = page.each(".chain:first-child :is(.root b, .type, .field)")
    assert steps == [
        "shop.orders (global)",
        "Python list",
        "Python Order",
        "Order.price",
        "Python float",
    ]

    page.search("")
    page.click("#types tbody tr", "Order")
    assert numbers(page.text("#selected b"))[1] == 5000 and page.text("#site mark").startswith(
        "def"
    )
    page.point_and_click("button", "Copy stack")
    assert page.clipboard().splitlines()[1:] == [
        '  File "shop.py", line 5, in <module>',
        '  File "shop.py", line 3, in take',
    ]


def test_tab_reaches_every_part_and_goes_from_a_row_straight_to_its_details(browser, page):
    page.run(
        """window.stops = [];
        addEventListener("keyup", () => {
            const e = document.activeElement, shown = e.querySelector(".holder.active") ?? e;
            stops.push([e.closest("[id]")?.id, getComputedStyle(shown).outlineStyle]);
        })"""
    )
    parts = []
    while "chains" not in parts:
        page.actions().send_keys(TAB * 12).perform()
        parts, outlines = zip(*page.run("return stops"))

    assert set(outlines[: parts.index("chains")]) == {"solid"}
    assert {*parts} >= {"findings", "search", "time", "flame", "site", "holder-tree", "types"}
    assert parts.count("site-table") == len(page.each("#site-table thead th")) + 1
    page.type("#site-table tbody button", DOWN)
    page.actions().send_keys(ENTER, TAB).perform()
    assert page.run("return document.activeElement.id") == "site"
    assert page.text("#site h3") == list(page.sites())[1]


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
    assert set(page.each("#site .line")) == {" " * 8 + "</pre><img src=z>\n"}
    assert page.each("img, main script, b b") == []


def test_source_comes_only_from_the_folder_that_is_named(browser):
    Path("sources").mkdir()
    Path("outside.c").write_text("#include <stdlib.h>\nvoid *p;\nint main() { p = malloc(9); }\n")
    Path("sources/outside.c").symlink_to("../outside.c")
    report.record(build(Path("sources/../outside.c").absolute()))

    for options, lines in [([], 0), (["--source-dir=sources"], 0), (["--source-dir=."], 3)]:
        assert len(page_of(browser, *options, "profile.lw").each("#site .line")) == lines


@BOTH
def test_a_file_that_is_cut_off_or_damaged_says_so(browser, recorded):
    whole = report.run("html", recorded("explored")).stdout
    in_data = len(whole) - 1000
    damaged = whole[:in_data] + "AAAA" * 10 + whole[in_data + 40 :]

    cuts = whole.index("Loading") + 7, len(whole) // 2, in_data
    for number, text in enumerate([*(whole[:cut] for cut in cuts), damaged]):
        Path(f"{number}.html").write_text(text)
        browser.get(Path(f"{number}.html").absolute().as_uri())
        words = "is damaged" if text is damaged else "was cut off"
        browser.find_element("xpath", f"//body[contains(., 'This file {words}')][not(.//p)]")


def test_a_page_says_that_amounts_are_estimates(browser, recorded):
    text = Path(recorded("explored")).read_bytes()
    Path("profile.lw").write_bytes(text.replace(b"\ndata ", b"\nnative 4096 0\ndata ", 1))

    inferred, sampled = page_of(browser).each(".limit")

    assert "inferred" in inferred and "estimates" in sampled and "4,096 B" in sampled


def test_a_run_with_nothing_allocated_or_no_walk_has_a_page(browser):
    report.record("/bin/true")
    assert page_of(browser).text("#flame") == "Nothing was live at the peak. "

    report.record("--leak-check=no", build("measures.c"))
    assert "was not walked" in page_of(browser).text("#holders")


@pytest.mark.long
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
