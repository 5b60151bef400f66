from numpy import cross, matmul, matrix_transpose, outer, vecdot


def norm(x, ord=None, axis: Literal = None, keepdims: Literal = False):
    x = np.asarray(x)
    x = x.astype(_result_type(x), copy=False)
    if axis is None and ord is None:
        flat = np.ravel(x)
        size = np.sqrt(flat.real @ flat.real + flat.imag @ flat.imag if _holds_complex(x) else flat @ flat)
        return np.full(_repeated(x.ndim, 1), size) if keepdims else size
    axes = _indices(x.ndim) if axis is None else axis if isinstance(axis, tuple) else (axis,)
    if len(axes) != 1 and len(axes) != 2:
        raise ValueError("Improper number of dimensions to norm.")
    sizes = _vector_norms(x, ord, axes[0]) if len(axes) == 1 else _matrix_norms(np.moveaxis(x, axes, (-2, -1)), ord)
    sizes = _narrowed(sizes, _real_type(_dtype(x)))
    return np.expand_dims(sizes, axes) if keepdims else sizes


def vector_norm(x, /, *, axis: Literal = None, keepdims: Literal = False, ord=2):
    if isinstance(axis, tuple):
        raise UnsupportedError("vector_norm takes one axis or none")
    if axis is not None:
        return norm(x, ord, axis, keepdims)
    size = norm(np.ravel(x), ord, 0)
    return np.full(_repeated(np.ndim(x), 1), size) if keepdims else size


def matrix_norm(x, /, *, keepdims: Literal = False, ord="fro"):
    return norm(x, ord, (-2, -1), keepdims)


def _squares(x):
    return x.real * x.real + x.imag * x.imag if _holds_complex(x) else x * x


def _vector_norms(x, ord, axis: Literal):
    if isinstance(ord, str):
        raise ValueError(f"Invalid norm order '{ord}' for vectors")
    if ord is None or ord == 2:
        return np.sqrt(np.sum(_squares(x), axis=axis))
    sizes = np.absolute(x)
    if ord == np.inf:
        return np.amax(sizes, axis=axis, initial=0)
    if ord == -np.inf:
        return np.amin(sizes, axis=axis)
    if ord == 0:
        return np.sum((sizes != 0).astype(_dtype(sizes)), axis=axis)
    return np.sum(sizes, axis=axis) if ord == 1 else np.sum(sizes ** float(ord), axis=axis) ** (1 / float(ord))


def _matrix_norms(x, ord):
    if ord is None or isinstance(ord, str) and (ord == "fro" or ord == "f"):
        return np.sqrt(np.sum(_squares(x), axis=(-2, -1)))
    if isinstance(ord, str):
        _guard(ord == "nuc", ValueError, "Invalid norm order for matrices.")
        return np.sum(svdvals(x), axis=-1)
    _guard(abs(ord) == 1 or abs(ord) == 2 or abs(ord) == np.inf, ValueError, "Invalid norm order for matrices.")
    sizes = (
        svdvals(x) if abs(ord) == 2 else np.sum(np.absolute(np.swapaxes(x, -1, -2) if abs(ord) == 1 else x), axis=-1)
    )
    return np.amax(sizes, axis=-1) if ord > 0 else np.amin(sizes, axis=-1)


@_attr.uses_lapack
def cond(x, p=None):
    x = _stack(x)
    if p is None or p == 2 or p == -2:
        values = svdvals(x)
        largest, least = values[..., 0], values[..., -1]
        ratio = least / largest if p == -2 else largest / least
        return _narrowed(np.where(largest == 0, np.inf, ratio), _dtype(values))
    try:
        return norm(x, p, (-2, -1)) * norm(inv(x), p, (-2, -1))
    except LinAlgError:
        if x.ndim > 2 or x.shape[0] != x.shape[1]:
            raise
        return _cast(np.inf, _real_type(_result_type(x)))
