"""Makes the manual's pictures of the page, in docs/: make -C build/amd64 pictures"""

import base64
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from harness import chromium, inspecting, report, target
from harness.page import Page

DOCS = target.SOURCE / "docs"
WIDE, NARROW = 1200, 640


def record(source: Path, name: str, *arguments: str, tracked: bool = False) -> None:
    program = target.build(Path(shutil.copy(source, ".")).absolute(), "-O0")
    options = ["--track=all"] * tracked
    report.record(*options, f"./{program.name}", *arguments, path=f"{name}.lw")


def record_all() -> None:
    service = target.PROGRAMS / "cache_service.cpp"
    record(service, "monday", "300")
    record(service, "tuesday", "1000")
    record(DOCS / "examples" / "documents.c", "documents", tracked=True)
    record(DOCS / "examples" / "connections.c", "connections", tracked=True)
    with inspecting.ready(f"./{target.build('grown.cpp').name}") as process:
        for line in ("sessions 5000", "readings 20000", "packets 6000", "cycles 1000"):
            inspecting.tell(process, line)
        inspecting.run(f"--pid={process.pid}", path="grown.lw")


def open_page(browser: Any, *profiles: str, width: int = WIDE, scheme: str = "light") -> Page:
    report.run("html", "--source-dir=.", "-o", "page.html", *profiles)
    screen = {"width": width, "height": 3000, "deviceScaleFactor": 1, "mobile": False}
    media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
    browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
    return Page(browser, Path("page.html"))


def save(page: Page, name: str, first: str, last: str) -> None:
    """From the top of one element to the bottom of another."""
    top, bottom = (page.each(one, "e.getBoundingClientRect().toJSON()")[0] for one in (first, last))
    start = max(top["top"] - 10, 0)
    width = page.run("document.activeElement.blur(); return innerWidth")
    clip = {"x": 0, "y": start, "width": width, "height": bottom["bottom"] + 10 - start, "scale": 1}
    picture = page.browser.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip})
    (DOCS / f"{name}.png").write_bytes(base64.b64decode(picture["data"]))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        record_all()
        with chromium.start(Path("chromium").absolute()) as browser:
            save(open_page(browser, "documents.lw"), "page", "header", "#callers")
            page = open_page(browser, "connections.lw", width=NARROW, scheme="dark")
            save(page, "page-story", "header", "#findings")
            page = open_page(browser, "tuesday.lw")
            page.click("#holder-tree > *", "g_registry")
            save(page, "page-holders", "#sites", "#holders")
            page = open_page(browser, "monday.lw", "tuesday.lw", width=NARROW)
            page.click(".opener")
            save(page, "page-comparison", "header", "#callers")
            page = open_page(browser, "grown.lw", scheme="dark")
            save(page, "page-inspection", "header", "#holders .pair")


if __name__ == "__main__":
    main()
