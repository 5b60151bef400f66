# Each of several typed locals keeps its own type, and a long search finds its place among ints.
import numpy as np
from numba import float32, int64, njit, uint8


@njit(locals={"total": float32, "step": float32, "count": int64, "low": uint8})
def typed(a):
    total, step, count, low = 0.1, 0.2, len(a), 300
    plain = count + 1
    return total, step, count, low, plain


@njit
def extremes(a):
    return np.argmin(a), np.argmax(a)


print(typed(np.zeros(3)))
print(extremes(np.arange(3000) * 389 % 2999 - 1500))
