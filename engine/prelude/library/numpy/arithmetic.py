# The arithmetic, comparison and logic ufuncs. Each function receives NumPy scalars of the types that its rule selected.


@_ufunc(_as_given, 2, _zero)
def add(x, y):
    return _complex(x.real + y.real, x.imag + y.imag) if _is_complex(x) else x + y


@_ufunc(_as_given, 2)
def subtract(x, y):
    if isinstance(x, bool_):
        raise TypeError(
            "numpy boolean subtract, the `-` operator, is not supported, use the bitwise_xor, the `^` operator, or the "
            "logical_xor function instead."
        )
    return _complex(x.real - y.real, x.imag - y.imag) if _is_complex(x) else x - y


@_ufunc(_as_given, 2, _one, _fused_product)
def multiply(x, y):
    return _complex_product(x, y) if _is_complex(x) else x * y


@_ufunc(lambda *given: _as_inexact(*given) if _is_numba() else _as_quotients(*given), 2)
def divide(x, y):
    return _complex_quotient(x, y) if _is_complex(x) else x / y


@_ufunc(_as_real_numbers, 2)
def floor_divide(x, y):
    return x // y


@_ufunc(_as_real_numbers, 2)
def remainder(x, y):
    return x % y


@_ufunc(_as_real_numbers, 2)
def fmod(x, y):
    if _is_float(x):
        return _libm(_rt.fmod, _rt.fmodf, x, y)
    rest = x % y
    return rest - y if rest != 0 and (x < 0) != (y < 0) else rest


def divmod(x, y, /):
    return floor_divide(x, y), remainder(x, y)


@_ufunc(_as_numbers, 2)
def power(x, y):
    if _is_complex(x):
        return _complex_power(x, y)
    return _libm(_rt.pow, _rt.powf, x, y) if _is_float(x) else x**y


@_ufunc(lambda common, _: _common_dtype((_zeroed(common), _zeroed(float64))), 2)
def float_power(x, y):
    return power._kernel(x, y)


# Refuses integer exponents above 65536. Numba computes those in floats, whose overflow depends on the processor.
def _check_exponent(exponent: Literal):
    largest = exponent.max(initial=0) if isinstance(exponent, ndarray) else exponent
    if _is_integer(largest):
        _guard(largest <= 1 << 16, UnsupportedError, "under Numba, an array's integer exponents may not pass 65536")


# Implements `**`, with NumPy's fast paths for some exponents. Only the square root's results differ from `power`'s.
@_attr.keeps_device_arrays
def _raise_to(base, exponent: Literal, out):
    if _is_numba() and _holds_integers(base) and _holds_integers(exponent) and not _on_device():
        _check_exponent(exponent)
    if _is_numba() and out is None and _computes_apart(base, exponent):
        _guard(_every(asarray(exponent) >= 0), UnsupportedError, "under Numba, a uint64 has no negative powers")
        return _operate(power, base, exponent)
    if _is_numba() and out is None and _holds_integers(base) and _element_of(_as_operand(exponent)) is complex64:
        return _elementwise(None, complex64, (power._apply((base, exponent), None, complex128),), None)
    if _is_constant(exponent) and type(exponent) is int and exponent == 2:
        return square._apply((base,), out, _common_dtype((base, exponent)) if _is_numba() else None)
    if isinstance(base, ndarray) and _is_inexact(_dtype(base)) and _is_constant(exponent):
        if type(exponent) is float and exponent == 0.5 and (not _is_numba() or _holds_complex(base)):
            return sqrt._apply((base,), out, complex128 if _is_numba() else None)
        if type(exponent) is int and exponent == -1 and not _is_numba():
            return reciprocal._apply((base,), out)
    return power._apply((base, exponent), out)


@_ufunc(_as_numbers, 1, None, _fused_square)
def square(x):
    return multiply._kernel(x, x)


@_ufunc(_as_numbers, 1)
def reciprocal(x):
    return _convert(1.0 / x, type(x)) if _is_integer(x) else divide._kernel(_like(1, x), x)


@_ufunc(_as_given, 1)
def negative(x):
    if isinstance(x, bool_):
        raise TypeError(
            "The numpy boolean negative, the `-` operator, is not supported, use the `~` operator or the logical_not "
            "function instead."
        )
    return _complex(-x.real, -x.imag) if _is_complex(x) else -x


@_ufunc(_as_given, 1)
def positive(x):
    if isinstance(x, bool_):
        raise TypeError(_paraphrase("ufunc 'positive' did not contain a loop for bool"))
    return x


@_ufunc(_as_given, 1, None, _fused_size)
def absolute(x):
    if _is_complex(x):
        return hypot._kernel(x.real, x.imag)
    return _op("abs", x) if isinstance(x, (floating, signedinteger)) else x


