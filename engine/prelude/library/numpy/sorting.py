# Sorting, searching and set operations. The runtime sorts `uint64` keys, which encode the elements in an
# order-preserving way.

_SIGN = 0x8000000000000000


# Under Numba, an element of int64 is Python's int.
def _is_signed(x):
    return isinstance(x, signedinteger) or type(x) is int


# Encodes an element as its sort key. Every nan sorts last.
def _sort_key(x):
    if not _is_float(x):
        return _cast(x, uint64) ^ _SIGN if _is_signed(x) else _cast(x, uint64)
    bits = _bitcast(_cast(x, float64) if x == x else _cast(nan, float64), uint64)
    return ~bits if bits & _SIGN else bits | _SIGN


# Like `_sort_key`, but 0.0 and -0.0 get the same key.
def _tied_key(x):
    return _sort_key(x + 0.0 if _is_float(x) else x)


def _from_key(key, model):
    if _is_float(model):
        return _like(_bitcast(key ^ _SIGN if key & _SIGN else ~key, float64), model)
    return _like(key ^ _SIGN if _is_signed(model) else key, model)


def _keys(encode, a, axis):
    _refuse_records(a, "sorting")
    if _holds_halves(a):
        raise UnsupportedError("sorting float16 is not supported; use astype(np.float32)")
    return _elementwise(encode, _dtype(a), (moveaxis(a, axis, -1),), "C")


def _span_of_ranks(ranks):
    return (_zeroed(_ptr), 0) if ranks is None else (_field(ranks, 1), len(ranks))


# A sorted copy. With `ranks`, a contiguous array of positions, it may be only partitioned at each of those.
def _arranged(a, axis, ranks):
    a, axis = (ravel(a), -1) if axis is None else (asarray(a), _axis(axis, ndim(a)))
    if _holds_complex(a):
        return take_along_axis(a, argsort(a, axis), axis)
    if _is_speculative() and _has_negative_zero(a):
        _guard(not (~signbit(a) & (a == 0)).any(), UnsupportedError, "NumPy has its own order for 0.0 and -0.0")
    keys = _keys(_sort_key, a, axis)
    if _is_staged():
        keys = _grid_routines.sort_rows(keys, False)
    else:
        _rt.sort_keys(_field(keys, 1), keys.size, keys.shape[-1], *_span_of_ranks(ranks))
    _keep_alive(ranks)
    return _elementwise(_from_key, (uint64, _dtype(a)), (moveaxis(keys, -1, axis), 0), "C")


def _arrangement(a, axis, ranks):
    a, axis = (ravel(a), -1) if axis is None else (asarray(a), _axis(axis, ndim(a)))
    if _holds_complex(a):
        return lexsort((a.imag, a.real, isnan(a.imag), isnan(a.real)), axis)
    keys = _keys(_tied_key, a, axis)
    if _is_staged():
        keys = _grid_routines.sort_rows(keys, True)
    else:
        _rt.order_keys(_field(keys, 1), keys.size, keys.shape[-1], *_span_of_ranks(ranks))
    _keep_alive(ranks)
    return _dense(moveaxis(keys.view(int64), -1, axis))


@_attr.keeps_device_arrays
def sort(a, axis=-1, kind=None, *, stable=None):
    a, axis = (ravel(a), -1) if axis is None else (asarray(a), axis)
    # A stable sort must keep 0.0 and -0.0 in their original order, but the plain sort's keys put -0.0 first.
    if (kind is not None or stable is not None) and _has_negative_zero(a):
        return _laid_like(_dense(take_along_axis(a, argsort(a, axis), axis)), a)
    return _laid_like(_arranged(a, axis, None), a)


# The sort is stable, whatever `kind` says.
@_attr.orders_ties
@_attr.keeps_device_arrays
def argsort(a, axis=-1, kind=None, *, stable=None):
    return _arrangement(a, axis, None)


def lexsort(keys, axis=-1):
    order = argsort(keys[0], axis)
    for i in range(1, len(keys)):
        _guard(shape(keys[i]) == order.shape, ValueError, "all keys need to be the same shape")
        order = take_along_axis(order, argsort(take_along_axis(asarray(keys[i]), order, axis), axis), axis)
    return order


def _ranks(a, kth, axis):
    length = size(a, axis)
    for k in asarray(kth).flat:
        is_valid = -length <= _index(k) < length or size(a) == 0
        _guard(is_valid, ValueError, "kth(={}) out of bounds ({})", k + length if k < 0 else k, length)
    return asarray(kth, int64).flatten()


@_attr.orders_ties
def partition(a, kth, axis=-1):
    return _laid_like(_arranged(a, axis, _ranks(a, kth, axis)), asarray(a))


@_attr.orders_ties
def argpartition(a, kth, axis=-1):
    return _arrangement(a, axis, _ranks(a, kth, axis))


def _sorts_before(x, y):
    return (less(x, y) if _is_complex(x) or _is_complex(y) else x < y) | (y != y) & (x == x)


def _bisect(a, value, is_right):
    low, high = 0, len(a)
    while low < high:
        middle = (low + high) >> 1
        if not _sorts_before(value, a[middle]) if is_right else _sorts_before(a[middle], value):
            low = middle + 1
        else:
            high = middle
    return low


