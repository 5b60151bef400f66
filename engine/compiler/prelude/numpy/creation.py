def empty(shape, dtype: Literal = float):
    return _new_array(_as_shape(shape), _element_type(dtype))


def zeros(shape, dtype: Literal = float):
    return _new_array(_as_shape(shape), _element_type(dtype))


def ones(shape, dtype: Literal = float):
    return full(shape, 1, dtype)


def full(shape, fill_value, dtype: Literal = None):
    filled = empty(shape, type(fill_value) if dtype is None else dtype)
    filled.fill(fill_value)
    return filled


def empty_like(a, dtype: Literal = None):
    return empty(a.shape, a.dtype if dtype is None else dtype)


def zeros_like(a, dtype: Literal = None):
    return empty_like(a, dtype)


def ones_like(a, dtype: Literal = None):
    return full_like(a, 1, dtype)


def full_like(a, fill_value, dtype: Literal = None):
    return full(a.shape, fill_value, a.dtype if dtype is None else dtype)


def arange(start, stop=None, step: Literal = 1, dtype: Literal = None):
    if stop is None:
        start, stop = 0, start
    _guard(step != 0, ZeroDivisionError, "division by zero")
    if _is_integer(start) and _is_integer(stop) and _is_integer(step):
        start, step, count = _index(start), _index(step), _count_steps(_index(start), _index(stop), _index(step))
    else:
        count = max(_float_to_int(_op("ceil", (float(stop) - float(start)) / float(step))), 0)
        # NumPy finds the step again from the first two values, rounding and all.
        start, step = float(start), float(start) + float(step) - float(start)
    values = empty(count, type(start) if dtype is None else dtype)
    if _is_float(start) and not _same_type(_dtype(values), float64):
        start, second = _cast(start, _dtype(values)), _cast(start + step, _dtype(values))
        step = _op("sub", second, start)
    for i in range(count):
        values[i] = _cast(_op("add", start, _op("mul", _like(i, step), step)), _dtype(values))
    return values


def array(object, dtype: Literal = None):
    values = empty(_shape_of(object), _common_element(object) if dtype is None else dtype)
    _fill_from(values, object)
    return values


def _is_nested(items):
    return isinstance(items, (list, tuple, range))


def _shape_of(items):
    if isinstance(items, ndarray):
        return items.shape
    if not _is_nested(items):
        return ()
    for item in items:
        return (len(items), *_shape_of(item))
    # Without an item, its type still tells the number of dimensions.
    kinds = _item_types(items)
    return (0,) if len(kinds) == 0 else (0, *_zero_shape(kinds[0]))


def _zero_shape(kind):
    example = _zeroed(kind)
    if isinstance(example, ndarray):
        return example.shape
    return (0, *_zero_shape(_item_types(example)[0])) if _is_nested(example) else ()


def _item_types(items):
    if isinstance(items, list):
        return _variants(items.T)
    return (int,) if isinstance(items, range) else _map(type, items)


def _common_element(items):
    if isinstance(items, ndarray):
        return _dtype(items)
    if not _is_nested(items):
        return _element_type(type(items))
    elements = _map(lambda kind: _common_element(_zeroed(kind)), _item_types(items))
    return (
        float64 if len(elements) == 0 else _fold(lambda a, b: _numpy_type(_promote_strong(a, b)), elements, elements[0])
    )


def _fill_from(values, items):
    if isinstance(items, ndarray) and items.shape == values.shape:
        _copy_elements(values, items)
    elif values.ndim == 0 and not _is_nested(items):
        values[()] = items
    elif values.ndim > 0 and _is_nested(items) and len(items) == len(values):
        at = 0
        for item in items:
            _fill_from(values[at, ...], item)
            at += 1
    else:
        raise ValueError("setting an array element with a sequence. The requested array has an inhomogeneous shape")