@_ufunc(_as_given, 1)
def sign(x):
    if isinstance(x, bool_):
        raise TypeError(_paraphrase("ufunc 'sign' did not contain a loop for bool"))
    if _is_complex(x):
        size = absolute._kernel(x)
        if isinf(x.real) | isinf(x.imag):
            along = _map(lambda part: copysign(_like(isinf(part), part), part if isinf(part) else 1), (x.real, x.imag))
            return _complex(_like(nan, size), _like(nan, size)) if isinf(x.real) & isinf(x.imag) else _complex(*along)
        return _complex(x.real / size, x.imag / size) if size != 0 else _like(0, x)
    return _like(1, x) if x > 0 else _like(-1, x) if x < 0 else _like(0, x) if x == 0 else x


@_ufunc(_as_numbers, 1)
def conjugate(x):
    return _complex(x.real, -x.imag) if _is_complex(x) else x


@_ufunc(_as_whole_numbers, 2, _zero)
def gcd(x, y):
    a, b = _magnitude(x), _magnitude(y)
    while b != 0:
        a, b = b, a % b
    return _cast(a, type(x))


@_ufunc(_as_whole_numbers, 2)
def lcm(x, y):
    return absolute._kernel(x) // gcd._kernel(x, y) * absolute._kernel(y)


@_ufunc(_as_bits, 2, _all_bits)
def bitwise_and(x, y):
    return x & y


@_ufunc(_as_bits, 2, _zero)
def bitwise_or(x, y):
    return x | y


@_ufunc(_as_bits, 2, _zero)
def bitwise_xor(x, y):
    return x ^ y


@_ufunc(_as_bits, 1)
def invert(x):
    return ~x


@_ufunc(_as_integers, 1)
def bitwise_count(x):
    return _cast(_op("count_ones", _magnitude(x)), uint8)


@_ufunc(_as_integers, 2)
def left_shift(x, y):
    return x << y


@_ufunc(_as_integers, 2)
def right_shift(x, y):
    return x >> y


@_ufunc(_as_comparable, 1)
def isnat(x):
    raise TypeError("ufunc 'isnat' is only defined for np.datetime64 and np.timedelta64.")


bitwise_left_shift = left_shift
bitwise_right_shift = right_shift


@_ufunc(_as_comparable, 2)
def equal(x, y):
    return (x.real == y.real) & (x.imag == y.imag) if _is_complex(x) else x == y


@_ufunc(_as_comparable, 2)
def not_equal(x, y):
    return ~equal._kernel(x, y)


# Complex numbers are ordered by their real parts first.
@_ufunc(_as_comparable, 2)
def less(x, y):
    if not _is_complex(x):
        return x < y
    return (x.real < y.real) & (x.imag == x.imag) & (y.imag == y.imag) | (x.real == y.real) & (x.imag < y.imag)


@_ufunc(_as_comparable, 2)
def less_equal(x, y):
    return less._kernel(x, y) | equal._kernel(x, y) if _is_complex(x) else x <= y


@_ufunc(_as_comparable, 2)
def greater(x, y):
    return less._kernel(y, x)


@_ufunc(_as_comparable, 2)
def greater_equal(x, y):
    return less_equal._kernel(y, x)


@_ufunc(_as_given, 2, _lowest)
def maximum(x, y):
    return x if less._kernel(y, x) | isnan._kernel(x) else y


@_ufunc(_as_given, 2, _highest)
def minimum(x, y):
    return x if less._kernel(x, y) | isnan._kernel(x) else y


@_ufunc(_as_given, 2, lambda element: _not_a_number(element) if _is_inexact(element) else _lowest(element))
def fmax(x, y):
    return x if less._kernel(y, x) | isnan._kernel(y) else y


@_ufunc(_as_given, 2, lambda element: _not_a_number(element) if _is_inexact(element) else _highest(element))
def fmin(x, y):
    return x if less._kernel(x, y) | isnan._kernel(y) else y


@_ufunc(_as_truths, 2, _one)
def logical_and(x, y):
    return _convert(x, bool_) & _convert(y, bool_)


@_ufunc(_as_truths, 2, _zero)
def logical_or(x, y):
    return _convert(x, bool_) | _convert(y, bool_)


@_ufunc(_as_truths, 2, _zero)
def logical_xor(x, y):
    return _convert(x, bool_) ^ _convert(y, bool_)


@_ufunc(_as_truths, 1)
def logical_not(x):
    return ~_convert(x, bool_)


@_ufunc(_as_given, 1)
def isnan(x):
    return not_equal._kernel(x, x)


@_ufunc(_as_given, 1)
def isinf(x):
    return (abs(x.real) == inf) | (abs(x.imag) == inf) if _is_complex(x) else abs(x) == inf


@_ufunc(_as_given, 1)
def isfinite(x):
    return (abs(x.real) < inf) & (abs(x.imag) < inf) if _is_complex(x) else abs(x) < inf


