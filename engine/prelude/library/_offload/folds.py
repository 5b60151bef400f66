# Reductions on a device. Each thread folds adjacent values, so only their grouping changes, and not their order.

_FAN_IN = 32
_ASSOCIATIVE = ("add", "multiply", "maximum", "minimum", "fmax", "fmin")
_BITS = ("logical_and", "logical_or", "logical_xor", "bitwise_and", "bitwise_or", "bitwise_xor")
# The reducers of `argmax` and `argmin`. Their state is the best element so far, its position, and the next position.
_SEARCHES = ("_keep_greater", "_keep_less")


# Reduces the values of the formula `element`. The formula `combine` merges one into the state, by calling the function
# `name`.
def reduce_on_grid(element: Literal, combine: Literal, name: Literal, value_type, shape, operands):
    initial, count = operands[0], _product(shape)
    if count == 0:
        return initial
    kind = _type_of(initial)
    regroups = (name in _ASSOCIATIVE or name in _BITS) and _same_type(kind, value_type)
    way = "search" if name in _SEARCHES else "regroup" if regroups else "serial"
    chunk = count if way == "serial" else _FAN_IN
    count = _groups(count, chunk)
    partials, streams = _slots(count, kind), _streams(operands, shape)
    _launch_on_grid(
        count, fold_elements, _static(element), _static(combine), _static(way), shape, streams, chunk, partials
    )
    while way != "serial" and count > 1:
        merged = _slots(_groups(count, _FAN_IN), kind)
        _launch_on_grid(
            _groups(count, _FAN_IN), fold_partials, _static(combine), _static(way), kind, partials, count, merged
        )
        partials, count = merged, _groups(count, _FAN_IN)
    return _get(partials, 0, kind)


def fold_elements(element: Literal, combine: Literal, way: Literal, shape, streams, chunk, partials):
    thread, state = grid(1), streams[0]
    start = thread * chunk
    if start < _product(shape):
        if way == "search":
            state = state[0], state[1], _reinterpret(start, _type_of(state[2]))
        for position in range(start, min(start + chunk, _product(shape))):
            value = _value_at(element, streams, _unravel(position, shape))
            if way == "regroup" and position == start and start > 0:
                state = value
            else:
                state = _formula(combine, (state, value))
        _put(partials, thread, state)


def fold_partials(combine: Literal, way: Literal, kind, partials, count, merged):
    thread = grid(1)
    start = thread * _FAN_IN
    if start < count:
        state = _get(partials, start, kind)
        for position in range(start + 1, min(start + _FAN_IN, count)):
            later = _get(partials, position, kind)
            if way == "search":
                state = _formula(combine, ((state[0], state[1], later[1]), later[0]))
            else:
                state = _formula(combine, (state, later))
        _put(merged, thread, state)
