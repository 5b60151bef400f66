# Making arrays.


@_attr.takes_halves
@_attr.takes_records
def empty(shape: Shape, dtype: Literal = float, order: Literal = "C"):
    shape, element = _as_shape(shape), _element_type(dtype)
    return _new_array(shape[::-1], element).T if _new_order(order) == "F" else _new_array(shape, element)


zeros = empty


@_attr.takes_halves
def ones(shape: Shape, dtype: Literal = float, order: Literal = "C"):
    return full(shape, 1, _element_type(dtype), order)


@_attr.takes_halves
def full(shape: Shape, fill_value, dtype: Literal = None, order: Literal = "C"):
    if dtype is None:
        return full(shape, fill_value, _leaf_type(_as_operand(fill_value)), order)
    shape, element = _as_shape(shape), _element_type(dtype)
    if _new_order(order) == "F" or not _is_number(fill_value):
        filled = empty(shape, element, order)
        filled[...] = asarray(fill_value)
        return filled
    _size_in_bytes(shape, element)
    return _elementwise(None, element, (fill_value,), shape)


@_attr.takes_halves
@_attr.takes_records
def empty_like(prototype, dtype: Literal = None, order: Literal = "K", shape: Shape = None):
    a = asarray(prototype)
    shape, dtype = a.shape if shape is None else _as_shape(shape), a.dtype if dtype is None else dtype
    if _new_order(order, a) != "K":
        return empty(shape, dtype, _new_order(order, a))
    if order == "A":
        return empty(shape, dtype, "F") if a._is_fortran() else empty(shape, dtype)
    if len(shape) != a.ndim:
        return empty(shape, dtype)
    ranks = _stride_ranks(a)
    return _permuted(empty(_map(lambda axis: shape[axis], _inverse(ranks)), dtype), ranks)


@_attr.takes_halves
@_attr.takes_records
def zeros_like(a, dtype: Literal = None, order: Literal = "K", shape: Shape = None):
    return empty_like(a, dtype, order, shape)


@_attr.takes_halves
def ones_like(a, dtype: Literal = None, order: Literal = "K", shape: Shape = None):
    return full_like(a, 1, dtype, order, shape)


@_attr.takes_halves
def full_like(a, fill_value, dtype: Literal = None, order: Literal = "K", shape: Shape = None):
    a = asarray(a)
    if _new_order(order, a) == "K":
        filled = empty_like(a, dtype, order, shape)
        filled[...] = asarray(fill_value)
        return filled
    return full(
        a.shape if shape is None else shape, fill_value, a.dtype if dtype is None else dtype, _new_order(order, a)
    )


def _bound(x: Literal):
    return _bound(x.item()) if isinstance(x, (ndarray, bool_)) else x


def arange(start, stop=None, step: Literal = 1, dtype: Literal = None):
    if step is None:
        return arange(start, stop, 1, dtype)
    if stop is None:
        start, stop = 0, start
    if _is_complex(start) or _is_complex(stop) or _is_complex(step):
        raise UnsupportedError("a range of complex numbers is not supported")
    start, stop = _bound(start), _bound(stop)
    _guard(step != 0, ZeroDivisionError, "division by zero")
    if dtype is not None and _element_type(dtype) is bool_:
        raise UnsupportedError("a range of bools is not supported")
    if dtype is not None and _real_type(_element_type(dtype)) is not _element_type(dtype):
        return arange(start, stop, step, _real_type(_element_type(dtype))).astype(dtype)
    # NumPy promotes the bounds with its default integer.
    is_whole = _all(_map(lambda it: _is_integer(it) and not isinstance(it, uint64), (start, stop, step)))
    if (
        is_whole
        or _is_integer(start)
        and _is_integer(stop)
        and _is_integer(step)
        and (_is_numba() or dtype is not None)
    ):
        start, step, count = _index(start), _index(step), _count_steps(_index(start), _index(stop), _index(step))
        _guard(count >= 0, ValueError, "Maximum allowed size exceeded")
    else:
        steps = (float(stop) - float(start)) / float(step)
        _guard(steps == steps, ValueError, "arange: cannot compute length")
        _guard(abs(steps) < 2.0**63, ValueError, "Maximum allowed size exceeded")
        count = max(_float_to_int(_op("ceil", steps)), 0)
        # NumPy recomputes the step from the first two values, including their rounding error.
        start, step = float(start), float(start) + float(step) - float(start)
    values = empty(count, type(start) if dtype is None else dtype)
    if _is_float(start) and not _same_type(_dtype(values), float64):
        start, second = _cast(start, _dtype(values)), _cast(start + step, _dtype(values))
        step = _op("sub", second, start)
    for i in range(count):
        values[i] = _cast(_op("add", start, _op("mul", _like(i, step), step)), _dtype(values))
    return values


