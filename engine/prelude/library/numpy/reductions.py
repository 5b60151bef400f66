# Reductions. A set of axes is represented as a bit mask.


def _axis(axis: Literal, ndim: Literal, role: Literal = ""):
    axis = _index(axis)
    _guard(-ndim <= axis < ndim, AxisError, role + "axis {} is out of bounds for array of dimension {}", axis, ndim)
    return axis + ndim if axis < 0 else axis


def _axis_set(axes: Literal, ndim: Literal):
    if axes is None:
        return (1 << ndim) - 1
    if not isinstance(axes, tuple):
        return _op("shl", 1, _axis(axes, ndim))
    if len(axes) == 0:
        return 0
    first, others = _axis_set(axes[0], ndim), _axis_set(axes[1:], ndim)
    _guard(first & others == 0, ValueError, "duplicate value in 'axis'")
    return first | others


def _count_axes(axes, ndim: Literal):
    return ndim if axes is None else len(axes) if isinstance(axes, tuple) else 1


def _has_axis(axes, axis):
    return _op("shr", axes, axis) & 1 != 0


# A shape or strides with each axis in the set replaced by `filler`.
def _masked(extents, axes, filler):
    return _map(lambda axis, extent: filler if _has_axis(axes, axis) else extent, _indices(len(extents)), extents)


# A shape or strides without the `count` axes of the set.
def _without(extents, axes: Literal, count: Literal):
    if count == 0 or count == len(extents):
        return extents[count:]
    if axes & 1:
        return _without(extents[1:], axes >> 1, count - 1)
    return (extents[0], *_without(extents[1:], axes >> 1, count))


# The number of elements that are reduced into each result.
def _reduced_size(a, axis: Literal):
    return a.size if axis is None else _product(_masked(a.shape, ~_axis_set(axis, a.ndim), 1))


# The accumulator's type. Small integers are added and multiplied in 64 bits.
def _reduction_type(operation, a, dtype: Literal):
    if dtype is not None:
        return _element_type(dtype)
    if (operation is add or operation is multiply) and not _is_inexact(_dtype(a)):
        return uint64 if isinstance(_zeroed(_dtype(a)), unsignedinteger) else int64
    if operation is logical_and or operation is logical_or or operation is logical_xor:
        return bool_
    return operation._result_type(_dtype(a))


# Whether to sum pairwise, as NumPy does for floats. Numba sums sequentially.
def _is_pairwise(operation, element):
    return operation is add and _is_inexact(element) and not _is_numba()


def _reduce_with(operation, a, axis: Literal, dtype: Literal, keepdims: Literal, initial):
    element, axes, count = _reduction_type(operation, a, dtype), _axis_set(axis, a.ndim), _count_axes(axis, a.ndim)
    is_extreme = operation is maximum or operation is minimum or operation is fmax or operation is fmin
    if initial is None and (is_extreme or operation._neutral is None):
        message = "zero-size array to reduction operation " + operation.__name__ + " which has no identity"
        _guard(_reduced_size(a, axis) > 0, ValueError, message)
    if operation._neutral is None:
        totals = _reduce_in_order(operation, a.astype(element), axis, initial)
    elif count == a.ndim:
        total = _reduce_whole(operation, a if _is_numba() else _in_order(a, "K"), element, initial)
        return full(_repeated(a.ndim, 1), total, element) if keepdims else total
    elif _order(a) == "F":
        totals = _reduce_axes(operation, a.T, _mirrored(axes, a.ndim), count, element, initial).T
    elif _is_permuted(a) and not _is_numba():
        ranks = _stride_ranks(a)
        moved = _map(lambda axis, rank: int(_has_axis(axes, axis)) << rank, _indices(a.ndim), ranks)
        moved = _fold(lambda all, bit: all | bit, moved, 0)
        totals = _permuted(_reduce_axes(operation, _in_order(a, "K"), moved, count, element, initial), ranks)
    else:
        totals = _reduce_axes(operation, a, axes, count, element, initial)
    return totals if keepdims else _drop_axes(totals, axes, count)


def _mirrored(axes: Literal, ndim: Literal):
    return 0 if ndim == 0 else (axes & 1) << (ndim - 1) | _mirrored(axes >> 1, ndim - 1)


# Removes the given axes, which have length one. Returns a scalar if none remain.
def _drop_axes(a, axes: Literal, count: Literal):
    view = a._view(_without(a.shape, axes, count), _without(a.strides, axes, count), _order(a))
    return view[()] if view.ndim == 0 else view


