from sys import exit as _exit

import _big
from _bytes import bytearray, bytes
from _device import pieces_of as _pieces_of
from _device import write as _write_on_device
from _streams import open

NotImplemented = NotImplementedType()
Ellipsis = ellipsis()


class type:
    def __new__(cls, value):
        if isinstance(value, (vartuple, keywords)):
            return tuple if isinstance(value, vartuple) else dict
        if isinstance(value, _big.bigint):
            return int
        return _class_of_exception(value) if isinstance(value, exception) else _type_of(value)

    # `A | B` becomes a tuple of types, which `isinstance` accepts.
    def __or__(self, other):
        return self, NoneType if other is None else other

    def __ror__(self, other):
        return NoneType if other is None else other, self

    # The compiler itself handles subscripts of the types that it supports. Any others can only be used in annotations.
    def __getitem__(self, _):
        return self

    @property
    def __name__(self):
        return "bool" if self is bool_ else _class_name(self)

    def __repr__(self):
        if _is_users_class(self):
            return f"<class '{_module_of(self)}.{self.__qualname__}'>"
        is_numpy = self is ndarray or _is_scalar_type(self) and isinstance(_zeroed(self), generic)
        return f"<class '{'numpy.' if is_numpy else ''}{self.__name__}'>"


def _is_users_class(cls):
    return _is_type(cls) and _is_instance(_zeroed(cls))


def len(container: Literal, /):
    if not _has_member(container, "__len__"):
        raise TypeError(f"object of type '{_name_of_type(container)}' has no len()")
    return _returned_length(container.__len__()) if _is_instance(container) else container.__len__()


def repr(value, /):
    if not _has_member(value, "__repr__"):
        raise UnsupportedError(f"showing a {_name_of_type(value)} is not supported")
    return _returned_text(value.__repr__(), "__repr__") if _is_instance(value) else value.__repr__()


def format(value, spec="", /):
    if _has_member(value, "__format__"):
        return _returned_text(value.__format__(spec), "__format__") if _is_instance(value) else value.__format__(spec)
    if spec:
        raise TypeError(f"unsupported format string passed to {type(value).__name__}.__format__")
    return str(value)


@_attr.prints
def print(*values: spread, sep=" ", end="\n", file=None, flush=False):
    sep, end = " " if sep is None else sep, "\n" if end is None else end
    if _on_device():
        _write_on_device((*_fold(lambda pieces, value: (*pieces, sep, *_pieces_of(value)), values, ())[1:], end))
    elif file is None:
        _rt.write(_line(values, sep) + end, False)
    else:
        file.write(_line(values, sep) + end)
        if flush:
            file.flush()


def input(prompt="", /):
    return _rt.read_line(str(prompt))


def _line(values, sep):
    if len(values) == 0:
        return ""
    if _has_spread(values):
        return sep.join(_map_view(str, _gathered(values)))
    return _fold(lambda text, value: text + sep + str(value), values[1:], str(values[0]))


@_attr.may_grow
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


@_attr.may_grow
def divmod(x, y, /):
    if isinstance(x, _big.bigint) or isinstance(y, _big.bigint):
        return x // y, x % y
    if _is_instance(x) and _has_member(x, "__divmod__"):
        return x.__divmod__(y)
    if _is_instance(y) and _has_member(y, "__rdivmod__"):
        return y.__rdivmod__(x)
    if not (_is_real(x) or _is_half(x)) or not (_is_real(y) or _is_half(y)):
        if not isinstance(x, ndarray) and not isinstance(y, ndarray):
            raise TypeError(_paraphrase("divmod() takes real numbers or arrays"))
    elif _is_strict(x) and _is_strict(y) and (_is_float(x) or _is_float(y)):
        _guard(y != 0, ZeroDivisionError, "float divmod()")
    return x // y, x % y


@_attr.may_grow
def round(number, ndigits=None):
    if _has_member(number, "__round__"):
        return number.__round__() if _is_instance(number) and ndigits is None else number.__round__(ndigits)
    if not _is_real(number):
        raise TypeError(f"type {_name_of_type(number)} doesn't define __round__ method")
    if _is_numba() and not _is_float(number) and ndigits is not None:
        return round(float(number), ndigits)
    if not _is_float(number):
        return int(number) if ndigits is None else _like(_rt.round_int(_index(number), _index(ndigits)), +number)
    if ndigits is None:
        return _float_to_int(_op("rint", number))
    if _is_strict(number):
        return _rt.round_float(number, _index(ndigits))
    if _in_kernel() and isinstance(number, float32):
        return round(float(number), ndigits)
    # NumPy and Numba scale and round, where Python rounds the exact decimal value.
    digits = abs(_index(ndigits))
    scale = _like(10.0 ** (digits if _is_numba() else float(digits)), number)
    if ndigits < 0:
        return _op("rint", _op("div", number, scale)) * scale
    return _op("div", _op("rint", number * scale), scale) if _is_finite(number * scale) or not _is_numba() else number


@_attr.may_grow
def pow(base, exp: Literal, mod=None):
    if mod is None:
        return base**exp
    if _is_instance(base):
        return base.__pow__(exp, mod)
    if _is_wide() and _all(_map(lambda n: isinstance(n, (int, _big.bigint)), (base, exp, mod))):
        return _big.joined(_rt.big_pow_mod(*_big.words(base), *_big.words(exp), *_big.words(mod)))
    if not (_is_integer(base) and _is_integer(exp) and _is_integer(mod)):
        raise TypeError("pow() 3rd argument not allowed unless all arguments are integers")
    return _rt.pow_mod(_index(base), _index(exp), _index(mod))


def bin(number, /):
    return format(_whole(number), "#b")


def oct(number, /):
    return format(_whole(number), "#o")


def hex(number, /):
    return format(_whole(number), "#x")


def _whole(number):
    return int(number) if _is_integer(number) or isinstance(number, _big.bigint) else _index(number)


def callable(value, /):
    return isinstance(value, (function, type, method)) or _has_member(value, "__call__")


def exit(status=None, /):
    _exit(status)


quit = exit


def issubclass(cls, classes, /):
    if isinstance(classes, tuple):
        return _fold(lambda found, other: found or issubclass(cls, other), classes, False)
    return _is_subclass(cls, classes)
