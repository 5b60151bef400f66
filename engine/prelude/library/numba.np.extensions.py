import numpy as np


def cross2d(a, b):
    a, b = np.asarray(a), np.asarray(b)
    _guard(a.shape[-1] == 2 and b.shape[-1] == 2, ValueError, _paraphrase("cross2d takes vectors of two components"))
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])
