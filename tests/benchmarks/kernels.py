#!/usr/bin/env python3
"""Measures what `race` does not of kernels. The status is 1 if a figure misses its goal.

    tests/benchmarks/kernels.py target/release/jitpad                  # the time from source to PTX
    tests/benchmarks/kernels.py target/release/jitpad --card cuda:0    # the cost of a launch, and saxpy's bandwidth

With a card, numba-cuda is measured too if this Python has it.
"""

import argparse
import importlib.util
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from compile_time import MILLISECONDS

SETUP = """import math
import numpy as np
from numba import cuda
x, y = cuda.to_device(np.ones(32, np.float32)), cuda.to_device(np.ones(32, np.float32))
"""
KERNEL = """@cuda.jit
def kernel(a, x, y):
    i = cuda.grid(1)
    if i < y.size:
        y[i] = {}

"""
# Each kernel's formula, and its budget in milliseconds.
COMPILED = {"plain": ("a * x[i] + y[i]", 30.0), "libdevice": ("a * math.exp(x[i]) + math.sin(y[i])", 60.0)}

# This program runs under both jitpad and Python. It prints the seconds per launch, and the bytes per second of a copy
# and of saxpy.
ON_CARD = """
import sys
import time

def best(work):
    times = []
    for _ in range(6):
        cuda.synchronize()
        began = time.perf_counter()
        work()
        cuda.synchronize()
        times.append(time.perf_counter() - began)
    return min(times[1:])

count, launches = int(sys.argv[1]), int(sys.argv[2])
a = np.float32(2)
long_x, long_y = cuda.to_device(np.ones(count, np.float32)), cuda.to_device(np.ones(count, np.float32))

def launch():
    for _ in range(launches):
        kernel[1, 32](a, x, y)

def copy():
    for _ in range(10):
        long_y.copy_to_device(long_x)

def saxpy():
    for _ in range(10):
        kernel[(count + 255) // 256, 256](a, long_x, long_y)

print(best(launch) / launches, 80 * count / best(copy), 120 * count / best(saxpy))
"""


def report(name: str, figure: str, goal: str = "", holds: bool = True) -> bool:
    print(f"{name:<44}{figure:>14}   {goal}{'' if holds else ': missed'}")
    return holds


def compile_ms(jitpad: Path, formula: str) -> list[float]:
    """The compile times of a process's first kernel, which initialises LLVM's backend, and of its redefinition."""
    cell = KERNEL.format(formula) + ":time kernel[1, 32](np.float32(2), x, y)\n"
    command = [str(jitpad), "--device", "emulator", "--sanitize", "off"]
    done = subprocess.run(
        command, input=SETUP + 2 * cell + ":ir kernel ptx\n", check=True, capture_output=True, text=True
    )
    if "__nv_exp" in done.stdout and ".extern .func" in done.stdout:
        sys.exit("libdevice was not found; activate an environment with nvidia-cuda-nvcc-cu12")
    found = re.findall(r"compile ([\d.]+) ?(\w+),", done.stdout + done.stderr)
    return [float(amount) * MILLISECONDS[unit] for amount, unit in found]


def compiling(options: argparse.Namespace) -> list[bool]:
    results = []
    for name, (formula, budget) in COMPILED.items():
        first, later = map(min, zip(*(compile_ms(options.jitpad, formula) for _ in range(options.runs)), strict=True))
        for which, spent in [("first in a process", first), ("later", later)]:
            results.append(
                report(f"source to PTX, {name}, {which}", f"{spent:.1f} ms", f"under {budget:.0f}", spent < budget)
            )
    return results


def on_card(options: argparse.Namespace) -> list[bool]:
    with tempfile.NamedTemporaryFile("w", suffix=".py") as program:
        program.write(SETUP + KERNEL.format(COMPILED["plain"][0]) + ON_CARD)
        program.flush()

        def measure(*command: str) -> list[float]:
            whole = [*command, program.name, str(options.elements), str(options.launches)]
            return [float(word) for word in subprocess.check_output(whole, text=True).split()]

        launch, copy, saxpy = measure(str(options.jitpad), "run", "--device", options.card)
        results = [
            report("copy", f"{copy / 1e9:.1f} GB/s"),
            report("saxpy", f"{saxpy / 1e9:.1f} GB/s", "90% of the copy's", saxpy >= 0.9 * copy),
        ]
        if importlib.util.find_spec("numba_cuda") is None:
            return [*results, report("launch", f"{launch * 1e6:.1f} µs", "numba-cuda is not installed to compare with")]
        peer_launch, _, peer_saxpy = measure(sys.executable, "-W", "ignore")
        report("saxpy, numba-cuda", f"{peer_saxpy / 1e9:.1f} GB/s")
        report("launch, numba-cuda", f"{peer_launch * 1e6:.1f} µs")
        return [*results, report("launch", f"{launch * 1e6:.1f} µs", "a quarter of that", 4 * launch <= peer_launch)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jitpad", type=lambda path: Path(path).resolve())
    parser.add_argument("--card", metavar="cuda:N")
    parser.add_argument("--runs", type=int, default=5, help="fresh processes for each compile time")
    parser.add_argument("--elements", type=int, default=1 << 27, help="of the arrays that are streamed on a card")
    parser.add_argument("--launches", type=int, default=10_000)
    options = parser.parse_args()
    return int(not all(on_card(options) if options.card else compiling(options)))


if __name__ == "__main__":
    sys.exit(main())
