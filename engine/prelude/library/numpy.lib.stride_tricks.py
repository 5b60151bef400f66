import numpy as np

__attrs__ = [_attr.array_function]


# The view may reach any memory, as in NumPy.
@_attr.may_view
@_attr.takes_records
def as_strided(x, shape=None, strides=None, *, writeable: Literal = True):
    a = np.asarray(x)
    lengths = a.shape if shape is None else _as_shape(shape)
    if strides is None:
        _guard(shape is None or a._is_dense(), UnsupportedError, "as_strided needs strides for this array")
        steps = a.strides if shape is None else _dense_strides(lengths, a.itemsize)
    else:
        steps = _as_shape(strides)
    if len(steps) != len(lengths):
        raise ValueError("mismatch in length of strides and shape")
    _size_in_bytes(lengths, _dtype(a))
    _guard(_all(_map(lambda step: step % a.itemsize == 0, steps)), UnsupportedError, "a stride must be whole elements")
    view = a._view(lengths, steps, "P")
    return view if writeable else _with_access(view, True)


# The window axes are appended to the array's, and have the strides of the axes that they slide along.
@_attr.takes_records
def sliding_window_view(x, window_shape, axis=None, *, writeable: Literal = False):
    a, window = np.asarray(x), _as_shape(window_shape)
    axes = _indices(a.ndim) if axis is None else _as_shape(axis)
    if len(window) != len(axes):
        raise ValueError(_paraphrase(f"got {len(window)} window_shape elements for {len(axes)} axes"))
    pairs = _map(lambda along, length: (np._axis(along, a.ndim), length), axes, window)
    strides = _map(lambda pair: a.strides[pair[0]], pairs)
    windows = a._view((*_fold(_shorten, pairs, a.shape), *window), (*a.strides, *strides))
    return windows if writeable else _with_access(windows, True)


def _shorten(shape: Shape, window):
    axis, length = window
    _guard(length >= 0, ValueError, "`window_shape` cannot contain negative values")
    _guard(length <= shape[axis], ValueError, "window shape cannot be larger than input array shape")
    return np._masked(shape, 1 << axis, shape[axis] - length + 1)
