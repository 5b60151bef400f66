# How far apart two answers are, for `:compare`. The package has its own version, for Python's objects.

from math import inf

import numpy as np


def difference(a, b):
    if isinstance(a, _ArrayLike) and isinstance(b, _ArrayLike) or _is_number(a) and _is_number(b):
        return (
            _between_arrays(np.asarray(a).reshape(-1), np.asarray(b).reshape(-1)) if np.shape(a) == np.shape(b) else inf
        )
    if isinstance(a, tuple) and isinstance(b, tuple):
        return max((0.0, *_map(difference, a, b))) if len(a) == len(b) else inf
    if isinstance(a, list) and isinstance(b, list):
        return max([difference(x, y) for x, y in zip(a, b)], default=0.0) if len(a) == len(b) else inf
    if isinstance(a, dict) and isinstance(b, dict):
        return max([difference(a[key], b[key]) for key in a], default=0.0) if list(a) == list(b) else inf
    return 0.0 if a == b else inf


def _between_arrays(a, b):
    differs = (a != b) & ((a == a) | (b == b))
    if a.dtype != b.dtype or not _is_inexact(_dtype(a)):
        return 0.0 if a.dtype == b.dtype and not differs.any() else inf
    x, y = a[differs], b[differs]
    if not (np.isfinite(x).all() and np.isfinite(y).all()):
        return inf
    return float((np.abs(x - y) / np.maximum(np.abs(x), np.abs(y))).max(initial=0))
