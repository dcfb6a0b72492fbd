"""A loopback server that speaks OpenAI's, Anthropic's and Gemini's wire formats.

    with ApiServer(lambda asked: "B12") as server:
        server.register(study, "gpt", prices={"input": 1, "output": 2})

The script takes an `Asked` and returns text, a `Say`, `Fault` or `Raw`. It runs on many threads.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import tomli_w

from reeltext.files import write_text
from reeltext.models.spec import HostedSpec
from tests.support import wire_formats
from tests.support.wire_formats import Asked, Fault, Raw, Say

__all__ = [
    "KEY",
    "KEY_VARIABLE",
    "PROVIDERS",
    "ApiServer",
    "Asked",
    "Fault",
    "Raw",
    "Say",
    "thinking_first",
]

PROVIDERS = ("openai", "anthropic", "gemini", "openai-compatible")
KEY_VARIABLE = "REELTEXT_TEST_KEY"
KEY = "sk-test-0123456789abcdef"


def thinking_first(script, tokens=900):
    """The script of a model that thinks before it says the same, if its reply limit allows."""

    def thinks(asked):
        if asked.reply_limit <= tokens:
            return Say(end="length", output_tokens=0, reasoning_tokens=asked.reply_limit)
        return Say(script(asked), reasoning_tokens=tokens)

    return thinks


class ApiServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.asked = []
        self.listed = []
        """The entries of /v1/models."""
        self.uploads = []
        """The address and the bytes of each upload to Gemini's Files API."""
        self.files = {}
        """What that API says of each file, by name."""
        self.upload_faults = []
        """Faults to give in turn, before any upload is taken."""
        self.most_at_once = 0
        self.at_once = 0
        self.lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose in these tests."""

    def settings(self, provider="openai-compatible", **more):
        """A model's file for this server. The vendors' need KEY_VARIABLE to be set."""
        url = f"http://127.0.0.1:{self.server_port}"
        return {
            "provider": provider,
            "model": "stand-in",
            "base_url": f"{url}/v1" if provider.startswith("openai") else url,
            "backoff_seconds": 0.001,
            **({} if provider == "openai-compatible" else {"api_key_env": KEY_VARIABLE}),
            **more,
        }

    def spec(self, provider="openai-compatible", **more):
        return HostedSpec.model_validate(self.settings(provider, **more))

    def register(self, study, name, provider="openai-compatible", **more):
        write_text(study.models / f"{name}.toml", tomli_w.dumps(self.settings(provider, **more)))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        name = self.path.split("/", 2)[-1]  # Without the API's version.
        if not name.startswith("files/"):
            self._send(200, {"object": "list", "data": self.server.listed})
        elif name in self.server.files:
            self._send(200, self.server.files[name] | {"state": "ACTIVE"})
        else:
            self._send(403, {"error": {"code": 403, "status": "PERMISSION_DENIED"}})

    def do_DELETE(self):
        del self.server.files[self.path.split("/", 2)[-1]]
        self._send(200, {})

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path.startswith("/upload/"):
            self._upload(raw)
        else:
            self._answer(raw)

    def _upload(self, raw):
        server, origin = self.server, f"http://127.0.0.1:{self.server.server_port}"
        if server.upload_faults:
            self._send(*wire_formats.Gemini().fault(server.upload_faults.pop()))
        elif self.headers["X-Goog-Upload-Command"] == "start":
            [file] = json.loads(raw).values()
            self._send(200, {}, {"X-Goog-Upload-URL": f"{origin}/upload/{file['name']}"})
        else:
            name = self.path.removeprefix("/upload/")
            server.files[name] = file = {"name": name, "uri": f"{origin}/{name}"}
            server.uploads.append((file["uri"], raw))
            body = {"file": file | {"state": "PROCESSING"}}
            self._send(200, body, {"X-Goog-Upload-Status": "final"})

    def _answer(self, raw):
        server, wire = self.server, wire_formats.for_path(self.path)
        body = json.loads(raw)
        asked = Asked(wire.parts(body), body, self.headers, len(raw))
        with server.lock:
            server.asked.append(asked)
            server.at_once += 1
            server.most_at_once = max(server.most_at_once, server.at_once)
        try:
            outcome = server.script(asked)
        finally:
            with server.lock:
                server.at_once -= 1
        if isinstance(outcome, Raw):
            self._send(outcome.code, outcome.body)
        elif not isinstance(outcome, Fault):
            self._send(200, wire.reply(Say(outcome) if isinstance(outcome, str) else outcome))
        elif outcome.kind == "hang_up":
            self.close_connection = True
        elif outcome.kind == "redirect":
            self._send(307, "", {"Location": outcome.message})
        elif outcome.kind == "web_page":
            self._send(200, "<html>Sign in</html>")
        else:
            self._send(*wire.fault(outcome))

    def _send(self, code, body, headers=None):
        is_page = isinstance(body, str)
        data = (body if is_page else json.dumps(body)).encode()
        self.send_response(code)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        self.send_header("Content-Length", str(len(data)))
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)
