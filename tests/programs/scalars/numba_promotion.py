# Numba's promotion of scalars: small integers widen, ints wrap, and results come back as Python's.
import math

import numpy as np
from numba import njit


@njit
def arithmetic(a, b):
    return a + b, a - b, a * b, a / b, a // b, a % b, a < b, a == b, -a


@njit
def bits(a, b):
    return a & b, a | b, a ^ b, a << b, a >> b, a**b


def both(a, b):
    print(arithmetic(a, b), bits(a, b))


both(np.int8(-100), np.int8(3))
both(np.uint8(200), np.uint8(7))
both(np.uint8(200), np.int8(7))
both(np.uint32(4000000000), 5)
both(np.int32(2000000000), np.int32(2))
both(9223372036854775807, 3)
both(np.uint64(5), np.uint64(9))
both(True, 2)
print(arithmetic(np.uint64(5), -3))
print(arithmetic(np.float32(0.1), np.float32(0.3)))
print(arithmetic(np.float32(0.1), 0.3))
print(arithmetic(np.float32(0.1), 3))
print(arithmetic(-7.5, 2))


@njit
def lenient(a, x):
    a[0] = 300
    return a[0], math.sqrt(x), math.log(x + 1), x**3, np.float32(1.1) ** 2, int(x - 2.5)


@njit
def unified(flag):
    x = 1
    if flag:
        x = 2.5
    return x


@njit(error_model="numpy")
def quiet(a, b):
    return a / b, a // b, a % b


print(lenient(np.zeros(1, dtype=np.uint8), -1.0), unified(False), unified.py_func(False))
print(quiet(1.0, 0.0), quiet(7, 0))
try:
    arithmetic(1, 0)
except ZeroDivisionError as error:
    print(error)
