"""Fixtures for tests that need the package installed in the running Python, as scripts/test arranges."""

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