def _reduce_whole(operation, a, element, initial):
    first = operation._neutral(element) if initial is None else _as_element(initial, element)
    if (operation is maximum or operation is minimum) and _is_float(first) and element is _dtype(a):
        return _extreme_float(operation is minimum, a, first)
    if (operation is fmax or operation is fmin) and _is_float(first) and element is _dtype(a):
        return _extreme_number(operation is fmin, a, first)
    if not _is_pairwise(operation, element):
        return _reduce_elements(operation._kernel, first, a, element)
    total = _sum_runs(a, element, a.size, _zeroed(_ptr))
    return total if initial is None else first + total


# Finds a float maximum or minimum through integer sort keys, which vectorise where nan-aware float comparisons do not.
# nan has the largest key.
def _extreme_float(is_least: Literal, a, first):
    encode, decode = (_falling_key, _from_falling_key) if is_least else (_sort_key, _from_key)
    keys = asarray(_elementwise(encode, _dtype(a), (a,), None))
    return decode(_reduce_elements(maximum._kernel, encode(first), keys, uint64), first)


def _falling_key(x):
    return _sort_key(-x)


# As `_extreme_float`, but nan has the least key.
def _extreme_number(is_least: Literal, a, first):
    encode = _falling_number_key if is_least else _number_key
    keys = asarray(_elementwise(encode, _dtype(a), (a,), None))
    key = _reduce_elements(maximum._kernel, encode(first), keys, uint64)
    return _like(nan, first) if key == 0 else -_from_key(key, first) if is_least else _from_key(key, first)


def _number_key(x):
    return _sort_key(x) if x == x else _cast(0, uint64)


def _falling_number_key(x):
    return _number_key(-x)


def _from_falling_key(key, model):
    value = _from_key(key, model)
    return -value if value == value else value


# Reduces over some axes, keeping them with length one. NumPy sums pairwise only along the trailing axes, whose elements
# are adjacent.
def _reduce_axes(operation, a, axes: Literal, count: Literal, element, initial):
    if _is_pairwise(operation, element) and axes >> (a.ndim - 1):
        trailing = _trailing_axes(axes, a.ndim)
        sums = _new_array(_masked(a.shape, trailing, 1), element)
        _sum_runs(a, element, _product(_masked(a.shape, ~trailing, 1)), _field(sums, 1))
        _keep_alive(sums)
        if initial is None and (count == 1 or axes == trailing):
            return sums
        return _accumulate_axes(operation, sums, axes, element, initial)
    if (operation is maximum or operation is minimum) and _is_float(_zeroed(element)) and element is _dtype(a):
        if initial is None and axes >> (a.ndim - 1) and not _on_device():
            encode, decode = (_sort_key, _from_key) if operation is maximum else (_falling_key, _from_falling_key)
            keys = _accumulate_axes(maximum, _elementwise(encode, element, (a,), "C"), axes, uint64, None)
            return _elementwise(decode, (uint64, element), (keys, 0), "C")
    return _accumulate_axes(operation, a, axes, element, initial)


def _trailing_axes(axes: Literal, ndim: Literal):
    return 1 << (ndim - 1) | _trailing_axes(axes, ndim - 1) if ndim > 0 and axes >> (ndim - 1) & 1 else 0


def _accumulate_axes(operation, a, axes: Literal, element, initial):
    first = operation._neutral(element) if initial is None else _as_element(initial, element)
    totals = _elementwise(None, element, (first,), _masked(a.shape, axes, 1))
    spread = totals._view(a.shape, _masked(totals.strides, axes, 0))
    _elementwise(operation._kernel, element, (spread, a), spread)
    return totals


def _reduce_in_order(operation, a, axis, initial):
    if axis is None and a.ndim > 1 or isinstance(axis, tuple):
        raise ValueError(
            _paraphrase(f"reduction operation '{operation.__name__}' is not reorderable, so give it one axis")
        )
    axis = _axis(0 if axis is None else axis, a.ndim)
    totals = empty(_masked(a.shape, 1 << axis, 1), a.dtype)
    for total, lane in zip(_lanes(totals, axis), _lanes(a, axis)):
        total[0] = lane[0] if initial is None else initial
        for i in range(1 if initial is None else 0, len(lane)):
            total[0] = operation(total[0], lane[i])
    return totals


def _selected(a, where, neutral):
    return a if where is None else _elementwise(_choose, (bool_, _dtype(a), _dtype(a)), (where, a, neutral), "C")


@_attr.warns_of_overflow
@_attr.keeps_device_arrays
def sum(a, axis: Literal = None, dtype: Literal = None, out=None, keepdims: Literal = False, initial=None, where=None):
    if isinstance(a, generator):
        raise TypeError(_paraphrase("Calling np.sum(generator) is deprecated. Use the python sum builtin instead."))
    a = asarray(a)
    total = _reduce_with(add, _selected(a, where, False), axis, dtype, keepdims, initial)
    if where is not None and a.ndim > 0 and _is_pairwise(add, _element_of(total)):
        total = _summed_by_runs(asarray(total), a, broadcast_to(where, a.shape), axis, initial)
    return _deliver(total, out)


