# The names that numba-cuda shares with Numba. In this module's own code, `int32` and its like still mean NumPy's types.

import _guvectorize
import _vectorize
import numba.config as config
import numba.types as types
from numba import literal_unroll, typeof
from numba.types import (
    b1,
    bfloat16,
    bool_,
    boolean,
    byte,
    c8,
    c16,
    char,
    complex64,
    complex128,
    double,
    f2,
    f4,
    f8,
    float16,
    float32,
    float64,
    i1,
    i2,
    i4,
    i8,
    int8,
    int16,
    int32,
    int64,
    int_,
    intc,
    intp,
    none,
    optional,
    u1,
    u2,
    u4,
    u8,
    uint,
    uint8,
    uint16,
    uint32,
    uint64,
    uintc,
    uintp,
    void,
)


@_attr.keeps_displays
def vectorize(ftylist_or_function: Literal = None, *, target: Literal = "cuda", identity=None, nopython=True):
    return _vectorize.vectorize(ftylist_or_function, target=target, identity=identity)


@_attr.keeps_displays
def guvectorize(ftylist: Literal, signature: Literal, *, target: Literal = "cuda", nopython=True):
    return _guvectorize.guvectorize(ftylist, signature, target=target)
