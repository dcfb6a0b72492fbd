"""The command line. Commands import what they need when they run, to keep --help quick."""

import sys

from reeltext.errors import NEEDS_WSL

if sys.platform == "win32":  # Before any module that needs POSIX is imported.
    sys.exit(f"error: {NEEDS_WSL}")
