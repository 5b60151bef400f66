# Views of an array under another shape.


@_attr.takes_halves
@_attr.takes_records
def shape(a):
    return asarray(a).shape


@_attr.takes_halves
@_attr.takes_records
def ndim(a):
    return asarray(a).ndim


@_attr.takes_halves
@_attr.takes_records
def size(a, axis=None):
    return asarray(a).size if axis is None else asarray(a).shape[axis]


@_attr.may_view
@_attr.takes_halves
@_attr.takes_records
def reshape(a, shape: Shape, order: Literal = "C"):
    a, shape = asarray(a), _as_shape(shape)
    if order == "K":
        raise ValueError("order 'K' is not permitted for reshaping")
    if _new_order(order, a) == "F" or order == "A" and _is_permuted(a) and a._is_fortran():
        return reshape(a.T, shape[::-1]).T
    shape = _settled_shape(shape, a.size)
    if _order(a) == "C":
        return a._view(shape, _dense_strides(shape, a.itemsize), "C")
    strides = _map(
        lambda axis: _stride_in(a, _product(_masked(shape, (2 << axis) - 1, 1)), shape[axis]), _indices(len(shape))
    )
    if a.size > 0 and _all(_map(lambda stride: stride is not None, strides)):
        return a._view(shape, _map(lambda stride: 0 if stride is None else stride, strides))
    if _on_device():
        _guard(a.size == 0, UnsupportedError, "a device cannot reshape an array that would have to be copied")
        return a._view(shape, _dense_strides(shape, a.itemsize))
    return a.copy()._view(shape, _dense_strides(shape, a.itemsize))


