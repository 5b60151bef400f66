# Fusing an array into several readers, or into its own updates, changes no result.
import numpy as np


def updated(a, b):
    c = a * b
    c += a
    c *= 2
    c[c > 40] = 0
    return c


def seen_between(a, b):
    c = a + b
    before = c.sum()
    view = c[1:]
    c -= b
    return before, view, c


def on_one_branch(a, b, flag):
    c = a + b
    if flag:
        c *= b
    return c


def in_a_loop(a, b):
    c = a + b
    for _ in range(3):
        c += a
    return c


def operand_changes(a, b):
    a = a.copy()
    c = a + b
    a += 1
    c += a
    d = a - b
    first = d.sum()
    a[0] = 100
    return c, first, np.abs(d).sum()


def after_an_error(a, b):
    c = a + 1
    try:
        c += b[:2]
        c *= 3
    except ValueError:
        print("mismatch", c)
    return c


def narrow(a, b):
    c = (a + b).astype(np.float32)
    c += a / 3
    m = np.outer(a, b).T + 1
    m -= a
    return c, m[1]


def read_thrice(a, b):
    d = a[:, None] - b
    return (d * d).sum(), np.abs(d).max(), (d + a)[2]


def read_and_overwritten(a, b):
    a = a.copy()
    d = a - b
    total = d.sum()
    a[::-1] = d
    return total, a


a, b = np.arange(5.0), np.arange(3.0, 8.0)[::-1]
print(updated(a, b), updated(np.arange(5), np.arange(5)), updated(a[:1], b))
print(seen_between(a, b), on_one_branch(a, b, True), on_one_branch(a, b, False), in_a_loop(a, b))
print(operand_changes(a, b), after_an_error(a, b), after_an_error(a[:2], b))
print(narrow(a, b), read_thrice(a, b), read_and_overwritten(a, b))
