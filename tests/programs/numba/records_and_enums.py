# Named tuples and enumerations enter, leave and are made in @njit code.
from collections import namedtuple
from enum import Enum
from typing import NamedTuple

import numpy as np
from numba import njit

Result = namedtuple("Result", "root calls converged")


class Options(NamedTuple):
    grid: np.ndarray
    tolerance: float = 0.25


class Method(Enum):
    LEFT = 1
    RIGHT = 2


@njit
def solve(options, method):
    grid, tolerance = options
    at = 0 if method == Method.LEFT else len(options[0]) - 1
    return Result(grid[at] + tolerance, converged=method is Method.RIGHT, calls=len(options))


@njit
def other(method):
    return Method.RIGHT if method == Method.LEFT else Method.LEFT


@njit
def default(n):
    return Options(np.arange(n * 1.0))


print(solve(Options(np.arange(3.0)), Method.LEFT))
print(solve(default(5), other(Method.LEFT)), other(Method.RIGHT), default(1).tolerance)
