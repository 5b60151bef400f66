# Scalar operators that take more than a few instructions. The compiler has already promoted their operands.

import _big
import _syntax


def _is_integer(x):
    return isinstance(x, (int, integer))


# A half is neither this nor `_is_real`, since the machine's operations do not take it.
def _is_float(x):
    return isinstance(x, (float, float32))


def _is_real(x):
    return isinstance(x, (int, float, integer, float32, bool_))


# Whether Python's rules apply to `x`. They raise where NumPy's and Numba's give nan or wrap.
def _is_strict(x):
    return not _is_numba() and not isinstance(x, generic)


def _like(number: Literal, model):
    return _cast(number, _type_of(model))


def _is_finite(x):
    return _op("lt", _op("abs", x), _like(1e999, x))


# Calls a C math function, picking its `double` or `single` precision version by the type of `x`.
def _libm(double, single, x, *others):
    if isinstance(x, float32):
        return single(x, *others)
    return _like(double(x, *others), x)


def _float_mod(x, y):
    remainder = _libm(_rt.fmod, _rt.fmodf, x, y)
    if remainder == 0:
        return _op("copysign", remainder, y)
    return remainder + y if (y < 0) != (remainder < 0) else remainder


def _float_floordiv(x, y):
    if y == 0:
        return _op("div", x, y)
    remainder = _libm(_rt.fmod, _rt.fmodf, x, y)
    quotient = _op("div", x - remainder, y)
    if remainder != 0 and (y < 0) != (remainder < 0):
        quotient -= _like(1, x)
    if quotient == 0:
        return _op("copysign", quotient, _op("div", x, y))
    # The quotient is a whole number except for rounding error, so round it to the nearest one.
    whole = _op("floor", quotient)
    return whole + _like(1, x) if quotient - whole > 0.5 else whole


def _float_pow(x, y: Literal):
    if _is_constant(y) and y == 2:
        power = x * x
    elif _is_numba() and _is_constant(y) and y == 0.5:
        power = -x if x == -1e999 else _op("abs", _op("sqrt", x))
    else:
        if _is_strict(x):
            _guard(
                x != 0 or y >= 0 or not _is_finite(y) or y != y,
                ZeroDivisionError,
                "0.0 cannot be raised to a negative power",
            )
            is_real = not (x < 0 and _is_finite(x) and _op("floor", y) < y)
            _guard(
                is_real,
                UnsupportedError,
                "a negative float to a fractional power is complex; convert it with complex() first",
            )
        is_plain = _is_constant(y) and _is_strict(x) and not _on_device()
        if is_plain and y == 0.5:
            power = _rt.pow_half(x)
        elif is_plain and (y == 3 or y == 4 or y == 5 or y == 6):
            power = _rt.pow_whole(x, _cast(y, int))
        else:
            power = _libm(_rt.pow, _rt.powf, x, y)
    if _is_strict(x):
        _guard(
            _is_finite(power) | (not _is_finite(x)) | (not _is_finite(y)),
            OverflowError,
            "(34, 'Numerical result out of range')",
        )
    return power


def _power_by_squaring(x, exponent: Literal):
    if _is_constant(exponent) and exponent == 2:
        return x * x
    if _is_constant(exponent) and 2 < exponent and exponent <= 16:
        return _times_power(_like(1, x), x, exponent)
    if exponent < 0:
        return _negative_power(x, exponent)
    power, left = _like(1, x), _cast(exponent, uint64)
    while True:
        if _op("and", left, _like(1, left)):
            power = _like(power * x, x)
        left = _op("shr", left, _like(1, left))
        if not left:
            return power
        x = _like(x * x, x)


# The square-and-multiply loop above, unrolled for a literal exponent.
def _times_power(power, x, exponent: Literal):
    if exponent & 1:
        power = _like(power * x, x)
    return power if exponent == 1 else _times_power(power, _like(x * x, x), exponent >> 1)


def _negative_power(x, exponent):
    if _is_float(x):
        return _like(1, x) / _power_by_squaring(x, _cast(_op("sub", 0, _cast(exponent, int)), uint64))
    if _is_strict(x):
        # Use a guard, since a device refuses any code with a plain `raise UnsupportedError` on some path.
        _guard(
            False,
            UnsupportedError,
            "an int to a negative power is a float, which is not expected here; convert the base",
        )
    if not _is_numba():
        raise ValueError("Integers to negative integer powers are not allowed.")
    _guard(exponent != -(2**63), OverflowError, "")
    _guard(x != 0, ZeroDivisionError, "0 cannot be raised to a negative power")
    return x if x == -1 and exponent & 1 else _like(x == 1 or x == -1, x)


def _magnitude(n):
    bits = _cast(n, uint64)
    return _op("sub", _like(0, bits), bits) if n < 0 else bits


def _divide_ints(a, b):
    _guard(b != 0, ZeroDivisionError, "division by zero")
    if _op("or", _magnitude(a), _magnitude(b)) < 2**53 or a == 0:
        return _op("div", _cast(a, float), _cast(b, float))
    quotient = _divide_exactly(_magnitude(a), _magnitude(b))
    return -quotient if (a < 0) != (b < 0) else quotient


# A correctly rounded `a / b`: long division produces enough quotient bits for a single rounding to float.
def _divide_exactly(a, b):
    quotient, remainder, scale = a // b, a % b, 1.0
    while quotient < 2**55:
        carries = remainder >= b - remainder
        remainder = remainder - (b - remainder) if carries else remainder + remainder
        quotient = quotient + quotient + _cast(carries, uint64)
        scale *= 0.5
    return _cast(quotient | _cast(remainder != 0, uint64), float) * scale


# Compares an int with a float exactly, even if no float holds the int. Returns a float with the sign of `x - y`.
def _exact_difference(x, y):
    if _is_float(x):
        return -_exact_difference(y, x)
    rounded = _cast(x, float)
    if rounded != y:
        return rounded - y
    if y >= (2.0**63 if _same_type(_type_of(x), int) else 2.0**64):
        return -1.0
    whole = _like(y, x)
    return 0.0 if x == whole else 1.0 if x > whole else -1.0


# Truncates a float to an int. Under Numba, an out-of-range float gives the processor's result.
@_attr.may_grow
def _float_to_int(x):
    if _is_numba():
        return _cast(x, int) if _on_device() else _convert(x, int64)
    _guard(x == x, ValueError, "cannot convert float NaN to integer")
    _guard(_is_finite(x), OverflowError, "cannot convert float infinity to integer")
    if _is_wide() and not -(2.0**63) <= x < 2.0**63:
        return _big.joined(_rt.big_from_float(float(x)))
    _guard(-(2.0**63) <= x < 2.0**63, UnsupportedError, "the result does not fit in a 64-bit int")
    return _cast(x, int)
