"""Generates loop nests that are long enough to be interchanged, speculated and shared between threads.

python tests/fuzz/nests.py target/release/jitpad --count 500

The grammar's arrays are too small for either. Each nest is called with separate, overlapping and too short arrays, and
must leave what CPython leaves, whether or not it raises.
"""

import argparse
import random
import subprocess
import sys

PROLOGUE = """
import math
import numpy as np

def filled(rows, columns, seed):
    return (np.arange(rows * columns) * seed % 101 / 7 - 5).reshape(rows, columns)

def digest(a):
    return int((np.nan_to_num(a.copy()).view(np.int64).ravel() % 1000003 * np.arange(a.size)).sum())

def check(nest, a, b, c, n):
    try:
        print(nest(a, b, c, n), end=" ")
    except (IndexError, ArithmeticError, ValueError) as error:
        print(error, end=" ")
    print(digest(a), digest(b), digest(c))

def check_all(nest, n):
    a, b, c = filled(n, n, 3), filled(n, n, 5), filled(n, n, 11)
    check(nest, a, b, c, n)
    check(nest, a, b, a, n)
    check(nest, a, b, b, n)
    check(nest, filled(n * 2 // 3, n, 3), filled(n, n, 5), filled(n, n, 11), n)
    check(nest, filled(n, n, 3), filled(n, n - 2, 5), filled(n, n, 11), n)
    check(nest, filled(n, n, 3), filled(n - 1, n, 5), filled(n, n, 11), n)
    check(nest, filled(n, n, 3), filled(n, n, 5), filled(n // 2, n, 11), n)
    wide = filled(n + 1, 2 * n, 7)
    check(nest, wide[:n, :n], wide[1:, n:], wide[1:, :n], n)
    check(nest, wide[:n, :n], filled(n, 2 * n, 5)[:, ::2], wide[:n, n:][::-1], n)
"""
TERMS = [
    "a[i, k] * b[k, j]",
    "a[i, k] * b[k, j]",
    "b[k, j] - a[k, j]",
    "b[k - 1, j] * a[i, k - i]",
    "b[k, j] * a[j, k]",
    "b[k, j] * c[i, k]",
    "b[k, j] * (n // (i + j + k - 2 * n + 9))",
    "b[k, j] * (i - j)",
    "abs(b[k, j - 1])",
]
CELLS = ["c[i, j]"] * 2 + ["c[j, i]", "c[i - 1, j]", "c[-i, j]", "c[0, j]", "c[i, j - 1]", "c[i // 2, j]", "c[i][j]"]
RANGES = ["n", "n", "n", "1, n", "n - 1", "2, n + 1", "-3, n - 3"]


def nest(choose: random.Random, number: int) -> str:
    cell, term = choose.choice(CELLS), choose.choice(TERMS)
    before, inner, after = choose.choice(
        [
            ("pass", f"{cell} += {term}", "pass"),
            (f"{cell} = 1.5", f"{cell} -= {term}", f"{cell} *= 0.5"),
            ("s = 0.0", f"s += {term}", f"{cell} = s"),
            (f"s = {cell}", f"s = s * 0.5 + {term}", f"{cell} = s + {choose.choice(CELLS)}"),
            ("s, t = 0.0, b[0, j]", f"s += {term}; t = max(t, b[k, j])", f"{cell} = s - t"),
            ("s = 0.0", f"s += {term}", "total += s"),
            ("s = 0.0", f"s += {term}", f"{cell} = s; bits ^= int(s) % 1024"),
            ("s = 0.0", f"s += {term}", f"{cell} = s; a[i, j] = 1.0"),
            ("pass", f"c[i, k] += {term} * 0.01", "pass"),
            ("pass", f"c[i, k] = {term} / (float(a[j, k]) + 1 + (i + j < n))", "pass"),
            ("s = 0.0", f"c[k, j] = s; s += math.sqrt({term} + 60 - i); a[i, k - 1] = 2.0", "total += s"),
        ]
    )
    outer, middle, innermost = [choose.choice(RANGES) for _ in range(3)]
    return f"""
def nest{number}(a, b, c, n):
    total, bits = 0.0, 0
    for i in range({outer}):
        for j in range({middle if choose.random() < 0.85 else "i"}):
            {before}
            for k in range({innermost}):
                {inner}
            {after}
    return float(total), bits

check_all(nest{number}, {choose.randint(20, 36)})
"""


def differences(jitpad: list[str], programs: list[str]) -> list[str]:
    """A report for each program that does not print what it does in CPython."""
    source = PROLOGUE + "print('=')\n".join(programs)
    commands = [[sys.executable, "-W", "ignore"], jitpad]
    runs = [subprocess.run([*command, "-c", source], capture_output=True, text=True) for command in commands]
    if failed := [run.stderr for run in runs if run.returncode]:
        return failed
    outputs = zip(programs, *[run.stdout.split("=\n") for run in runs], strict=True)
    return [f"{program}--- CPython\n{theirs}--- jitpad\n{ours}" for program, theirs, ours in outputs if theirs != ours]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jitpad")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--backend", default="auto")
    args = parser.parse_args()
    choose = random.Random(args.seed)
    programs = [nest(choose, number) for number in range(args.count)]
    batches = [programs[start : start + 20] for start in range(0, args.count, 20)]
    reports = [it for batch in batches for it in differences([args.jitpad, "--backend", args.backend], batch)]
    print(*reports, f"{len(reports)} of {args.count} nests differ", sep="\n")
    return 1 if reports else 0


if __name__ == "__main__":
    sys.exit(main())
