from tests.support.browser import browser, firefox, open_window, page

__all__ = ["browser", "firefox", "open_window", "page"]
