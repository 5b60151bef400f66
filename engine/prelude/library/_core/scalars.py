# NumPy's scalar types.

import _string_arrays
import _times
import numpy as np


class generic(_Operators):
    def __new__(cls, value: Literal = 0):
        if isinstance(value, (ndarray, list, tuple, range)):
            return np.array(value, cls)[()] if isinstance(value, ndarray) and value.ndim == 0 else np.array(value, cls)
        if isinstance(value, generic) and not _is_numba():
            return _convert(value, cls)
        if isinstance(value, str):
            parse = (
                bool
                if cls is bool_
                else int
                if _is_integer(_zeroed(cls))
                else float
                if isinstance(_zeroed(cls), floating)
                else complex
            )
            return _as_element(parse(value), cls)
        if _is_numba() and _is_integer(value):
            return _cast(value, cls)
        return _as_element(value, cls)

    @property
    def dtype(self):
        return dtype(type(self))

    shape = ()
    ndim = 0
    size = 1

    @property
    def itemsize(self):
        return _size_of(type(self))

    @property
    def real(self):
        return self

    @property
    def imag(self):
        return _like(0, self)

    def astype(self, dtype: Literal):
        return _elementwise(None, _element_type(dtype), (self,), None)

    def view(self, dtype: Literal):
        element = _element_type(dtype)
        if _is_half(self) and _is_integer(_zeroed(element)) and _size_of(element) == 2:
            return _cast(_field(self, 0), element)
        if _is_integer(self) and _is_half(_zeroed(element)) and self.itemsize == 2:
            return _make(element, _cast(self, uint16))
        is_machine = _is_integer(_zeroed(element)) or _is_float(_zeroed(element))
        if _is_real(self) and is_machine and _size_of(element) == self.itemsize:
            return _cast(_bitcast(self, element), element)
        return np.array(self).view(dtype)[()]

    def copy(self):
        return self

    def tolist(self):
        return self.item()

    def __repr__(self):
        return str(self) if _is_numba() else f"np.{type(self).__name__}({self!s})"


class number(generic):
    pass


class integer(number):
    def bit_count(self):
        return _cast(_op("count_ones", _op("abs", self)), int)

    def item(self):
        return int(self)

    # Under Numba, `int` of a uint64 is a uint64 again.
    def __str__(self):
        return _rt.uint_to_str(self) if isinstance(self, uint64) else str(int(self))

    def __format__(self, spec):
        return _rt.format_uint(self, spec) if isinstance(self, uint64) else format(int(self), spec)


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

    def __round__(self, ndigits):
        raise TypeError("type numpy.bool doesn't define __round__ method")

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


class complexfloating(inexact):
    @property
    def real(self):
        return _field(self, 0)

    @property
    def imag(self):
        return _field(self, 1)

    def item(self):
        return _cast(self, complex)

    def __float__(self):
        if _is_speculative() or _is_numba():
            raise UnsupportedError("NumPy has to warn that this discards the imaginary part")
        return float(self.real)

    def __int__(self):
        return int(float(self))

    def __bool__(self):
        return self.real != 0 or self.imag != 0

    def __str__(self):
        return str(self.item()) if _is_numba() else str(np.array(self))

    def __repr__(self):
        text = str(self)
        return text if _is_numba() else f"np.{type(self).__name__}({text[1:-1] if text[0] == '(' else text})"

    def __format__(self, spec):
        return format(self.item(), spec)


class complex64(complexfloating):
    pass


class complex128(complexfloating, complex):
    pass


