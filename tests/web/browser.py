"""The Chromium that is installed, driven by Playwright."""

import atexit
import shutil
from contextlib import contextmanager
from functools import cache

from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_SHELL = shutil.which("chromium-headless-shell")  # the same engine at half the cost, where no camera is needed
_ARGUMENTS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_FEWER_PROCESSES = ["--in-process-gpu", "--disable-software-rasterizer", "--enable-features=NetworkServiceInProcess2"]
SCREENS = {
    "phone": {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True},
    "small": {"viewport": {"width": 320, "height": 568}, "has_touch": True, "is_mobile": True},
    "sideways": {"viewport": {"width": 844, "height": 390}, "has_touch": True, "is_mobile": True},
    "laptop": {"viewport": {"width": 1280, "height": 640}},
    "desktop": {"viewport": {"width": 1440, "height": 820}},
    "television": {"viewport": {"width": 1920, "height": 1080}},
}

expect.set_options(timeout=30_000)  # the limit only ends a test that has already failed


@cache
def _driver():
    """It lasts as long as this process, and keeps an event loop running in this thread, where no other can start."""
    driver = sync_playwright().start()
    atexit.register(driver.stop)
    return driver


@contextmanager
def chromium(*arguments):
    program, added = (_SHELL, _FEWER_PROCESSES) if _SHELL and not arguments else (CHROMIUM, arguments)
    browser = _driver().chromium.launch(executable_path=program, args=[*_ARGUMENTS, *added])
    try:
        yield browser
    finally:
        browser.close()


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def press_and_follow(page, name):
    """For a button that opens another page once the server has answered. Until then the old page's links would do."""
    with page.expect_navigation():
        press(page, name)


def fits(page):
    """Whether the page needs no scrolling sideways."""
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
