# Python syntax that the compiler leaves to the library. The instruction `py.NAME` calls the function NAME here.

import collections
import functools
import math

import _big
import _bytes

__attrs__ = [_attr.inline_if_cheap, _attr.knows_instances]


def show(value):
    if _has_member(value, "_show"):
        value._show()
    elif isinstance(value, _ArrayLike):
        on_device = not isinstance(value, ndarray)
        _request("show.array", None, repr(value), _type_name(_dtype(value)), on_device, value.nbytes, value.shape)
    elif value is not None:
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
    return format(value) if isinstance(value, floating) or _is_instance(value) else str(value)


def search(iterable, wanted):
    if not _has_member(iterable, "__start__"):
        raise TypeError(f"argument of type '{_name_of_type(iterable)}' is not iterable")
    for item in iterable:
        if _matches(item, wanted):
            return True
    return False


def snapshot(iterable):
    return iterable if isinstance(iterable, (_AnyTuple, range, str)) or _on_device() else _listed(iterable)


def bytes_literal(text):
    return _bytes.literal(text)


# Checks the dict in a call's `**`. Its keys must be among `names`, and must include the `required` ones.
def check_keywords(keywords, names, required, takes_any: Literal):
    if _fold(lambda count, name: count + (name in keywords), names, 0) != len(keywords):
        if takes_any:
            raise UnsupportedError("a dict cannot be unpacked into a function's **kwargs")
        raise TypeError(_paraphrase("the dict after ** has a key that is not one of the remaining parameters"))
    if not _fold(lambda has_all, name: has_all and name in keywords, required, True):
        raise TypeError(_paraphrase("the dict after ** lacks a required argument"))


def has_keyword(keywords, name):
    return name in keywords


def keyword(keywords, name):
    return keywords[name]


def huge_literal(digits: Literal):
    return _big.literal(digits)


# Replaces an int constant beyond 64 bits with a float, if the operation with `other` then gives the same result.
def large_operand(digits: Literal, rounded: Literal, is_exact: Literal, other, operator: Literal):
    if isinstance(other, _big._Product) and operator == "mod" and is_exact and rounded == 2.0**64:
        return _big.WordModulus()
    example = _zeroed(_dtype(other)) if isinstance(other, ndarray) else other
    if operator == "compare" and isinstance(other, (int, float)):
        is_same = is_exact or other != rounded
    elif operator == "truediv" and isinstance(other, int):
        is_same = is_exact and other != 0 and -(2**53) <= other <= 2**53
    else:
        is_same = _is_float(example) or _is_complex(example)
    if _is_numba() or _on_device():
        _guard(is_same, UnsupportedError, "this constant does not fit in a 64-bit int")
        return rounded
    return rounded if is_same else _big.literal(digits)


def large_argument(digits: Literal, rounded: Literal, function):
    return rounded if _fold(lambda found, it: found or function is it, _TAKE_FLOATS, False) else _big.literal(digits)


_TAKE_FLOATS = (float, complex, float64, math.cbrt, math.log, math.log2, math.log10, math.pow, math.sqrt)


def unpack(iterable, count: Literal):
    _require_unpackable(iterable)
    if _has_member(iterable, "_as_tuple") and len(iterable._as_tuple()) == count:
        return iterable._as_tuple()
    items, cursor = _take(iterable, _step("start", iterable), count, count)
    cursor = _step("seek", iterable, cursor)
    _guard(not _step("more", iterable, cursor), ValueError, "too many values to unpack (expected {})", count)
    return items


def _require_unpackable(iterable):
    if not _has_member(iterable, "__start__"):
        raise TypeError(f"cannot unpack non-iterable {_name_of_type(iterable)} object")


def arguments(function_name, iterable, least: Literal, most: Literal):
    items = iterable if isinstance(iterable, sequence) else _listed(iterable)
    if len(items) == least:
        return _map(lambda at: items[at], _indices(least))
    if least == most:
        raise UnsupportedError(f"{function_name}() cannot take {len(items)} arguments from *")
    return arguments(function_name, items, least + 1, most)


