"""How far apart two answers are, for `:compare`."""

import sys
from math import inf
from typing import Any


def difference(a: Any, b: Any) -> float:
    """0 if the two are the same, the largest relative difference if only floats differ, and otherwise infinity."""
    if a is b:
        return 0.0
    if hasattr(a, "__array__") and hasattr(b, "__array__"):
        return _between_arrays(a, b)
    if type(a) is not type(b):
        return inf
    if isinstance(a, float | complex):
        return 0.0 if a == b or a != a and b != b else min(inf, abs(a - b) / max(abs(a), abs(b)))
    if isinstance(a, list | tuple):
        return max(map(difference, a, b), default=0.0) if len(a) == len(b) else inf
    if isinstance(a, dict):
        return difference(list(a.items()), list(b.items()))
    if a.__eq__(b) is NotImplemented and hasattr(a, "__dict__"):
        return difference(vars(a), vars(b))
    return 0.0 if a == b else inf


def _between_arrays(a: Any, b: Any) -> float:
    np = sys.modules["numpy"]
    a, b = np.asarray(a), np.asarray(b)
    if (a.shape, a.dtype) != (b.shape, b.dtype):
        return inf
    differs = (a != b) & ((a == a) | (b == b))
    x, y = a[differs], b[differs]
    if a.dtype.kind not in "fc" or not (np.isfinite(x).all() and np.isfinite(y).all()):
        return difference(x.tolist(), y.tolist()) if a.dtype.kind == "O" else inf if x.size else 0.0
    with np.errstate(all="ignore"):
        return float((abs(x - y) / np.maximum(abs(x), abs(y))).max(initial=0))
