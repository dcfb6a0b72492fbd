"""Real browsers. Import a fixture with those that it uses: `page` needs `browser`."""

import pytest

from tests.support.firefox import firefox_at
from tests.support.needs import program

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    path = program("chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    """A new tab. An uncaught error in its scripts fails the test."""
    context = browser.new_context(viewport={"width": 1360, "height": 820})
    tab, errors = context.new_page(), []
    tab.on("pageerror", lambda error: errors.append(error))
    yield tab
    context.close()
    assert not errors


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with firefox_at(program("firefox-esr"), tmp_path_factory.mktemp("firefox")) as launched:
        yield launched


@pytest.fixture(params=["browser", "firefox"], ids=["chromium", "firefox"])
def open_window(request):
    """Opens an address in a new window of a given size, in each browser in turn."""
    launched, tabs = request.getfixturevalue(request.param), []

    def opened(url, width=1360, height=820):
        tabs.append(launched.new_page(viewport={"width": width, "height": height}))
        tabs[-1].goto(url)
        return tabs[-1]

    yield opened
    for tab in tabs:
        tab.close()


def text_of(tab, selector):
    return tab.evaluate("selector => document.querySelector(selector)?.innerText", selector)


def wait_for_text(tab, selector, text):
    shown = "([selector, text]) => document.querySelector(selector)?.innerText.includes(text)"
    tab.wait_for_function(shown, arg=[selector, text])


def box_of(tab, selector):
    script = "selector => document.querySelector(selector).getBoundingClientRect().toJSON()"
    return tab.evaluate(script, selector)