def gather(values):
    return vartuple(_gathered(values))


def _take(iterable, cursor, count: Literal, wanted):
    if count == 0:
        return (), cursor
    items, cursor = _take(iterable, cursor, count - 1, wanted)
    cursor = _step("seek", iterable, cursor)
    if not _step("more", iterable, cursor):
        _guard(False, ValueError, "not enough values to unpack (expected {}, got {})", wanted, count - 1)
    return (*items, _step("item", iterable, cursor)), _step("after", iterable, cursor)


def unpack_starred(iterable, before: Literal, after: Literal, _type=_fresh(list)):
    _require_unpackable(iterable)
    items = iterable if isinstance(iterable, tuple) else list(iterable, _type=_type)
    count = len(items)
    _guard(
        count >= before + after,
        ValueError,
        "not enough values to unpack (expected at least {}, got {})",
        before + after,
        count,
    )
    if isinstance(items, tuple):
        return (*items[:before], list(items[before : count - after], _type=_type), *items[count - after :])
    first = _map(lambda i: items[i], _indices(before))
    last = _map(lambda i: items[i - after], _indices(after))
    return (*first, items[before : count - after], *last)


def new_list(list_type, capacity):
    return _new_list(list_type, capacity)


def new_dict(dict_type, capacity):
    return _new_dict(dict_type)


def new_set(set_type, capacity):
    return _new_set(set_type)


# CPython's compiler turns a set of three or more literals into a frozenset, and then builds that again. The set's order
# depends on it, so do the same.
def constant_set(keys):
    frozen = _new_set(frozenset[keys.T])
    frozen._add_all(_listed(keys))
    return frozen


def concat_tuples(*parts):
    return _fold(lambda all, part: all + tuple(part), parts, ())


def slice_tuple(items, part):
    return vartuple(_listed(items)[part])


def insert(container, *item):
    container._insert(*item)


# Makes room in the empty list of a comprehension that keeps every item. The limit is for a loop that raises early.
def reserve(container, items):
    if isinstance(items, (list, range)):
        count = len(items)
        container._items = _buffer(container.T, count if count < 2**24 else 2**24)


def insert_parsed(container, kind, text):
    for number in text.split():
        container.append(kind(number))


def insert_all(container, items):
    if isinstance(container, list):
        container.extend(items)
    else:
        container.update(items)


# Applies `@cache` or `@lru_cache` to a nested function. Returns a decorator whose wrappers all share one cache.
def memo(decorator, _type=_fresh(dict)):
    if decorator is functools.cache or decorator is functools.lru_cache:
        return functools.lru_cache(None if decorator is functools.cache else 128, _type=_type)
    if not isinstance(decorator, functools._Memo):
        raise UnsupportedError("on a nested function, a decorator named cache or lru_cache must be that of functools")
    return decorator


def is_sequence(subject, count: Literal, has_star: Literal):
    if not isinstance(subject, (list, _AnyTuple, range, collections.deque)):
        return False
    return len(subject) >= count if has_star else len(subject) == count


def is_mapping(subject):
    return isinstance(subject, dict)


def without_keys(mapping, *keys, _type=_fresh(dict)):
    rest = dict(mapping, _type=_type)
    _fold(lambda _, key: rest.pop(key), keys, None)
    return rest


def successor(count):
    return _op("step", count, 1)


def cell_get(cell):
    return cell._value


def cell_set(cell, value):
    cell._value = _admit(cell, 0, value)


def enter(manager):
    if not _has_member(manager, "__enter__") or not _has_member(manager, "__exit__"):
        raise TypeError(f"'{_name_of_type(manager)}' object does not support the context manager protocol")
    return manager.__enter__()


def exit(manager):
    manager.__exit__(None, None, None) if _is_instance(manager) else manager.__exit__()


