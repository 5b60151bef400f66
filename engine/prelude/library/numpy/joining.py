# Joining, splitting, repeating and padding.


# Applies a function to each array in a tuple, list or array.
def _pieces(convert, arrays):
    if isinstance(arrays, tuple):
        return _map(convert, arrays)
    if not isinstance(arrays, (list, vartuple, range, ndarray)):
        raise TypeError('arrays to stack must be passed as a "sequence" type such as list or tuple.')
    return [convert(piece) for piece in arrays]


# The common element type of the arrays, and the shape of the first.
def _joined_kind(arrays):
    _guard(len(arrays) > 0, ValueError, "need at least one array to concatenate")
    return _present(_element_in(arrays)), arrays[0].shape


def _present(element):
    if element is None:
        raise ValueError("need at least one array to concatenate")
    return element


@_attr.takes_halves
def concatenate(arrays, axis=0, out=None, *, dtype: Literal = None):
    arrays, axis = (_pieces(ravel, arrays), 0) if axis is None else (_pieces(asarray, arrays), axis)
    element, shape = _joined_kind(arrays)
    _guard(len(shape) > 0, ValueError, "zero-dimensional arrays cannot be concatenated")
    axis, total, at = _axis(axis, len(shape)), 0, 0
    for a in arrays:
        shape = _check_piece(a, shape, axis, at)
        total, at = total + shape[axis], at + 1
    joined = _unset_array(_masked(shape, 1 << axis, total), _element_type(element if dtype is None else dtype))
    start = 0
    for a in arrays:
        start = _place(joined, a, axis, start)
    return _deliver(_laid_like_all(joined, arrays), out)


def _check_piece(a, shape: Shape, axis, at):
    if a.ndim != len(shape):
        raise ValueError(
            f"all the input arrays must have same number of dimensions, but the array at index 0 has {len(shape)} "
            f"dimension(s) and the array at index {at} has {a.ndim} dimension(s)"
        )
    for i in range(a.ndim if at > 0 else 0):
        if i != axis and a.shape[i] != shape[i]:
            raise ValueError(
                "all the input array dimensions except for the concatenation axis must match exactly, but along "
                f"dimension {i}, the array at index 0 has size {shape[i]} and the array at index {at} has size "
                f"{a.shape[i]}"
            )
    return a.shape


def _place(joined, a, axis, start):
    stop = start + a.shape[axis]
    _copy_elements(_section(joined, axis, start, stop), a)
    return stop


@_attr.takes_halves
def stack(arrays, axis: Literal = 0, out=None, *, dtype: Literal = None):
    arrays = _pieces(lambda a: expand_dims(a, axis), arrays)
    for a in arrays:
        _guard(a.shape == arrays[0].shape, ValueError, "all input arrays must have the same shape")
    return concatenate(arrays, axis, out, dtype=dtype)


@_attr.takes_halves
def vstack(tup, *, dtype: Literal = None):
    return concatenate(_pieces(atleast_2d, tup), dtype=dtype)


@_attr.takes_halves
def hstack(tup, *, dtype: Literal = None):
    arrays = _pieces(atleast_1d, tup)
    return concatenate(arrays, 0 if len(_joined_kind(arrays)[1]) == 1 else 1, dtype=dtype)


def dstack(tup):
    return concatenate(_pieces(atleast_3d, tup), 2)


def column_stack(tup):
    return concatenate(_pieces(lambda a: asarray(a) if ndim(a) > 1 else atleast_1d(a)[:, None], tup), 1)


def block(arrays):
    if not isinstance(arrays, list):
        return array(arrays)
    if not isinstance(arrays[0], list):
        return concatenate(_pieces(atleast_1d, arrays), -1)
    return concatenate([concatenate(_pieces(atleast_2d, row), -1) for row in arrays], -2)


def append(arr, values, axis=None):
    return concatenate((arr, values), axis)


def insert(arr, obj, values, axis=None):
    a, axis = (ravel(arr), 0) if axis is None else (asarray(arr), _axis(axis, ndim(arr)))
    length, places = a.shape[axis], atleast_1d(_as_integers_array(obj))
    for place in places:
        _guard(
            -length <= place <= length,
            IndexError,
            _paraphrase("index {} is out of bounds for axis {} with size {}"),
            place,
            axis,
            length,
        )
    places, new = where(places < 0, places + length, places), array(values, a.dtype, ndmin=a.ndim)
    if _is_integer(obj):
        new = moveaxis(new, 0, axis)
    if len(places) == 1:
        at, count = int(places[0]), new.shape[axis]
        spliced = _spliced(a, axis, at, at, count)
        _section(spliced, axis, at, at + count)[...] = new
        return spliced
    places[argsort(places)] += arange(len(places))
    grown, is_old = empty(_masked(a.shape, 1 << axis, length + len(places)), a.dtype), ones(length + len(places), bool)
    is_old[places] = False
    moveaxis(grown, axis, 0)[places] = moveaxis(new, axis, 0)
    moveaxis(grown, axis, 0)[is_old] = moveaxis(a, axis, 0)
    return _fortran_like(grown, a)


