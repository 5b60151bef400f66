#!/usr/bin/env python3
"""Measures how long jitpad compiles each program of a folder in all, and what reading the prelude adds to start-up.

    tests/benchmarks/compile_time.py target/release/jitpad [tests/programs/core]

Each figure is the least of several fresh processes, as `:time` reports it. The status is 1 if one is over its budget.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

PROGRAM_BUDGET_MS = 150.0
PRELUDE_BUDGET_MS = 3.0
MILLISECONDS = {"ns": 1e-6, "µs": 1e-3, "us": 1e-3, "ms": 1.0, "s": 1e3}


def compile_ms(jitpad: Path, folder: Path, code: str, runs: int) -> float:
    def once() -> float:
        done = subprocess.run(
            [jitpad], input=f":time {code}\n", cwd=folder, check=True, capture_output=True, encoding="utf-8"
        )
        amount, unit = re.findall(r"compile ([\d.]+) ?(\w+),", done.stdout + done.stderr)[-1]
        return float(amount) * MILLISECONDS[unit]

    return min(once() for _ in range(runs))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jitpad", type=Path)
    parser.add_argument("folder", type=Path, nargs="?", default=Path(__file__).parents[1] / "programs" / "core")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()

    # Naming builtins loads the prelude without generating code. Importing a program compiles and runs all of it.
    cases = [("(prelude)", "_ = print, len, range", PRELUDE_BUDGET_MS)]
    cases += [(path.stem, f"import {path.stem}", PROGRAM_BUDGET_MS) for path in sorted(options.folder.glob("*.py"))]
    missed = 0
    for name, code, budget in cases:
        spent = compile_ms(options.jitpad.resolve(), options.folder, code, options.runs)
        missed += spent >= budget
        print(f"{name:<24}{spent:8.1f} ms{f'  over {budget:.0f} ms' if spent >= budget else ''}")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
