"""The page of leakwalk-report html, as a reader sees and works it."""

import itertools
import re
from pathlib import Path
from typing import Any

from . import report, target

AXE = target.BUILD.parent / "page-checker" / "node_modules" / "axe-core" / "axe.min.js"
WATCH_ERRORS = """window.errors = [];
for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"])
    addEventListener(kind, event => errors.push(kind + ": " + (event.message ?? event.reason)))"""
OPENINGS = itertools.count()  # Or the browser would only move within a page that it has open.
FIND = """const found = [...document.querySelectorAll(arguments[0])].find(
    e => (e.textContent + e.ariaLabel).includes(arguments[1]));"""


def numbers(text: str) -> list[int]:
    found = re.findall(r"[+−]?\d[\d,]*", text)
    return [report.number(number.replace("−", "-")) for number in found]


class Page:
    def __init__(self, browser: Any, path: Path, view: str = "") -> None:
        self.browser = browser
        browser.set_script_timeout(target.TIMEOUT)
        browser.get(f"{path.absolute().as_uri()}?{next(OPENINGS)}{view}")
        self.find("#holders")
        browser.execute_script(WATCH_ERRORS)

    def find(self, selector: str) -> Any:
        return self.browser.find_element("css selector", selector)

    def run(self, script: str, *arguments: Any) -> Any:
        """Once the page has dealt with all that came before."""
        later = f"setTimeout(() => arguments[arguments.length - 1]((() => {{ {script} }})()))"
        return self.browser.execute_async_script(later, *arguments)

    def each(self, selector: str, expression: str = "e.textContent") -> Any:
        script = f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})"
        return self.run(script, selector)

    def text(self, selector: str) -> str:
        return str(self.each(selector)[0])

    def in_sight(self, element: Any) -> Any:
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def click(self, selector: str, text: str = "") -> None:
        """The first that has the text, or a label with it. No pointer moves, so it costs little."""
        assert self.run(FIND + "found?.focus(); found?.click(); return !!found", selector, text)

    def point_and_click(self, selector: str, text: str = "") -> None:
        self.in_sight(self.run(FIND + "return found", selector, text)).click()

    def search(self, text: str) -> None:
        script = "e.value = arguments[0]; e.dispatchEvent(new Event('input'))"
        self.run(f"const e = document.getElementById('search'); {script}", text)

    def press(self, text: str) -> None:
        self.click("button, label", text)

    def type(self, selector: str, *keys: str) -> None:
        """One by one, or Firefox would give the page no turn between them."""
        element = self.find(selector)
        for key in keys:
            element.send_keys(key)

    def actions(self) -> Any:
        from selenium.webdriver import ActionChains

        return ActionChains(self.browser, duration=0)  # type: ignore[no-untyped-call]

    def selected(self) -> int:
        return numbers(self.text("#selected b"))[0]

    def sites(self) -> report.Sites:
        """As report.sites gives them. A snapshot has no blocks."""
        has_blocks = "blocks" in self.each("#site-table thead th")[2].lower()
        rows = self.each(
            "#site-table tbody tr",
            "[e.querySelector('.name').title, e.cells[1].textContent, e.cells[2].textContent]",
        )
        return {
            label: (numbers(size)[0], numbers(blocks)[0] if has_blocks else 0)
            for label, size, blocks in rows
        }

    def bars(self) -> dict[tuple[str, ...], int]:
        """The flame graph's bytes, by the path from its top."""
        path: list[str] = []
        bars = {}
        for level, text in self.each(".bar", "[+e.ariaLevel, e.ariaLabel]"):
            figures, label = text.split(": ", 1)
            path[level - 1 :] = [label]
            bars[tuple(path[1:])] = numbers(figures)[0]
        return bars

    def holders(self, level: int = 1) -> dict[str, int]:
        rows = self.each(
            f"#holder-tree [aria-level='{level}']",
            "[e.firstChild.textContent, e.children[1].lastChild.textContent]",
        )
        return {label: numbers(size)[0] for label, size in rows}

    def types(self) -> dict[str, int]:
        rows = self.each("#types tbody tr", "[e.cells[0].textContent, e.cells[1].textContent]")
        return {name: numbers(size)[0] for name, size in rows}

    def key(self) -> dict[str, str]:
        """The timeline's."""
        cells = "[e.querySelector('.name').textContent, e.querySelector('.number').textContent]"
        return dict(self.each(".legend .entry:not(.when)", cells))

    def chains(self) -> list[int]:
        """The bytes of each chain, and of each sum of others."""
        return [numbers(text)[0] for text in self.each(".chain .row b, p.rest b")]

    def clipboard(self) -> str:
        from selenium.webdriver import Keys

        self.browser.find_element("xpath", "//button[.='Copied']")
        add = "return document.body.appendChild(document.createElement('textarea'))"
        area = self.browser.execute_script(add)
        area.send_keys(Keys.CONTROL, "v")
        text = str(area.get_property("value"))
        self.browser.execute_script("arguments[0].remove()", area)
        return text

    def faults(self, part: str = "html") -> list[str]:
        """All that axe-core finds."""
        script = """; axe.run(arguments[0], {resultTypes: ["violations"]})
            .then(result => result.violations.flatMap(fault => fault.nodes))
            .then(nodes => arguments[1](nodes.map(node => node.html + node.failureSummary)))"""
        library = "" if self.browser.execute_script("return !!window.axe") else AXE.read_text()
        return list(self.browser.execute_async_script(library + script, part))
