import numpy as np

__attrs__ = [_attr.array_function]


@_attr.may_view
def trimseq(seq):
    if not isinstance(seq, (ndarray, list)):
        raise UnsupportedError("trimseq supports only an array or a list")
    length = len(seq)
    while length > 1 and seq[length - 1] == 0:
        length -= 1
    return seq if length == len(seq) else seq[:length]


# Numba computes in double precision.
def _coefficient_type(a):
    return _dtype(a) if _is_inexact(_dtype(a)) and not _is_numba() else np._promoted(_dtype(a), float64)


# Each series as a new vector without trailing zeros, all of one inexact type.
def _series(*given, trim=True):
    arrays = _map(np.atleast_1d, given)
    if not _all(_map(lambda a: a.ndim == 1 and _dtype(a) is not bool_, arrays)):
        raise ValueError(_paraphrase("a coefficient array must be a vector of numbers"))
    _guard(_all(_map(lambda a: a.size > 0, arrays)), ValueError, "Coefficient array is empty")
    element = _fold(lambda common, a: np._promoted(common, _coefficient_type(a)), arrays, float32)
    return _map(lambda a: (trimseq(a) if trim else a).astype(element), arrays)


def as_series(alist, trim=True):
    if isinstance(alist, tuple):
        return list(_series(*alist, trim=trim))
    if not isinstance(alist, ndarray):
        raise UnsupportedError("as_series supports only a tuple or an array")
    return [_series(it, trim=trim)[0] for it in alist]
