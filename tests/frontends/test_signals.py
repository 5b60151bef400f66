"""Tests of SIGINT when the REPL reads from a pipe."""

import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from cells import TIMEOUT


@pytest.fixture
def repl(jitpad: Path) -> Iterator[subprocess.Popen[str]]:
    pipe = subprocess.PIPE
    with subprocess.Popen([jitpad], stdin=pipe, stdout=pipe, stderr=pipe, text=True, bufsize=1) as process:
        yield process
        process.kill()


def test_it_stops_only_the_running_cell(repl: subprocess.Popen[str]) -> None:
    # The loop's printing fills the output buffer, so the first line shows that it has started.
    repl.stdin.write("x = 7\nwhile True:\n    print('y')\n\n")
    assert repl.stdout.readline() == "y\n"
    repl.send_signal(signal.SIGINT)
    printed, errors = repl.communicate("x\n", timeout=TIMEOUT)
    assert printed.endswith("7\n")
    assert errors.endswith("KeyboardInterrupt\n")
    assert repl.returncode == 1
