# Bug: a device function's recursion has no end.
import numpy as np
from numba import cuda


@cuda.jit(device=True)
def depth(n):
    return 0 if n == 0 else 1 + depth(n - 2) * depth(n - 4)


@cuda.jit
def run(a):
    a[0] = depth(a[0])


run[1, 1](np.array([7]))
