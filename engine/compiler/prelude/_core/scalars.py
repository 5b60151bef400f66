# NumPy's scalar types.


class generic:
    def __new__(cls, value: Literal = 0):
        if isinstance(value, str):
            return _as_element(float(value) if isinstance(_zeroed(cls), floating) else int(value), cls)
        if isinstance(value, generic) and _is_integer(value) or _is_numba() and _is_integer(value):
            return _cast(value, cls)
        return _as_element(value, cls)

    @property
    def dtype(self):
        return dtype(type(self))

    def __repr__(self):
        return str(self) if _is_numba() else f"np.{type(self).__name__}({self!s})"


class number(generic):
    pass


class integer(number):
    def item(self):
        return int(self)

    def __str__(self):
        return str(int(self))

    def __format__(self, spec):
        return format(int(self), spec)


class signedinteger(integer):
    pass


class unsignedinteger(integer):
    pass


class inexact(number):
    pass


class floating(inexact):
    def item(self):
        return float(self)

    def __format__(self, spec):
        return format(float(self), spec)


class bool_(generic):
    def item(self):
        return bool(self)

    def __str__(self):
        return str(bool(self))

    def __repr__(self):
        return f"np.{self!s}_"

    def __format__(self, spec):
        return format(bool(self), spec)


class int8(signedinteger):
    pass


class int16(signedinteger):
    pass


class int32(signedinteger):
    pass


class int64(signedinteger):
    pass


class uint8(unsignedinteger):
    pass


class uint16(unsignedinteger):
    pass


class uint32(unsignedinteger):
    pass


class uint64(unsignedinteger):
    pass


class float32(floating):
    def __str__(self):
        return _rt.float_to_str(float(self)) if _is_numba() else _rt.float32_to_str(self)


class float64(floating, float):
    def __str__(self):
        return _rt.float_to_str(self)


class dtype:
    type: type

    def __new__(cls, spec: Literal):
        return _make(cls, _element_type(spec))

    @property
    def name(self):
        return "bool" if self.type is bool_ else self.type.__name__

    @property
    def itemsize(self):
        return _size_of(self.type)

    def __eq__(self, other: Literal):
        return self.type is _element_type(other)

    def __str__(self):
        return self.name

    def __repr__(self):
        return f"dtype('{self.name}')"


# The scalar type that a `dtype=` argument means.
def _element_type(spec: Literal):
    if isinstance(spec, dtype):
        return spec.type
    if _has_member(spec, "_as_dtype"):
        return spec._as_dtype()
    if isinstance(spec, str):
        if not _is_constant(spec):
            raise UnsupportedError("a dtype given as a string must be a literal")
        return _named_type(spec, (bool_, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float32, float64))
    if not isinstance(spec, type) or not _is_scalar_type(spec):
        raise UnsupportedError(
            "an array holds bools, integers, floats or complex numbers, and this dtype is none of those"
        )
    return _numpy_type(spec)


def _named_type(name: Literal, candidates):
    if name == "int" or name == "i8":
        return int64
    if name == "float" or name == "f8" or name == "double":
        return float64
    if len(candidates) == 0:
        raise UnsupportedError(f"the dtype '{name}' is not supported")
    return candidates[0] if dtype(candidates[0]).name == name else _named_type(name, candidates[1:])


# A value as an array of this type stores it. Outside Numba, a number that does not fit is an error.
def _as_element(value: Literal, element):
    if not _is_real(value):
        raise TypeError(f"cannot convert {_name_of_type(value)} to {_type_name(element)}")
    if not _is_integer(_zeroed(element)):
        return _cast(value, element)
    if _is_numba():
        return _cast(_cast(value, int) if _is_float(value) and element is not uint64 else value, element)
    return _cast(_fit(int(value), element), element)
