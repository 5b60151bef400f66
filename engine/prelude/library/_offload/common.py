# The `offload` pass replaces each element-wise operation with a call to this module. A `formula` is the number that
# identifies the per-element computation to `_formula`. Each host function is followed by its kernels, which use Numba's
# arithmetic and have no checks.

from math import gcd

from numba.cuda import _shuffle, grid, syncwarp


def _is_array(x):
    return isinstance(x, ndarray)


# Broadcasts an array to a shape. A scalar is returned unchanged.
def _stretched(x, shape):
    if not _is_array(x):
        return x
    strides = _map(lambda length, stride: 0 if length == 1 else stride, x.shape, x.strides)
    return x._view(shape, (*_repeated(len(shape) - x.ndim, 0), *strides))


def _streams(operands, shape):
    return _map(_stretched, operands, _repeated(len(operands), shape))


def _transposed(x):
    return x._view(x.shape[::-1], x.strides[::-1]) if _is_array(x) else x


def _unravel(position, shape):
    if len(shape) <= 1:
        return (position,)[: len(shape)]
    outer = _op("div", position, shape[-1])
    return (*_unravel(outer, shape[:-1]), position - outer * shape[-1])


def _item(x, index):
    return _load(_element(x, index), _dtype(x), "array") if _is_array(x) else x


def _value_at(formula: Literal, streams, index):
    return _formula(formula, _map(_item, streams, _repeated(len(streams), index)))


def _groups(count, size):
    return _op("div", count + size - 1, size)


# Allocates an array that a kernel will fill completely, so its contents are not copied to the device.
def _blank(shape, element):
    array = _new_array(shape, element)
    _request("device.offload.blank", None, array)
    return array


# Allocates device storage for `count` values of any type that holds no references.
def _slots(count, kind):
    return _blank((count * _size_of(kind),), uint8)


def _get(slots, index, kind):
    return _load(_element(slots, (index * _size_of(kind),)), kind, "array")


def _put(slots, index, value):
    _store(_element(slots, (index * _size_of(_type_of(value)),)), value, "array")


def _bounds(a):
    reaches, start = _map(lambda length, stride: (length - 1) * stride, a.shape, a.strides), _cast(_field(a, 1), int)
    low = _fold(lambda low, reach: low + min(reach, 0), reaches, start)
    return low, _fold(lambda high, reach: high + max(reach, 0), reaches, start + a.itemsize)


# Whether a store to `out` may change the value of `x` at another position. Both have the same non-empty shape.
def _clashes(out, x):
    if not _is_array(x):
        return False
    (low, high), (other_low, other_high) = _bounds(out), _bounds(x)
    if high <= other_low or other_high <= low:
        return False
    distance = _cast(_field(x, 1), int) - _cast(_field(out, 1), int)
    in_step = _all(_map(lambda length, own, other: length == 1 or own == other, out.shape, out.strides, x.strides))
    if distance == 0 and in_step and out.itemsize == x.itemsize:
        return False
    # Overlapping ranges may still be disjoint if they interleave, as the columns of a matrix do.
    period = _fold(lambda period, stride: gcd(period, stride), (*out.strides, *x.strides), 0)
    return period == 0 or not out.itemsize <= distance % period <= period - x.itemsize


def _any_clashes(out, streams):
    return not _all(_map(lambda x, out: not _clashes(out, x), streams, _repeated(len(streams), out)))


# Whether two axes with non-zero strides can reach the same element, as in a sliding window.
def _axes_meet(shape, strides, itemsize):
    if len(shape) < 2:
        return False
    length, step = shape[0], abs(strides[0])

    def avoids(other_length, other_stride):
        other_step = abs(other_stride)
        if length == 1 or other_length == 1 or step == 0 or other_step == 0:
            return True
        return (length - 1) * step + itemsize <= other_step or (other_length - 1) * other_step + itemsize <= step

    return not _all(_map(avoids, shape[1:], strides[1:])) or _axes_meet(shape[1:], strides[1:], itemsize)
