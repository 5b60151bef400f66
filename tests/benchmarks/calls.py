"""Times one call of an `@njit` function from Python, in jitpad and in Numba. Both have to be installed."""

import importlib
import timeit
from collections.abc import Callable

import numpy as np

CALLS = 50_000
VALUES = {"vector": np.ones(9), "matrix": np.ones((3, 3)), "column": np.ones((3, 3))[:, 0], "single": np.float32(2)}


def scaled_by(factor: float) -> Callable[[float], float]:
    return lambda x: x * factor


CASES: dict[str, tuple[Callable[..., object], str]] = {
    "no arguments": (lambda: 1, "f()"),
    "two numbers": (lambda a, b: a + b, "f(1, 2.0)"),
    "a NumPy scalar": (lambda a: a > 0, "f(single)"),
    "an array and an index": (lambda a, i: a[i], "f(vector, 1)"),
    "two arrays and a number": (lambda a, b, c: a[0] + b[0, 0] * c, "f(vector, matrix, 2.0)"),
    "an array with gaps": (lambda a: a[0], "f(column)"),
    "a tuple": (lambda pair: pair[0] + pair[1], "f((1, 2.0))"),
    "a string": (lambda text: len(text), "f('abc')"),
    "a keyword": (lambda a, b: a + b, "f(1, b=2.0)"),
    "a default": (lambda a, b=2.0: a + b, "f(1)"),
    "a closure": (scaled_by(2.0), "f(1.0)"),
    "returning a new array": (lambda n: np.zeros(n), "f(3)"),
    "returning a tuple": (lambda a: (a, a + 1), "f(1.0)"),
}


def nanoseconds(package: str, function: Callable[..., object], call: str) -> float:
    timer = timeit.Timer(call, globals={"f": importlib.import_module(package).njit(function), **VALUES})
    timer.timeit(1)
    return min(timer.repeat(repeat=15, number=CALLS)) / CALLS * 1e9


def main() -> None:
    print(f"{'ns':25}{'jitpad':>8}{'Numba':>8}{'ratio':>8}")
    for name, case in CASES.items():
        ours, theirs = nanoseconds("jitpad", *case), nanoseconds("numba", *case)
        print(f"{name:25}{ours:8.0f}{theirs:8.0f}{theirs / ours:8.2f}")


if __name__ == "__main__":
    main()
