# Products, scans, sorts and counts, which a device's target runs as kernels.
import numpy as np
from numba import njit, prange


def product(a, b):
    return a @ b


def running(a, axis):
    return np.cumsum(a, axis)


@njit
def running_jitted(a):
    return np.cumsum(a)


def ordered(a, axis):
    return np.sort(a, axis), np.argsort(a, axis, kind="stable")


def counted(a, whole):
    return np.histogram(a, 7, (-20, 20))[0], np.histogram(a, np.array([-50.0, 0.0, 1.0, 50.0]))[0], np.bincount(whole)


def row_products(a, out):
    for i in prange(len(a)):
        out[i] = np.dot(a[i], a[i])


def digest(a):
    return a.shape, str(a.dtype), (a.ravel() * (np.arange(a.size) % 11 + 1)).sum().item()


numbers = np.arange(40_000) * 7919 % 101 - 50
left, right = numbers[:630].reshape(2, 9, 35), numbers[1000:1455].reshape(35, 13)
print(digest(product(left, right)), digest(product(left * 0.5, right.astype(np.float32))))
print(digest(product(left[0].T, left[1] * 1j)), digest(product(left[:, :5, :9], left)))
print(digest(product(left[0], right[:, 0])), digest(product(left[0, 0], right)), product(numbers, numbers))
print(digest(product(left[0].astype(np.int8), right.astype(np.int8))), digest(product(np.ones((2, 0)), np.ones((0, 3)))))
for count in (0, 1, 31, 32, 33, 1024, 1057, 40_000):
    print(digest(running(numbers[:count], 0)), digest(running_jitted(numbers[:count] * 0.25)))
print(digest(running(left, 1)), digest(running(left / 8, 1)), digest(running(numbers / 8, 0)))
for count in (0, 1, 2, 5, 1000):
    print([digest(part) for part in ordered(numbers[:count], 0)])
print([digest(part) for part in ordered(left, 1)])
print(ordered(np.array([2.0, np.nan, -np.inf, 2.0, -1.0], np.float32), 0))
print(counted(numbers[:5000] / 2, abs(numbers[:5000]) // 10))
out = np.zeros(9)
row_products(left[0] * 1.0, out)
print(out)
