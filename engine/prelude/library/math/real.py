# Normally these functions take and return Python floats, and raise Python's errors. Under Numba they preserve float32,
# and return nan or inf instead of raising.

import _big

e = 2.718281828459045
pi = 3.141592653589793
tau = 6.283185307179586
inf = 1e999
nan = _bitcast(0x7FF8000000000000, float)


def _real(x):
    if isinstance(x, ndarray) and x.ndim == 0:
        return _real(x[()])
    if _is_half(x):
        return _real(x._widened())
    if isinstance(x, (complexfloating, _big.bigint)) or _is_instance(x) and _has_member(x, "__float__"):
        return float(x)
    if not _is_real(x):
        raise TypeError(f"must be real number, not {_name_of_type(x)}")
    return x if _is_numba() and isinstance(x, float32) else _cast(x, float)


def _reals(x, y):
    x, y = _real(x), _real(y)
    common = _promote(type(x), type(y))
    return _cast(x, common), _cast(y, common)


# Calls a C math function. As in CPython, an error is detected from the result: nan from a number, or infinity from a
# finite one.
def _checked(double, single, x, can_overflow: Literal = False):
    if _is_half(x) and _is_numba():
        return _like(_libm(double, single, _real(x)), x)
    x = _real(x)
    result = _libm(double, single, x)
    if not _is_numba() and not _is_finite(result):
        _guard((result == result) | (x != x), ValueError, "math domain error")
        if can_overflow:
            _guard(not _is_finite(x), OverflowError, "math range error")
        _guard(not _is_finite(x), ValueError, "math domain error")
    return result


@_attr.may_grow
def _rounded(how: Literal, x):
    if _is_instance(x) and _has_member(x, f"__{how}__"):
        return getattr(x, f"__{how}__")()
    return (
        int(x)
        if isinstance(x, (int, _big.bigint)) or _is_numba() and _is_integer(x)
        else _float_to_int(_op(how, _real(x)))
    )


@_attr.may_grow
def floor(x, /):
    return _rounded("floor", x)


@_attr.may_grow
def ceil(x, /):
    return _rounded("ceil", x)


@_attr.may_grow
def trunc(x, /):
    return _rounded("trunc", x)


def fabs(x, /):
    return abs(x) if _is_half(x) and _is_numba() else _op("abs", _real(x))


def copysign(x, y, /):
    return _op("copysign", *_reals(x, y))


def isnan(x, /):
    return _real(x) != _real(x)


def isinf(x, /):
    return fabs(x) == inf


def isfinite(x, /):
    return _is_finite(_real(x))


def degrees(x, /):
    return _real(x) * _like(180 / pi, _real(x))


def radians(x, /):
    return _real(x) * _like(pi / 180, _real(x))


def sqrt(x, /):
    if _is_half(x) and _is_numba():
        return _like(sqrt(_real(x)), x)
    x = _real(x)
    if not _is_numba():
        _guard(not x < 0, ValueError, "math domain error")
    return _op("sqrt", x)


# Takes a big int that is too large for a float apart, as CPython does.
def _logarithm(double, single, x):
    if isinstance(x, _big.bigint) and x.bit_length() > 1024:
        mantissa, exponent = frexp(x / _big.binary("lshift", 1, x.bit_length()))
        return _checked(double, single, mantissa) + double(2.0) * (x.bit_length() + exponent)
    return _checked(double, single, x)


def log(x, base=None, /):
    if base is None:
        return _logarithm(_rt.log, _rt.logf, x)
    if not _on_device() and not isinstance(x, _big.bigint):
        _guard(not (_real(x) <= 0 or _real(base) <= 0), ValueError, "math domain error")
    return log(x) / log(base)


def pow(x, y, /):
    if _is_numba() and _is_integer(y) and not _on_device():
        _guard(x != 0 or y >= 0, ZeroDivisionError, "division by zero")
    x, y = _reals(x, y)
    result = _libm(_rt.pow, _rt.powf, x, y)
    if not _is_numba() and not _is_finite(result) and _is_finite(x) and _is_finite(y):
        _guard(result == result and x != 0, ValueError, "math domain error")
        raise OverflowError("math range error")
    return result


def fmod(x, y, /):
    x, y = _reals(x, y)
    result = _libm(_rt.fmod, _rt.fmodf, x, y)
    if not (_is_numba() and _on_device()):
        _guard(result == result or x != x or y != y, ValueError, "math domain error")
    return result


def atan2(y, x, /):
    return _libm(_rt.atan2, _rt.atan2f, *_reals(y, x))


