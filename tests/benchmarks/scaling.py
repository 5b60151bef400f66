"""Measures how much longer a function ten times the size takes to compile, and an input ten times the size to run.

python tests/benchmarks/scaling.py target/release/jitpad
"""

import argparse
import re
import subprocess

MILLISECONDS = {"s": 1e3, "ms": 1.0, "µs": 1e-3, "ns": 1e-6}
# Each snippet is repeated in one function, with `{k}` replaced by the repetition's number.
PIECES = {
    "arithmetic": "    x = x * 0.5 + a[{k} % 8]\n",
    "branches": "    if x > {k}:\n        x -= a[{k} % 8]\n    else:\n        x += 1.5\n",
    "loops": "    for i in range(1, n):\n        a[i] = a[i - 1] * 0.5 + {k}\n",
    "lists": "    items = [x, {k}.0]\n    items.append(x)\n    x = items[n % 3]\n",
    "array expressions": "    a[1:] = a[:-1] * 0.5 + {k}\n",
}
WORK = {
    "a loop": "total = 0.0\n    for i in range(n):\n        total += i % 7 * 0.5\n    return total",
    "a list": "items = [i * 2 for i in range(n)]\n    return sum(items)",
    "a dict": "table = {}\n    for i in range(n):\n        table[i * 7] = i\n    return len(table)",
    "strings": "return len(','.join([str(i) for i in range(n)]).split(','))",
    "arrays": "a = np.arange(n) * 0.5\n    return (np.exp(-a) + a).sum()",
}


def least(jitpad: str, cells: str, figure: str) -> float:
    """The milliseconds printed after the last occurrence of the word `figure`, as the best of three processes."""
    runs = (subprocess.run([jitpad], input=cells, capture_output=True, check=True, encoding="utf-8") for _ in range(3))
    found = (re.findall(rf"{figure} ([\d.]+) (\w+)", run.stdout + run.stderr)[-1] for run in runs)
    return min(float(amount) * MILLISECONDS[unit] for amount, unit in found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jitpad")
    jitpad = parser.parse_args().jitpad

    def compiling(piece: str, count: int) -> float:
        head = "def f(a, n):\n    x = 0.0\n"
        warm, body = ("".join(piece.format(k=k) for k in range(repeats)) for repeats in (1, count))
        cells = [f"import numpy as np\n{head}{warm}", "f(np.ones(8), 8)", f"{head}{body}    return x\n"]
        return least(jitpad, "\n".join([*cells, ":time f(np.ones(8), 8)\n"]), "compile")

    def running(work: str, size: int) -> float:
        return least(jitpad, f"import numpy as np\ndef f(n):\n    {work}\n\n:timeit -n 6 f({size})\n", "best")

    for name, piece in PIECES.items():
        small, large = compiling(piece, 100), compiling(piece, 1000)
        print(f"compiling 100 and 1,000 {name}: {small:.1f} and {large:.1f} ms, {large / small:.1f} times")
    for name, work in WORK.items():
        small, large = running(work, 500_000), running(work, 5_000_000)
        print(f"{name} of 0.5 and 5 million: {small:.1f} and {large:.1f} ms, {large / small:.1f} times")


if __name__ == "__main__":
    main()
