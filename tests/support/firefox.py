"""Stock Firefox, driven over WebDriver BiDi, with the few methods of Playwright's that tests share.

Playwright drives only its own build of Firefox, which no package manager has.
"""

import json
import re
import subprocess
import time
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

PATIENCE_SECONDS = 30
_CENTRE = """selector => {
  const target = document.querySelector(selector);
  target?.scrollIntoView({ block: "nearest" });
  const { x, y, width, height } = target?.getBoundingClientRect() ?? {};
  const point = [Math.round(x + width / 2), Math.round(y + height / 2)];
  return width && target.contains(document.elementFromPoint(...point)) && point;
}"""


@contextmanager
def firefox_at(program, profile):
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(
                found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line))
            )
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield Firefox(socket)
        finally:
            process.kill()  # Asked politely, it may never end, and its profile is thrown away.


class Firefox:
    def __init__(self, socket):
        self._socket, self._numbers = socket, count()
        self.send(
            "session.new", capabilities={"alwaysMatch": {"unhandledPromptBehavior": "accept"}}
        )

    def send(self, method, **params):
        self._socket.send(
            json.dumps({"id": next(self._numbers), "method": method, "params": params})
        )
        reply = json.loads(self._socket.recv(2 * PATIENCE_SECONDS))
        assert reply["type"] == "success", reply
        return reply["result"]

    def new_page(self, viewport):
        context = self.send("browsingContext.create", type="window")["context"]
        self.send("browsingContext.setViewport", context=context, viewport=viewport)
        return Tab(self, context)


class Tab:
    def __init__(self, browser, context):
        self._send, self._context = browser.send, context

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def close(self):
        self._send("browsingContext.close", context=self._context)

    def evaluate(self, function, arg=None):
        script = f"(async () => JSON.stringify(await ({function})({json.dumps(arg)}) ?? null))()"
        target = {"context": self._context}
        outcome = self._send("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert outcome["type"] == "success", outcome["exceptionDetails"]["text"]
        return json.loads(outcome["result"]["value"])

    def wait_for_function(self, function, arg=None):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (value := self.evaluate(function, arg)):
            assert time.monotonic() < deadline, f"never true of {arg!r}: {function}"
            time.sleep(0.1)
        return value

    def click(self, selector, click_count=1):
        x, y = self.wait_for_function(_CENTRE, selector)
        press = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self._act("pointer", [{"type": "pointerMove", "x": x, "y": y}, *press * click_count])
        self._send("input.releaseActions", context=self._context)

    @property
    def keyboard(self):
        return self

    def type(self, text):
        self._act(
            "key", [{"type": move, "value": key} for key in text for move in ("keyDown", "keyUp")]
        )

    def _act(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self._send("input.performActions", context=self._context, actions=[source])
