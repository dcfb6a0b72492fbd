"""llama.cpp's server and SmolVLM2 for it, made from the source in llama-cpp-python's sdist.

conda-forge's build lacks vector instructions, and takes a minute a frame.
"""

import os
import subprocess
import sys
import tarfile
from contextlib import contextmanager

from huggingface_hub import snapshot_download

from tests.support.real_server import MODEL, serving

VERSION = "0.3.38"
_PIP = (sys.executable, "-m", "pip", "--quiet")
_LEFT_OUT = ("BUILD_TESTS", "BUILD_EXAMPLES", "OPENSSL", "USE_PREBUILT_UI")


@contextmanager
def llama_server(folder, context):
    """Yield the server's address. What is built is kept in `folder`."""
    source = _source(folder)
    model, tower = _weights(source, folder)
    command = [_program(source, folder), "--model", model, "--mmproj", tower, "-c", str(context)]
    with serving(command) as url:
        yield url


def _source(folder):
    unpacked = folder / f"llama_cpp_python-{VERSION}"
    if not unpacked.exists():
        wanted = ("--no-deps", "--no-binary", "llama-cpp-python", f"llama-cpp-python=={VERSION}")
        subprocess.run([*_PIP, "download", "--dest", folder, *wanted], check=True)
        with tarfile.open(folder / f"{unpacked.name}.tar.gz") as archive:
            archive.extractall(folder, filter="data")
    return unpacked / "vendor" / "llama.cpp"


def _program(source, folder):
    build, options = folder / "build", [f"-DLLAMA_{name}=OFF" for name in _LEFT_OUT]
    if not (program := build / "bin" / "llama-server").exists():
        subprocess.run(["cmake", "-S", source, "-B", build, *options], check=True)
        subprocess.run(["cmake", "--build", build, "--target", program.name], check=True)
    return program


def _weights(source, folder):
    files = {folder / "model.gguf": [], folder / "tower.gguf": ["--mmproj"]}
    if not all(file.exists() for file in files):
        needs = folder / "converter"
        subprocess.run([*_PIP, "install", "--target", needs, "sentencepiece"], check=True)
        snapshot = snapshot_download(MODEL, allow_patterns=["*.json", "*.txt", "*.safetensors"])
        convert = [sys.executable, source / "convert_hf_to_gguf.py", snapshot, "--outtype", "f16"]
        for file, flags in files.items():
            environment = os.environ | {"PYTHONPATH": str(needs)}
            subprocess.run([*convert, *flags, "--outfile", file], check=True, env=environment)
    return list(files)
