# A loop that only accumulates runs past its checks at first. A failure must still leave what Python leaves.
import math

import numpy as np
from numba import njit


@njit
def pull(force, row, gaps):
    for j in range(len(gaps)):
        force[0, 0] += 1.0 / gaps[j]
        force[row, 0] -= 2.0 / gaps[j]


@njit(fastmath=True)
def nested(a):
    x = 1.0
    for i in range(len(a)):
        x = 4.0 / (2.0 / a[i] + x)
    return x


def roots(a):
    total = 0.0
    try:
        for i in range(len(a)):
            total += math.sqrt(a[i])
    except ValueError:
        print("stopped at", i)
    return total


gaps = 2.0 ** (np.arange(100) % 5)
holed = gaps.copy()
holed[70] = 0.0
for values in (gaps, holed):
    for row in (0, 1):
        force = np.zeros((2, 1))
        try:
            pull(force, row, values)
        except ZeroDivisionError:
            print("zero")
        print(force.ravel())

# The sum is also the last divisor.
shared = np.ones(40)
pull(shared[::-1][:2].reshape(2, 1), 1, shared)
print(shared[-2:])

try:
    print(nested(holed))
except ZeroDivisionError:
    print("zero")
print(roots(gaps * gaps), roots(holed * holed - 1.0 + (holed > 0)))

divisors, total, last = [float(x) for x in holed], 0.0, 0.0
try:
    for n in range(len(divisors)):
        last = divisors[n]
        total += 1.0 / last
except ZeroDivisionError:
    print(n, last, total)