def delete(arr, obj, axis=None):
    a, axis = (ravel(arr), 0) if axis is None else (asarray(arr), _axis(axis, ndim(arr)))
    length = a.shape[axis]
    if _is_integer(obj):
        message = "index {} is out of bounds for axis {} with size {}"
        _guard(-length <= obj < length, IndexError, message, obj, axis, length)
        at = _index(obj) % length
        return _spliced(a, axis, at, at + 1, 0)
    is_kept = ones(length, bool)
    is_kept[_as_positions(obj) if isinstance(obj, _AnyTuple) else obj] = False
    return _fortran_like(compress(is_kept, a, axis), a)


# A copy in which `count` slices, which the caller sets, replace those from `start` to `stop`.
def _spliced(a, axis, start, stop, count):
    spliced = _unset_array(_masked(a.shape, 1 << axis, a.shape[axis] - (stop - start) + count), _dtype(a))
    _place(spliced, _section(a, axis, 0, start), axis, 0)
    _place(spliced, _section(a, axis, stop, a.shape[axis]), axis, start + count)
    return _fortran_like(spliced, a)


def _fortran_like(result, a):
    return result.copy("F") if not _is_numba() and not _has_c_axes(a) and a._is_fortran() else result


@_attr.may_view
def array_split(ary, indices_or_sections, axis=0):
    a = asarray(ary)
    axis = _axis(axis, a.ndim)
    length = a.shape[axis]
    if _is_integer(indices_or_sections):
        count = _index(indices_or_sections)
        _guard(count > 0, ValueError, "number sections must be larger than 0.")
        cuts = [i * (length // count) + min(i, length % count) for i in range(1, count)]
    else:
        cuts = [_index(cut) for cut in indices_or_sections]
    spans = [slice(start, stop)._span(length) for start, stop in zip([0, *cuts], [*cuts, length])]
    return [_section(a, axis, start, start + count) for start, count, _ in spans]


def split(ary, indices_or_sections, axis=0):
    if _is_integer(indices_or_sections):
        is_even = shape(ary)[axis] % _index(indices_or_sections) == 0
        _guard(is_even, ValueError, "array split does not result in an equal division")
    return array_split(ary, indices_or_sections, axis)


def hsplit(ary, indices_or_sections):
    return split(ary, indices_or_sections, 1 if ndim(ary) > 1 else 0)


def vsplit(ary, indices_or_sections):
    _guard(ndim(ary) > 1, ValueError, "vsplit only works on arrays of 2 or more dimensions")
    return split(ary, indices_or_sections)


def dsplit(ary, indices_or_sections):
    _guard(ndim(ary) > 2, ValueError, "dsplit only works on arrays of 3 or more dimensions")
    return split(ary, indices_or_sections, 2)


def unstack(x, /, *, axis=0):
    return tuple([part for part in moveaxis(x, axis, 0)])


def _interleaved(first, second):
    return _fold(lambda items, pair: (*items, *pair), _map(lambda a, b: (a, b), first, second), ())


def tile(A, reps: Shape):
    reps = _as_shape(reps)
    a = _with_ndim(asarray(A), len(reps))
    reps = (*_repeated(a.ndim - len(reps), 1), *reps)
    tiled = _unset_array(_map(lambda count, length: count * length, reps, a.shape), _dtype(a))
    _copy_elements(
        tiled.reshape(_interleaved(reps, a.shape)),
        a._view(_interleaved(_repeated(a.ndim, 1), a.shape), _interleaved(a.strides, a.strides)),
    )
    return tiled


def repeat(a, repeats, axis=None):
    a, axis = (ravel(a), 0) if axis is None else (asarray(a), _axis(axis, ndim(a)))
    if _is_integer(repeats):
        _guard(repeats >= 0 or a.shape[axis] == 0, ValueError, _paraphrase("repeats may not be negative"))
        return _repeat_each(a, _index(repeats), axis)
    counts = broadcast_to(_as_integers_array(repeats), a.shape[axis])
    _guard(not (counts < 0).any(), ValueError, _paraphrase("repeats may not be negative"))
    sources, start = empty(counts.sum(), int64), 0
    for i in range(len(counts)):
        for _ in range(counts[i]):
            sources[start] = i
            start += 1
    return take(a, sources, axis)


def _repeat_each(a, count, axis):
    outer, length = _product(_masked(a.shape, -1 << axis, 1)), a.shape[axis]
    inner = _product(_masked(a.shape, (2 << axis) - 1, 1))
    repeated = broadcast_to(a.reshape(outer, length, 1, inner), (outer, length, max(count, 0), inner)).copy()
    return repeated.reshape(_masked(a.shape, 1 << axis, length * count))


def resize(a, new_shape: Shape):
    a, new_shape = ravel(a), _as_shape(new_shape)
    _guard(_all(_map(lambda n: n >= 0, new_shape)), ValueError, "all elements of `new_shape` must be non-negative")
    count = _size_in_bytes(new_shape, uint8)
    return zeros(new_shape, a.dtype) if len(a) == 0 else tile(a, -(-count // len(a)))[:count].reshape(new_shape)


def roll(a, shift, axis=None):
    a = asarray(a)
    if axis is None:
        return roll(ravel(a), sum(shift) if _is_nested(shift) else shift, 0).reshape(a.shape)
    if _is_nested(shift) or _is_nested(axis):
        rolled = a.copy("K")
        for count, along in zip(*broadcast_arrays(shift, axis)):
            rolled = roll(rolled, count, along)
        return rolled
    axis, rolled = _axis(axis, a.ndim), _unset_array(a.shape, _dtype(a))
    length = a.shape[axis]
    cut = _index(shift) % max(length, 1)
    _copy_elements(_section(rolled, axis, cut, length), _section(a, axis, 0, length - cut))
    _copy_elements(_section(rolled, axis, 0, cut), _section(a, axis, length - cut, length))
    return _laid_like(rolled, a)


def pad(array, pad_width, mode: Literal = "constant", *, constant_values=0):
    a = asarray(array)
    widths, fillers = (
        broadcast_to(_as_integers_array(pad_width), (a.ndim, 2)),
        broadcast_to(constant_values, (a.ndim, 2)),
    )
    if not _is_inexact(_dtype(a)) and _dtype(a) is not bool_:
        is_held = _every((fillers >= _lowest(_dtype(a))) & (fillers <= _highest(_dtype(a))))
        _guard(is_held, UnsupportedError, "padding with a value that the dtype cannot hold is not supported")
    _guard(not (widths < 0).any(), ValueError, "index can't contain negative values")
    padded = a.copy() if a.ndim == 0 else _dense(a)
    for axis in range(a.ndim):
        before, after, length = int(widths[axis, 0]), int(widths[axis, 1]), a.shape[axis]
        if mode == "constant":
            wider = _unset_array(_masked(padded.shape, 1 << axis, before + length + after), _dtype(a))
            _section(wider, axis, 0, before).fill(fillers[axis, 0])
            _section(wider, axis, _place(wider, padded, axis, before), wider.shape[axis]).fill(fillers[axis, 1])
            padded = wider
        else:
            _guard(
                length > 0 or before + after == 0,
                ValueError,
                "can't extend empty axis {} using modes other than 'constant' or 'empty'",
                axis,
            )
            padded = take(padded, _padding_sources(arange(-before, length + after), length, mode), axis)
    return _fortran_like(padded, a)


def _padding_sources(positions, length, mode: Literal):
    if mode == "edge":
        return clip(positions, 0, length - 1)
    if mode == "wrap":
        return positions % length
    if mode != "reflect" and mode != "symmetric":
        raise UnsupportedError(f"the padding mode '{mode}' is not supported")
    # The pattern repeats after one forward and one backward pass. "symmetric" includes each end twice.
    period = max(2 * length - 2, 1) if mode == "reflect" else 2 * length
    phases = positions % period
    return where(phases < length, phases, period - phases - int(mode == "symmetric"))


def trim_zeros(filt, trim="fb"):
    kept = flatnonzero(filt)
    if len(kept) == 0:
        return filt[:0]
    return filt[int(kept[0]) if "f" in trim else 0 : int(kept[-1]) + 1 if "b" in trim else len(filt)]


concat = concatenate


# NumPy warns that this name is deprecated.
def row_stack(tup):
    if _is_speculative() and not _is_numba():
        raise UnsupportedError("numpy.row_stack is left to Python, which warns of it")
    return vstack(tup)
