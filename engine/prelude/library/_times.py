# `datetime64` and `timedelta64`, each a record of its unit and a count. As in NumPy, counts wrap.

import _calendar
import numpy as np
from _vectorize import _stretched

_NAT = -(2**63)
# From the coarsest unit to the finest: its name, its length, its plural, and the characters of a date in it. The length
# is in months for the first two, and otherwise in nanoseconds.
_UNITS = (
    ("generic", 1, "generic time units", 0),
    ("Y", 12, "years", 4),
    ("M", 1, "months", 7),
    ("W", 604800 * 10**9, "weeks", 10),
    ("D", 86400 * 10**9, "days", 10),
    ("h", 3600 * 10**9, "hours", 13),
    ("m", 60 * 10**9, "minutes", 16),
    ("s", 10**9, "seconds", 19),
    ("ms", 10**6, "milliseconds", 23),
    ("us", 10**3, "microseconds", 26),
    ("ns", 1, "nanoseconds", 29),
)


def _rank(unit: Literal, at: Literal = 0):
    if not _is_constant(unit) or at == len(_UNITS):
        raise UnsupportedError("a unit of time must be a literal, from 'Y' to 'ns'")
    return at if _UNITS[at][0] == unit else _rank(unit, at + 1)


def _length(unit: Literal):
    return _UNITS[_rank(unit)][1]


def _is_monthly(unit: Literal):
    return unit == "Y" or unit == "M"


def element(cls, unit: Literal):
    return _type_of(_of(cls, _UNITS[_rank(unit)][0], 0))


# The element type of a name such as "datetime64[D]" or "m8[ns]", or None.
def named(name: Literal, at: Literal = 0):
    if at == len(_UNITS):
        return None
    unit = _UNITS[at][0]
    suffix = "" if at == 0 else "[" + unit + "]"
    if name == "datetime64" + suffix or name == "M8" + suffix or name == "<M8" + suffix:
        return element(datetime64, unit)
    if name == "timedelta64" + suffix or name == "m8" + suffix or name == "<m8" + suffix:
        return element(timedelta64, unit)
    return named(name, at + 1)


def _of(cls, unit: Literal, count):
    return _make(cls, _static(unit), _cast(count, int))


def _class(x):
    return datetime64 if isinstance(x, datetime64) else timedelta64


def _forward(name: Literal):
    return lambda self, other: apply(name, (self, other), None) if _is_operand(other) else NotImplemented


def _reflected(name: Literal):
    return lambda self, other: apply(name, (other, self), None) if _is_operand(other) else NotImplemented


def _is_operand(x):
    return isinstance(x, (_time, ndarray)) or _is_real(x)


class _time:
    _unit: str
    _count: int

    __add__ = _forward("add")
    __radd__ = _reflected("add")
    __sub__ = _forward("subtract")
    __rsub__ = _reflected("subtract")
    __mul__ = _forward("multiply")
    __rmul__ = _reflected("multiply")
    __truediv__ = _forward("divide")
    __floordiv__ = _forward("floor_divide")
    __mod__ = _forward("remainder")
    __eq__ = _forward("equal")
    __ne__ = _forward("not_equal")
    __lt__ = _forward("less")
    __le__ = _forward("less_equal")
    __gt__ = _forward("greater")
    __ge__ = _forward("greater_equal")

    def __neg__(self):
        return apply("negative", (self,), None)

    def __pos__(self):
        return apply("positive", (self,), None)

    def __abs__(self):
        return apply("absolute", (self,), None)

    def __array__(self):
        a = _new_array((), _type_of(self))
        a[()] = self
        return a

    def __bool__(self):
        raise UnsupportedError("testing a time is not supported; compare it")

    def __format__(self, spec):
        return format(str(self), spec)

    def __int__(self):
        _guard(_is_numba(), UnsupportedError, "int() of a time is not supported; use astype(np.int64)")
        return self._count

    @property
    def dtype(self):
        return dtype(_type_of(self))

    def astype(self, dtype: Literal):
        return convert(self, _element_type(dtype))

    def _dtype_name(self):
        return _class_name(type(self)) + ("" if self._unit == "generic" else "[" + self._unit + "]")


