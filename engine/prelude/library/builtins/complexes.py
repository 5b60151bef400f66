# The operators here accept only Python's numbers, since NumPy's scalars define their own.


class complex:
    real: float
    imag: float

    def __new__(cls, real=0.0, imag=None):
        if isinstance(real, str):
            return _make(cls, *_rt.str_to_complex(real))
        if _class_name(type(real)) == "JitInstance" and imag is None:
            return complex(real.__complex__() if real._has("__complex__") else float(real))
        if not _has_parts(real) and not _is_real(real):
            raise TypeError(f"complex() first argument must be a string or a number, not '{_name_of_type(real)}'")
        a, b = _parts(real)
        if imag is None:
            return _make(cls, a, b)
        c, d = _parts(imag)
        return _make(cls, a - d if _has_parts(imag) else a, b + c if _has_parts(real) else c)

    def conjugate(self):
        return _make(type(self), self.real, -self.imag)

    def __bool__(self):
        return self.real != 0 or self.imag != 0

    def __abs__(self):
        size = _libm(_rt.hypot, _rt.hypotf, self.real, self.imag)
        if _is_strict(self):
            overflows = not _is_finite(size) and _is_finite(self.real) and _is_finite(self.imag)
            _guard(not overflows, OverflowError, "absolute value too large")
        return size

    def __neg__(self):
        return _make(type(self), -self.real, -self.imag)

    def __pos__(self):
        return self

    def __eq__(self, other):
        if _is_real(other):
            return self.real == other and self.imag == 0
        return self.real == other.real and self.imag == other.imag if _has_parts(other) else NotImplemented

    def __add__(self, other):
        return _add_complex(self, complex(other)) if _mixes_with_complex(other) else NotImplemented

    def __radd__(self, other):
        return _add_complex(complex(other), self) if _mixes_with_complex(other) else NotImplemented

    def __sub__(self, other):
        return _subtract_complex(self, complex(other)) if _mixes_with_complex(other) else NotImplemented

    def __rsub__(self, other):
        return _subtract_complex(complex(other), self) if _mixes_with_complex(other) else NotImplemented

    def __mul__(self, other):
        return _multiply_complex(self, complex(other)) if _mixes_with_complex(other) else NotImplemented

    def __rmul__(self, other):
        return _multiply_complex(complex(other), self) if _mixes_with_complex(other) else NotImplemented

    def __truediv__(self, other):
        return _divide_complex(self, complex(other)) if _mixes_with_complex(other) else NotImplemented

    def __rtruediv__(self, other):
        return _divide_complex(complex(other), self) if _mixes_with_complex(other) else NotImplemented

    def __pow__(self, other: Literal):
        if _is_numba() and not _is_constant(other) and not _on_device():
            is_finite = abs(self.real) != 1e999 and abs(self.imag) != 1e999
            _guard(is_finite, UnsupportedError, "under Numba, powers of an infinite complex number are not supported")
        if _is_integer(other) and _mixes_with_complex(other) and -100 <= other <= 100:
            return _checked_power(_whole_power_of_complex(self, int(other)))
        return _power_of_complex(self, complex(other)) if _mixes_with_complex(other) else NotImplemented

    def __rpow__(self, other):
        return _power_of_complex(complex(other), self) if _mixes_with_complex(other) else NotImplemented

    def __repr__(self):
        return _rt.complex_to_str(self.real, self.imag)

    def __format__(self, spec):
        return _rt.format_complex(self.real, self.imag, spec)


def _has_parts(x):
    return _has_member(x, "conjugate") and _is_scalar_type(type(x)) and not _is_real(x)


def _parts(x):
    return (float(x.real), float(x.imag)) if _has_parts(x) else (float(x), 0.0)


def _mixes_with_complex(x):
    return (_is_real(x) or _has_parts(x)) and (_is_numba() or not isinstance(x, generic))


# These helpers take two complex numbers of the same type, which may be a NumPy type.
def _add_complex(a, b):
    return _make(type(a), a.real + b.real, a.imag + b.imag)


def _subtract_complex(a, b):
    return _make(type(a), a.real - b.real, a.imag - b.imag)


def _multiply_complex(a, b):
    return _make(type(a), a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


# Smith's method, which scales by the divisor's larger part so that no intermediate result overflows.
def _divide_complex(a, b):
    if _raises_on_zero(b.real):
        _guard(b.real != 0 or b.imag != 0, ZeroDivisionError, "complex division by zero")
    if abs(b.real) >= abs(b.imag):
        ratio = _op("div", b.imag, b.real) if b.real != 0 else b.imag
        real, imag, scale = a.real + a.imag * ratio, a.imag - a.real * ratio, b.real + b.imag * ratio
    else:
        ratio = _op("div", b.real, b.imag)
        real, imag, scale = a.real * ratio + a.imag, a.imag * ratio - a.real, b.real * ratio + b.imag
    return _make(type(a), _op("div", real, scale), _op("div", imag, scale))


def _whole_power_of_complex(base, exponent):
    one = _make(type(base), _like(1, base.real), _like(0, base.real))
    power, left = one, abs(exponent)
    while left:
        if left & 1:
            power = _multiply_complex(power, base)
        base, left = _multiply_complex(base, base), left >> 1
    if exponent >= 0:
        return power
    if _raises_on_zero(base.real):
        _guard(power.real != 0 or power.imag != 0, ZeroDivisionError, "0.0 to a negative or complex power")
    return _divide_complex(one, power)


def _power_of_complex(base, exponent):
    if _is_strict(base):
        is_finite = _all(_map(_is_finite, (base.real, base.imag, exponent.real, exponent.imag)))
        _guard(is_finite, UnsupportedError, "a complex power of or to nan or infinity is not supported")
    if exponent.imag == 0 and _op("floor", exponent.real) == exponent.real and abs(exponent.real) <= 100:
        return _checked_power(_whole_power_of_complex(base, _cast(exponent.real, int)))
    if base.real == 0 and base.imag == 0:
        if _raises_on_zero(base.real):
            _guard(
                exponent.imag == 0 and not exponent.real < 0, ZeroDivisionError, "0.0 to a negative or complex power"
            )
        return _make(type(base), _like(0, base.real), _like(0, base.real))
    size, angle = _libm(_rt.hypot, _rt.hypotf, base.real, base.imag), _libm(_rt.atan2, _rt.atan2f, base.imag, base.real)
    length, phase = _libm(_rt.pow, _rt.powf, size, exponent.real), angle * exponent.real
    if exponent.imag != 0:
        length = _op("div", length, _libm(_rt.exp, _rt.expf, angle * exponent.imag))
        phase += exponent.imag * _libm(_rt.log, _rt.logf, size)
    cos, sin = _libm(_rt.cos, _rt.cosf, phase), _libm(_rt.sin, _rt.sinf, phase)
    return _checked_power(_make(type(base), length * cos, length * sin))


def _checked_power(power):
    if _is_strict(power):
        _guard(abs(power.real) != 1e999 and abs(power.imag) != 1e999, OverflowError, "complex exponentiation")
    return power
