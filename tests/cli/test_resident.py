import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from reeltext.cli import resident

ON_A_GPU = """
import socket, sys, types
from reeltext.cli import resident
sys.modules[resident._HARDWARE] = types.SimpleNamespace(holds_accelerator=lambda: True)
resident.ask_here = lambda job: {"found": "the first process", "stays": True}
resident._serve(socket.socket(fileno=int(sys.argv[1])), "same", 60)
"""


@pytest.mark.slow
def test_a_process_that_used_a_gpu_gives_way_to_a_fresh_one_at_the_same_address(tmp_path):
    job = {"identity": "same", "folder": str(tmp_path), "seconds": 60}
    job |= {"study": "nowhere", "create": False}
    with tempfile.TemporaryDirectory() as folder, Path(os.devnull).open("w") as stderr:
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(address := Path(folder, "socket")))
            listener.listen()
            command = [sys.executable, "-c", ON_A_GPU, str(listener.fileno())]
            process = subprocess.Popen(command, pass_fds=[listener.fileno()])
        with process:
            try:
                first, second = (resident._exchange(address, job, stderr.fileno()) for _ in "12")
            finally:
                process.kill()
    assert first["found"] == "the first process"
    assert "nowhere" in second["error"]