def linspace(start, stop, num=50, endpoint=True, retstep: Literal = False, dtype: Literal = None):
    num, start, stop = _index(num), _as_operand(start), _as_operand(stop)
    _guard(num >= 0, ValueError, "Number of samples, {}, must be non-negative.", num)
    element = _as_quotients(_common_dtype((start, stop)), ())
    gaps, span = num - 1 if endpoint else num, subtract(stop, start, dtype=element)
    step = divide(span, gaps if gaps > 0 else nan, dtype=element)
    counts = arange(num, dtype=_real_type(element))[(..., *_repeated(ndim(span), None))]
    values = add(counts * (step if gaps > 0 else span), start, dtype=element)
    if endpoint and num > 1:
        values[-1] = stop
    if dtype is not None:
        values = (floor(values) if _is_integer(_zeroed(_element_type(dtype))) else values).astype(dtype)
    return (values, step if gaps > 0 else nan) if retstep else values


def logspace(start, stop, num=50, endpoint=True, base=10.0, dtype: Literal = None):
    values = power(base, linspace(start, stop, num, endpoint))
    return values if dtype is None else values.astype(dtype)


def geomspace(start, stop, num=50, endpoint=True, dtype: Literal = None):
    _guard(start != 0 and stop != 0, ValueError, "Geometric sequence cannot include zero")
    if _is_complex(start) or _is_complex(stop):
        start, stop = complex(start), complex(stop)
    direction = start / abs(start) if _is_complex(start) else sign(float(start))
    values = direction * logspace(log10(start / direction), log10(stop / direction), num, endpoint)
    values[:1] = start
    if endpoint and num > 1:
        values[-1] = stop
    return values if dtype is None else values.astype(dtype)


def eye(N, M=None, k=0, dtype: Literal = float, order: Literal = "C"):
    matrix = zeros((N, N if M is None else M), dtype, order)
    _diagonal(matrix, k).fill(1)
    return matrix


def identity(n, dtype: Literal = float):
    return eye(n, dtype=dtype)


def diag(v, k=0):
    v = asarray(v)
    if v.ndim == 2:
        return diagonal(v, k).copy() if _is_numba() else diagonal(v, k)
    if v.ndim != 1:
        raise ValueError("Input must be 1- or 2-d.")
    matrix = zeros(_repeated(2, len(v) + abs(k)), v.dtype)
    _diagonal(matrix, k)[:] = v
    return matrix


def diagflat(v, k=0):
    return diag(ravel(v), k)


def fill_diagonal(a, val, wrap=False):
    if a.ndim < 2:
        raise ValueError("array must be at least 2-d")
    _guard(a.ndim == 2 or min(a.shape) == max(a.shape), ValueError, "All dimensions of input must be of equal length")
    if _is_numba() and _is_real(val) and _holds_integers(a):
        _guard(
            _convert(val, _dtype(a)) == _op("trunc", float(val)) or _convert(val, _dtype(a)) == val,
            ValueError,
            "Unable to safely conform val to a.dtype",
        )
    length = min(a.shape)
    # A tall matrix wraps by leaving out one row after each diagonal.
    starts = range(0, len(a) if wrap and a.ndim == 2 and length > 0 else 1, length + 1)
    count = sum([min(length, len(a) - start) for start in starts]) if len(starts) > 1 else length
    values, done = val if _is_number(val) else resize(val, count), 0
    for start in starts:
        rest = a[start:]
        line = rest._view((min(length, len(rest)),), (sum(a.strides),))
        line[:] = values if _is_number(values) else values[done : done + len(line)]
        done += len(line)


def tri(N, M=None, k=0, dtype: Literal = float):
    return (arange(N)[:, None] + k >= arange(N if M is None else M)).astype(dtype)


def tril(m, k=0):
    m = asarray(m)
    return where(tri(*m.shape[-2:], k=k, dtype=bool), m, False)


def triu(m, k=0):
    m = asarray(m)
    return where(tri(*m.shape[-2:], k=k - 1, dtype=bool), False, m)


def vander(x, N=None, increasing=False):
    x = asarray(x)
    powers = ones((len(x), len(x) if N is None else N), _promoted(_dtype(x), int64))
    powers[:, 1:] = x[:, None]
    powers[:, 1:] = cumprod(powers[:, 1:], 1)
    return powers if increasing else powers[:, ::-1].copy()


