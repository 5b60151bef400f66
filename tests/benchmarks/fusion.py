"""Measures the memory that a fused sum takes, and the time to compile a line of slice arithmetic.

python tests/benchmarks/fusion.py target/release/jitpad
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile

ARRAYS = """import numpy as np
n = 50_000_000
a, b, c = np.full(n, 0.5), np.full(n, 3.0), np.full(n, 0.25)
"""
SUM = "(a * b + c).sum()"
GRIDS = """import numpy as np
u, v = np.zeros(100), np.zeros(100)
a, b = np.zeros((100, 100)), np.zeros((100, 100))
"""
LINES = [
    "v[1:-1] = u[1:-1] + 0.1 * (u[2:] - 2 * u[1:-1] + u[:-2])",
    "b[1:-1, 1:-1] = 0.25 * (a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:])",
]
MILLISECONDS = {"s": 1e3, "ms": 1.0, "µs": 1e-3, "ns": 1e-6}


def run(jitpad: str, cells: str) -> tuple[str, float]:
    """Runs the cells in a new process. Returns its output and its peak memory in MiB."""
    with tempfile.TemporaryFile("w+") as source:
        source.write(cells)
        source.seek(0)
        with subprocess.Popen([jitpad], stdin=source, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout is not None
            printed = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"jitpad failed on:\n{cells}")
    return printed, usage.ru_maxrss / 1024


def compile_time(jitpad: str, cells: str) -> float:
    """The milliseconds that the last `:time` spent compiling."""
    number, unit = re.findall(r"compil\w*\W+([\d.]+) ?(\w+)", run(jitpad, cells)[0])[-1]
    return float(number) * MILLISECONDS[unit]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jitpad")
    jitpad = parser.parse_args().jitpad

    (_, before), (printed, after) = run(jitpad, ARRAYS), run(jitpad, f"{ARRAYS}:time {SUM}\n")
    print(f"{SUM} on arrays of 381 MiB each raises peak memory by {after - before:.1f} MiB\n{printed}")
    for line in LINES:
        first = statistics.median(compile_time(jitpad, f"{GRIDS}:time {line}\n") for _ in range(9))
        again = statistics.median(compile_time(jitpad, f"{GRIDS}{line}\n:time {line}\n") for _ in range(9))
        print(f"{line}\n    compiles in {first:.1f} ms as a session's first arithmetic, and then in {again:.1f} ms")


if __name__ == "__main__":
    main()
