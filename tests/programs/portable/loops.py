# The same answers on every target: loops, tuples, globals, strings, print, and errors that the host catches.
import math

import numpy as np
from numba import njit

SCALE = 0.5
WEIGHTS = np.arange(4.0)


def dot(a, b):
    s = 0.0
    for i in range(len(a)):
        s += a[i] * b[i]
    return s


def weighted(a):
    return SCALE * dot(a, WEIGHTS)


def collatz(n):
    steps = 0
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    return steps


def shift(source, to):
    for i in range(len(source)):
        to[i] = source[i] + 1


@njit
def trace(m):
    total = 0
    for i in range(m.shape[0]):
        total += m[i, -1 - i]
    return total, math.sqrt(total)


def classify(x, name):
    print(name, "is", x, x > 0, np.float32(x))
    return ("negative" if x < 0 else "ωther"), None if x < 0 else name


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def square(n):
    return n ** (n - 1)


v = np.ones(4)
print(dot(v, v), weighted(v), collatz(27), fib(10))
SCALE = 2
WEIGHTS[0] = 10
print(weighted(v))
a = np.arange(6)
shift(a[:-1], a[1:])
shift(a[::-2], a[:3])
print(a)
print(trace(np.full((3, 3), 3, dtype=np.int8)))
print(classify(-0.1, "x"), classify(3.0, "größe"))
try:
    shift(np.full(9, 4), a)
except IndexError as error:
    print(error, a)
try:
    print(square(3), collatz(1), 1 // (collatz(2) - 1))
except ZeroDivisionError:
    print("the host's own")
