# Syntax that has no rule in the compiler. The instruction `py.NAME` calls the function NAME.


def show(value):
    if value is not None:
        _request("show", None, repr(value))


def to_str(value):
    return str(value)


def to_repr(value):
    return repr(value)


def to_ascii(value):
    return _rt.str_ascii(repr(value))


def format_field(value: Literal, spec=None):
    if spec is not None:
        return format(value, spec)
    if _is_constant(value) and (type(value) is int or type(value) is str):
        return _constant_text(value)
    return format(value) if isinstance(value, floating) else str(value)


def search(iterable, wanted):
    for item in iterable:
        if item == wanted:
            return True
    return False


def unpack(iterable, count: Literal):
    items, cursor = _take(iterable, _step("start", iterable), count, count)
    cursor = _step("seek", iterable, cursor)
    _guard(not _step("more", iterable, cursor), ValueError, "too many values to unpack (expected {})", count)
    return items


def _take(iterable, cursor, count: Literal, wanted):
    if count == 0:
        return (), cursor
    items, cursor = _take(iterable, cursor, count - 1, wanted)
    cursor = _step("seek", iterable, cursor)
    if not _step("more", iterable, cursor):
        _guard(False, ValueError, "not enough values to unpack (expected {}, got {})", wanted, count - 1)
    return (*items, _step("item", iterable, cursor)), _step("after", iterable, cursor)


def unpack_starred(iterable, before: Literal, after: Literal):
    items = iterable if isinstance(iterable, tuple) else list(iterable)
    count = len(items)
    _guard(
        count >= before + after,
        ValueError,
        "not enough values to unpack (expected at least {}, got {})",
        before + after,
        count,
    )
    if isinstance(items, tuple):
        return (*items[:before], list(items[before : count - after]), *items[count - after :])
    first = _map(lambda i: items[i], _indices(before))
    last = _map(lambda i: items[i - after], _indices(after))
    return (*first, items[before : count - after], *last)


def new_list(list_type, capacity):
    return _new_list(list_type, capacity)


def insert(container, *item):
    container._insert(*item)


def insert_all(container, items):
    if isinstance(container, list):
        container.extend(items)
    else:
        container.update(items)


def cell_get(cell):
    return cell._value


def cell_set(cell, value):
    cell._value = _admit(cell, 0, value)


def enter(manager):
    if not _has_member(manager, "__enter__"):
        raise TypeError(f"'{_name_of_type(manager)}' object does not support the context manager protocol")
    return manager.__enter__()


def exit(manager):
    manager.__exit__()


def new_exception(kind, *arguments):
    if len(arguments) == 0:
        message = ""
    elif len(arguments) > 1:
        message = str(arguments)
    else:
        # Only KeyError quotes its argument.
        message = repr(arguments[0]) if kind == _exception_kind(KeyError) else str(arguments[0])
    return _reinterpret(_rt.exception_new(kind, message), exception[()])


def throw(error):
    if not isinstance(error, exception):
        raise TypeError("exceptions must derive from BaseException")
    _rt.exception_raise(error)


def escalate(error):
    if not isinstance(error, BaseException):
        _rt.exception_raise(error)
