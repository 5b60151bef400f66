# What fusion must not change: values read before a write, the order of errors, and overlapping operands.
import numpy as np
from numba import njit


def bump(a):
    a += 100


def write_between(a):
    doubled = a * 2
    a[0] = -1
    return doubled + a


def call_between(a):
    doubled = a * 2
    bump(a[1:])
    return (doubled + a).sum()


def write_on_one_path(a, flag):
    doubled = a * 2
    if flag:
        a[:] = 0
    return doubled + 1


def read_in_a_loop(a):
    step = a + 1
    for _ in range(3):
        a += step
    return a


def shared_then_changed(a):
    t = a + 1
    t *= t
    return t - a


def errors_in_order(a, b, exponents):
    try:
        powers = a**exponents
        print("raised to the powers")
        total = powers + b
        print("added")
        return total.sum()
    except ValueError as error:
        print(error)
    return a[0]


@njit
def smooth(m):
    m[1:, 1:] = (m[:-1, 1:] + m[1:, :-1]) * 2
    m[0] -= m[1] * m[0, 0]
    m[:] = m.T - m[0]
    return m


print(write_between(np.arange(3)), call_between(np.arange(3)), read_in_a_loop(np.arange(3)))
print(write_on_one_path(np.arange(3), True), shared_then_changed(np.arange(3)))
a = np.arange(3)
print(errors_in_order(a, a, a), errors_in_order(a, a[:2], a), errors_in_order(a, a[:2], -a))
print(smooth(np.arange(9.0).reshape(3, 3)))
for rows in (3, 2):
    try:
        m = np.zeros((3, 2))
        m[:] = np.ones((rows, 2)) + np.ones((rows, 1))
        m += np.ones((2, 2))
    except ValueError as error:
        print(str(error)[:62])
