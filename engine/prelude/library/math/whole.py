# The functions of integers, and of sequences.

import _big


def _integer(n):
    return n if isinstance(n, _big.bigint) else _index(n)


def _natural(n, message: Literal):
    n = _integer(n)
    _guard(n >= 0, ValueError, message)
    return n


def _gcd(a, b):
    a, b = abs(a), abs(_integer(b))
    while b:
        a, b = b, a % b
    return abs(a)


def gcd(*integers: spread):
    return _fold_spread(_gcd, integers, 0)


@_attr.may_grow
def lcm(*integers: spread):
    if not _is_wide():
        return _fold_spread(_lcm, integers, 1)
    multiple = 1
    for n in _gathered(integers):
        multiple = abs(multiple // _gcd(multiple, n) * n) if n else 0
    return multiple


def _lcm(a, b):
    if _index(b) == 0:
        return 0
    a, b = _magnitude(a // _gcd(a, b)), _magnitude(_index(b))
    _guard(a <= _op("div", _cast(2**63 - 1, uint64), b), UnsupportedError, "the result does not fit in a 64-bit int")
    return _cast(_op("mul", a, b), int)


def isqrt(n, /):
    n = _natural(n, "isqrt() argument must be nonnegative")
    if isinstance(n, _big.bigint):
        return _big.joined(_rt.big_isqrt(n._digits))
    # Rounding to a float leaves the root at most one too large.
    root = int(_op("sqrt", float(n)))
    return root - 1 if root > 0 and root > n // root else root


@_attr.may_grow
def factorial(n, /):
    return perm(_natural(n, "factorial() not defined for negative values"))


@_attr.may_grow
def perm(n, k=None, /):
    n = _natural(n, "n must be a non-negative integer")
    k = n if k is None else _natural(k, "k must be a non-negative integer")
    return prod(range(n, n - k, -1)) if k <= n else 0


@_attr.may_grow
def comb(n, k, /):
    n, k = _natural(n, "n must be a non-negative integer"), _natural(k, "k must be a non-negative integer")
    ways = int(k <= n)
    for i in range(1, min(k, n - k) + 1):
        # Dividing first keeps intermediate values no larger than each step's result.
        common = _gcd(ways, i)
        ways = ways // common * ((n - i + 1) // (i // common))
    return ways


@_attr.may_grow
def prod(iterable, /, *, start=1):
    for item in iterable:
        start = start * item
    return start


def _floats(iterable):
    floats = _new_list(list[float], 0)
    for item in iterable:
        floats.append(float(_real(item)))
    return floats


def fsum(iterable, /):
    terms = _floats(iterable)
    return _rt.math_fsum(terms._items, len(terms))


def _norm(iterable):
    parts = _floats(iterable)
    return _rt.math_norm(parts._items, len(parts))


def hypot(*coordinates: spread):
    coordinates = _gathered(coordinates)
    if not isinstance(coordinates, tuple) or len(coordinates) != 2:
        return _norm(coordinates)
    if _is_numba() or _on_device():
        return _libm(_rt.hypot, _rt.hypotf, *_reals(*coordinates))
    return _rt.math_hypot(*_reals(*coordinates))


def dist(p, q, /):
    _guard(len(p) == len(q), ValueError, "both points must have the same number of dimensions")
    if isinstance(p, tuple) and isinstance(q, tuple):
        return hypot(*_map(lambda a, b: _real(a) - _real(b), p, q))
    return _norm(_real(a) - _real(b) for a, b in zip(p, q))
