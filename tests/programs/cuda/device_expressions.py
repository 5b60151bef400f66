# Expressions of device arrays fuse, but never past something that may change an array.
import numpy as np
from numba import cuda

host = np.arange(1.0, 6.0)
a, b = cuda.to_device(host), cuda.to_device(host[::-1].astype(np.float32))


def show(array):
    print(array.copy_to_host(), array.dtype)


def clear(array):
    array *= 0
    return 1


def twice(x):
    product = x * 2
    x += 1
    return product + x


show(2 * a + b * b - a**2)
show(np.float32(0.5) * b**0.5 + -b)
show(~(a > 2) | (np.sqrt(a * a + 1) < b))
print((a * b).sum(), np.max(np.abs(a - b)), (a - b).mean(), (a > b).any(), (a * b)[1], len(a + b))
print(host + a * 2)
show(np.add(a, 1, b) + b * 2)
show(twice(a))
show(a * 2 + clear(a) + a)
try:
    (a + b[:2]) * 2
except ValueError as error:
    print(error)