class datetime64(_time):
    _unit: str
    _count: int

    def __new__(cls, value: Literal = "NaT", unit: Literal = None):
        _leave_to_numpy()
        if isinstance(value, str):
            value = _parsed(value) if unit is None else _parsed_as(value, unit)
        if unit is None and not isinstance(value, datetime64):
            raise ValueError("Converting an integer to a NumPy datetime requires a specified unit")
        return value if unit is None else convert(value, element(datetime64, unit))

    def __str__(self):
        if self._count == _NAT or self._unit == "generic":
            return "NaT"
        days = _count_in(self, "D")
        within = 0 if _rank(self._unit) <= _rank("D") else self._count % (_length("D") // _length(self._unit))
        text = _calendar.iso_text(days, within * _length(self._unit))
        return text[: len(text) - 29 + _UNITS[_rank(self._unit)][3]]

    def __repr__(self):
        is_implied = self._count != _NAT and self._unit != "h"
        return f"np.datetime64('{self}')" if is_implied else f"np.datetime64('{self}','{self._unit}')"


class timedelta64(_time):
    _unit: str
    _count: int

    def __new__(cls, value: Literal = 0, unit: Literal = None):
        _leave_to_numpy()
        if isinstance(value, str):
            _guard(value.lower() == "nat", UnsupportedError, "a timedelta64 can be read only from 'NaT'")
            value = _NAT
        if unit is None and isinstance(value, timedelta64):
            return value
        return convert(value, element(timedelta64, "generic" if unit is None else unit))

    def __str__(self):
        return "NaT" if self._count == _NAT else f"{self._count} {_UNITS[_rank(self._unit)][2]}"

    def __repr__(self):
        count = "'NaT'" if self._count == _NAT else str(self._count)
        return f"np.timedelta64({count})" if self._unit == "generic" else f"np.timedelta64({count},'{self._unit}')"


def _leave_to_numpy():
    if _is_speculative():
        raise UnsupportedError("times are left to NumPy")


# A literal's unit follows from its length.
def _parsed(text: Literal, at: Literal = len(_UNITS) - 1):
    if not _is_constant(text):
        raise UnsupportedError("a date that is not a literal needs a unit")
    if text == "NaT" or text == "nat":
        return _of(datetime64, "generic", _NAT)
    if at == 0:
        raise UnsupportedError("this form of a date is not supported")
    return _parsed_as(text, _UNITS[at][0]) if _UNITS[at][3] == _constant_length(text) else _parsed(text, at - 1)


def _parsed_as(text, unit: Literal):
    if text.lower() == "nat":
        return _of(datetime64, unit, _NAT)
    is_whole = len(text) in (4, 7, 10, 13, 16, 19) or 20 < len(text) <= 29
    _guard(
        is_whole and unit != "generic", UnsupportedError, "this form of a date, or one without a unit, is not supported"
    )
    days, nanoseconds = _calendar.parse(text)
    within = 0 if _rank(unit) <= _rank("D") else nanoseconds // _length(unit)
    return _of(datetime64, unit, _op("add", _count_in(_of(datetime64, "D", days), unit), within))


# A time's count in another unit, rounded down.
def _count_in(x, unit: Literal):
    if x._unit == unit or x._unit == "generic" or x._count == _NAT:
        return x._count
    if unit == "generic":
        raise UnsupportedError("a time with a unit cannot lose it")
    if _is_monthly(x._unit) != _is_monthly(unit):
        if isinstance(x, timedelta64):
            raise UnsupportedError("converting between months or years and fixed lengths of time is not supported")
        if _is_monthly(unit):
            return _count_in(_of(datetime64, "M", _calendar.month_of(_count_in(x, "D"))), unit)
        return _count_in(_of(datetime64, "D", _calendar.first_day(_count_in(x, "M"))), unit)
    own, wanted = _length(x._unit), _length(unit)
    return _op("mul", x._count, own // wanted) if own > wanted else x._count // (wanted // own)


# Converts as `astype` does, to or from a time.
def convert(value, kind):
    model = _zeroed(kind)
    if not _is_time(model):
        if kind is not int64 and kind is not int:
            raise UnsupportedError("a time can be converted only to another, or to int64")
        return _cast(value._count, kind)
    if isinstance(value, str) and isinstance(model, datetime64):
        return _parsed_as(value, model._unit)
    if _is_integer(value):
        return _of(_class(model), model._unit, value)
    if not _is_time(value) or _class(value) is not _class(model):
        raise UnsupportedError(f"converting a {_name_of_type(value)} to a {_name_of_type(model)} is not supported")
    return _of(_class(model), model._unit, _count_in(value, model._unit))


# Stores a function of broadcast operands in each element of `out`.
def _fill(function, out, operands):
    if out.ndim == 0:
        out[()] = function(*_map(lambda x: x[()] if isinstance(x, ndarray) else x, operands))
    else:
        for i in range(len(out)):
            _fill(function, out[i, ...], _rows(operands, i))


def _rows(operands, i):
    return _map(lambda x, at: x[at, ...] if isinstance(x, ndarray) else x, operands, _repeated(len(operands), i))


def mapped(function, operands):
    shape = np.broadcast_shapes(*_map(lambda x: x.shape if isinstance(x, ndarray) else (), operands))
    examples = _map(lambda x: _zeroed(_dtype(x)) if isinstance(x, ndarray) else x, operands)
    out = _new_array(shape, _numpy_type(_result_type(function, *examples)))
    _fill(function, out, _map(lambda x: _stretched(x, shape) if isinstance(x, ndarray) else x, operands))
    return out


def assign(a, value):
    if isinstance(value, (list, tuple, vartuple)):
        return assign(a, np.array(value, _dtype(a)))
    # The values are converted first, since they may overlap the array.
    converted = mapped(lambda x: convert(x, _dtype(a)), (value,))
    _fill(lambda x: x, a, (np.broadcast_to(converted, a.shape),))


# Applies the ufunc of this name.
def apply(name: Literal, operands, out):
    if not _all(_map(_is_operand, operands)):
        raise UnsupportedError("a time can be combined only with times, real numbers and arrays of those")
    if _all(_map(lambda x: not isinstance(x, ndarray), operands)) and out is None:
        return _compute(name, *operands)
    result = mapped(lambda *items: _compute(name, *items), operands)
    if out is None:
        return result[()] if result.ndim == 0 else result
    if _holds_times(result) != _holds_times(out):
        raise TypeError(_paraphrase("the output cannot hold the result of this ufunc"))
    out[...] = result
    return out


def _compute(name: Literal, x, y=None):
    if y is None:
        return _unary(name, x)
    if name == "multiply" and isinstance(y, timedelta64) and _is_real(x):
        return _scaled(name, y, x)
    if (
        (name == "multiply" or name == "divide" or name == "floor_divide")
        and isinstance(x, timedelta64)
        and _is_real(y)
    ):
        return _scaled(name, x, y)
    if _is_float(x) or _is_float(y):
        _lacks(name)
    x, y = _map(lambda it: it if _is_time(it) else _of(timedelta64, "generic", it), (x, y))
    unit = x._unit if _rank(x._unit) > _rank(y._unit) else y._unit
    if not _all(_map(lambda it: isinstance(it, datetime64) or _is_monthly(it._unit) <= _is_monthly(unit), (x, y))):
        _lacks(name)
    a, b = _count_in(x, unit), _count_in(y, unit)
    is_known = a != _NAT and b != _NAT
    dates = int(isinstance(x, datetime64)) + int(isinstance(y, datetime64))
    if name == "add" and dates < 2 or name == "subtract" and (dates == 0 or isinstance(x, datetime64)):
        count = _op("add", a, b) if name == "add" else _op("sub", a, b)
        return _of(datetime64 if dates == 1 else timedelta64, unit, count if is_known else _NAT)
    if dates == 0 and name == "divide":
        return _cast(_op("div", float(a), float(b)) if is_known else np.nan, float64)
    if dates == 0 and name == "floor_divide":
        return _cast(a // b if is_known and b != 0 else 0, int64)
    if dates == 0 and name == "remainder":
        return _of(timedelta64, unit, a % b if is_known and b != 0 else _NAT)
    if dates == 1:
        _lacks(name)
    if name == "maximum" or name == "minimum":
        return _of(_class(x), unit, (max(a, b) if name == "maximum" else min(a, b)) if is_known else _NAT)
    if name == "fmax" or name == "fmin":
        return _of(_class(x), unit, min(a, b) if name == "fmin" and is_known else max(a, b))
    return _cast(_compared(name, a, b) if is_known else name == "not_equal", bool_)


def _compared(name: Literal, a, b):
    if name == "equal" or name == "not_equal":
        return (a == b) == (name == "equal")
    if name == "less" or name == "greater_equal":
        return (a < b) == (name == "less")
    return (a > b) == (name == "greater") if name == "greater" or name == "less_equal" else _lacks(name)


def _unary(name: Literal, x):
    count = x._count
    if name == "isnat":
        return _cast(count == _NAT, bool_)
    if name == "isfinite":
        return _cast(count != _NAT, bool_)
    if isinstance(x, datetime64) or name != "negative" and name != "absolute" and name != "positive":
        _lacks(name)
    return _of(
        timedelta64, x._unit, _op("sub", 0, count) if name == "negative" or name == "absolute" and count < 0 else count
    )


# The result is rounded towards zero.
def _scaled(name: Literal, x, factor):
    if _is_float(factor):
        real = float(x._count) * float(factor) if name == "multiply" else _op("div", float(x._count), float(factor))
        count = _cast(real, int) if abs(real) < 2.0**63 else _NAT
    elif name == "multiply":
        count = _op("mul", x._count, _cast(factor, int))
    else:
        count = _NAT if factor == 0 or x._count == _NAT else _op("div", x._count, _cast(factor, int))
    return _of(timedelta64, x._unit, _NAT if x._count == _NAT else count)


def _lacks(name: Literal):
    raise UnsupportedError("the ufunc " + name + " is not supported for these operands")


def _reduced(name: Literal, a):
    flat = a.ravel()
    _guard(len(flat) > 0, ValueError, "zero-size array to reduction operation " + name + " which has no identity")
    total = flat[0]
    for i in range(1, len(flat)):
        total = _compute(name, total, flat[i])
    return total


def _alone(a, others, named):
    if len(others) + len(named) > 0:
        raise UnsupportedError("this function takes no options with times")
    return np.asarray(a)


def _counts(a):
    if not _holds_times(np.asarray(a)):
        raise UnsupportedError("this function cannot mix times with other values")
    return np.asarray(a).view(int64)


# Integers in the order of the times. Subtracting one makes NaT wrap around, so that it sorts last.
def _ranks(a):
    return np.asarray(_counts(a) - 1)


def _from_ranks(ranks, element):
    ranks += 1
    return ranks.view(element)


# Each as an array, in the finest of their units.
def _in_one_unit(operands):
    arrays = np._pieces(np.asarray, operands)
    if not isinstance(arrays, tuple):
        return arrays
    models = _map(lambda a: _zeroed(_dtype(a)), arrays)
    if not _all(_map(lambda model: _is_time(model) and _class(model) is _class(models[0]), models)):
        raise UnsupportedError("this function cannot mix times with other values")
    finest = _fold(lambda a, b: _compute("maximum", a, b), models, models[0])
    return _map(lambda a: a.astype(_type_of(finest), copy=False), arrays)


# A user's call of a NumPy function with times goes to the member of that name.
class _TimeFunctions:
    @staticmethod
    def __call__(ufunc, *operands, out=None):
        return apply(ufunc.__name__, operands[: ufunc.nin], out if len(operands) == ufunc.nin else operands[ufunc.nin])

    @staticmethod
    def amax(a, *others, **named):
        return _reduced("maximum", _alone(a, others, named))

    @staticmethod
    def amin(a, *others, **named):
        return _reduced("minimum", _alone(a, others, named))

    @staticmethod
    def sum(a, *others, **named):
        a = _alone(a, others, named)
        nothing = _compute("add", _zeroed(_dtype(a)), _zeroed(_dtype(a)))
        return _reduced("add", a) if a.size > 0 else nothing

    @staticmethod
    def cumsum(a, *others, **named):
        totals = _alone(a, others, named).flatten()
        for i in range(1, len(totals)):
            totals[i] = _compute("add", totals[i - 1], totals[i])
        return totals

    @staticmethod
    def mean(a, *others, **named):
        a = _alone(a, others, named)
        return _TimeFunctions.sum(a) / a.size

    @staticmethod
    def median(a, *others, **named):
        ordered = _TimeFunctions.sort(_alone(a, others, named).ravel())
        if len(ordered) > 0 and ordered[-1]._count == _NAT:
            return ordered[-1]
        return _TimeFunctions.mean(ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1])

    @staticmethod
    def diff(a, *others, **named):
        a = _alone(a, others, named)
        return a[..., 1:] - a[..., :-1]

    @staticmethod
    def sort(a, axis=-1, kind=None):
        return _from_ranks(np.sort(_ranks(a), axis), _dtype(np.asarray(a)))

    @staticmethod
    def argsort(a, axis=-1, kind=None):
        return np.argsort(_ranks(a), axis)

    @staticmethod
    def unique(a, *others, **named):
        a = _alone(a, others, named)
        return _from_ranks(np.unique(_ranks(a)), _dtype(a))

    @staticmethod
    def searchsorted(a, v, side="left"):
        a, v = _in_one_unit((a, v))
        return np.searchsorted(_ranks(a), _ranks(v), side)

    # As a nan does, NaT counts as both the least and the greatest.
    @staticmethod
    def argmin(a, axis=None):
        return np.argmin(_counts(a), axis)

    @staticmethod
    def argmax(a, axis=None):
        return np.argmax(_ranks(a), axis)

    @staticmethod
    def concatenate(arrays, axis=0):
        arrays = _in_one_unit(arrays)
        return np.concatenate(np._pieces(_counts, arrays), axis).view(_dtype(arrays[0]))

    @staticmethod
    def where(condition, x, y):
        x, y = _in_one_unit((x, y))
        return np.where(condition, _counts(x), _counts(y)).view(_dtype(x))

    @staticmethod
    def full(shape: Shape, fill_value, dtype: Literal = None):
        a = np.empty(shape, np.asarray(fill_value).dtype if dtype is None else dtype)
        a[...] = fill_value
        return a

    @staticmethod
    def zeros(shape: Shape, dtype: Literal):
        return _new_array(_as_shape(shape), _element_type(dtype))
