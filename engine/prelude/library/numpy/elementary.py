# The ufuncs of roots, exponentials, angles and rounding.


@_ufunc(_as_inexact, 1)
def sqrt(x):
    return _complex_sqrt(x) if _is_complex(x) else _op("sqrt", x)


@_ufunc(_as_floats, 1)
def cbrt(x):
    return _libm(_rt.cbrt, _rt.cbrtf, x)


@_ufunc(_as_inexact, 1)
def exp(x):
    return _complex_exp(x) if _is_complex(x) else _libm(_rt.exp, _rt.expf, x)


@_ufunc(_as_inexact, 1)
def exp2(x):
    return _complex_exp(_scaled(x, 0.6931471805599453)) if _is_complex(x) else _libm(_rt.exp2, _rt.exp2f, x)


@_ufunc(_as_inexact, 1)
def expm1(x):
    if _is_complex(x):
        half_sine = sin(x.imag / 2)
        return _complex(expm1(x.real) * cos(x.imag) - 2 * half_sine * half_sine, exp(x.real) * sin(x.imag))
    return _libm(_rt.expm1, _rt.expm1f, x)


@_ufunc(_as_inexact, 1)
def log(x):
    return _complex_log(x) if _is_complex(x) else _libm(_rt.log, _rt.logf, x)


@_ufunc(_as_inexact, 1)
def log2(x):
    return _scaled(_complex_log(x), 1.4426950408889634) if _is_complex(x) else _libm(_rt.log2, _rt.log2f, x)


@_ufunc(_as_inexact, 1)
def log10(x):
    return _scaled(_complex_log(x), 0.4342944819032518) if _is_complex(x) else _libm(_rt.log10, _rt.log10f, x)


@_ufunc(_as_inexact, 1)
def log1p(x):
    if _is_complex(x):
        return _complex(log(hypot(x.real + 1, x.imag)), arctan2(x.imag, x.real + 1))
    return _libm(_rt.log1p, _rt.log1pf, x)


@_ufunc(_as_floats, 2, _lowest)
def logaddexp(x, y):
    if x == y:
        return x + 0.6931471805599453
    return maximum._kernel(x, y) + log1p._kernel(exp._kernel(-abs(x - y)))


@_ufunc(_as_floats, 2, _lowest)
def logaddexp2(x, y):
    if x == y:
        return x + _like(1, x)
    return maximum._kernel(x, y) + _like(1.4426950408889634, x) * log1p._kernel(exp2._kernel(-abs(x - y)))


@_ufunc(_as_inexact, 1)
def sin(x):
    if _is_complex(x):
        return _complex_sin(x)
    return _libm(_rt.sin, _rt.sinf, x)


@_ufunc(_as_inexact, 1)
def cos(x):
    if _is_complex(x):
        return _hyperbolic(_complex(-x.imag, x.real), False)
    return _libm(_rt.cos, _rt.cosf, x)


@_ufunc(_as_inexact, 1)
def tan(x):
    return _turned(_tanh_parts, x) if _is_complex(x) else _libm(_rt.tan, _rt.tanf, x)


@_ufunc(_as_inexact, 1)
def arcsin(x):
    return _turned(_arcsinh_parts, x) if _is_complex(x) else _libm(_rt.asin, _rt.asinf, x)


@_ufunc(_as_inexact, 1)
def arccos(x):
    return _in_double(_arccos_parts, x) if _is_complex(x) else _libm(_rt.acos, _rt.acosf, x)


@_ufunc(_as_inexact, 1)
def arctan(x):
    return _turned(_arctanh_parts, x) if _is_complex(x) else _libm(_rt.atan, _rt.atanf, x)


@_ufunc(_as_floats, 2)
def arctan2(y, x):
    return _libm(_rt.atan2, _rt.atan2f, y, x)


@_ufunc(_as_floats, 2, _zero)
def hypot(x, y):
    return _libm(_rt.hypot, _rt.hypotf, x, y)


@_ufunc(_as_inexact, 1)
def sinh(x):
    if _is_complex(x):
        return _hyperbolic(x, True)
    return _libm(_rt.sinh, _rt.sinhf, x)


@_ufunc(_as_inexact, 1)
def cosh(x):
    if _is_complex(x):
        return _hyperbolic(x, False)
    return _libm(_rt.cosh, _rt.coshf, x)


@_ufunc(_as_inexact, 1)
def tanh(x):
    return _in_double(_tanh_parts, x) if _is_complex(x) else _libm(_rt.tanh, _rt.tanhf, x)


