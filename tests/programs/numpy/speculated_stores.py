# A loop runs ahead of its checks of data. When one fails, it must leave only the stores that Python would have made.
import math

import numpy as np


def roots(a, b):
    for i in range(len(a)):
        b[i] = math.sqrt(a[i]) + 1.0


def twice(a, b):
    total = 0.0
    for i in range(1, len(a)):
        b[i - 1] += 1.0
        b[i] = 3.0 / float(a[i]) + b[i]
        total += b[i]
    return total


def backwards(a, b):
    for i in range(len(a) - 1, -1, -1):
        b[i] = math.exp(-a[i] * 1000.0) > 0.5


def with_a_cell(a, b, sums):
    for i in range(len(a)):
        b[i] = float(a[i]) ** 2
        sums[0] += math.sqrt(a[i])


def in_lists(a, b):
    for i in range(len(a)):
        b[i] = 1.0 / a[i]


def attempt(function, a, b, *rest):
    try:
        function(a, b, *rest)
    except (ValueError, ZeroDivisionError, OverflowError) as error:
        print(type(error).__name__, end=" ")
    print(sum([round(float(x) * 64) * (at + 1) for at, x in enumerate(b)]))


for at in (0, 5, 511, 512, 1300, 1499):
    for bad in (1.0, 0.0, -1.0):
        a = np.arange(1.0, 1501.0)
        a[at] = bad
        attempt(roots, a, np.full(1500, 7.0))
        attempt(twice, a, np.full(3000, 7.0)[::2])
        attempt(backwards, a, np.full(1500, 7, np.int8))
        attempt(in_lists, a.tolist(), [7.0] * 1500)
        b = np.full(1500, 7.0)
        attempt(with_a_cell, a, b, np.zeros(1))
        attempt(with_a_cell, a, b, b[700:])
        shared = a.copy()
        attempt(twice, shared, shared)
        attempt(roots, a[1:], a[:-1])
