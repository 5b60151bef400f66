import numba
import numpy as np
from numba import config, literal_unroll, njit, types
from numba.core import errors
from numba.typed import Dict, List

print(numba.c8, numba.c16, numba.int_, numba.intc, numba.u1, numba.u2, numba.u4, numba.uint, numba.uintc, numba.uintp)
print(numba.i1, numba.i2, numba.char, numba.from_dtype(np.dtype("int16")))
print(types.long_, types.longlong, types.size_t, types.ssize_t, types.ulong, types.ulonglong, types.ushort)
print(types.float32(types.int64).return_type, types.DictType(types.int64, types.float32).value_type)
print([isinstance(types.int64, kind) for kind in (types.IntegerLiteral, types.Omitted, types.UnicodeCharSeq)])

numba.set_num_threads(1)
print(numba.get_num_threads(), numba.get_thread_id(), config.NUMBA_NUM_THREADS >= 1, config.NUMBA_DEFAULT_NUM_THREADS >= 1)
numba.set_num_threads(config.NUMBA_NUM_THREADS)


@njit
def total(values):
    result = 0.0
    for value in literal_unroll(values):
        result += value
    return result


print(total((1, 2.5)))

try:
    raise errors.NumbaValueError("no")
except (errors.NumbaTypeError, errors.NumbaNotImplementedError, errors.NumbaWarning):
    print("another class")
except errors.NumbaValueError:
    print("its own class")

table = Dict.empty(types.int64, types.int64)
table[1] = 10
halves = List([0.5])
halves.append(2)
print(1.5 in table, 1 in table, halves[1])
