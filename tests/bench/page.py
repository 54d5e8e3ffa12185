"""The page of a large profile: its size, and how soon it opens and answers, in Chromium."""

from pathlib import Path
from typing import Any

from harness import chromium, report, target
from harness.page import Page

from .measure import Figure, in_turn, print_table

CLICK = "e.click()"
TYPE = "e.value = 'go_left'; e.dispatchEvent(new Event('input'))"
KEY = "e.dispatchEvent(new KeyboardEvent('keydown', {key: '%s', shiftKey: %s}))"
DRAWN = """new PerformanceObserver(marks => arguments[0](marks.getEntries()[0].startTime))
    .observe({type: "mark", buffered: true})"""

# Each is done to the first element that a selector finds, in the view that those before it leave.
ACTIONS = {
    "Choose a measure": ("[aria-label=Measure] :nth-child(2)", CLICK),
    "Search": ("#search", TYPE),
    "Choose a moment": ("#time", KEY % ("ArrowLeft", "false")),
    "Choose a span": ("#time", KEY % ("Home", "true")),
    "Turn the flame graph over": ("[aria-label=Direction] :last-child", CLICK),
    "Choose a site": ("#site-table tbody tr", CLICK),
    "Choose a frame": (".bar[aria-level='4']", CLICK),
    "Choose a holder": ("#holder-tree > *", CLICK),
    "Sort": ("#site-table thead button", CLICK),
    "Clear all": (".chips > :last-child", CLICK),
}


def busy_seconds(browser: Any) -> float:
    metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return float(next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime"))


def act(browser: Any, selector: str, script: str) -> tuple[float, float]:
    """Milliseconds until it is painted: on the wall, and of the processor in the page's thread."""
    before, address = busy_seconds(browser), browser.current_url
    wall = browser.execute_async_script(
        f"""const [selector, done] = arguments, e = document.querySelector(selector);
        const start = performance.now(); {script};
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)))""",
        selector,
    )
    assert browser.current_url != address, f"{selector} did nothing"
    return wall, 1000 * (busy_seconds(browser) - before)


def page(runs: int) -> None:
    program = target.build("many_stacks.c", "-DROUNDS=8")
    saving = ["-q", "--massif-out-file=/dev/null", "--leak-check=summary", "--profile-file=many.lw"]
    target.valgrind(*saving, program, timeout=None)
    command = [str(report.BUILD / "leakwalk-report"), "html", "-o", "many.html", "many.lw"]
    rows: list[list[object]] = [
        ["Writing the page (s)", in_turn({"html": command}, runs)["html"].seconds],
        ["Profile file (MB)", f"{Path('many.lw').stat().st_size / 1e6:.1f}"],
        ["Page (MB)", f"{Path('many.html').stat().st_size / 1e6:.1f}"],
    ]
    print_table("A profile of 131,072 stacks and a million blocks:", ["Measure", "Result"], rows)

    times: dict[str, list[tuple[float, float]]] = {name: [] for name in ["Open", *ACTIONS]}
    with chromium.start(Path("chromium").absolute()) as browser:
        browser.execute_cdp_cmd("Performance.enable", {})
        for _ in range(runs):
            browser.get("about:blank")
            Page(browser, Path("many.html"))
            times["Open"].append(
                (browser.execute_async_script(DRAWN), 1000 * busy_seconds(browser))
            )
            for name, (selector, script) in ACTIONS.items():
                times[name].append(act(browser, selector, script))
    rows = [[name, *(Figure(list(t)) for t in zip(*pairs))] for name, pairs in times.items()]
    print_table("Until it is drawn:", ["Action", "On the wall (ms)", "Processor (ms)"], rows)
