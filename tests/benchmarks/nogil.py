"""Times one job of a `nogil` function on one thread and shared between two, in jitpad and in Numba."""

import importlib
import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

STEPS = 100_000_000


def scramble(steps: int) -> int:
    x = 1
    for _ in range(steps):
        x = (x * 6364136223846793005 + 1442695040888963407) ^ (x >> 7)
    return x


def seconds(function: Callable[[int], int], threads: int) -> float:
    with ThreadPoolExecutor(threads) as pool:
        return min(timeit.repeat(lambda: list(pool.map(function, [STEPS // threads] * threads)), repeat=15, number=1))


def main() -> None:
    print(f"{'ms':8}{'one':>8}{'two':>8}{'ratio':>8}")
    for package in ("jitpad", "numba"):
        function = importlib.import_module(package).njit(nogil=True)(scramble)
        one, two = seconds(function, 1), seconds(function, 2)
        print(f"{package:8}{one * 1e3:8.0f}{two * 1e3:8.0f}{one / two:8.2f}")


if __name__ == "__main__":
    main()
