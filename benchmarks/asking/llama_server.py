"""Puts a group's questions to llama.cpp's server, with its prompt cache, on loopback."""

import base64
import io
import json
import os
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import torch
from PIL import Image

from benchmarks.asking.cost import Cost
from reeltext.errors import ReeltextError
from reeltext.models.local.frames import decode, view_of
from reeltext.models.local.model import LocalModel
from reeltext.models.protocol import Group
from reeltext.progress import say
from reeltext.video.child_process import ChildProcess

_STARTING_SECONDS, _ANSWERING_SECONDS = 300, 3600
_MORE_TOKENS = 1.1
"""The server writes a line break before each frame. With more tokens than this, it cut tiles."""


@dataclass(frozen=True)
class PeerRun:
    """A rival's replies to a group, and what they cost it."""

    version: str
    replies: list[str]
    cost: Cost


@dataclass(frozen=True)
class LlamaServer:
    """The `llama-server` program, and our model as its two GGUF files."""

    program: Path
    decoder: Path
    tower: Path

    @classmethod
    def of(cls, program: Path, folder: Path) -> "LlamaServer":
        if not program.is_file() or not os.access(program, os.X_OK):
            raise ReeltextError(f"{program} is not a program. Name llama.cpp's llama-server.")
        towers = set(folder.glob("*mmproj*.gguf"))
        decoders = set(folder.glob("*.gguf")) - towers
        if len(towers) != 1 or len(decoders) != 1:
            raise ReeltextError(
                f"{folder} must hold two GGUF files: the model, and its tower with mmproj in its "
                "name. Name such a folder with --gguf."
            )
        return cls(program.absolute(), decoders.pop(), towers.pop())

    def ask(self, model: LocalModel, group: Group) -> PeerRun:
        """With our threads, and frames already decoded and resized. Nothing is scaled.

        Its CPU time is the whole process's, less that of one that is only started.
        """
        say(f"Timing llama.cpp's server on {len(group.prompts)} questions.")
        frames, ours = _frames(model, group), model.checkpoint.input_tokens(group)
        context = round(_MORE_TOKENS * max(ours)) + 256
        at_first = _children_cpu_seconds()
        with self._serving(context):
            pass
        before, replies = _children_cpu_seconds(), []
        with self._serving(context) as port:
            started = time.perf_counter()
            for prompt, tokens in zip(group.prompts, ours, strict=True):
                reply = _complete(port, frames, prompt.text, prompt.max_tokens)
                if (theirs := reply["usage"]["prompt_tokens"]) > _MORE_TOKENS * tokens + 8:
                    raise ReeltextError(
                        f"The server gave the model {theirs} tokens where we give {tokens}, so the "
                        "times cannot be compared. Set it up for one view of each frame."
                    )
                replies.append(reply["choices"][0]["message"]["content"].strip())
            seconds = time.perf_counter() - started
        cpu_seconds = _children_cpu_seconds() - before - (before - at_first)
        return PeerRun(reply.get("system_fingerprint", ""), replies, Cost(seconds, cpu_seconds))

    @contextmanager
    def _serving(self, context: int) -> Iterator[int]:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        options = {
            "--model": self.decoder,
            "--mmproj": self.tower,
            "--ctx-size": context,
            "--threads": torch.get_num_threads(),
            "--parallel": 1,  # Each slot would encode and prefill the frames again.
            "--host": "127.0.0.1",
            "--port": port,
        }
        command = [str(self.program), *(str(part) for pair in options.items() for part in pair)]
        with tempfile.TemporaryFile() as log:
            server = ChildProcess(command, stdout=log, stderr=log)
            try:
                deadline = time.monotonic() + _STARTING_SECONDS
                while not _is_ready(port):
                    if server.poll() is not None or time.monotonic() > deadline:
                        log.seek(0)
                        last = log.read().decode(errors="replace").strip().rpartition("\n")[2]
                        raise ReeltextError(f"{self.program} did not start: {last}. Check --gguf.")
                    time.sleep(0.1)
                yield port
            finally:
                server.end()


def _frames(model: LocalModel, group: Group) -> list[dict[str, object]]:
    view, parts = view_of(model.checkpoint.family, group.prefix), list[dict[str, object]]()
    for image in decode(group.prefix, group.prefix.times, view):
        image.resize(view.seen, Image.Resampling.LANCZOS).save(file := io.BytesIO(), "PNG")
        address = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
        parts.append({"type": "image_url", "image_url": {"url": address}})
    return parts


def _complete(port: int, frames: list[dict[str, object]], text: str, max_tokens: int) -> Any:
    message = {"role": "user", "content": [*frames, {"type": "text", "text": text}]}
    body = {"messages": [message], "max_tokens": max_tokens, "temperature": 0, "cache_prompt": True}
    with closing(HTTPConnection("127.0.0.1", port, timeout=_ANSWERING_SECONDS)) as connection:
        try:
            connection.request("POST", "/v1/chat/completions", json.dumps(body))
            response = connection.getresponse()
            content = response.read().decode(errors="replace")
        except OSError as error:
            raise ReeltextError(f"The server stopped answering: {error}. Run it again.") from error
    if response.status != 200:
        raise ReeltextError(f"The server refused a question: {content[:300]}. Check --gguf.")
    return json.loads(content)


def _is_ready(port: int) -> bool:
    with closing(HTTPConnection("127.0.0.1", port, timeout=5)) as connection, suppress(OSError):
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False


def _children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system
