"""Measures memory and time over many cells that redefine, fail and allocate.

python tests/benchmarks/long_session.py target/release/jitpad
"""

import argparse
import os
import subprocess
from pathlib import Path

# `{n}` is the iteration number, so that no two cells are alike. The last cell is hot enough for LLVM.
CELLS = [
    "def step(x):\n    return x * {n} + 0.5\n",
    "a = np.arange(1000.0 + {n}) * step(2)",
    "a[{n} + 1000]",
    "words = {{f'w{{i}}': [i, {n}] for i in range(100)}}",
    "def make(k):\n    return lambda x: (x + k + {n}, 'text {n}')\n",
    "made = [make(i)(1.5) for i in range(3)]",
    "grown = []",
    "for i in range(50):\n    grown.append(step(i) / (40 - i))\n",
    "changing = 'name {n}' + missing_{n} if {n} % 2 else ({n}, 2.5)",
    "def spin(count):\n    s = 0\n    for i in range(count):\n        s = (s * 31 + {n}) % 1009\n    return s\n",
    "total = spin(3_000_000 if {n} % 10 == 0 else 10)",
]
STRETCH = 1000


def resident_mebibytes(pid: int) -> float:
    [line] = [line for line in Path(f"/proc/{pid}/status").read_text().splitlines() if line.startswith("VmRSS")]
    return int(line.split()[1]) / 1024


def processor_milliseconds(pid: int) -> float:
    """The process's CPU time, which unlike wall time hardly depends on the machine's load."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return 1000 * (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--cells", type=int, default=10_000)
    arguments, pipe, spent = parser.parse_args(), subprocess.PIPE, 0.0
    with subprocess.Popen([arguments.binary], stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True) as process:
        assert process.stdin and process.stdout
        print("import numpy as np", file=process.stdin)
        for count in range(1, arguments.cells + 1):
            iteration, which = divmod(count - 1, len(CELLS))
            print(CELLS[which].format(n=iteration), file=process.stdin)
            # Reading now and then keeps the pipes from filling up.
            if count % 50 == 0:
                print("print('done')", file=process.stdin, flush=True)
                shown = "".join(iter(process.stdout.readline, "done\n"))
                assert "InternalError" not in shown and "UnsupportedError" not in shown, shown
            if count % STRETCH == 0:
                before, spent = spent, processor_milliseconds(process.pid)
                each, memory = (spent - before) / STRETCH, resident_mebibytes(process.pid)
                print(f"{count:6} cells: {memory:6.1f} MiB resident, {each:.2f} ms of the processor each", flush=True)


if __name__ == "__main__":
    main()
