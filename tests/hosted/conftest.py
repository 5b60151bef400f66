"""These tests need the package installed in the Python that runs them, as scripts/test has it."""

import subprocess
import sys

import pytest


@pytest.fixture
def run(tmp_path):
    """Runs the `jitpad` command in an empty folder."""

    def run(*arguments, text=""):
        command = [sys.executable, "-m", "jitpad", *map(str, arguments)]
        return subprocess.run(command, input=text, capture_output=True, text=True, cwd=tmp_path, timeout=120)

    return run
