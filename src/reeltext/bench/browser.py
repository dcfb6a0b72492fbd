"""The browser in which pages are timed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from reeltext.errors import ReeltextError

if TYPE_CHECKING:
    from playwright.sync_api import Page

_FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def chromium_page() -> Iterator["Page"]:
    if (chromium := shutil.which("chromium")) is None:
        raise ReeltextError("This benchmark needs Chromium. Put `chromium` on the PATH.")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError as error:
        raise ReeltextError(
            'This benchmark needs Playwright. In a clone, `pip install ".[dev]"`.'
        ) from error
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_FLAGS).new_page()