@_ufunc(_as_inexact, 1)
def arcsinh(x):
    return _in_double(_arcsinh_parts, x) if _is_complex(x) else _libm(_rt.asinh, _rt.asinhf, x)


@_ufunc(_as_inexact, 1)
def arccosh(x):
    return _in_double(_arccosh_parts, x) if _is_complex(x) else _libm(_rt.acosh, _rt.acoshf, x)


@_ufunc(_as_inexact, 1)
def arctanh(x):
    return _in_double(_arctanh_parts, x) if _is_complex(x) else _libm(_rt.atanh, _rt.atanhf, x)


@_ufunc(_as_floats, 1)
def degrees(x):
    return x * (180 / _like(pi, x))


@_ufunc(_as_floats, 1)
def radians(x):
    return x * (_like(pi, x) / 180)


@_ufunc(_as_floats, 1)
def fabs(x):
    return _op("abs", x)


@_ufunc(_as_floats, 2)
def copysign(x, y):
    return _op("copysign", x, y)


@_ufunc(_as_floats, 2)
def nextafter(x, y):
    return _libm(_rt.nextafter, _rt.nextafterf, x, y)


@_ufunc(_as_floats, 1)
def spacing(x):
    return nextafter._kernel(x, _like(-inf if x < 0 else inf, x)) - x if _is_finite(x) else _like(nan, x)


@_ufunc(_as_floats, 2)
def heaviside(x, at_zero):
    return at_zero if x == 0 else _like(1, x) if x > 0 else _like(0, x) if x < 0 else x


@_ufunc(lambda _, operands: (_as_floats(_element_of(operands[0]), ()), _as_bits(_element_of(operands[1]), ())), 2)
def ldexp(x, exponent):
    return _like(_rt.math_ldexp(float(x), _cast(exponent, int)), x)


@_ufunc(_as_reals, 1)
def floor(x):
    return _op("floor", x) if _is_float(x) else x


@_ufunc(_as_reals, 1)
def ceil(x):
    return _op("ceil", x) if _is_float(x) else x


@_ufunc(_as_reals, 1)
def trunc(x):
    return _op("trunc", x) if _is_float(x) else x


@_ufunc(_as_inexact, 1)
def rint(x):
    return _complex(_op("rint", x.real), _op("rint", x.imag)) if _is_complex(x) else _op("rint", x)


def modf(x, /):
    whole = trunc(x, dtype=_as_floats(_element_of(_as_operand(x)), ()))
    return copysign(where(isinf(x), 0, subtract(x, whole))[()], whole), whole


def _round_to(x, scale, is_coarse):
    if _is_complex(x):
        return _complex(_round_to(x.real, scale, is_coarse), _round_to(x.imag, scale, is_coarse))
    if not _is_float(x):
        return _convert(_round_to(_cast(x, float64), scale, True), type(x)) if is_coarse else x
    scale = _cast(scale, type(x))
    return _op("rint", x / scale) * scale if is_coarse else _op("rint", x * scale) / scale


@_attr.keeps_device_arrays
def around(a, decimals=0, out=None):
    a, scale = _as_operand(a), _rt.pow(10.0, float(abs(_index(decimals))))
    if _element_of(a) is bool_:
        raise UnsupportedError("NumPy rounds bools to float16, which is not supported; convert them first")
    return _deliver(_elementwise(_round_to, (_element_of(a), float64, bool_), (a, scale, decimals < 0), None), out)


def sinc(x):
    if _is_numba() and isinstance(x, ndarray) and not _is_inexact(_dtype(x)):
        raise UnsupportedError("Numba rounds the sinc of integers to integers; convert them to floats first")
    angle = pi * asarray(x)
    angle = where(angle == 0, 1e-20, angle)
    ratio = sin(angle) / angle
    return ratio.astype(_dtype(x)) if _is_numba() and isinstance(x, ndarray) else ratio


def nan_to_num(x, copy: Literal = True, nan=0.0, posinf=None, neginf=None):
    a = array(x) if copy else asarray(x)
    if _holds_complex(a):
        nan_to_num(a.real, False, nan, posinf, neginf)
        nan_to_num(a.imag, False, nan, posinf, neginf)
    elif _is_inexact(_dtype(a)):
        high, low = finfo(a.dtype).max if posinf is None else posinf, finfo(a.dtype).min if neginf is None else neginf
        a[...] = where(isnan(a), nan, where(a == inf, high, where(a == -inf, low, a)))
    return a[()] if a.ndim == 0 else a


round = around
fix = trunc
deg2rad = radians
rad2deg = degrees
asin = arcsin
acos = arccos
atan = arctan
atan2 = arctan2
asinh = arcsinh
acosh = arccosh
atanh = arctanh
