"""Times hot loops with and without `:profile`, in turns, in one session of the given jitpad command."""

import re
import subprocess
import sys

ROUNDS = 9
SETUP = """
import math, time
import numpy as np
def timed(work):
    began = time.perf_counter()
    work()
    print("seconds", time.perf_counter() - began)

def integers():
    steps = 0
    for start in range(1, 700_000):
        while start != 1:
            start = 3 * start + 1 if start & 1 else start >> 1
            steps += 1
    return steps

values = np.arange(4096.0)
def vectors():
    for _ in range(100_000):
        for i in range(len(values)):
            values[i] = values[i] * 0.5 + 1.0

def math_calls():
    return sum(math.sin(i) for i in range(10_000_000))

def allocations():
    counts = {}
    for i in range(4_000_000):
        counts[i % 1000] = len(str(i))
    return counts

"""
LOOPS = ("integers", "vectors", "math_calls", "allocations")


def main() -> None:
    print(f"{'best of ' + str(ROUNDS):14}{'plain':>10}{'profiled':>10}{'ratio':>8}")
    for loop in LOOPS:
        cells = SETUP + f"timed({loop})\n:profile timed({loop})\n" * ROUNDS
        shown = subprocess.run(sys.argv[1:], input=cells, capture_output=True, text=True, check=True).stdout
        times = [float(it) for it in re.findall(r"(?m)^seconds (.*)", shown)]
        plain, profiled = min(times[::2]), min(times[1::2])
        print(f"{loop:14}{plain * 1e3:8.1f}ms{profiled * 1e3:8.1f}ms{profiled / plain:8.3f}")


if __name__ == "__main__":
    main()
