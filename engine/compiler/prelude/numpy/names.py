from math import e, inf, nan, pi

from _core import (
    bool_,
    dtype,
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
)

newaxis = None
intp = int64
int_ = int64
uintp = uint64
single = float32
double = float64