class dtype:
    type: type

    @_attr.keeps_displays
    def __new__(cls, spec: Literal, align: Literal = False):
        return _make(cls, _element_type(_structured_type(spec, align) if isinstance(spec, _Display) else spec))

    @property
    def names(self):
        if _string_arrays.kind_of(self.type) is not None:
            return None
        return _map(lambda field: field[0], _zeroed(self.type)._fields) if _is_structure(self.type) else None

    @property
    def name(self):
        if _string_arrays.kind_of(self.type) is not None:
            return ("str" if self.kind == "U" else "bytes") + _constant_text(8 * self.itemsize)
        if _is_structure(self.type):
            return "void" + _constant_text(8 * self.itemsize)
        if _is_time(_zeroed(self.type)):
            return _zeroed(self.type)._dtype_name()
        return "bool" if self.type is bool_ else self.type.__name__

    @property
    def itemsize(self):
        return _size_of(self.type)

    @property
    def kind(self):
        zero = _zeroed(self.type)
        if _is_structure(self.type):
            return _string_arrays.kind_of(self.type) or "V"
        if _is_time(zero):
            return "M" if isinstance(zero, _times.datetime64) else "m"
        if isinstance(zero, integer):
            return "i" if isinstance(zero, signedinteger) else "u"
        return "b" if isinstance(zero, bool_) else "f" if isinstance(zero, floating) else "c"

    def __eq__(self, other: Literal):
        return other is not None and _same_type(self.type, _element_type(other))

    def __format__(self, spec):
        return format(str(self), spec)

    def __str__(self):
        if _is_structure(self.type):
            raise UnsupportedError("printing a structured dtype is not supported")
        return self.name

    def __repr__(self):
        if _is_time(_zeroed(self.type)):
            return f"dtype('<{self.kind}8{self.name.partition('64')[2]}')"
        return f"dtype('{self}')"


# Converts a `dtype=` argument to a scalar type.
def _element_type(spec: Literal):
    if spec is None:
        return float64
    if isinstance(spec, dtype):
        return _element_type(spec.type) if _is_structure(spec.type) else spec.type
    if _is_type(spec) and _is_structure(spec):
        if _is_speculative():
            raise UnsupportedError("structured arrays are left to NumPy")
        return spec
    if _is_type(spec) and spec is not None and _is_time(_zeroed(spec)):
        return spec
    if isinstance(spec, list):
        raise UnsupportedError("the fields of a structured dtype must be written out in a call of np.dtype")
    if _has_member(spec, "_as_dtype"):
        return spec._as_dtype()
    if isinstance(spec, str):
        if not _is_constant(spec):
            _want_literal(spec)
            raise UnsupportedError("a dtype given as a string must be a literal")
        return _named_type(spec, (*_ELEMENT_TYPES, float16))
    if not isinstance(spec, type) or not _is_scalar_type(spec):
        raise UnsupportedError(
            "an array holds bools, integers, floats or complex numbers, and this dtype is none of those"
        )
    return _numpy_type(spec)


# The types that every array function takes.
_ELEMENT_TYPES = (
    float64,
    float32,
    int64,
    int32,
    int16,
    int8,
    uint64,
    uint32,
    uint16,
    uint8,
    bool_,
    complex128,
    complex64,
)


def _named_type(name: Literal, candidates):
    if name == "int" or name == "float" or name == "complex":
        return int64 if name == "int" else float64 if name == "float" else complex128
    if name == "bool_" or name == "?" or name == "intp" or name == "int_":
        return bool_ if name == "bool_" or name == "?" else int64
    if name == "double" or name == "d" or name == "single" or name == "f":
        return float64 if name == "double" or name == "d" else float32
    if len(candidates) == 0:
        if _is_numba() and _string_element(name) is not None:
            return _element_type(_string_element(name))
        if _is_speculative() or _times.named(name) is None:
            raise UnsupportedError(f"the dtype '{name}' is not supported")
        return _times.named(name)
    first = dtype(candidates[0])
    code = first.kind + _constant_text(first.itemsize)
    is_named = name == first.name or name == code or name == "<" + code
    return first.type if is_named else _named_type(name, candidates[1:])


def _is_complex(x):
    return isinstance(x, (complex, complexfloating))


def _is_time(x):
    return isinstance(x, _times._time)


def _holds_times(x):
    return _is_time(_zeroed(_dtype(x)) if isinstance(x, _ArrayLike) else x)


def _is_number(x):
    return _is_real(x) or _is_complex(x) or _is_half(x)