def remainder(x, y, /):
    x, y = _reals(x, y)
    result = _libm(_rt.remainder, _rt.remainderf, x, y)
    if not (_is_numba() and _on_device()):
        _guard(result == result or x != x or y != y, ValueError, "math domain error")
    return result


def nextafter(x, y, /):
    return _libm(_rt.nextafter, _rt.nextafterf, *_reals(x, y))


def ulp(x, /):
    x = fabs(x)
    above = nextafter(x, inf)
    return x if not _is_finite(x) else above - x if _is_finite(above) else x - nextafter(x, 0.0)


def modf(x, /):
    x = _real(x)
    whole = _op("trunc", x)
    return copysign(_like(0, x) if isinf(x) else x - whole, x), whole


def frexp(x, /):
    if _on_device():
        exponent = _spill((_zeroed(int32),))
        mantissa = _nvvm("__nv_frexp", float, float(_real(x)), exponent)
        return mantissa, _cast(_load(exponent, int32, "any"), int) if _is_finite(mantissa) else 0
    return _rt.math_frexp(float(_real(x)))


def ldexp(x, i, /):
    if _on_device():
        result = _nvvm("__nv_ldexp", float, float(_real(x)), _cast(max(-9999, min(_index(i), 9999)), int32))
    else:
        result = _rt.math_ldexp(float(_real(x)), _index(i))
    if not _is_numba():
        _guard(_is_finite(result) or not isfinite(x), OverflowError, "math range error")
    return result


def isclose(a, b, *, rel_tol=1e-09, abs_tol=0.0):
    a, b = _reals(a, b)
    _guard(rel_tol >= 0 and abs_tol >= 0, ValueError, "tolerances must be non-negative")
    return a == b or bool(isfinite(a) and isfinite(b) and abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol))


def gamma(x, /):
    if _is_numba() or _on_device():
        return _libm(_rt.tgamma, _rt.tgammaf, _real(x))
    _guard(not _is_pole(_real(x)), ValueError, "math domain error")
    return _in_range(_rt.math_gamma(_real(x)), x)


def lgamma(x, /):
    if _is_numba() or _on_device():
        return _libm(_rt.lgamma, _rt.lgammaf, _real(x))
    _guard(not _is_pole(_real(x)) or x == -inf, ValueError, "math domain error")
    return _in_range(_rt.math_lgamma(_real(x)), x)


def _is_pole(x):
    return x <= 0 and _op("floor", x) == x


def _in_range(result, x):
    _guard(_is_finite(result) or not isfinite(x), OverflowError, "math range error")
    return result


def sin(x, /):
    return _checked(_rt.sin, _rt.sinf, x)


def cos(x, /):
    return _checked(_rt.cos, _rt.cosf, x)


def tan(x, /):
    return _checked(_rt.tan, _rt.tanf, x)


def asin(x, /):
    return _checked(_rt.asin, _rt.asinf, x)


def acos(x, /):
    return _checked(_rt.acos, _rt.acosf, x)


def atan(x, /):
    return _checked(_rt.atan, _rt.atanf, x)


def sinh(x, /):
    return _checked(_rt.sinh, _rt.sinhf, x, can_overflow=True)


def cosh(x, /):
    return _checked(_rt.cosh, _rt.coshf, x, can_overflow=True)


def tanh(x, /):
    return _checked(_rt.tanh, _rt.tanhf, x)


def asinh(x, /):
    return _checked(_rt.asinh, _rt.asinhf, x)


def acosh(x, /):
    return _checked(_rt.acosh, _rt.acoshf, x)


def atanh(x, /):
    return _checked(_rt.atanh, _rt.atanhf, x)


def exp(x, /):
    return _checked(_rt.exp, _rt.expf, x, can_overflow=True)


def exp2(x, /):
    return _checked(_rt.exp2, _rt.exp2f, x, can_overflow=True)


def expm1(x, /):
    return _checked(_rt.expm1, _rt.expm1f, x, can_overflow=True)


def log2(x, /):
    return _logarithm(_rt.log2, _rt.log2f, x)


def log10(x, /):
    return _logarithm(_rt.log10, _rt.log10f, x)


def log1p(x, /):
    return _checked(_rt.log1p, _rt.log1pf, x)


def cbrt(x, /):
    return _checked(_rt.cbrt, _rt.cbrtf, x)


def erf(x, /):
    return _checked(_rt.erf, _rt.erff, x)


def erfc(x, /):
    return _checked(_rt.erfc, _rt.erfcf, x)
