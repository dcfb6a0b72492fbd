"""A real OpenAI-compatible server on loopback: `transformers serve` with a small VLM."""

import json
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

from huggingface_hub import snapshot_download

MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"


@contextmanager
def transformers_serve(folder, patience=600):
    """Yield the settings of a model's file that reaches the server. It needs fastapi."""
    model = _without_tiling(Path(folder) / "smolvlm2")
    program = Path(sys.executable).with_name("transformers")
    with serving([program, "serve", model, "--device", "cpu"], patience) as url:
        yield {
            "provider": "openai-compatible",
            "model": str(model),
            "base_url": url,
            "concurrency": 1,
            "tokens_per_image": 67,
            "limits": {"context_tokens": 8192},
            "timeout_seconds": patience,
        }


@contextmanager
def serving(command, patience=600):
    """Run a server on a free port, and yield its address once it is healthy."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = ["--host", "127.0.0.1", "--port", str(port)]
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen([*command, *address], stdout=log, stderr=log) as process,
    ):
        try:
            deadline = time.monotonic() + patience
            while not _healthy(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"the server did not start: {log.read().decode()[-2000:]}")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def _without_tiling(folder):
    """The same weights with one view a frame, not seventeen, which the server has no flag for."""
    folder.mkdir(parents=True, exist_ok=True)
    snapshot = snapshot_download(MODEL, allow_patterns=["*.json", "*.txt", "*.safetensors"])
    for file in Path(snapshot).iterdir():
        (folder / file.name).unlink(missing_ok=True)
        if file.name == "preprocessor_config.json":
            settings = json.loads(file.read_text()) | {"do_image_splitting": False}
            (folder / file.name).write_text(json.dumps(settings))
        else:
            (folder / file.name).symlink_to(file.resolve())
    return folder


def _healthy(port):
    with closing(HTTPConnection("127.0.0.1", port)) as connection, suppress(OSError):
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False
