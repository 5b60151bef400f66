# The arithmetic of `complex64` and `complex128`, which gives nan or inf where Python's `complex` raises.


def _complex(real, imaginary):
    if isinstance(real, float32):
        return _make(complex64, real, imaginary)
    return _cast(_make(complex, _cast(real, float), _cast(imaginary, float)), complex128)


def _scaled(z, factor):
    return _complex(z.real * factor, z.imag * factor)


def _complex_product(x, y):
    return _complex(x.real * y.real - x.imag * y.imag, x.real * y.imag + x.imag * y.real)


def _fused_product(x, y):
    return _complex(_op("mul_add", x.real, y.real, -(x.imag * y.imag)), _op("mul_add", x.real, y.imag, x.imag * y.real))


def _fused_square(z):
    return _fused_product(z, z)


# Divides through by the larger part, so that no square overflows.
def _fused_size(z):
    x, y, one = abs(z.real), abs(z.imag), _like(1, z.real)
    larger, smaller = (x, y) if x > y else (y, x)
    ratio = smaller / (larger if (larger > 0) & (larger < inf) else one)
    size = _op("sqrt", _op("mul_add", ratio, ratio, one)) * larger
    return _like(inf, x) if (x == inf) | (y == inf) else size


# Smith's method, which divides through by the divisor's larger part so that its square cannot overflow.
def _complex_quotient(x, y):
    if abs(y.real) >= abs(y.imag):
        if y.real == 0:
            return _complex(x.real / abs(y.real), x.imag / abs(y.real))
        ratio = y.imag / y.real
        return _scaled(_complex(x.real + x.imag * ratio, x.imag - x.real * ratio), 1 / (y.real + y.imag * ratio))
    ratio = y.real / y.imag
    return _scaled(_complex(x.real * ratio + x.imag, x.imag * ratio - x.real), 1 / (y.imag + y.real * ratio))


def _complex_sqrt(z):
    if z.real == 0 and z.imag == 0:
        return _complex(abs(z.real), z.imag)
    if isinf(z.imag):
        return _complex(abs(z.imag), z.imag)
    if z.real == 0:
        root = sqrt(abs(z.imag) / 2)
        return _complex(root, copysign(root, z.imag))
    larger = sqrt(abs(z.real) / 2 + hypot(z.real, z.imag) / 2) if z.imag != 0 else sqrt(abs(z.real))
    smaller = abs(z.imag) / larger / 2
    return _complex(larger, copysign(smaller, z.imag)) if z.real > 0 else _complex(smaller, copysign(larger, z.imag))


def _complex_exp(z):
    if z.imag == 0:
        return _complex(exp(z.real), z.imag)
    if isinf(z.real) and not isfinite(z.imag):
        zero = _like(0, z.real)
        return _complex(z.real, _like(nan, z.real)) if z.real > 0 else _complex(zero, copysign(zero, z.imag))
    return _complex(_times_exp(cos(z.imag), z.real), _times_exp(sin(z.imag), z.real))


# Computes `factor * exp(x)`, which may be finite even if the exponential overflows.
def _times_exp(factor, x):
    return factor * exp(x) if isfinite(exp(x)) else factor * exp(x / 2) * exp(x / 2)


# Complex `sinh` if `is_odd`, and otherwise `cosh`. As in C, a zero or infinite part survives when the other is nan.
def _hyperbolic(z, is_odd: Literal):
    x, y = z.real, z.imag
    own, other = (sinh(x), cosh(x)) if is_odd else (cosh(x), sinh(x))
    if y == 0:
        return _complex(own, y if is_odd else y * copysign(_like(1, x), x))
    if not isfinite(y):
        real = abs(x) if isinf(x) or x == 0 and is_odd else _like(nan, x)
        return _complex(real, x if x == 0 and not is_odd else _like(nan, x))
    if isinf(own):
        half = exp(abs(x) / 2)
        return _complex(cos(y) * half * copysign(half / 2, own), sin(y) * half * copysign(half / 2, other))
    return _complex(own * cos(y), other * sin(y))


def _complex_sin(z):
    turned = _hyperbolic(_complex(-z.imag, z.real), True)
    return _complex(turned.imag, abs(turned.real) if not isfinite(z.real) and z.imag != 0 else -turned.real)


# Multiplies as C does: an infinite factor gives an infinite product, where the plain formula would give two nans.
def _careful_product(x, y):
    product = _complex_product(x, y)
    if not (isnan(product.real) & isnan(product.imag) & (isinf(x) | isinf(y))):
        return product
    return _scaled(_complex_product(_direction(x), _direction(y)), _like(inf, x.real))


def _direction(z):
    if isinf(z):
        return _complex(copysign(_like(isinf(z.real), z.real), z.real), copysign(_like(isinf(z.imag), z.real), z.imag))
    return _complex(_like(0, z.real) if isnan(z.real) else z.real, _like(0, z.real) if isnan(z.imag) else z.imag)


def _complex_log(z):
    large, small = maximum(abs(z.real), abs(z.imag)), minimum(abs(z.real), abs(z.imag))
    # Near the unit circle, the logarithm of the rounded modulus would lose most of its digits.
    is_near_one = 0.5 <= large < 2
    size = log1p((large - 1) * (large + 1) + small * small) / 2 if is_near_one else log(hypot(large, small))
    size = size if isfinite(size) or large == 0 else log(hypot(large / 2, small / 2)) + 0.6931471805599453
    return _complex(size, arctan2(z.imag, z.real))


def _complex_power(x, y):
    if not y:
        return _like(1, x)
    if not x:
        return _like(0, x) if y.real > 0 else _complex(_like(nan, x.real), _like(nan, x.real))
    if y.imag != 0 or y.real != floor(y.real) or abs(y.real) >= 100:
        return _complex_exp(_careful_product(y, _complex_log(x)))
    left = _cast(abs(y.real), int)
    while left & 1 == 0:
        x, left = _complex_product(x, x), left >> 1
    product = x
    while left > 1:
        x, left = _complex_product(x, x), left >> 1
        if left & 1:
            product = _complex_product(product, x)
    return product if y.real > 0 else _complex_quotient(_like(1, x), product)


def real(val):
    return _as_operand(val).real


def imag(val):
    return _as_operand(val).imag


def angle(z, deg=False):
    z = asarray(z)
    angles = arctan2(z.imag, z.real)
    return angles * (180 / pi) if deg else angles


def iscomplexobj(x):
    return _is_complex(_zeroed(_element_of(_as_operand(x))))


def isrealobj(x):
    return not iscomplexobj(x)


def iscomplex(x):
    return asarray(x).imag != 0


def isreal(x):
    return asarray(x).imag == 0
