"""Sets the race's programs beside C, CPython and themselves without decorators, and weighs the processes.

python tests/benchmarks/rivals.py target/release/jitpad tests/benchmarks/cpu

Times are the best of four runs of the large size, but CPython gets one. Memory is the peak for the small size.
"""

import argparse
import ctypes
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

IMPORTS = "import math\nimport time\nimport numpy as np\n"
DECORATORS = "from numba import njit, prange\n"
TIMING = """
data = setup({size})
times = []
for _ in range({runs}):
    began = time.perf_counter()
    answer = run(data)
    times.append(time.perf_counter() - began)
print(min(times), float(answer))
"""
TIMEOUT = 10
# Fused multiply-adds would change the checksums.
GCC = ["gcc", "-O3", "-march=native", "-ffp-contract=off", "-shared", "-fPIC"]


def execute(command: list[str], source: str, size: int, runs: int) -> tuple[float, float, float]:
    """The best time in seconds, the checksum, and the peak memory in MiB. A timeout gives an infinite time."""
    with tempfile.NamedTemporaryFile("w", suffix=".py") as program:
        program.write(IMPORTS + source + TIMING.format(size=size, runs=runs))
        program.flush()
        with subprocess.Popen([*command, program.name], stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout is not None
            printed = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
    if command[0] == "timeout" and os.waitstatus_to_exitcode(status) == 124:
        return math.inf, math.nan, math.nan
    seconds, checksum = map(float, printed.split())
    return seconds, checksum, usage.ru_maxrss / 1024


def in_c(file: Path, size: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*GCC, file, "-o", f"{folder}/program.so", "-lm"], check=True)
        library = ctypes.CDLL(f"{folder}/program.so")
    library.run.restype = ctypes.c_double
    library.setup(ctypes.c_long(size))

    def timed() -> tuple[float, float]:
        began, checksum = time.perf_counter(), library.run()
        return time.perf_counter() - began, checksum

    return min(timed() for _ in range(4))


def compare(jitpad: str, program: Path) -> dict[str, float]:
    source = program.read_text("utf-8")
    small, large = (int(re.findall(rf"{size}=(\d+)", source)[0]) for size in ("small", "large"))
    decorated, plain = DECORATORS + source, re.sub(r"(?m)^@njit.*\n", "", source).replace("prange", "range")
    results = {
        "jitpad": execute([jitpad, "run"], decorated, large, 4)[:2],
        "undecorated": execute([jitpad, "run"], plain, large, 4)[:2],
        "CPython": execute(["timeout", str(TIMEOUT), sys.executable], plain, large, 1)[:2],
    }
    if (file := program.parents[1] / "c" / f"{program.stem}.c").exists():
        results["C"] = in_c(file, large)
    for name, (seconds, checksum) in results.items():
        if seconds < math.inf and not math.isclose(checksum, results["jitpad"][1], rel_tol=1e-9):
            raise SystemExit(f"{program.stem}: {name} gives {checksum}, and jitpad {results['jitpad'][1]}")
    memory = {"jitpad MiB": [jitpad, "run"], "Numba MiB": [sys.executable]}
    peaks = {name: execute(command, decorated, small, 1)[2] for name, command in memory.items()}
    return {name: seconds * 1e3 for name, (seconds, _) in results.items()} | peaks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jitpad")
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    columns, rows = ["jitpad", "C", "undecorated", "CPython", "jitpad MiB", "Numba MiB"], []
    print(f"{'':18}" + "".join(f"{column:>13}" for column in columns))
    for program in sorted(options.folder.glob("*.py")):
        rows.append(row := compare(options.jitpad, program))
        cells = (f"{row[name]:.1f}".replace("inf", f">{TIMEOUT}000") if name in row else "" for name in columns)
        print(f"{program.stem:18}" + "".join(f"{cell:>13}" for cell in cells), flush=True)
    for above, below in [("jitpad", "C"), ("undecorated", "jitpad"), ("jitpad MiB", "Numba MiB")]:
        if ratios := [row[above] / row[below] for row in rows if below in row]:
            print(
                f"{above} over {below}: {geometric_mean(ratios):.2f} in the geometric mean, {max(ratios):.2f} at most"
            )


if __name__ == "__main__":
    main()
