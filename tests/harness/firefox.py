"""The other real browser. It looks no name up, and so has no network."""

import shutil
from pathlib import Path
from typing import Any

from . import target

DARK = 0


def start(folder: Path) -> Any:
    """In dark mode, and in a narrow window."""
    from selenium import webdriver
    from selenium.webdriver.firefox.service import Service

    options: Any = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or "firefox"
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)
    options.set_preference("layout.css.prefers-color-scheme.content-override", DARK)
    program = target.BUILD.parent / "geckodriver" / "bin" / "geckodriver"
    service = Service(str(program), log_path=str(folder / "log"))
    driver = webdriver.Firefox(service=service, options=options)
    driver.set_window_size(700, 1100)
    driver.implicitly_wait(20)
    return driver
