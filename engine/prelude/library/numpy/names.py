# Constants, types, and questions about types.

from math import e, inf, nan, pi

from _core import (
    bool_,
    complex64,
    complex128,
    complexfloating,
    dtype,
    float16,
    float32,
    float64,
    floating,
    generic,
    inexact,
    int8,
    int16,
    int32,
    int64,
    integer,
    ndarray,
    number,
    signedinteger,
    uint8,
    uint16,
    uint32,
    uint64,
    unsignedinteger,
    void,
)
from _times import datetime64, timedelta64

newaxis = None
intp = int64
int_ = int64
uintp = uint64
half = float16
single = float32
double = float64
intc = int32
uint = uint64
uintc = uint32
long = int64
ulong = uint64
short = int16
ushort = uint16
byte = int8
ubyte = uint8
csingle = complex64
cdouble = complex128
bool = bool_
True_ = _cast(True, bool_)
False_ = _cast(False, bool_)
euler_gamma = 0.5772156649015329


# The common type of two element types. Unlike ufunc promotion, it is the same under Numba.
def _promoted(a, b):
    if _is_time(_zeroed(a)) or _is_time(_zeroed(b)):
        return _type_of(maximum._apply((_zeroed(a), _zeroed(b)), None))
    if _is_half(_zeroed(a)) or _is_half(_zeroed(b)):
        half = _common_half((_zeroed(a), _zeroed(b)))
        return _promoted(*_map(lambda it: float32 if _is_half(_zeroed(it)) else it, (a, b))) if half is None else half
    part = _numpy_type(_promote_strong(_real_type(a), _real_type(b)))
    if _real_type(a) is a and _real_type(b) is b:
        return part
    return complex64 if part is float32 else complex128


def promote_types(type1: Literal, type2: Literal, /):
    return dtype(_promoted(_element_type(type1), _element_type(type2)))


def result_type(*arrays_and_dtypes: Literal):
    return dtype(_common_dtype(_map(_example, arrays_and_dtypes)))


def _example(x: Literal):
    return x if isinstance(x, ndarray) or _is_number(x) else _zeroed(_element_type(x))


def _kind_rank(element):
    kind = dtype(element).kind
    return 0 if kind == "b" else 1 if kind == "u" else 2 if kind == "i" else 3 if kind == "f" else 4


def can_cast(from_: Literal, to: Literal, casting: Literal = "safe"):
    source, target = _element_of(_example(from_)), _element_type(to)
    if casting == "safe":
        return _promoted(source, target) is target
    return casting == "unsafe" or (
        _kind_rank(source) <= _kind_rank(target) if casting == "same_kind" else source is target
    )


def issubdtype(arg1: Literal, arg2: Literal):
    is_abstract = isinstance(arg2, type) and not _is_scalar_type(arg2)
    return isinstance(_zeroed(_element_type(arg1)), arg2 if is_abstract else _element_type(arg2))


@_attr.takes_records
def isscalar(element):
    return _is_number(element) or _is_time(element) or isinstance(element, str)


class iinfo:
    dtype: dtype

    def __new__(cls, int_type: Literal):
        kind = dtype(type(int_type) if _is_number(int_type) else int_type)
        if not _is_integer(_zeroed(kind.type)):
            raise ValueError(f"Invalid integer data type '{kind.kind}'.")
        return _make(cls, kind)

    @property
    def bits(self):
        return 8 * self.dtype.itemsize

    @property
    def min(self):
        return _cast(_lowest(self.dtype.type), int)

    @property
    def max(self):
        return int(_highest(self.dtype.type))

    def __repr__(self):
        return f"iinfo(min={self.min}, max={self.max}, dtype={self.dtype})"


class finfo:
    dtype: dtype

    def __new__(cls, dtype: Literal):
        element = _real_type(_element_type(type(dtype) if _is_number(dtype) else dtype))
        if not _is_inexact(element):
            raise ValueError(f"data type {element!r} not inexact")
        return _make(cls, _zeroed(element).dtype)

    def _pick(self, single: Literal, double: Literal):
        chosen = single if self.dtype.type is float32 else double
        return _cast(chosen, self.dtype.type) if _is_float(chosen) else chosen

    bits = property(lambda self: self._pick(32, 64))
    nmant = property(lambda self: self._pick(23, 52))
    nexp = property(lambda self: self._pick(8, 11))
    iexp = property(lambda self: self.nexp)
    machep = property(lambda self: -self.nmant)
    negep = property(lambda self: -self.nmant - 1)
    maxexp = property(lambda self: self._pick(128, 1024))
    minexp = property(lambda self: self._pick(-126, -1022))
    precision = property(lambda self: self._pick(6, 15))
    resolution = property(lambda self: self._pick(1e-6, 1e-15))
    eps = property(lambda self: self._pick(1.1920928955078125e-07, 2.220446049250313e-16))
    epsneg = property(lambda self: self._pick(5.960464477539063e-08, 1.1102230246251565e-16))
    max = property(lambda self: self._pick(3.4028234663852886e38, 1.7976931348623157e308))
    min = property(lambda self: -self.max)
    tiny = property(lambda self: self._pick(1.1754943508222875e-38, 2.2250738585072014e-308))
    smallest_normal = property(lambda self: self.tiny)
    smallest_subnormal = property(lambda self: self._pick(1.401298464324817e-45, 5e-324))
