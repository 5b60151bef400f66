import math
from math import e, inf, nan, pi, tau

import numpy as np

infj = _make(complex, 0.0, inf)
nanj = _make(complex, 0.0, nan)

# Above this magnitude, intermediate results overflow.
_LARGE = 1e300


# Converts an argument to a complex number. Under Numba, a complex64 keeps its type.
def _complex(z):
    if not _is_real(z) and not _has_parts(z):
        raise TypeError(f"must be real number, not {_name_of_type(z)}")
    return z if _is_numba() and _has_parts(z) else complex(z)


def _has_parts(z):
    return not _is_real(z) and _is_scalar_type(type(z))


def _ordinary(z):
    z = _complex(z)
    if not _is_numba():
        message = "cmath is not supported for parts that are nan, infinite or above 1e300"
        _guard(abs(z.real) <= _LARGE and abs(z.imag) <= _LARGE, UnsupportedError, message)
    return z


# Refuses huge and infinite parts under Numba, which gives C's special values for them. The formulas below do not.
def _bounded(z):
    z = _ordinary(z)
    if _is_numba() and not _on_device():
        message = "this function is not supported for parts that are infinite or above 1e300"
        _guard(not (abs(z.real) > _LARGE or abs(z.imag) > _LARGE), UnsupportedError, message)
    return z


# Whether a device has to give C's special value, which NumPy's functions know.
def _is_special(z):
    return _is_numba() and _on_device() and not (abs(_complex(z).real) <= _LARGE and abs(_complex(z).imag) <= _LARGE)


def _special(function, z):
    return _like(function(_complex(z)), _complex(z))


def _result(model, real, imag):
    if not _is_numba():
        _guard(_is_finite(real) and _is_finite(imag), OverflowError, "math range error")
    return _make(type(model), _like(real, model.real), _like(imag, model.real))


def _times_i(z):
    return _make(type(z), -z.imag, z.real)


def _over_i(z):
    return _make(type(z), z.imag, -z.real)


def isnan(z, /):
    return math.isnan(_complex(z).real) or math.isnan(_complex(z).imag)


def isinf(z, /):
    return math.isinf(_complex(z).real) or math.isinf(_complex(z).imag)


def isfinite(z, /):
    return math.isfinite(_complex(z).real) and math.isfinite(_complex(z).imag)


def isclose(a, b, *, rel_tol=1e-09, abs_tol=0.0):
    a, b = _complex(a), _complex(b)
    _guard(rel_tol >= 0 and abs_tol >= 0, ValueError, "tolerances must be non-negative")
    return a == b or not (isinf(a) or isinf(b)) and abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol)


def phase(z, /):
    z = _complex(z)
    angle = math.atan2(z.imag, z.real)
    # CPython reports an underflow in the C library's `atan2` as an OverflowError.
    _guard(_is_numba() or angle != 0 or z.imag == 0 or math.isinf(z.real), OverflowError, "math range error")
    return angle


def polar(z, /):
    return abs(_complex(z)), math.atan2(_complex(z).imag, _complex(z).real)


def rect(r, phi, /):
    if _is_numba() and _on_device():
        if not math.isfinite(phi) and (r == 0 or math.isinf(r)):
            return complex(abs(r), phi if r != 0 else 0.0)
        return complex(r * math.cos(phi), r * math.sin(phi) if phi != 0 or math.isfinite(r) else -phi if r < 0 else phi)
    _guard(math.isfinite(r) and math.isfinite(phi), UnsupportedError, "cmath.rect of nan or infinity is not supported")
    return complex(r * math.cos(phi), r * math.sin(phi) if phi != 0 else phi * r)


def exp(z, /):
    if _is_special(z):
        return _like(0, _complex(z)) if z.real == -inf and not math.isfinite(z.imag) else _special(np.exp, z)
    z = _ordinary(z)
    size = math.exp(z.real)
    return _result(z, size * math.cos(z.imag), size * math.sin(z.imag))


