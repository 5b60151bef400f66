# Builds arrays from nested sequences. The dtype and shape come from the actual items, not from the list's type, which
# may be wider. So the result may be a union of array types.


def _from_items(items, dtype: Literal, order: Literal):
    if _is_numba() and not (isinstance(items, list) and len(_item_types(items)) > 1):
        return _filled(_declared_shape(items), _declared_element(items) if dtype is None else dtype, order, items)
    shape = _shape_of(items)
    if shape is None:
        if _is_speculative() and not _is_empty_as_declared(items, dtype):
            raise UnsupportedError("an empty list gives an array of another type than a full one")
        return _known_empty(_filled(_empty_shape(items), _element_type(dtype), order, items))
    element = _element_in(items) if dtype is None else _element_type(dtype)
    if element is None:
        raise ValueError(_RAGGED)
    if _is_speculative() and dtype is None and element is not _declared_element(items):
        raise UnsupportedError("this list lacks some of the types that it may hold, so it gives another dtype")
    return _filled(shape, element, order, items)


def _filled(shape: Shape, element, order: Literal, items):
    values = empty(shape, element, order)
    _fill_from(values, items)
    return values


def _is_nested(items):
    return isinstance(items, (list, tuple, vartuple, range))


# The shape of nested sequences, following the first item at each level. `None` if that reaches an empty sequence.
def _shape_of(items):
    if isinstance(items, ndarray):
        return items.shape
    if not _is_nested(items):
        return ()
    if len(items) == 0:
        return None
    inner = _shape_of(items[0])
    return None if inner is None else (len(items), *inner)


def _empty_shape(items):
    if not _is_nested(items):
        raise ValueError(_RAGGED)
    return (0,) if len(items) == 0 else (len(items), *_empty_shape(items[0]))


# The common type of all the numbers in nested sequences, or `None` if there are none.
def _element_in(items):
    if isinstance(items, tuple):
        return _fold(lambda element, item: _promoted_if_any(element, _element_in(item)), items, None)
    if not _is_nested(items):
        return _leaf_type(items)
    kinds = _item_types(items)
    if len(kinds) == 1 and _is_number(_zeroed(kinds[0])) and not _same_type(kinds[0], _unsigned_int):
        return _numpy_type(kinds[0]) if len(items) > 0 else None
    element = None
    for item in items:
        element = _promoted_if_any(element, _element_in(item))
    return element


def _promoted_if_any(a, b):
    return b if a is None else a if b is None else _promoted(a, b)


def _leaf_type(item):
    if _same_type(_type_of(item), _unsigned_int):
        return uint64 if item >= 2**63 else int64
    return _dtype(item) if isinstance(item, ndarray) else _element_type(type(item))


# The shape under Numba, which takes the number of dimensions from the types alone.
def _declared_shape(items):
    if not _is_nested(items):
        return _shape_of(items)
    for item in items:
        return (len(items), *_declared_shape(item))
    kinds = _item_types(items)
    return (0,) if len(kinds) == 0 else (0, *_zero_shape(kinds[0]))


def _zero_shape(kind):
    example = _zeroed(kind)
    if isinstance(example, ndarray):
        return example.shape
    return (0, *_zero_shape(_item_types(example)[0])) if _is_nested(example) else ()


def _declared_element(items):
    if not _is_nested(items):
        return _dtype(items) if isinstance(items, ndarray) else _element_type(type(items))
    elements = _map(lambda kind: _declared_element(_zeroed(kind)), _item_types(items))
    return float64 if len(elements) == 0 else _fold(_promoted, elements, elements[0])


def _is_empty_as_declared(items, dtype: Literal):
    is_flat = _all(_map(lambda kind: _is_number(_zeroed(kind)), _item_types(items)))
    return is_flat and (dtype is not None or _declared_element(items) is float64)


def _item_types(items):
    if isinstance(items, vartuple):
        return _item_types(items._list)
    if isinstance(items, list):
        return _variants(items.T)
    return (int,) if isinstance(items, range) else _map(type, items)


_RAGGED = _paraphrase("setting an array element with a sequence. The requested array has an inhomogeneous shape")


def _fill_from(values, items):
    if isinstance(items, ndarray) and items.shape == values.shape:
        _copy_elements(values, items)
    elif values.ndim == 0 and not _is_nested(items):
        values[()] = (
            _convert(items, _dtype(values)) if isinstance(items, generic) and values.dtype.kind == "u" else items
        )
    elif values.ndim == 1 and isinstance(items, tuple) and len(items) <= 16 and _all(_map(_is_number, items)):
        _guard(len(items) == len(values), ValueError, _RAGGED)
        _map(lambda at, item: _fill_from(values[at, ...], item), _indices(len(items)), items)
    elif values.ndim > 0 and _is_nested(items) and len(items) == len(values):
        at = 0
        for item in items:
            _fill_from(values[at, ...], item)
            at += 1
    else:
        raise ValueError(_RAGGED)
