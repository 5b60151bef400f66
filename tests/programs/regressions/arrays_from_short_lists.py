import numpy as np
from numba import njit


def array(items):
    items.append(4)
    return items


@njit
def vector(x):
    return np.array([x, 0, 2.5]), np.array([x, x], np.int8)


print(array([1, 2]), vector(3))
for made in (
    np.array([1, 2.5]),
    np.array([True, 2]),
    np.array([np.float32(1), np.int8(2)]),
    np.array([1j, 2], ndmin=2),
):
    print(repr(made))
print(np.array([1.9, -1.9], int), np.array([2**63, 1]).dtype, np.array([np.float32(0.1), 0.5]).dtype)
try:
    np.array([1, 300], np.uint8)
except OverflowError as error:
    print(error)
try:
    np.array([(1, 2), (3,)])
except ValueError:
    print("ragged")
picks = np.array([2, -1, 0], np.int8)
print(np.array([5, 6, 7])[picks], np.arange(9.0)[::-2][picks[::-1]], np.arange(3)[picks[:0]])
try:
    np.array([5, 6])[picks]
except IndexError as error:
    print(error)
