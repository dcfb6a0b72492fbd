"""Windows, simulated: its name, and none of the modules that it lacks."""

import subprocess
import sys

import pytest

AS_WINDOWS = "import runpy, sys; sys.platform = 'win32'; sys.modules['fcntl'] = None\n"


def errors_of(program):
    done = subprocess.run(
        [sys.executable, "-c", AS_WINDOWS + program], capture_output=True, text=True, check=False
    )
    assert done.returncode == 1
    return done.stderr.splitlines()


def test_a_command_ends_in_one_line_that_names_wsl():
    (line,) = errors_of("runpy.run_module('reeltext')")
    assert "WSL" in line


@pytest.mark.parametrize("call", ["Study()", "load('adapter')"])
def test_the_api_names_it_too(call):
    assert "WSL" in errors_of(f"import reeltext; reeltext.{call}")[-1]