# Replaces the -1 in a shape, if any, so that the shape holds `size` elements.
def _settled_shape(shape: Shape, size):
    unknown = _fold(lambda count, length: count + (length < 0), shape, 0)
    _guard(unknown <= 1, ValueError, "can only specify one unknown dimension")
    known = _fold(_grow, _map(lambda length: 1 if length < 0 else length, shape), 1)
    if known != size if unknown == 0 else known == 0 or size % known != 0:
        if _on_device():
            _guard(False, ValueError, "cannot reshape array of size {} into that shape", size)
        lengths = _fold(lambda text, n: text + ("newaxis," if n < 0 else f"{n},"), shape, "")
        raise ValueError(
            f"cannot reshape array of size {size} into shape ({lengths[: -1 if len(shape) > 1 else None]})"
        )
    return _map(lambda length: size // known if length < 0 else length, shape)


# The stride of a reshaped axis of this length that steps over `skipped` elements, or None if no constant stride works.
def _stride_in(a, skipped, length):
    if length <= 1:
        return a.itemsize
    # A run is a group of axes that can be traversed with one stride. The new axis must lie within one run.
    start, end, stride = 1, 1, 0
    for axis in range(a.ndim - 1, -1, -1):
        if a.shape[axis] == 1:
            continue
        if end == 1 or a.strides[axis] != stride * (end // start):
            if end > skipped:
                break
            start, stride = end, a.strides[axis]
        end *= max(a.shape[axis], 1)
    is_even = skipped > 0 and skipped % start == 0 and end % (skipped * length) == 0
    return stride * (skipped // start) if is_even else None


@_attr.may_view
@_attr.takes_halves
@_attr.takes_records
def ravel(a, order: Literal = "C"):
    dense = _dense(_in_order(asarray(a), order))
    return dense._view((dense.size,), (dense.itemsize,), "C")


# A view whose C-order traversal visits the array's elements in `order`.
def _in_order(a, order: Literal):
    if _new_order(order, a) != "K":
        return a.T if _new_order(order, a) == "F" else a
    if order == "A":
        return a.T if a._is_fortran() else a
    axes = _inverse(_stride_ranks(a))
    shape, strides = _map(lambda axis: a.shape[axis], axes), _map(lambda axis: a.strides[axis], axes)
    return _with_access(_array(_dtype(a), "A", False, _field(a, 0), _field(a, 1), shape, strides), _is_read_only(a))


# Each axis's rank in memory order, where 0 is the axis with the largest stride.
def _stride_ranks(a):
    return _map(lambda axis: _stride_rank(a.strides, axis), _indices(a.ndim))


def _stride_rank(strides, axis):
    rank, own = 0, abs(strides[axis])
    for other in range(len(strides)):
        rank += abs(strides[other]) > own or abs(strides[other]) == own and other < axis
    return rank


def _inverse(axes):
    return _map(lambda axis: axes.index(axis), _indices(len(axes)))


# The array itself if it is C-contiguous, and otherwise a C-order copy.
def _dense(a):
    return a._view(a.shape, _dense_strides(a.shape, a.itemsize), "C") if a._is_dense() else a.copy()


# Gives a new C-order result the memory layout of `model`, copying it if necessary. NumPy's results follow their
# operands' layout.
def _laid_like(result, model):
    if _is_numba() or result.ndim != model.ndim or _has_c_axes(model):
        return result
    if _order(model) == "F":
        return result.copy("F")
    if _stride_ranks(model) == _indices(model.ndim):
        return result
    laid = empty_like(model, result.dtype, shape=result.shape)
    _copy_elements(laid, result)
    return laid


def _has_c_axes(a):
    return _order(a) != "F" and not _is_permuted(a)


# Like `_laid_like`, for several operands. NumPy insertion-sorts the axes, and moves one outwards only if all operands
# agree.
def _laid_like_all(result, models):
    if _is_numba() or _all(_map(lambda kind: _has_c_axes(_zeroed(kind)), _item_types(models))):
        return result
    order = _listed(range(result.ndim))
    for axis in range(1, result.ndim):
        place = axis
        for earlier in range(axis - 1, -1, -1):
            votes, outwards = _votes_for_outside(models, axis, order[earlier])
            if outwards < votes:
                break
            place = earlier if votes > 0 else place
        order.insert(place, order.pop(axis))
    axes = _map(lambda at: order[at], _indices(result.ndim))
    return result if axes == _indices(result.ndim) else _permuted(_permuted(result, axes).copy(), _inverse(axes))


# How many arrays have more than one element along both axes, and in how many of those `axis` has the longer stride.
def _votes_for_outside(models, axis, other):
    votes = outwards = 0
    for model in models:
        if model.ndim > max(axis, other) and model.shape[axis] != 1 and model.shape[other] != 1:
            votes, outwards = votes + 1, outwards + (abs(model.strides[axis]) > abs(model.strides[other]))
    return votes, outwards


def _permuted(a, axes):
    return a._view(_map(lambda axis: a.shape[axis], axes), _map(lambda axis: a.strides[axis], axes), "P")


@_attr.may_view
@_attr.takes_halves
@_attr.takes_records
def transpose(a, axes=None):
    a = asarray(a)
    if axes is None:
        return a.T
    _guard(len(axes) == a.ndim, ValueError, "axes don't match array")
    order = _map(lambda i: _axis(axes[i], a.ndim), _indices(a.ndim))
    is_complete = _fold(lambda seen, axis: seen | 1 << axis, order, 0) == (1 << a.ndim) - 1
    _guard(is_complete, ValueError, "repeated axis in transpose")
    return _permuted(a, order)


@_attr.may_view
@_attr.takes_halves
def swapaxes(a, axis1, axis2):
    a = asarray(a)
    first, second = _axis(axis1, a.ndim, "axis1: "), _axis(axis2, a.ndim, "axis2: ")
    return _permuted(a, _map(lambda i: second if i == first else first if i == second else i, _indices(a.ndim)))


@_attr.may_view
def moveaxis(a, source, destination):
    a = asarray(a)
    if isinstance(source, (tuple, list)):
        _guard(
            len(source) == len(destination), ValueError, _paraphrase("source and destination must have the same length")
        )
        moves = sorted([(_axis(new, a.ndim), _axis(old, a.ndim)) for old, new in zip(source, destination)])
        moved = [old for _, old in moves]
        order = [axis for axis in range(a.ndim) if axis not in moved]
        for new, old in moves:
            order.insert(new, old)
        return transpose(a, order)
    old, new = _axis(source, a.ndim, "source: "), _axis(destination, a.ndim, "destination: ")
    if a.ndim == 1:
        return a
    return _permuted(a, _map(lambda i: old if i == new else i + (old <= i < new) - (new < i <= old), _indices(a.ndim)))


@_attr.may_view
def expand_dims(a, axis: Literal):
    a = asarray(a)
    count = _count_axes(axis, 0)
    axes = _axis_set(axis, a.ndim + count)
    return a._view(_with(a.shape, axes, count, 1), _with(a.strides, axes, count, a.itemsize), _order(a))


# A shape or strides with `filler` inserted at each of the `count` axes of the set.
def _with(extents, axes: Literal, count: Literal, filler):
    if count == 0 or len(extents) == 0:
        return (*extents, *_repeated(count, filler))
    if axes & 1:
        return (filler, *_with(extents, axes >> 1, count - 1, filler))
    return (extents[0], *_with(extents[1:], axes >> 1, count, filler))


@_attr.may_view
@_attr.takes_halves
def squeeze(a, axis: Literal = None):
    a = asarray(a)
    if axis is None:
        return _squeezed(a, _fold(lambda axes, n: axes << 1 | (n == 1), a.shape[::-1], 0), a.ndim)
    axes, count = _axis_set(axis, a.ndim), _count_axes(axis, a.ndim)
    message = "cannot select an axis to squeeze out which has size not equal to one"
    _guard(_masked(a.shape, axes, 1) == a.shape, ValueError, message)
    return a._view(_without(a.shape, axes, count), _without(a.strides, axes, count), _order(a))


# Removes a set of axes whose size is known only at run time, so the result is a union of array types.
def _squeezed(a, axes, most: Literal):
    if most == 0 or _op("count_ones", axes) == most:
        return a._view(_without(a.shape, axes, most), _without(a.strides, axes, most), _order(a))
    return _squeezed(a, axes, most - 1)


def _with_ndim(a, ndim: Literal):
    return a if a.ndim >= ndim else expand_dims(a, _indices(ndim - a.ndim))


def atleast_1d(a, /, *others):
    if len(others) > 0:
        return _map(atleast_1d, (a, *others))
    return _with_ndim(asarray(a), 1)


@_attr.may_view
def atleast_2d(a, /, *others):
    if len(others) > 0:
        return _map(atleast_2d, (a, *others))
    return _with_ndim(asarray(a), 2)


@_attr.may_view
def atleast_3d(a, /, *others):
    if len(others) > 0:
        return _map(atleast_3d, (a, *others))
    a = atleast_2d(a)
    return a if a.ndim > 2 else expand_dims(a, 2)


@_attr.may_view
def broadcast_to(array, shape: Shape):
    return _with_access(_stretched(asarray(array), _as_shape(shape)), True)


def _stretched(a, shape: Shape):
    _guard(_all(_map(lambda n: n >= 0, shape)), ValueError, "all elements of broadcast shape must be non-negative")
    _size_in_bytes(shape, _dtype(a))
    if a.ndim > len(shape):
        raise ValueError("input operand has more dimensions than allowed by the axis remapping")
    a = _with_ndim(a, len(shape))
    if not _all(_map(lambda own, wanted: own == wanted or own == 1, a.shape, shape)):
        raise ValueError(_paraphrase(f"an array of shape {a.shape} could not be broadcast to shape {shape}"))
    return a._view(shape, _map(lambda length, stride: 0 if length == 1 else stride, a.shape, a.strides))


def broadcast_shapes(*shapes):
    shapes = _map(_as_shape, shapes)
    _map(lambda lengths: _size_in_bytes(lengths, uint8), shapes)
    return _common_shape(shapes)


def _common_shape(operands):
    if not _on_device() and not _are_compatible(operands):
        raise ValueError(_paraphrase("shape mismatch: these shapes cannot be broadcast together"))
    return _broadcast(operands)


def broadcast_arrays(*arrays):
    arrays = _map(asarray, arrays)
    common = _common_shape(arrays)
    return _map(lambda a: _stretched(a, common), arrays)


@_attr.may_view
def flip(m, axis: Literal = None):
    a = asarray(m)
    axes = _axis_set(axis, a.ndim)
    strides = _map(lambda i, stride: -stride if _has_axis(axes, i) else stride, _indices(a.ndim), a.strides)
    reaches = _masked(_map(lambda length, stride: max(length - 1, 0) * stride, a.shape, a.strides), ~axes, 0)
    return a._view(a.shape, strides, "A", _fold(lambda total, reach: total + reach, reaches, 0))


@_attr.may_view
def flipud(m):
    return flip(m, 0)


@_attr.may_view
def fliplr(m):
    return flip(m, 1)


@_attr.may_view
def rot90(m, k=1, axes=(0, 1)):
    first, second = axes
    _guard(_axis(first, ndim(m)) != _axis(second, ndim(m)), ValueError, "Axes must be different.")
    turned = asarray(m)
    for _ in range(k % 4):
        turned = swapaxes(flip(turned, second), first, second)
    return turned


def diagonal(a, offset=0, axis1=0, axis2=1):
    return _with_access(_diagonal(asarray(a), offset, axis1, axis2), True)


def _diagonal(a, offset=0, axis1=0, axis2=1):
    if a.ndim < 2:
        raise ValueError("diag requires an array of at least two dimensions")
    first, second = _axis(axis1, a.ndim), _axis(axis2, a.ndim)
    _guard(first != second, ValueError, "axis1 and axis2 cannot be the same")
    row, column, axes = max(-_index(offset), 0), max(_index(offset), 0), 1 << first | 1 << second
    length = max(min(a.shape[first] - row, a.shape[second] - column), 0)
    shape = (*_without(a.shape, axes, 2), length)
    strides = (*_without(a.strides, axes, 2), a.strides[first] + a.strides[second])
    return a._view(shape, strides, "A", row * a.strides[first] + column * a.strides[second] if length else 0)


def trace(a, offset=0, axis1=0, axis2=1):
    return diagonal(a, offset, axis1, axis2).sum(-1)


# The slice from `start` to `stop` along an axis. The bounds must be in range.
def _section(a, axis, start, stop):
    return a._view(_masked(a.shape, 1 << axis, stop - start), a.strides, "A", start * a.strides[axis])


def shares_memory(a, b, /):
    if not may_share_memory(a, b):
        return False
    mine, theirs = _addresses(a), sort(_addresses(b))
    return bool((searchsorted(theirs, mine - b.itemsize, "right") < searchsorted(theirs, mine + a.itemsize)).any())


def may_share_memory(a, b, /):
    (low, high), (other_low, other_high) = _address_range(a), _address_range(b)
    return a.size > 0 and b.size > 0 and low < other_high and other_low < high


def _addresses(a):
    return _element_offsets(a.shape, a.strides) + _cast(_field(a, 1), int)


def _address_range(a):
    reaches, start = _map(lambda length, stride: (length - 1) * stride, a.shape, a.strides), _cast(_field(a, 1), int)
    low = _fold(lambda total, reach: total + min(reach, 0), reaches, start)
    return low, _fold(lambda total, reach: total + max(reach, 0), reaches, start + a.itemsize)


def isfortran(a):
    return a._is_fortran()


@_attr.may_view
def matrix_transpose(x, /):
    _guard(ndim(x) >= 2, ValueError, "Input array must be at least 2-dimensional")
    return swapaxes(x, -1, -2)


@_attr.may_view
def rollaxis(a, axis, start=0):
    axis, start = _axis(axis, a.ndim), start + a.ndim if start < 0 else start
    _guard(0 <= start <= a.ndim, AxisError, _paraphrase("'start' is out of bounds for array of dimension {}"), a.ndim)
    return moveaxis(a, axis, start - (axis < start))


permute_dims = transpose
