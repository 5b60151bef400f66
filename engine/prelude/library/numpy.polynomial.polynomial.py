# Polynomials as vectors of coefficients, lowest power first.

import numpy as np
from numpy.polynomial.polyutils import _coefficient_type, _series, trimseq

__attrs__ = [_attr.array_function]


# As in Numba, it only holds its arrays.
class Polynomial:
    coef: ndarray
    domain: ndarray
    window: ndarray

    def __new__(cls, coef, domain=None, window=None):
        if not _is_numba():
            raise UnsupportedError("a Polynomial is supported only under Numba's decorators")
        return _make(cls, _series(coef, trim=False)[0], _interval(domain, "Domain"), _interval(window, "Window"))

    def __call__(self, x):
        raise UnsupportedError("a Polynomial cannot be called in compiled code; use polyval")

    def __eq__(self, other):
        raise UnsupportedError("polynomials cannot be compared in compiled code")

    def __repr__(self):
        raise UnsupportedError("a Polynomial cannot be printed in compiled code")


def _interval(ends, name: Literal):
    ends = np.array([-1, 1]) if ends is None else _series(ends, trim=False)[0]
    _guard(len(ends) == 2, ValueError, name + " has wrong number of elements.")
    return ends


def _sum(a, b):
    longer, shorter = (a, b) if len(a) > len(b) else (b, a)
    longer[: len(shorter)] += shorter
    return trimseq(longer)


def polyadd(c1, c2):
    return _sum(*_series(c1, c2))


def polysub(c1, c2):
    a, b = _series(c1, c2)
    return _sum(a, -b)


def polymul(c1, c2):
    return trimseq(np.convolve(*_series(c1, c2)))


def polydiv(c1, c2):
    rest, divisor = _series(c1, c2)
    _guard(divisor[-1] != 0, ZeroDivisionError, "")
    degree = len(divisor) - 1
    if len(rest) <= degree:
        return rest[:1] * 0, rest
    if degree == 0:
        return rest / divisor[-1], rest[:1] * 0
    monic = divisor[:-1] / divisor[-1]
    for top in range(len(rest) - 1, degree - 1, -1):
        rest[top - degree : top] -= monic * rest[top]
    return rest[degree:] / divisor[-1], trimseq(rest[:degree])


def _inexact(c):
    c = np.atleast_1d(c)
    if c.ndim != 1:
        raise UnsupportedError("only one vector of coefficients is supported")
    return c.astype(_coefficient_type(c))


def polyint(c, m=1):
    c = _inexact(c)
    _guard(m >= 0, ValueError, "The order of integration must be non-negative")
    for _ in range(m):
        if len(c) > 1 or c[0] != 0:
            integral = np.zeros(len(c) + 1, c.dtype)
            integral[1:] = c / np.arange(1, len(c) + 1).astype(c.dtype)
            c = integral
    return c


def polyval(x, c):
    c, x = _inexact(c), x if _is_number(x) else np.asarray(x)
    total = c[-1] + x * 0
    for at in range(len(c) - 2, -1, -1):
        total = c[at] + total * x
    return total
