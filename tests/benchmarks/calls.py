"""Times one call of an `@njit` function from Python, in jitpad and in Numba. Both have to be installed."""

import importlib
import timeit
from collections.abc import Callable

import numpy as np

CALLS = 100_000
VECTOR, MATRIX = np.ones(9), np.ones((3, 3))
CASES: dict[str, tuple[Callable[..., object], tuple[object, ...]]] = {
    "no arguments": (lambda: 1, ()),
    "two numbers": (lambda a, b: a + b, (1, 2.0)),
    "an array and an index": (lambda a, i: a[i], (VECTOR, 1)),
    "two arrays and a number": (lambda a, b, c: a[0] + b[0, 0] * c, (VECTOR, MATRIX, 2.0)),
    "returning a new array": (lambda n: np.zeros(n), (3,)),
}


def nanoseconds(package: str, function: Callable[..., object], arguments: tuple[object, ...]) -> float:
    compiled = importlib.import_module(package).njit(function)
    compiled(*arguments)
    names = {"compiled": compiled, "arguments": arguments}
    return min(timeit.repeat("compiled(*arguments)", number=CALLS, repeat=15, globals=names)) / CALLS * 1e9


def main() -> None:
    print(f"{'ns':25}{'jitpad':>8}{'Numba':>8}{'ratio':>8}")
    for name, case in CASES.items():
        ours, theirs = nanoseconds("jitpad", *case), nanoseconds("numba", *case)
        print(f"{name:25}{ours:8.0f}{theirs:8.0f}{theirs / ours:8.2f}")


if __name__ == "__main__":
    main()
