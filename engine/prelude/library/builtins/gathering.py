# Helpers for collecting items whose type and number are not known in advance.


# The type of an iterable's items. If it has never held any, this is a type variable or `Never`.
def _item_type(iterable):
    return iterable.T if isinstance(iterable, (list, _Set)) else _result_type(_first_item, iterable)


def _first_item(iterable):
    return _step("item", iterable, _step("seek", iterable, _step("start", iterable)))


# Copies items into a list of exactly their type. Unlike with `list()`, the caller's later stores cannot widen that
# type.
def _listed(iterable):
    items = _new_list(list[_item_type(iterable)], 0)
    items.extend(iterable)
    return items


def _has_spread(values):
    return _any_has_member(values, "_is_spread")


# Flattens the arguments of a function that takes `*values: spread` into one sequence.
def _gathered(values):
    if not _has_spread(values):
        return values
    lists = _map(lambda value: _listed(value._items if isinstance(value, spread) else (value,)), values)
    return _fold(lambda all, more: all + more, lists[1:], lists[0])


def _fold_spread(function, values, state):
    values = _gathered(values)
    if isinstance(values, tuple):
        return _fold(function, values, state)
    for value in values:
        state = function(state, value)
    return state


# The union of two containers' element types. A container that has never held anything contributes nothing.
def _either(first, second):
    variants = (*_variants(first), *_variants(second))
    return _join(*variants) if variants else first