def searchsorted(a, v, side="left", sorter=None):
    a, values = asarray(a) if sorter is None else asarray(a)[sorter], asarray(v)
    _guard(a.ndim == 1, ValueError, "object too deep for desired array")
    if side != "left" and side != "right":
        raise ValueError(f"search side must be 'left' or 'right' (got '{side}')")
    is_right = side == "right"
    if values.ndim == 0:
        return _cast(_bisect(a, values[()], is_right), int64)
    values, places = ravel(values), empty(values.shape, int64)
    found, whole = places.ravel(), len(values) // _BATCH * _BATCH
    if whole > 0:
        _bisect_batches(a, values[:whole].reshape(-1, _BATCH), is_right, found[:whole].reshape(-1, _BATCH))
    _bisect_batch(a, values[whole:], is_right, found[whole:])
    return places


_BATCH = 512


@_attr.shares_loops
def _bisect_batches(a, values, is_right, found):
    for batch in range(len(values)):
        _bisect_batch(a, values[batch], is_right, found[batch])


# Does `_bisect` for several values in step and without branches, so that their loads overlap. `lows` starts as zeros.
def _bisect_batch(a, values, is_right, lows):
    highs, longest = full(len(values), len(a)), len(a)
    while longest > 0:
        for i in range(len(values)):
            low, high = int(_unchecked(lows, i)), int(_unchecked(highs, i))
            middle = min(_op("shr", _op("add", low, high), 1), len(a) - 1)
            value, item = values[i], _unchecked(a, middle)
            is_after = not _sorts_before(value, item) if is_right else _sorts_before(item, value)
            after = _op("sub", 0, _cast(is_after, int))
            # A search that has ended keeps its bounds, which are equal.
            raised, lowered = min(_op("add", middle, 1), high), max(middle, low)
            _store(_element(lows, (i,)), raised & after | low & ~after, "array")
            _store(_element(highs, (i,)), high & after | lowered & ~after, "array")
        longest >>= 1
    _keep_alive((a, lows, highs))


def digitize(x, bins, right=False):
    x = _not_complex(x)
    bins, side = asarray(bins), "left" if right else "right"
    # Nan compares as false, so it passes for increasing once the bins have begun to.
    if _every(bins[:-1] <= bins[1:]) or bins[0] < bins[1] and _every(~(bins[:-1] > bins[1:])):
        return searchsorted(bins, x, side)
    _guard(_every(bins[:-1] >= bins[1:]), ValueError, "bins must be monotonically increasing or decreasing")
    return len(bins) - searchsorted(bins[::-1], x, side)


def unique(
    ar, return_index: Literal = False, return_inverse: Literal = False, return_counts: Literal = False, axis=None
):
    a = ravel(ar) if axis is None else moveaxis(ar, axis, 0)
    if _holds_complex(a):
        _guard(not isnan(a).any(), UnsupportedError, "np.unique of complex numbers that include nan is not supported")
    if a.ndim == 1 and not return_index and not return_inverse:
        order, ordered = None, sort(a)
    else:
        order = argsort(a) if a.ndim == 1 else lexsort(a.reshape(len(a), _product(a.shape[1:])).T[::-1])
        ordered = a[order]
    is_first, later, earlier = ones(len(a), bool), ordered[1:], ordered[:-1]
    differs = (later != earlier) & ~isnan(earlier) if a.ndim == 1 else (later != earlier).any(_indices(a.ndim)[1:])
    is_first[1:] = differs
    starts = flatnonzero(is_first)
    results = (ordered[starts] if axis is None else moveaxis(ordered[starts], 0, axis),)
    if return_index:
        results = (*results, order[starts])
    if return_inverse:
        inverse = empty(len(a), int64)
        inverse[order] = is_first.cumsum() - 1
        results = (*results, inverse.reshape(shape(ar)) if axis is None else inverse)
    if return_counts:
        results = (*results, diff(append(starts, len(a))))
    return results[0] if len(results) == 1 else results


def isin(element, test_elements, assume_unique=False, invert=False):
    if not isinstance(test_elements, ndarray) and not _is_nested(test_elements) and not _is_number(test_elements):
        raise UnsupportedError(f"np.isin with a {_name_of_type(test_elements)} is not supported; make a list of it")
    a, known = asarray(element), sort(test_elements, None)
    if len(known) == 0:
        return full(a.shape, invert, bool)
    return asarray((known[minimum(searchsorted(known, a), len(known) - 1)] == a) != invert)


def intersect1d(ar1, ar2, assume_unique=False):
    both = sort(concatenate((ravel(ar1), ravel(ar2)) if assume_unique else (unique(ar1), unique(ar2))))
    return both[1:][both[1:] == both[:-1]]


def union1d(ar1, ar2):
    return unique(concatenate((ar1, ar2), None))


def setdiff1d(ar1, ar2, assume_unique=False):
    a = ravel(ar1) if assume_unique else unique(ar1)
    return a[isin(a, ar2, invert=True)]


def setxor1d(ar1, ar2, assume_unique=False):
    both = sort(concatenate((ravel(ar1), ravel(ar2)) if assume_unique else (unique(ar1), unique(ar2))))
    differs = ones(len(both) + 1, bool)
    differs[1:-1] = both[1:] != both[:-1]
    return both[differs[1:] & differs[:-1]]


def _has_negative_zero(a):
    return _is_float(_zeroed(_dtype(a))) and (signbit(a) & (a == 0)).any()
