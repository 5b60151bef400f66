# What signatures refuse, how they choose, and what typed containers convert.
import numpy as np
from numba import float32, float64, int32, int64, njit, optional, typeof, types, uint64, vectorize
from numba.typed import Dict, List


@njit(uint64(uint64))
def zero_or_all(x):
    if x == 0:
        return 0
    return ~x


@njit(["f4(f4[::1])", "f8(f8[:, :])"], cache=False)
def first(a):
    return a.flat[0]


@njit(float64(optional(float64)))
def or_half(x):
    return 0.5 if x is None else x


@njit(int64(types.ListType(int32)))
def count(items):
    return len(items)


@vectorize(["int64(int64, int64)"], identity=0)
def plus(a, b):
    return a + b


print(zero_or_all(0), zero_or_all(2), first(np.ones(2, np.float32)), first(np.ones((1, 1))), or_half(None), or_half(2))
for wrong in (np.ones(4, np.float32)[::2], np.ones(2)):
    try:
        first(wrong)
    except TypeError as e:
        print(e)
print(plus.reduce(np.arange(5)), plus.accumulate(np.arange(4)), plus.outer(np.arange(2), np.arange(2)))
print(typeof(np.ones((2, 2))), typeof((1, 2.0)), typeof("a"), float32[:], float64(int32))

small = List.empty_list(int32)
small.append(7)
small.insert(0, 2**31 + 1)
print(list(small), count(small), small, repr(small))
table = Dict.empty(int64, float32)
table[1] = 0.1
table[2] = 3
print(list(table.items()), table.get(5, 0.0), table, repr(table))