# Leaves a `with` block by an exception, and returns whether its manager suppresses that.
def exit_with_error(manager, error):
    if _is_instance(manager):
        return bool(manager.__exit__(type(error), error, traceback()))
    manager.__exit__()
    return False


class traceback:
    pass


def truth_of(instance):
    if not _has_member(instance, "__bool__"):
        return len(instance) != 0
    truth = instance.__bool__()
    if not isinstance(truth, bool):
        raise TypeError(f"__bool__ should return bool, returned {_name_of_type(truth)}")
    return truth


# `getattr` with a default, for an attribute that the user's code computes.
def attribute_or(instance, name: Literal, default):
    try:
        return getattr(instance, name)
    except AttributeError:
        return default


# The attribute that a class pattern matches by name, in a tuple. It is None if the subject lacks it.
def matched_attribute(subject, name: Literal):
    found = getattr(subject, name, _ABSENT)
    return None if found is _ABSENT else (found,)


def matched_position(subject, cls, index: Literal):
    if not _is_users_class(cls):
        _guard(index == 0, TypeError, _paraphrase("this class pattern takes one positional pattern"))
        return (subject,)
    names = _class_member(cls, "__match_args__", ())
    _guard(index < len(names), TypeError, _paraphrase("this class pattern has too many positional patterns"))
    name = names[index]
    return matched_attribute(subject, name) if _is_constant(name) else (getattr(subject, name),)


def new_exception(kind, *arguments):
    # CPython is given this exception, so its argument must be recoverable from the message.
    if _is_speculative() and len(arguments) > 0 and kind == _exception_kind(SystemExit):
        is_plain = len(arguments) == 1 and isinstance(arguments[0], (int, str)) and arguments[0] != ""
        _guard(is_plain, UnsupportedError, "the only exit statuses are ints and strings")
    if len(arguments) == 0:
        message, form = "", _TEXT_ARGUMENT
    elif len(arguments) > 1:
        message, form = str(arguments), _MANY_ARGUMENTS
    elif kind == _exception_kind(KeyError):
        # Only KeyError quotes its argument.
        message, form = repr(arguments[0]), _SHOWN_ARGUMENT
    elif isinstance(arguments[0], str):
        message, form = arguments[0], _TEXT_ARGUMENT if arguments[0] else _EMPTY_ARGUMENT
    else:
        message, form = str(arguments[0]), _SHOWN_ARGUMENT
    return _reinterpret(_rt.exception_new(kind, message, form), exception[()])


def throw(error):
    if _is_instance(error) and isinstance(error, BaseException):
        _raise_instance(error, _report_of(error))
    if _has_member(error, "_instantiate"):
        return throw(error._instantiate())
    if not isinstance(error, exception):
        raise TypeError("exceptions must derive from BaseException")
    _rt.exception_raise(error)


# The text that is shown if nothing catches the exception. Speculative code leaves showing it to Python.
def _report_of(error):
    if _is_speculative():
        return ""
    try:
        return str(error)
    except Exception:
        return "<exception str() failed>"


def check_cause(cause):
    is_class = isinstance(cause, type) and issubclass(cause, BaseException)
    if not (cause is None or isinstance(cause, exception) or isinstance(cause, BaseException) or is_class):
        raise TypeError("exception causes must derive from BaseException")


def suspension(name):
    return _rt.generator_suspension(name)


def resumed(token):
    if not _is_speculative():
        _rt.generator_resumed(_zeroed(_ref) if token is None else token)


def close(generator):
    _rt.generator_close(True)
    try:
        has_ended = _resume(generator) is None
    except GeneratorExit:
        has_ended = True
    except Exception:
        has_ended = False
    _rt.generator_close(False)
    _guard(has_ended, UnsupportedError, "a generator that raises or yields while it is closed is not supported")


def escalate(error):
    if not isinstance(error, BaseException):
        _rt.exception_raise(error)


# A placeholder. The `expand` pass attributes the functions that it generates for array expressions to this name.
def sweep():
    pass
