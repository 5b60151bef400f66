from _core import NotImplementedType, ellipsis
from _device import write as _write_on_device

NotImplemented = NotImplementedType()
Ellipsis = ellipsis()


class type:
    def __new__(cls, value):
        return _type_of(value)

    @property
    def __name__(self):
        return _class_name(self)

    def __repr__(self):
        is_numpy = _is_scalar_type(self) and isinstance(_zeroed(self), generic)
        return f"<class '{'numpy.' if is_numpy else ''}{self.__name__}'>"


def len(container: Literal, /):
    if not _has_member(container, "__len__"):
        raise TypeError(f"object of type '{_name_of_type(container)}' has no len()")
    return container.__len__()


def repr(value, /):
    if not _has_member(value, "__repr__"):
        raise UnsupportedError(f"showing a {_name_of_type(value)} is not supported")
    return value.__repr__()


def format(value, spec="", /):
    if _has_member(value, "__format__"):
        return value.__format__(spec)
    if spec:
        raise TypeError(f"unsupported format string passed to {type(value).__name__}.__format__")
    return str(value)


def print(*values, sep=" ", end="\n", flush=False):
    sep, end = " " if sep is None else sep, "\n" if end is None else end
    if _on_device():
        _write_on_device((*_fold(lambda pieces, value: (*pieces, sep, value), values, ())[1:], end))
    elif len(values) == 0:
        _rt.write(end, False)
    else:
        _rt.write(_fold(lambda text, value: text + sep + str(value), values[1:], str(values[0])) + end, False)


def abs(x, /):
    if _has_member(x, "__abs__"):
        return x.__abs__()
    if not _is_real(x):
        raise TypeError(f"bad operand type for abs(): '{_name_of_type(x)}'")
    if _is_float(x):
        return _op("abs", x)
    if isinstance(x, (bool_, unsignedinteger)) or _same_type(_type_of(x), _unsigned_int):
        return x
    return -x if x < 0 else +x


def divmod(x, y, /):
    return x // y, x % y


def min(first, /, *rest):
    if len(rest) == 0:
        return _reduce(min, first, "min() arg is an empty sequence")
    return _fold(lambda least, x: x if x < least else least, rest, first)


def max(first, /, *rest):
    if len(rest) == 0:
        return _reduce(max, first, "max() arg is an empty sequence")
    return _fold(lambda most, x: x if x > most else most, rest, first)


def _reduce(combine, iterable, if_empty: Literal):
    best = None
    for item in iterable:
        best = (item,) if best is None else (combine(best[0], item),)
    if best is None:
        raise ValueError(if_empty)
    return best[0]
