"""The race's own logic, against a stand-in for the server."""

import sys

import pytest

from benchmarks.asking.answering import bench_ask
from benchmarks.asking.llama_server import LlamaServer
from reeltext.errors import ReeltextError

STAND_IN = """#!{python}
import json, sys
from http.server import BaseHTTPRequestHandler, HTTPServer

class Handler(BaseHTTPRequestHandler):
    def do_GET(self, reply=None):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        assert body["cache_prompt"] and len(body["messages"][0]["content"]) == 3
        choice = dict(message=dict(content="Nowhere"))
        self.do_GET(dict(choices=[choice], usage=dict(prompt_tokens={tokens})))

HTTPServer(("127.0.0.1", int(sys.argv[sys.argv.index("--port") + 1])), Handler).serve_forever()
"""


def stand_in(folder, tokens):
    for name in ("model.gguf", "mmproj-model.gguf"):
        (folder / name).touch()
    (program := folder / "server").write_text(STAND_IN.format(python=sys.executable, tokens=tokens))
    program.chmod(0o700)
    return LlamaServer.of(program, folder)


def test_both_sides_answer_every_question(open_tiny, tmp_path):
    figures = bench_ask(open_tiny("smolvlm"), 2, 4, server=stand_in(tmp_path, 10))
    assert (figures["questions"], figures["server_anls"], figures["server_agreement"]) == (4, 0, 0)
    assert figures["server_speedup"] == figures["server_seconds"] / figures["packed_seconds"]


def test_a_server_that_cuts_frames_into_tiles_is_no_fair_rival(open_tiny, tmp_path):
    with pytest.raises(ReeltextError, match="one view of each frame"):
        bench_ask(open_tiny("smolvlm"), 2, 2, server=stand_in(tmp_path, 5000))
