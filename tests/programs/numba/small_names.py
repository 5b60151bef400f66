# Numba's smaller functions, settings, error classes and types.
import numba
import numpy as np
from numba import cfunc, config, literally, njit, pndindex, types, uchar
from numba.core import errors


@cfunc("float32(float32)")
def halve(x):
    return x / 2


@njit(types.float64(types.float32(types.float32).as_type(), types.float32))
def apply(f, n):
    return f(n)


@njit
def count(rows, columns):
    total = 0
    for i, j in pndindex(literally(rows), columns):
        total += i * j
    return total


@njit
def distance(a):
    return a[1:].ctypes.data - a.ctypes.data


print(apply(halve, 3), count(3, 4), distance(np.zeros(3, np.int16)))
print(numba.set_parallel_chunksize(3), numba.get_parallel_chunksize())
with numba.parallel_chunksize(8):
    print(numba.get_parallel_chunksize())
print(numba.get_parallel_chunksize(), numba.threading_layer() in config.THREADING_LAYER_PRIORITY)
print(config.THREADING_LAYER, bool(config.DISABLE_JIT), uchar, types.voidptr, types.NPTimedelta("ms").unit)
print(types.SetType(types.int8).name, types.FunctionType(types.int8()) == types.int8().as_type())

try:
    raise errors.NumbaTypeError("wrong")
except errors.NumbaError:
    print("a Numba error")
for kind in (errors.NumbaAssertionError, errors.NumbaAttributeError, errors.NumbaIndexError, errors.NumbaKeyError):
    try:
        raise kind("wrong")
    except kind:
        print("caught")
for kind in (errors.NumbaRuntimeError, errors.RequireLiteralValue):
    try:
        raise kind("wrong")
    except kind:
        print("caught")
print(
    issubclass(errors.NumbaDeprecationWarning, errors.NumbaWarning),
    issubclass(errors.NumbaPendingDeprecationWarning, errors.NumbaWarning),
    issubclass(errors.NumbaExperimentalFeatureWarning, errors.NumbaWarning),
    issubclass(errors.NumbaTypeSafetyWarning, errors.NumbaWarning),
)
