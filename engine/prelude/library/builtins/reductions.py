@_attr.warns_of_overflow
@_attr.may_grow
def sum(iterable, /, start=0):
    if isinstance(start, str):
        raise TypeError("sum() can't sum strings [use ''.join(seq) instead]")
    if _python_minor() >= 12 and not _is_numba():
        return _compensated_sum(iterable, start)
    for item in iterable:
        start = start + item
    return start


# From 3.12 on, Python tracks the rounding error of a float sum by Neumaier's method, and adds it at the end.
@_attr.may_grow
def _compensated_sum(iterable, total):
    error = 0.0
    for item in iterable:
        if type(total) is float and type(item) is float:
            rounded = total + item
            error += (total - rounded) + item if abs(total) >= abs(item) else (item - rounded) + total
            total = rounded
        elif type(total) is complex or type(item) is complex or type(total) is float and type(item) is not float64:
            raise UnsupportedError("a sum of floats with other numbers depends on the version of Python")
        else:
            total, error = _corrected(total, error) + item, 0.0
    return _corrected(total, error)


def _corrected(total, error):
    return total + error if type(total) is float and error != 0 and _is_finite(error) else total


def any(iterable, /):
    for item in iterable:
        if item:
            return True
    return False


def all(iterable, /):
    for item in iterable:
        if not item:
            return False
    return True


def min(first, /, *rest: spread, key=None, default=...):
    if len(rest) > 0 and key is None and not _has_spread((first, *rest)):
        return _fold(_lesser, rest, first)
    return _best(_candidates(first, rest), lambda x, least: x < least, key, default, "min")


def max(first, /, *rest: spread, key=None, default=...):
    if len(rest) > 0 and key is None and not _has_spread((first, *rest)):
        return _fold(_greater, rest, first)
    return _best(_candidates(first, rest), lambda x, most: x > most, key, default, "max")


def _lesser(least, x):
    return (
        _float_extreme("min", least, x)
        if _is_float(least) and _is_float(x) and _in_kernel()
        else x
        if x < least
        else least
    )


def _greater(most, x):
    return (
        _float_extreme("max", most, x) if _is_float(most) and _is_float(x) and _in_kernel() else x if x > most else most
    )


# As in Numba, a kernel uses the GPU's instruction, which skips a nan.
def _float_extreme(which: Literal, x, y):
    kind, suffix = (float32, "num.f32") if isinstance(x + y, float32) else (float, "num.f64")
    return _nvvm("llvm." + which + suffix, kind, _cast(x, kind), _cast(y, kind))


def _candidates(first, rest):
    if _is_numba() and len(rest) == 0 and isinstance(first, tuple) and len(first) > 0 and _all(_map(_is_real, first)):
        # Numba gives the result the type that all the numbers unify to.
        return _map(lambda item: _cast(item, _join(*_map(_type_of, first))), first)
    return first if len(rest) == 0 and not isinstance(first, spread) else _gathered((first, *rest))


def _best(items, beats, key, default, name: Literal):
    cursor = _step("seek", items, _step("start", items))
    if not _step("more", items, cursor):
        if default is ...:
            raise ValueError(f"{name}() arg is an empty sequence")
        return default
    best = _step("item", items, cursor)
    record = best if key is None else key(best)
    while True:
        _step("poll")
        cursor = _step("seek", items, _step("after", items, cursor))
        if not _step("more", items, cursor):
            return record if key is None else best
        item = _step("item", items, cursor)
        score = item if key is None else key(item)
        if beats(score, record):
            best, record = item, score
