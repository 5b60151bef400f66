# The complex tangent, and the inverse trigonometric and hyperbolic functions, with C's special values. The formulas are
# from Kahan's "Branch cuts for complex elementary functions".

# Squares of parts beyond this overflow, and the functions have reached their asymptotes.
_HUGE = 1e150


# Computes a function of a number's parts in double precision.
def _in_double(function, z):
    real, imaginary = function(_cast(z.real, float64), _cast(z.imag, float64))
    return _complex(_like(real, z.real), _like(imaginary, z.real))


# `-1j * function(1j * z)`, which turns a hyperbolic function into a circular one.
def _turned(function, z):
    result = _in_double(function, _complex(-z.imag, z.real))
    return _complex(result.imag, -result.real)


def _is_huge(x, y):
    return abs(x) > _HUGE or abs(y) > _HUGE


def _log_of_twice(x, y):
    return log(hypot(x / 2, y / 2)) + 2 * 0.6931471805599453


def _tanh_parts(x, y):
    if y == 0:
        return tanh(x), y
    if not isfinite(y):
        return (sign(x), copysign(0.0, y)) if isinf(x) else (x if x == 0 else y - y, y - y)
    if abs(x) > 300:
        return sign(x), 4 * sin(y) * cos(y) * exp(-2 * abs(x))
    scale = sinh(x) * sinh(x) + cos(y) * cos(y)
    return sinh(x) * cosh(x) / scale, sin(y) * cos(y) / scale


def _arcsinh_parts(x, y):
    if isnan(x) or isnan(y):
        return copysign(inf, x) if isinf(x) or isinf(y) else x + y, y if y == 0 else x + y
    if _is_huge(x, y):
        return copysign(_log_of_twice(x, y), x), arctan2(y, abs(x))
    a, b = _complex_sqrt(_complex(1 + y, -x)), _complex_sqrt(_complex(1 - y, x))
    return arcsinh(a.real * b.imag - b.real * a.imag), arctan2(y, a.real * b.real - a.imag * b.imag)


def _arccos_parts(x, y):
    if isnan(x) or isnan(y):
        return _like(pi / 2, x) if x == 0 else x + y, -copysign(inf, y) if isinf(x) or isinf(y) else x + y
    if _is_huge(x, y):
        return arctan2(abs(y), x), -copysign(_log_of_twice(x, y), y)
    a, b = _complex_sqrt(_complex(1 - x, -y)), _complex_sqrt(_complex(1 + x, y))
    return 2 * arctan2(a.real, b.real), arcsinh(b.real * a.imag - b.imag * a.real)


def _arccosh_parts(x, y):
    angle, size = _arccos_parts(x, y)
    return abs(size), copysign(angle, y)


def _arctanh_parts(x, y):
    if _is_huge(x, y) and not (isnan(x + y) and isfinite(fmax(abs(x), abs(y)))):
        size = hypot(x / 2, y / 2)
        return copysign(0.0, x) if isinf(size) else x / 4 / size / size, y if isnan(y) else copysign(pi / 2, y)
    if isnan(x) or isnan(y):
        return x if x == 0 else x + y, x + y
    if abs(x) == 1 and abs(y) < 1 / _HUGE:
        return copysign((0.6931471805599453 - log(abs(y))) / 2, x), y if y == 0 else copysign(pi / 4, y)
    gap = 1 - abs(x)
    return copysign(log1p(4 * abs(x) / (gap * gap + y * y)) / 4, x), arctan2(2 * y, gap * (1 + abs(x)) - y * y) / 2