def log(z, base=None, /):
    if base is not None:
        return log(z) / log(base)
    z = _ordinary(z)
    size, large, small = abs(z), max(abs(z.real), abs(z.imag)), min(abs(z.real), abs(z.imag))
    # Near the unit circle, the logarithm of the rounded modulus would lose most of its digits.
    real = math.log1p((large - 1) * (large + 1) + small * small) / 2 if 0.71 <= size <= 1.73 else math.log(size)
    return _result(z, real, phase(z))


def log10(z, /):
    z = log(z)
    return _result(z, z.real / 2.302585092994046, z.imag / 2.302585092994046)


def sqrt(z, /):
    if _is_special(z):
        return _special(np.sqrt, z)
    z = _bounded(z)
    if z.real == 0 and z.imag == 0:
        return _result(z, 0.0, z.imag)
    eighth = abs(z.real) / 8
    larger = 2 * math.sqrt(eighth + abs(complex(eighth, z.imag / 8)))
    smaller = abs(z.imag) / (2 * larger)
    if z.real >= 0:
        return _result(z, larger, math.copysign(smaller, z.imag))
    return _result(z, smaller, math.copysign(larger, z.imag))


def cosh(z, /):
    if _is_special(z):
        return _special(np.cosh, z)
    z = _bounded(z)
    return _result(z, math.cos(z.imag) * math.cosh(z.real), math.sin(z.imag) * math.sinh(z.real))


def sinh(z, /):
    if _is_special(z):
        return _special(np.sinh, z)
    z = _bounded(z)
    return _result(z, math.cos(z.imag) * math.sinh(z.real), math.sin(z.imag) * math.cosh(z.real))


def tanh(z, /):
    if _is_special(z):
        return _special(np.tanh, z)
    z = _ordinary(z)
    if abs(z.real) > 708:
        return _result(z, math.copysign(1.0, z.real), 0.0 * math.sin(z.imag) * math.cos(z.imag))
    along, across, sech = math.tanh(z.real), math.tan(z.imag), 1 / math.cosh(z.real)
    scale = 1 + (along * across) * (along * across)
    return _result(z, along * (1 + across * across) / scale, across / scale * sech * sech)


def cos(z, /):
    return cosh(_times_i(_complex(z)))


def sin(z, /):
    return _over_i(sinh(_times_i(_complex(z))))


def tan(z, /):
    return _over_i(tanh(_times_i(_complex(z))))


# The inverses follow Kahan's "Branch cuts for complex elementary functions".
def acos(z, /):
    if _is_special(z):
        return _special(np.arccos, z)
    z = _bounded(z)
    a, b = sqrt(complex(1 - z.real, -z.imag)), sqrt(complex(1 + z.real, z.imag))
    return _result(z, 2 * math.atan2(a.real, b.real), math.asinh(b.real * a.imag - b.imag * a.real))


def acosh(z, /):
    if _is_special(z):
        return _special(np.arccosh, z)
    z = _bounded(z)
    a, b = sqrt(complex(z.real - 1, z.imag)), sqrt(complex(z.real + 1, z.imag))
    return _result(z, math.asinh(a.real * b.real + a.imag * b.imag), 2 * math.atan2(a.imag, b.real))


def asinh(z, /):
    if _is_special(z):
        return _special(np.arcsinh, z)
    z = _bounded(z)
    a, b = sqrt(complex(1 + z.imag, -z.real)), sqrt(complex(1 - z.imag, z.real))
    real = math.asinh(a.real * b.imag - b.real * a.imag)
    return _result(z, real, math.atan2(z.imag, a.real * b.real - a.imag * b.imag))


def atanh(z, /):
    if _is_special(z):
        return _special(np.arctanh, z)
    z = _bounded(z)
    if z.real < 0:
        return -atanh(-z)
    if not _is_numba():
        _guard(z.real != 1 or z.imag != 0, ValueError, "math domain error")
    real = math.log1p(_op("div", 4.0 * z.real, (1.0 - z.real) * (1.0 - z.real) + z.imag * z.imag)) / 4
    return _result(z, real, -math.atan2(-2 * z.imag, (1 - z.real) * (1 + z.real) - z.imag * z.imag) / 2)


def asin(z, /):
    return _over_i(asinh(_times_i(_complex(z))))


def atan(z, /):
    return _over_i(atanh(_times_i(_complex(z))))
