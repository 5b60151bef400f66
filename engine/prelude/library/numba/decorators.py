import numba.config as config
import numba.core as core
import numba.core.errors as errors
import numba.experimental as experimental
import numba.extending as extending
import numba.typed as typed
import numba.types as types
import numpy as np
from _foreign import carray, farray
from _guvectorize import guvectorize
from _signatures import _declared
from _stencil import stencil
from _vectorize import vectorize
from numba.core.errors import NumbaTypeError, NumbaValueError, TypingError
from numba.types import NumbaType as _NumbaType
from numba.types import (
    _describe,
    b1,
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
    long_,
    longlong,
    none,
    optional,
    short,
    size_t,
    ssize_t,
    u1,
    u2,
    u4,
    u8,
    uchar,
    uint,
    uint8,
    uint16,
    uint32,
    uint64,
    uintc,
    uintp,
    ulong,
    ulonglong,
    ushort,
    void,
)


@_attr.keeps_displays
def njit(
    signature_or_function: Literal = None,
    locals=None,
    *,
    nopython=True,
    forceobj: Literal = False,
    looplift=True,
    nogil=False,
    cache=False,
    parallel: Literal = False,
    inline="never",
    forceinline=False,
    debug=False,
    no_cpython_wrapper=False,
    no_cfunc_wrapper=False,
    no_rewrites=False,
    fastmath: Literal = False,
    boundscheck: Literal = True,
    error_model: Literal = "python",
):
    if not (_is_constant(error_model) and _is_constant(forceobj)):
        raise UnsupportedError("the options error_model and forceobj must be literals")

    def decorate(function, signatures: Literal):
        if forceobj:
            return function
        return _jitted(function, "plain", boundscheck, fastmath, error_model == "numpy", signatures, locals, parallel)

    return _decorator(decorate, signature_or_function)


jit = njit


# Only the package can give the function an address for C code to call.
@_attr.keeps_displays
def cfunc(
    sig: Literal, locals=None, cache=False, *, nopython=True, fastmath: Literal = False, error_model: Literal = "python"
):
    return lambda function: _jitted(function, "plain", True, fastmath, error_model == "numpy", sig, locals)


# The package rewrites a block into a call with its number, the source of its results' types, and its inputs.
def objmode(number: Literal = None, results: Literal = None, *inputs, **declared):
    if number is None:
        raise UnsupportedError("an objmode block needs CPython, and must be directly in a decorated function")
    return _request("objmode", tuple[_map(types._declared_type, _evaluate("_hosted", results))], number, inputs)


# Implements both `@jit` and `@jit(signatures)`.
def _decorator(decorate, given: Literal):
    return decorate(given, None) if isinstance(given, function) else lambda function: decorate(function, given)


# Applies a decorator's options. One that is not a constant falls back to checked, exact code, which is always valid.
def _jitted(
    target,
    role: Literal,
    boundscheck: Literal,
    fastmath: Literal,
    quiet_division: Literal,
    signatures: Literal = None,
    locals=None,
    parallel: Literal = False,
    limits: Literal = None,
):
    if not _is_constant(quiet_division):
        if quiet_division:
            return _jitted(target, role, boundscheck, fastmath, True, signatures, locals, parallel, limits)
        return _jitted(target, role, boundscheck, fastmath, False, signatures, locals, parallel, limits)
    is_checked = not _is_constant(boundscheck) or boundscheck is None or bool(boundscheck)
    is_fast = _is_constant(fastmath) and bool(fastmath)
    is_parallel = _is_constant(parallel) and bool(parallel)
    decorated = _decorate(target, role, True, is_checked, is_fast, quiet_division, is_parallel)
    return _declared(decorated, signatures, locals, limits)


def typeof(value):
    return _NumbaType(_numpy_type(_type_of(value)))


def from_dtype(dtype: Literal):
    return _describe(_element_type(dtype))


def literal_unroll(items):
    return items


def literally(value: Literal):
    if _want_literal(value):
        raise UnsupportedError("literally() needs a literal, or an argument that Python passes")
    return value


def pndindex(*shape):
    return np.ndindex(*shape)