@_attr.reads_items_only
@_attr.takes_halves
@_attr.takes_records
def array(object, dtype: Literal = None, *, copy: Literal = True, order: Literal = "K", ndmin: Literal = 0):
    if isinstance(object, ndarray):
        element = _dtype(object) if dtype is None else _element_type(dtype)
        may_share = copy is not True and _same_type(element, _dtype(object))
        if may_share and (order == "K" or order == "A" or order == _order(object)):
            return _with_ndim(object, ndmin)
        if may_share and (object.T if order == "F" else object)._is_dense():
            return _with_ndim(object._view(object.shape, object.strides, order), ndmin)
        _guard(copy is not False, ValueError, "Unable to avoid copy while creating an array as requested.")
        return _with_ndim(object.astype(element, order), ndmin)
    if _has_member(object, "_as_tuple"):
        return array(object._as_tuple(), dtype, order=order, ndmin=ndmin)
    if _has_member(object, "__array__"):
        return array(object.__array__(), dtype, copy=None, order=order, ndmin=ndmin)
    if dtype is not None and _is_structure(_element_type(dtype)) or isinstance(object, void):
        return _with_ndim(_from_records(object, dtype), ndmin)
    return _with_ndim(_from_items(object, dtype, "F" if order == "F" else "C"), ndmin)


def _from_records(items, dtype: Literal):
    # A list that is written in the call arrives as a tuple.
    if not isinstance(items, list) and not (
        isinstance(items, tuple) and _all(_map(lambda it: isinstance(it, tuple), items))
    ):
        raise UnsupportedError("a structured array can be made only of a list of tuples")
    records = empty(len(items), dtype)
    for at, item in enumerate(items):
        records[at] = item
    return records


@_attr.takes_halves
@_attr.takes_records
def asarray(a, dtype: Literal = None, order: Literal = None):
    if isinstance(a, ndarray) and dtype is None and order is None:
        return a
    return array(a, dtype, copy=None, order="K" if order is None else order)


def asarray_chkfinite(a, dtype: Literal = None):
    a = asarray(a, dtype)
    _guard(isfinite(a).all(), ValueError, "array must not contain infs or NaNs")
    return a


@_attr.may_view
def frombuffer(buffer, dtype: Literal = float, count=-1, offset=0):
    if not isinstance(buffer, ndarray):
        raise UnsupportedError("frombuffer supports only an array as the buffer")
    _guard(buffer._is_dense(), ValueError, "ndarray is not C-contiguous")
    element = _element_type(dtype)
    size, left = _size_of(element), buffer.nbytes - _index(offset)
    message = "offset must be non-negative and no greater than buffer length ({})"
    _guard(offset >= 0 and left >= 0, ValueError, message, buffer.nbytes)
    _guard(count >= 0 or left % size == 0, ValueError, "buffer size must be a multiple of element size")
    _guard(count <= left // size, ValueError, "buffer is smaller than requested size")
    data = _offset(_field(buffer, 1), _index(offset))
    is_aligned = _cast(data, int) % _size_of(_real_type(element)) == 0
    _guard(is_aligned and element is not bool_, UnsupportedError, "frombuffer cannot give bools or unaligned numbers")
    return _array(element, "C", False, buffer, data, (left // size if count < 0 else _index(count),), (size,))


@_attr.takes_halves
@_attr.takes_records
def ascontiguousarray(a, dtype: Literal = None):
    return _dense(atleast_1d(asarray(a, dtype)))


@_attr.takes_halves
def asfortranarray(a, dtype: Literal = None):
    return ascontiguousarray(asarray(a).T, dtype).T


@_attr.takes_halves
@_attr.takes_records
def copy(a, order: Literal = "K"):
    return array(a, order=order)


def fromiter(iter, dtype: Literal, count=-1):
    element = _element_type(dtype)
    items = _new_list(list[type(_cast(0, element))], 0)
    if count != 0:
        for item in iter:
            items.append(_as_element(item, element))
            if len(items) == count:
                break
    _guard(
        len(items) >= count,
        ValueError,
        "iterator too short: Expected {} but iterator had only {} items.",
        count,
        len(items),
    )
    return array(items, element)


@_attr.takes_halves
def astype(x, dtype: Literal, /, *, copy: Literal = True):
    return x.astype(dtype, copy=copy)


asanyarray = asarray
