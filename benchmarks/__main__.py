"""`python -m benchmarks NAME`, from the repository's root."""

import sys

from benchmarks.commands import app
from reeltext.cli.failures import run_and_exit
from reeltext.cli.main import set_library_defaults

set_library_defaults()
run_and_exit(app, sys.argv[1:] or ["--help"])