# A float sum with `where=`. Along the last axis, NumPy sums each run of selected elements pairwise, and then adds the
# runs in order.
def _summed_by_runs(totals, a, flags, axis: Literal, initial):
    if isinstance(axis, tuple) or not _has_c_axes(a):
        raise UnsupportedError("where= in a sum of floats is supported for one axis or all, of an array in C order")
    if axis is None or _axis(axis, a.ndim) == a.ndim - 1:
        length, found = a.size if axis is None else a.shape[-1], totals.ravel()
        values, flags = a.reshape(len(found), length), flags.reshape(len(found), length)
        for i in range(len(found)):
            found[i] = 0 if initial is None else initial
            edges = flatnonzero(diff(flags[i], prepend=False, append=False))
            for run in range(0, len(edges), 2):
                found[i] += _reduce_whole(add, values[i, edges[run] : edges[run + 1]], _dtype(totals), None)
    return totals[()] if totals.ndim == 0 else totals


@_attr.keeps_device_arrays
def prod(a, axis: Literal = None, dtype: Literal = None, out=None, keepdims: Literal = False, initial=None, where=None):
    return _deliver(_reduce_with(multiply, _selected(asarray(a), where, True), axis, dtype, keepdims, initial), out)


@_attr.keeps_device_arrays
def amax(a, axis: Literal = None, out=None, keepdims: Literal = False, initial=None):
    return _deliver(_reduce_with(maximum, asarray(a), axis, None, keepdims, initial), out)


@_attr.keeps_device_arrays
def amin(a, axis: Literal = None, out=None, keepdims: Literal = False, initial=None):
    return _deliver(_reduce_with(minimum, asarray(a), axis, None, keepdims, initial), out)


@_attr.keeps_device_arrays
def all(a, axis: Literal = None, out=None, keepdims: Literal = False):
    return _deliver(_reduce_with(logical_and, asarray(a), axis, None, keepdims, None), out)


@_attr.keeps_device_arrays
def any(a, axis: Literal = None, out=None, keepdims: Literal = False):
    return _deliver(_reduce_with(logical_or, asarray(a), axis, None, keepdims, None), out)


def _every(flags):
    return asarray(flags).all()


@_attr.keeps_device_arrays
def count_nonzero(a, axis: Literal = None, *, keepdims: Literal = False):
    a = asarray(a)
    if a.ndim == 0 and axis is None and not keepdims:
        return _cast(bool(a[()]), int64)
    return a.astype(bool, copy=False).sum(axis, keepdims=keepdims)


def ptp(a, axis: Literal = None, keepdims: Literal = False):
    span = subtract(amax(a, axis, None, keepdims), amin(a, axis, None, keepdims))
    return float(span) if _is_numba() and isinstance(span, unsignedinteger) else span


def _mean_type(a, dtype: Literal):
    return _element_type(dtype) if dtype is not None else _as_quotients(_dtype(a), ())


# Divides a total by a count. A `float32` total is divided in double precision, and rounded once.
def _share(total, count):
    element = _element_of(total)
    return _elementwise(None, element, (divide(total, count, dtype=_promoted(element, float64)),), None)


@_attr.keeps_device_arrays
def mean(a, axis: Literal = None, dtype: Literal = None, out=None, keepdims: Literal = False):
    a = asarray(a)
    total = _reduce_with(add, a, axis, _mean_type(a, dtype), keepdims, None)
    if _is_numba() and _is_complex(total):
        # Numba divides each part, where NumPy multiplies by the reciprocal.
        parts = _map(lambda part: divide(part, a.size, dtype=float64), (total.real, total.imag))
        return _deliver(_convert(complex(*parts), _element_of(total)), out)
    return _deliver(_share(total, _reduced_size(a, axis)), out)


def _squared_size(x):
    return x.real * x.real + x.imag * x.imag if _is_complex(x) else x * x


@_attr.keeps_device_arrays
def var(a, axis: Literal = None, dtype: Literal = None, out=None, ddof=0, keepdims: Literal = False):
    a = asarray(a)
    deviations = a - mean(a, axis, dtype, None, axis is not None)
    squares = _elementwise(_squared_size, _element_of(deviations), (deviations,), None)
    total = _reduce_with(add, asarray(squares), axis, float64 if _is_numba() else None, keepdims, None)
    return _deliver(_share(total, max(_reduced_size(a, axis) - ddof, 0)), out)


@_attr.keeps_device_arrays
def std(a, axis: Literal = None, dtype: Literal = None, out=None, ddof=0, keepdims: Literal = False):
    return _deliver(sqrt(var(a, axis, dtype, None, ddof, keepdims)), out)


