"""The page of leakwalk-report html, as a reader sees and works it."""

import re
from pathlib import Path
from typing import Any

from . import report, target

AXE = target.BUILD.parent / "page-checker" / "node_modules" / "axe-core" / "axe.min.js"
WATCH_ERRORS = """window.errors = [];
for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"])
    addEventListener(kind, event => errors.push(kind + ": " + (event.message ?? event.reason)))"""
NEXT_FRAME = "requestAnimationFrame(() => setTimeout(arguments[0]))"


def numbers(text: str) -> list[int]:
    found = re.findall(r"[+−]?\d[\d,]*", text)
    return [report.number(number.replace("−", "-")) for number in found]


class Page:
    def __init__(self, browser: Any, path: Path, view: str = "") -> None:
        self.browser = browser
        browser.set_script_timeout(target.TIMEOUT)
        browser.get("about:blank")
        browser.get(path.absolute().as_uri() + view)
        self.find("#holders")
        browser.execute_script(WATCH_ERRORS)

    def find(self, selector: str) -> Any:
        return self.browser.find_element("css selector", selector)

    def each(self, selector: str, expression: str = "e.textContent") -> Any:
        self.browser.execute_async_script(NEXT_FRAME)
        script = f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})"
        return self.browser.execute_script(script, selector)

    def text(self, selector: str) -> str:
        return str(self.each(selector)[0])

    def in_sight(self, element: Any) -> Any:
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def click(self, selector: str, text: str = "") -> None:
        """The first that has the text, or a label with it."""
        script = """return [...document.querySelectorAll(arguments[0])].find(
            e => (e.textContent + e.ariaLabel).includes(arguments[1]))"""
        self.browser.execute_async_script(NEXT_FRAME)
        self.in_sight(self.browser.execute_script(script, selector, text)).click()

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

    def faults(self) -> list[str]:
        """What axe-core calls serious or critical."""
        script = """; axe.run({resultTypes: ["violations"]}).then(result => arguments[0](
            result.violations.filter(fault => ["serious", "critical"].includes(fault.impact))
                .flatMap(fault => fault.nodes.map(node => node.html + node.failureSummary))))"""
        library = "" if self.browser.execute_script("return !!window.axe") else AXE.read_text()
        return list(self.browser.execute_async_script(library + script))
