"""A web site on loopback, for downloads."""

import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Page:
    body: bytes = b""
    kind: str = "video/mp4"
    status: int = 200
    drops: bool = False
    """Whether the connection always drops halfway through the body."""
    redirect: str | None = None


@dataclass
class Site:
    url: str = ""
    pages: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)
    """The path and the headers of each."""

    def put(self, path, *page, **details):
        self.pages[path] = Page(*page, **details)
        return self.url + path


@contextmanager
def serving():
    site = Site()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.requests.append((self.path, self.headers))
            page = site.pages.get(self.path.partition("?")[0], Page(status=404))
            self.send_response(page.status)
            self.send_header("Content-Type", page.kind)
            self.send_header("Content-Length", str(len(page.body)))
            self.send_header("Set-Cookie", "visited=yes")
            if page.redirect:
                self.send_header("Location", page.redirect)
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(page.body[: len(page.body) // 2] if page.drops else page.body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        site.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield site
        finally:
            server.shutdown()