@_attr.keeps_device_arrays
def cumsum(a, axis=None, dtype: Literal = None, out=None):
    return add.accumulate(ravel(a), 0, dtype, out) if axis is None else add.accumulate(a, axis, dtype, out)


@_attr.keeps_device_arrays
def cumprod(a, axis=None, dtype: Literal = None, out=None):
    return multiply.accumulate(ravel(a), 0, dtype, out) if axis is None else multiply.accumulate(a, axis, dtype, out)


# The reducers of `argmax` and `argmin`. Their state is the best element so far, its position, and the next position.
# The first nan wins.
def _keep_greater(state, x):
    best, position, at = state
    is_better = ~less_equal._kernel(x, best) & ~isnan._kernel(best)
    return (x if is_better else best), (at if is_better else position), at + 1


def _keep_less(state, x):
    best, position, at = state
    is_better = ~less_equal._kernel(best, x) & ~isnan._kernel(best)
    return (x if is_better else best), (at if is_better else position), at + 1


def _tied_falling_key(x):
    return _tied_key(-x)


# The flat position of the extreme. Floats are searched by their integer keys, which compare much faster than floats
# that may be nan.
def _search(a, is_least: Literal):
    if not _on_device() and not _holds_complex(a) and a.size > 16 and (a.ndim == 1 or _order(a) == "C"):
        return _search_blocks(a if a.ndim == 1 else ravel(a), is_least)
    return _search_in_order(a, is_least)


def _search_in_order(a, is_least: Literal):
    if _is_float(_zeroed(_dtype(a))):
        keys = _elementwise(_tied_falling_key if is_least else _tied_key, _dtype(a), (a,), "C")
        return _search_in_order(keys, False)
    keep, worst = (_keep_less, _highest) if is_least else (_keep_greater, _lowest)
    return _reduce_elements(keep, (worst(_dtype(a)), 0, 0), a, _dtype(a))[1]


def _rank_of_least(x):
    return _tied_falling_key(x) if _is_float(x) else ~_sort_key(x)


# Finds the first block that holds the extreme, which vectorises, and then the extreme's place in it.
def _search_blocks(vector, is_least: Literal):
    rank, best, first = _rank_of_least if is_least else _tied_key, _cast(0, uint64), 0
    for start in range(0, len(vector), 1024):
        keys = _elementwise(rank, _dtype(vector), (vector[start : start + 1024],), "C")
        largest = _reduce_elements(maximum._kernel, best, keys, uint64)
        if largest > best:
            best, first = largest, start
    while rank(vector[first]) != best:
        first += 1
    return _cast(first, int64)


def _position_of_best(a, axis: Literal, keepdims: Literal, name: Literal):
    _guard(_reduced_size(a, axis) > 0, ValueError, "attempt to get " + name + " of an empty sequence")
    if axis is None:
        position = _search(a, name == "argmin")
        return full(_repeated(a.ndim, 1), position) if keepdims else position
    axes = _axis_set(_index(axis), a.ndim)
    positions = empty(_masked(a.shape, axes, 1), int64)
    found, lanes = positions.ravel(), _lanes(a, axis)
    for i in range(len(found)):
        found[i] = _position_of_best(lanes[i], None, False, name)
    return positions if keepdims else _drop_axes(positions, axes, 1)


@_attr.keeps_device_arrays
def argmax(a, axis: Literal = None, out=None, *, keepdims: Literal = False):
    return _deliver(_position_of_best(asarray(a), axis, keepdims, "argmax"), out)


@_attr.keeps_device_arrays
def argmin(a, axis: Literal = None, out=None, *, keepdims: Literal = False):
    return _deliver(_position_of_best(asarray(a), axis, keepdims, "argmin"), out)


# The one-dimensional views along an axis, in the C order of the other axes.
class _Lanes(sequence):
    # The array, with that axis moved last.
    _array: ndarray

    def __len__(self):
        return _product(self._array.shape[:-1])

    def __getitem__(self, index):
        a = self._array
        return a._view(a.shape[-1:], a.strides[-1:], "A", _flat_offset(index, a.shape[:-1], a.strides[:-1]))


def _lanes(a, axis):
    return _Lanes(moveaxis(a, _axis(axis, a.ndim), -1))


# The byte offset of the element at a flat C-order index.
def _flat_offset(index, shape: Shape, strides):
    if len(shape) <= 1:
        return 0 if len(shape) == 0 else _op("mul", index, strides[0])
    outer = _op("div", index, shape[-1])
    return (index - outer * shape[-1]) * strides[-1] + _flat_offset(outer, shape[:-1], strides[:-1])


max = _renamed(amax, "max")
min = _renamed(amin, "min")