def _is_inexact(element):
    return isinstance(_zeroed(element), inexact)


# The type of a complex type's parts. A real type is returned unchanged.
def _real_type(element):
    return float32 if element is complex64 else float64 if element is complex128 or element is complex else element


def _to_python(x):
    return x.item() if isinstance(x, generic) else x


# Converts a value for storing in an array of `element`. Except under Numba, a number that does not fit is an error.
def _as_element(value: Literal, element):
    if isinstance(value, ndarray):
        if value.ndim != 0:
            raise ValueError("setting an array element with a sequence.")
        return _convert(value[()], element)
    if _is_time(value) or _is_time(_zeroed(element)):
        return _convert(value, element)
    if isinstance(value, (list, tuple, vartuple, range)):
        raise ValueError("setting an array element with a sequence.")
    if _is_half(value):
        return value if _type_of(value) is element else _as_element(value._widened(), element)
    if (
        isinstance(value, complexfloating)
        or _is_complex(value)
        and (element is bool_ or _real_type(element) is not element)
    ):
        return _convert(value, element)
    if element is bool_ and value is None:
        return _cast(False, element)
    if _is_inexact(element) and value is None:
        return _convert(complex(np.nan, np.nan), element)
    if isinstance(value, str):
        raise UnsupportedError("storing a string in an array of numbers is not supported; convert it first")
    if isinstance(value, _big.bigint) and _is_integer(_zeroed(element)) and element is not bool_:
        return _fit(value, element)
    if not _is_real(value):
        return _cast(int(value) if _is_integer(_zeroed(element)) else float(value), element)
    if not _is_integer(_zeroed(element)):
        return _cast(value, element)
    if _is_numba():
        if (element is uint32 or element is uint64) and _is_float(value) and not _on_device():
            # Numba's result for an out-of-range float depends on the processor, so raise NumPy's errors instead.
            _guard(value == value, ValueError, "cannot convert float NaN to integer")
            _guard(_is_finite(value), OverflowError, "cannot convert float infinity to integer")
            fits = -1 < value < (2.0**64 if element is uint64 else 2.0**32)
            _guard(fits, OverflowError, _paraphrase(f"the value is out of bounds for {element.__name__}"))
        return _convert(value, element)
    return _cast(_fit(int(value), element), element)


# Converts as `astype` does. A float that is out of the integer type's range gives NumPy's result on x86, except
# in a kernel.
def _convert(x, element):
    if _is_time(x) or _is_time(_zeroed(element)):
        return _times.convert(x, element)
    if _is_half(x):
        return x if _type_of(x) is element else _convert(x._widened(), element)
    if _is_complex(x) and _real_type(element) is element:
        real, imaginary = _field(x, 0), _field(x, 1)
        return _cast((real != 0) | (imaginary != 0), bool_) if element is bool_ else _convert(real, element)
    if _is_half(_zeroed(element)):
        return _as_half(x, element)
    if not _is_float(x) or not _is_integer(_zeroed(element)):
        return _cast(x, element)
    if _in_kernel() and not isinstance(_zeroed(element), bool):
        return _saturated(x, element)
    if element is uint64 and x >= 2.0**63:
        return _cast(x if x < 2.0**64 else _like(0, x), uint64)
    bits = 31 if element is int32 or _size_of(element) < 4 else 63
    least = _op("shl", -1, bits)
    return _cast(_cast(x, int) if _op("abs", x) < _op("neg", _cast(least, _type_of(x))) else least, element)


# Converts a float to an integer with the instruction that Numba uses in a kernel. PTX has none for a single byte.
def _saturated(x, element):
    is_signed = isinstance(_zeroed(element), (int, signedinteger))
    if _size_of(element) < 4:
        return _cast(_cast(x, int16 if is_signed else uint16), element)
    name = (
        ("f2" if isinstance(x, float32) else "d2")
        + ("" if is_signed else "u")
        + ("i" if _size_of(element) == 4 else "ll")
    )
    return _cast(_nvvm("llvm.nvvm." + name + ".rz", element, x), element)
