import numpy as np

__attrs__ = [_attr.array_function]


# The window axes are appended to the array's, and have the strides of the axes that they slide along.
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
