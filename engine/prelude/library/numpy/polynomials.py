# Polynomials, as arrays of coefficients with the highest power first.

from numpy.linalg import eigvals as _eigvals
from numpy.linalg import lstsq as _lstsq


def polyval(p, x):
    p, x = asarray(p), asarray(x)
    values = zeros(x.shape, _common_dtype((p, x)))
    for coefficient in p:
        values[...] = values * x + coefficient
    return values[()] if values.ndim == 0 else values


def polyder(p, m=1):
    p = asarray(p)
    p = asarray(p, _promoted(_dtype(p), int64))
    for _ in range(m):
        p = p[:-1] * arange(len(p) - 1, 0, -1)
    return p


def polyint(p):
    return append(divide(p, arange(len(p), 0, -1)), 0.0)


def _aligned(a1, a2):
    a1, a2 = atleast_1d(a1), atleast_1d(a2)
    length = max(len(a1), len(a2))
    return _map(lambda p: concatenate((zeros(length - len(p), p.dtype), p)), (a1, a2))


def polyadd(a1, a2):
    return add(*_aligned(a1, a2))


def polysub(a1, a2):
    return subtract(*_aligned(a1, a2))


def polymul(a1, a2):
    return convolve(_without_leading_zeros(a1), _without_leading_zeros(a2))


def _without_leading_zeros(p):
    p = atleast_1d(p)
    return trim_zeros(p, "f") if p.any() else zeros(1, p.dtype)


def polyfit(x, y, deg, rcond=None, *, w=None):
    x, y = asarray(x) + 0.0, asarray(y) + 0.0
    _guard(deg >= 0, ValueError, "expected deg >= 0")
    _guard(x.ndim == 1 and x.size > 0, TypeError, _paraphrase("expected non-empty 1D vector for x"))
    _guard(len(x) == len(y), TypeError, "expected x and y to have same length")
    powers = vander(x, int(deg) + 1)
    if w is not None:
        powers, y = powers * asarray(w)[:, None], (y.T * asarray(w)).T
    # Scaling the columns to unit length improves the problem's conditioning.
    scale = sqrt((powers * powers).sum(0))
    return (_lstsq(powers / scale, y, len(x) * finfo(x.dtype).eps if rcond is None else rcond)[0].T / scale).T


def roots(p):
    p = atleast_1d(p)
    _guard(p.ndim == 1, ValueError, "Input must be a rank-1 array.")
    kept = trim_zeros(p).astype(_mean_type(p, None))
    companion = eye(max(len(kept) - 1, 0), k=-1, dtype=kept.dtype)
    companion[:1] = -kept[1:] / kept[:1]
    found = _eigvals(companion) if len(kept) > 1 else zeros(0)
    return append(found, zeros(len(trim_zeros(p, "f")) - len(kept), found.dtype))
