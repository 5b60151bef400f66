import warnings
from decimal import Decimal

import numpy as np


def factorial_digits(n):
    x = 1
    for i in range(1, n):
        x = x * 3 if i > n - 100 else (x + i) % 1000
    return x


print(factorial_digits(400_000))


def cold_branch(a, n):
    total = 0
    for i in range(n):
        a[i % 10] += 1
        total += Decimal("0.5") if i == n - 5 else i
    return total


a = np.zeros(10)
print(repr(cold_branch(a, 200_000)), a)


def guarded(values, n):
    log = []
    for i in range(n):
        try:
            values[i % 7] += 100 // (i % 50_000)
        except ZeroDivisionError as error:
            log.append(str(error))
        except OverflowError:
            log.append("overflow")
        finally:
            values[0] *= 1 if i < n - 70 else 2
    return log


values = [1] * 7
print(guarded(values, 200_000), values)


def divide(a, n):
    for i in range(n):
        a[0] = np.float64(1.0) / a[1 + (i == n - 2)]


with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    divide(np.array([0.0, 1.0, 0.0]), 100_000)
print([(str(it.message), it.lineno) for it in caught])
with np.errstate(divide="raise"):
    try:
        divide(np.array([0.0, 1.0, 0.0]), 100_000)
    except FloatingPointError as error:
        print(error)
for _ in range(3):
    divide(np.array([0.0, 1.0, 0.0]), 100_000)

small = np.int8(0)
for i in range(100_000):
    small += np.int8(i > 99_800)
print(small)


def depth(n):
    return 0 if n == 0 else 1 + depth(n - 1)


print(sum(depth(500) for _ in range(1000)))
try:
    depth(5000)
except RecursionError:
    print("too deep")


def walk(items, n):
    for i in range(n):
        items[i // 100_000] += 1


items = [0, 0, 0]
try:
    walk(items, 400_000)
finally:
    print(items)
