import _big


class int:
    @_attr.may_grow
    def __new__(cls, value: Literal = 0, /, base=10):
        if isinstance(value, str):
            # Twelve digits fit in any base.
            if len(value) > 12 and not _is_numba():
                return _big.narrowed(_rt.str_to_big(value, base))
            return _rt.str_to_int(value, base)
        if _is_float(value):
            return _float_to_int(value)
        if _is_instance(value) and (_has_member(value, "__int__") or _has_member(value, "__index__")):
            return _returned(value.__int__(), int) if _has_member(value, "__int__") else _index(value)
        if _has_member(value, "__int__"):
            return value.__int__()
        if not _is_real(value):
            raise TypeError(
                f"int() argument must be a string, a bytes-like object or a real number, not '{_name_of_type(value)}'"
            )
        is_unsigned = isinstance(value, uint64) or _same_type(_type_of(value), _unsigned_int)
        return _cast(value, _unsigned_int if is_unsigned else int)

    @property
    def real(self):
        return +self

    @property
    def imag(self):
        return 0

    @property
    def numerator(self):
        return +self

    @property
    def denominator(self):
        return 1

    def conjugate(self):
        return +self

    def is_integer(self):
        return True

    def as_integer_ratio(self):
        return +self, 1

    def to_bytes(self, length=1, byteorder="big", *, signed=False):
        return _bytes.int_to_bytes(int(self), _index(length), byteorder, signed)

    @staticmethod
    @_attr.may_grow
    def from_bytes(bytes, byteorder="big", *, signed=False):
        return _bytes.int_from_bytes(bytes, byteorder, signed)

    # CPython has one object for each small int.
    def __is__(self, other):
        _guard(self != other or -5 <= self <= 256, UnsupportedError, "equal ints have no identity for 'is' to compare")
        return self == other

    def bit_length(self):
        return 64 - _cast(_op("leading_zeros", _magnitude(self)), int)

    def bit_count(self):
        return _cast(_op("count_ones", _magnitude(self)), int)

    def __repr__(self):
        return _rt.int_to_str(self) if _same_type(_type_of(self), int) else _rt.uint_to_str(self)

    def __format__(self, spec):
        return _rt.format_int(self, spec) if _same_type(_type_of(self), int) else _rt.format_uint(self, spec)


class bool(int):
    def __new__(cls, value: Literal = False, /):
        return True if value else False

    def __repr__(self):
        return "True" if self else "False"

    def __format__(self, spec):
        _guard(not spec.endswith("s"), ValueError, "Unknown format code 's' for object of type 'bool'")
        return format(int(self), spec) if spec else repr(self)


class float:
    def __new__(cls, value: Literal = 0.0, /):
        if isinstance(value, str):
            if _is_constant(value) and (value == "inf" or value == "-inf"):
                return 1e999 if value == "inf" else -1e999
            if _is_constant(value) and value == "nan":
                return _bitcast(0x7FF8000000000000, float)
            return _rt.str_to_float(value)
        if _is_instance(value) and (_has_member(value, "__float__") or _has_member(value, "__index__")):
            return _returned(value.__float__(), float) if _has_member(value, "__float__") else float(_index(value))
        if _has_member(value, "__float__"):
            return value.__float__()
        if not _is_real(value):
            raise TypeError(f"float() argument must be a string or a real number, not '{_name_of_type(value)}'")
        return _cast(value, float)

    @property
    def real(self):
        return self

    @property
    def imag(self):
        return _like(0, self)

    def conjugate(self):
        return self

    def is_integer(self):
        return bool(_is_finite(self) and _op("floor", self) == self)

    def as_integer_ratio(self):
        _guard(self == self, ValueError, "cannot convert NaN to integer ratio")
        _guard(_is_finite(self), OverflowError, "cannot convert Infinity to integer ratio")
        scaled, denominator = float(self), 1
        while not scaled.is_integer():
            scaled, denominator = 2 * scaled, 2 * denominator
        return int(scaled), denominator

    def __repr__(self):
        return _rt.float_to_str(self)

    def __format__(self, spec):
        return _rt.format_float(self, spec)
