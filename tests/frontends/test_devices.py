"""Tests of CUDA kernels that depend on the process's environment: the driver, libdevice and signals."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from cells import TIMEOUT

PROGRAMS = Path(__file__).parents[1] / "programs"


def run(jitpad: Path, program: str, *flags: str, **environment: str) -> subprocess.CompletedProcess[str]:
    command = [str(jitpad), "run", *flags, str(PROGRAMS / f"{program}.py")]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=TIMEOUT)


def answer(program: str) -> str:
    return (PROGRAMS / f"{program}.out").read_text("utf-8")


@pytest.fixture
def mock_driver(jitpad: Path, tmp_path: Path) -> dict[str, str]:
    """Environment variables that select the mock CUDA driver in `engine/emulator/tests/libcuda`."""
    (tmp_path / "libcuda.so").symlink_to((jitpad.parent / "examples" / "libemulated_cuda.so").resolve(strict=True))
    return {"LD_LIBRARY_PATH": str(tmp_path)}


@pytest.mark.parametrize("program", ["cuda/math_functions", "cuda/complex_numbers", "cuda/everyday_forms"])
def test_the_emulator_does_without_libdevice(jitpad: Path, program: str) -> None:
    assert run(jitpad, program, "--device", "emulator", JITPAD_LIBDEVICE="none").stdout == answer(program)


@pytest.mark.parametrize("program", ["cuda/streams_events", "cuda/kernel_print", "portable/prange_in_order"])
def test_a_program_runs_through_the_driver(jitpad: Path, mock_driver: dict[str, str], program: str) -> None:
    target = "cuda" if program.startswith("portable") else "cpu"
    assert run(jitpad, program, "--device", "cuda:1", "--target", target, **mock_driver).stdout == answer(program)


def test_a_card_reports_the_line_of_a_failing_thread(jitpad: Path, mock_driver: dict[str, str]) -> None:
    failed = run(jitpad, "cuda-faults/missing_guard", "--device", "cuda:0", **mock_driver)
    assert failed.returncode == 1
    assert all(line in failed.stderr for line in (PROGRAMS / "cuda-faults/missing_guard.err").read_text().splitlines())


def test_a_card_says_where_to_get_libdevice(jitpad: Path, mock_driver: dict[str, str]) -> None:
    failed = run(jitpad, "cuda/math_functions", "--device", "cuda:0", JITPAD_LIBDEVICE="none", **mock_driver)
    assert "pip install nvidia-cuda-nvcc-cu12" in failed.stderr


@pytest.mark.parametrize("sanitize", ["on", "off"])
def test_an_endless_kernel_is_interrupted_and_the_device_lives_on(jitpad: Path, sanitize: str) -> None:
    cells = """import sys
import numpy as np
from numba import cuda
@cuda.jit
def spin(x):
    while x[0] > 0:
        cuda.syncthreads()

one = cuda.to_device(np.ones(1))
if True:
    print("launching", file=sys.stderr)
    spin[100000, 256](one)

spin[2, 2](np.zeros(1))
print(one.copy_to_host())
"""
    command = [str(jitpad), "--device", "emulator", "--sanitize", sanitize]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as prompt:
        assert prompt.stdin and prompt.stderr
        prompt.stdin.write(cells)
        prompt.stdin.flush()
        assert prompt.stderr.readline() == "launching\n"
        prompt.send_signal(signal.SIGINT)
        try:
            printed, errors = prompt.communicate(timeout=TIMEOUT)
        finally:
            prompt.kill()
    assert (printed, errors.splitlines()[-1]) == ("[1.]\n", "KeyboardInterrupt")
