"""Tests of CUDA kernels that depend on the process's environment: the driver, libdevice and signals."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from cells import TIMEOUT

PROGRAMS = Path(__file__).parents[1] / "programs"
DEVICE_PROGRAMS = sorted(
    f"{folder}/{path.stem}" for folder in ("cuda", "portable") for path in (PROGRAMS / folder).glob("*.out")
)


def run(jitpad: Path, program: str, *flags: str, **environment: str) -> subprocess.CompletedProcess[str]:
    command = [str(jitpad), "run", *flags, str(PROGRAMS / f"{program}.py")]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=TIMEOUT)


def answer(program: str) -> str:
    return (PROGRAMS / f"{program}.out").read_text("utf-8")


@pytest.fixture
def mock_driver(jitpad: Path, tmp_path: Path) -> dict[str, str]:
    """Environment variables that select the mock CUDA driver in `engine/emulator/tests/libcuda`."""
    (tmp_path / "libcuda.so.1").symlink_to((jitpad.parent / "examples" / "libemulated_cuda.so").resolve(strict=True))
    return {"LD_LIBRARY_PATH": str(tmp_path)}


@pytest.mark.parametrize("program", ["cuda/math_functions", "cuda/complex_numbers", "cuda/everyday_forms"])
def test_the_emulator_does_without_libdevice(jitpad: Path, program: str) -> None:
    assert run(jitpad, program, "--device", "emulator", JITPAD_LIBDEVICE="none").stdout == answer(program)


def run_cells(jitpad: Path, cells: str, **environment: str) -> subprocess.CompletedProcess[str]:
    cells = f"import numpy as np\nfrom numba import cuda\n{cells}"
    options = {"env": os.environ | environment, "capture_output": True, "text": True, "timeout": TIMEOUT}
    return subprocess.run([str(jitpad)], input=cells, **options)


@pytest.mark.parametrize("program", DEVICE_PROGRAMS)
def test_a_program_runs_through_the_driver(jitpad: Path, mock_driver: dict[str, str], program: str) -> None:
    target = "cuda" if program.startswith("portable") else "cpu"
    assert run(jitpad, program, "--device", "cuda:1", "--target", target, **mock_driver).stdout == answer(program)


def test_recursion_stops_before_the_stack_ends(jitpad: Path, mock_driver: dict[str, str]) -> None:
    assert "RecursionError" in run(jitpad, "cuda-faults/endless_recursion", "--device", "cuda:0", **mock_driver).stderr


def test_a_broken_driver_is_reported(jitpad: Path, mock_driver: dict[str, str]) -> None:
    cells = "cuda.to_device(np.ones(2))\n:device emulator\nprint(cuda.to_device(np.ones(2)).copy_to_host())\n"
    ran = run_cells(jitpad, cells, FAKE_CUDA_FAIL="cuInit=803", **mock_driver)
    assert "803" in ran.stderr and ":device emulator" in ran.stderr
    assert ran.stdout.endswith("[1. 1.]\n")


@pytest.mark.parametrize("failure", ["cuLaunchKernel=721", "cuModuleGetFunction=226", "cuModuleLoadDataEx=916"])
def test_any_status_of_the_driver_is_an_error(jitpad: Path, mock_driver: dict[str, str], failure: str) -> None:
    failed = run(jitpad, "cuda/vector_add", "--device", "cuda:0", FAKE_CUDA_FAIL=failure, **mock_driver)
    assert failed.returncode == 1
    assert "CudaError" in failed.stderr and failure.partition("=")[2] in failed.stderr


def test_only_the_chosen_card_gets_a_context(jitpad: Path, mock_driver: dict[str, str], tmp_path: Path) -> None:
    cells = "with cuda.gpus[3]:\n    print(len(cuda.list_devices()), cuda.to_device(np.ones(2)).copy_to_host())\n"
    log = tmp_path / "calls"
    cards = {"FAKE_CUDA_GPUS": "4", "FAKE_CUDA_UNAVAILABLE": "0", "FAKE_CUDA_LOG": str(log)}
    assert run_cells(jitpad, cells, **cards, **mock_driver).stdout == "5 [1. 1.]\n"
    assert log.read_text().split().count("cuDevicePrimaryCtxRetain") == 1


def test_freeing_an_array_waits_for_no_stream(jitpad: Path, mock_driver: dict[str, str], tmp_path: Path) -> None:
    cells = """@cuda.jit
def double(a):
    a[cuda.grid(1)] *= 2

def pipeline(data, streams):
    for row in range(len(data)):
        chunk = cuda.to_device(data[row], stream=streams[row % 2])
        double[1, 8, streams[row % 2]](chunk)
        chunk.copy_to_host(data[row], stream=streams[row % 2])
    cuda.synchronize()

data = cuda.pinned_array((40, 8))
data[:] = 1
pipeline(data, [cuda.stream(), cuda.stream()])
print(data.sum())
"""
    log = tmp_path / "calls"
    assert run_cells(jitpad, cells, FAKE_CUDA_LOG=str(log), **mock_driver).stdout == "640.0\n"
    between_launches = log.read_text().split("cuLaunchKernel")[1:-1]
    assert len(between_launches) == 39
    assert not any("Synchronize" in calls or "cuMemFree" in calls for calls in between_launches)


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
        cuda.atomic.add(x, 1, 1)
        cuda.syncthreads()

one = cuda.to_device(np.ones(2))
if True:
    print("launching", file=sys.stderr)
    spin[100000, 256](one)

spin[2, 2](np.zeros(2))
print(one.copy_to_host()[:1])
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