@_ufunc(lambda common, operands: _as_quotients(_as_reals(common, operands), operands), 1)
def signbit(x):
    return _op("copysign", _like(1, x), x) < 0


def isposinf(x, /, out=None):
    return _deliver(equal(_not_complex(x), inf), out)


def isneginf(x, /, out=None):
    return _deliver(equal(_not_complex(x), -inf), out)


def _not_complex(x):
    if iscomplexobj(x):
        raise TypeError(_paraphrase("this function takes real numbers only"))
    return x


def _choose(condition, x, y):
    return x if condition else y


@_attr.keeps_device_arrays
def where(condition, x=None, y=None, /):
    if x is None and y is None:
        return nonzero(condition)
    if x is None or y is None:
        raise ValueError("either both or neither of x and y should be given")
    x, y = _as_operand(x), _as_operand(y)
    common = _promoted(_element_of(x), _element_of(y)) if _is_numba() else _common_dtype((x, y))
    # Unlike a ufunc, `where` wraps a Python int that does not fit.
    x, y = _map(lambda it: _cast(it, common) if isinstance(it, int) else it, (x, y))
    return asarray(_elementwise(_choose, (bool_, common, common), (_as_operand(condition), x, y), None))


def copyto(dst, src, *, where=None):
    element = _dtype(dst)
    if not can_cast(_common_dtype((dst, src)) if _is_number(src) else asarray(src).dtype, element, "same_kind"):
        raise TypeError(_paraphrase(f"Cannot cast array data to {dst.dtype!r} according to the rule 'same_kind'"))
    if where is None:
        dst[...] = src
    else:
        _elementwise(_choose, (bool_, element, element), (_as_operand(where), _as_operand(src), dst), dst)


def _clip(x, low, high):
    x = low if less._kernel(x, low) | isnan._kernel(low) else x
    return high if less._kernel(high, x) | isnan._kernel(high) else x


@_attr.keeps_device_arrays
def clip(a, a_min=None, a_max=None, out=None, *, min=None, max=None):
    a, low, high = a if _is_numba() else asarray(a), min if a_min is None else a_min, max if a_max is None else a_max
    if _is_numba() and _element_of(a) is uint64 and isinstance(high, int):
        _check_unsigned(high, uint64)
    has_both, has_array = low is not None and high is not None, isinstance(low, ndarray) or isinstance(high, ndarray)
    if (
        _is_numba()
        and isinstance(a, ndarray)
        and out is None
        and (has_both or not has_array or _element_of(a) is _element_of(high if low is None else low))
    ):
        # Numba's result has the array's dtype, whatever the bounds.
        return clip(a, low, high, empty(broadcast_shapes(a.shape, _bound_shape(low), _bound_shape(high)), _dtype(a)))
    if _is_numba() and out is not None:
        low, high = _lowest(_dtype(a)) if low is None else low, _highest(_dtype(a)) if high is None else high
        return _deliver(ufunc(_clip, _as_given, 3, None, None)._apply((a, low, high), None), out)
    low, high = _bound_within(low, _element_of(a), True), _bound_within(high, _element_of(a), False)
    if low is None or high is None:
        return positive(a, out=out) if low is high else minimum(a, high, out) if low is None else maximum(a, low, out)
    return ufunc(_clip, _as_given, 3, None, None)._apply((a, low, high), out)


def _bound_shape(bound):
    return () if bound is None else shape(bound)


# Clamps a bound of `clip` to the element type's range, since an out-of-range Python int is allowed there.
def _bound_within(bound, element, is_lower: Literal):
    if type(bound) is not int or not _is_integer(_zeroed(element)):
        return bound
    if is_lower:
        return int(_cast(_lowest(element), int)) if bound < _lowest(element) else bound
    return int(_cast(_highest(element), int)) if bound > _highest(element) else bound


@_attr.takes_halves
def isclose(a, b, rtol=1e-05, atol=1e-08, equal_nan=False):
    a, b = _as_operand(a), _as_operand(b)
    b = b if _is_inexact(_element_of(b)) else b * 1.0
    is_near = (absolute(subtract(a, b)) <= atol + rtol * abs(b)) & isfinite(b)
    return is_near | equal(a, b) | isnan(a) & isnan(b) & equal_nan


@_attr.takes_halves
def allclose(a, b, rtol=1e-05, atol=1e-08, equal_nan=False):
    return bool(_every(isclose(a, b, rtol, atol, equal_nan)))


@_attr.takes_halves
def array_equal(a1, a2, equal_nan: Literal = False):
    a, b = asarray(a1), asarray(a2)
    if a.shape != b.shape:
        return False
    return bool(_every((a == b) | isnan(a) & isnan(b) if equal_nan else a == b))


true_divide = divide
mod = remainder
pow = power
abs = absolute
conj = conjugate
bitwise_not = invert
bitwise_invert = invert
