# `float16` and `bfloat16`, each a record of its bits. As in NumPy, an operation computes in `float32` and then rounds.

import numpy as np


class _half(floating):
    def __float__(self):
        return float(self._widened())

    def __int__(self):
        return int(self._widened())

    def __bool__(self):
        return bool(self._widened())

    def __round__(self, ndigits):
        return round(float(self)) if ndigits is None else np.round(self, ndigits)

    # The fewest digits that tell it from its neighbours.
    def __str__(self):
        value = float(self)
        if _is_numba() or not _is_finite(value):
            return str(value)
        for digits in range(5):
            text = format(value, f".{digits}e")
            if _field(_convert(float(text), type(self)), 0) == _field(self, 0):
                break
        return str(float(text)) if value == 0 or 1e-4 <= abs(value) < 1e3 else text


class float16(_half):
    def _widened(self):
        bits = _field(self, 0)
        if _on_device():
            return _nvvm("half.widen", float32, bits)
        _leave_halves_to_numpy()
        size = _op("shl", _op("and", _cast(bits, int), 0x7FFF), 13)
        # Scaling corrects the exponent's bias, and normalises a subnormal number.
        scaled = _op("mul", _single_of(size), _cast(2.0**112, float32))
        value = scaled if size < 0x7C00 << 13 else _single_of(_op("or", size, 0x7F800000))
        return _op("copysign", value, _single_of(_op("shl", _cast(bits, int), 16)))


class bfloat16(_half):
    def _widened(self):
        return _single_of(_op("shl", _cast(_field(self, 0), int), 16))


def _is_half(x):
    return isinstance(x, _half)


def _holds_halves(operand):
    return _is_half(_zeroed(_dtype(operand)) if isinstance(operand, ndarray) else operand)


def _leave_halves_to_numpy():
    if _is_speculative():
        raise UnsupportedError("float16 is left to NumPy, which has its own warnings for it")


def _single_of(bits):
    return _bitcast(_cast(bits, uint32), float32)


def _as_half(x, element):
    if element is bfloat16:
        return _make(element, _rounded_bits(_cast(x, float), 7, 127))
    if _on_device() and isinstance(x, float32):
        return _make(element, _nvvm("half.from_f32", uint16, x))
    if _on_device():
        return _make(element, _nvvm("half.from_f64", uint16, _cast(x, float)))
    _leave_halves_to_numpy()
    return _make(element, _rounded_bits(_cast(x, float), 10, 15))


# Rounds to the nearest number of a 16-bit format with so many bits of fraction and this bias, with ties to even.
def _rounded_bits(x, fraction: Literal, bias: Literal):
    size, dropped, infinity = _op("abs", x), 52 - fraction, (2 * bias + 1) << fraction
    bits = _bitcast(size, int)
    half_way = _op("add", (1 << dropped - 1) - 1, _op("and", _op("shr", bits, dropped), 1))
    normal = _op("sub", _op("shr", _op("add", bits, half_way), dropped), (1023 - bias) << fraction)
    subnormal = _cast(_op("rint", _op("mul", size, _power_of_two(bias - 1 + fraction))), int)
    rounded = subnormal if size < _power_of_two(1 - bias) else normal if normal < infinity else infinity
    rounded = rounded if x == x else infinity | 1 << fraction - 1
    return _cast(_op("or", rounded, _op("and", _op("shr", _bitcast(x, int), 48), 0x8000)), uint16)


def _power_of_two(exponent: Literal):
    return _bitcast((1023 + exponent) << 52, float)
