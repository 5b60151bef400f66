# @stencil: inferred and declared neighbourhoods, borders, several arrays, and use in @njit.
import numpy as np
from numba import njit, stencil


@stencil
def slope(a):
    return a[1] - a[-2] if a[0] > 3 else 0


@stencil(neighborhood=((-1, 1), (0, 1)), cval=-1.5)
def window(a, scale):
    total = 0.0
    for i in range(-1, 2):
        total += a[i, 0] + a[i, 1]
    return total * scale


@stencil(standard_indexing=("weights",))
def weighted(a, b, weights):
    return a[-1] * weights[0] + b[1] * weights[1]


@stencil(neighborhood=((-1, 1),))
def local_sum(a):
    return a[-1:2].sum()


@njit
def smoothed(a, n):
    return slope(a) + stencil(lambda b, n: (b[-1] + b[1]) / n)(a, n)


line = np.arange(8) ** 2
print(slope(line), slope(line).dtype, slope(line[:2]))
print(window(np.arange(12.0).reshape(4, 3), 0.5))
print(weighted(line, np.arange(9), np.array([0.5, 2.0])))
out = np.full(8, 7)
local_sum(line, out=out)
print(out)
print(smoothed(line, 2))
try:
    weighted(line, line[:3], np.ones(2))
except ValueError:
    print("too small")
