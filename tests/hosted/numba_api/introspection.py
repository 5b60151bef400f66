# What dispatchers and types tell of themselves, and classes that only the package can declare.
import io
from collections import namedtuple

import numba
import numpy as np
from numba import deferred_type, float64, int32, njit, optional, typeof, types
from numba.core.errors import NumbaPerformanceWarning, NumbaWarning, TypingError
from numba.experimental import jitclass
from numba.extending import is_jitted, overload
from numba.np.numpy_support import as_dtype, from_dtype
from numba.typed import Dict


@njit
def total(a):
    return np.sum(a)


@njit("float32(float32)")
def single(x):
    return x * 2


@njit(float64(float64(float64).as_type(), float64))
def apply(f, x):
    return f(x)


print(total.signatures, single.signatures, single.nopython_signatures, is_jitted(total), is_jitted(total.py_func))
total(np.ones(2))
total.compile((int32[:, ::1],))
print(total.signatures, [it.return_type for it in total.nopython_signatures], list(total.overloads) == total.signatures)
print(list(total.inspect_llvm()) == total.signatures, "ret" in single.inspect_asm(single.signatures[0]))
text = io.StringIO()
single.inspect_types(file=text)
print("float32" in text.getvalue(), apply(njit(lambda x: x + 1), 2), single.__code__.co_name)
print(typeof(namedtuple("P", "x y")(1, 2.0)), from_dtype(np.dtype("u2")), as_dtype(types.boolean), types.voidptr)
print(float64[:].copy(ndim=2), isinstance(float64[:], types.IterableType), types.int8 < types.int64)
print(
    issubclass(NumbaPerformanceWarning, NumbaWarning), numba.set_parallel_chunksize(4), numba.get_parallel_chunksize()
)
successor = njit(lambda x: x + 1)
successor(1.0)
successor.disable_compile()
print(successor(1), successor.signatures, numba.version_info.short)


def lowest(a):
    raise NotImplementedError


@overload(lowest)
def choose(a):
    if not isinstance(a, types.Array):
        raise TypingError("an array is needed")
    least = np.iinfo(as_dtype(a.dtype)).min
    return lambda a: least


print(njit(lambda a: lowest(a))(np.ones(1, np.int8)))
try:
    njit(lambda a: lowest(a))(1)
except TypingError as error:
    print("an array is needed" in str(error))

link = deferred_type()
spec = [("value", int32), ("next", optional(link))]


@jitclass(spec)
class Node:
    def __init__(self, value, next):
        self.value = value
        self.next = next


link.define(Node.class_type.instance_type)


@jitclass
class Tally:
    counts: dict[str, int]
    last: optional(float64)

    def __init__(self):
        self.counts = Dict.empty(types.unicode_type, types.int64)
        self.last = None

    def add(self, name):
        self.counts[name] = self.counts.get(name, 0) + 1


@njit
def chain_sum(node):
    total = node.value
    while node.next is not None:
        node = node.next
        total += node.value
    return total


tally = Tally()
tally.add("a")
tally.add("a")
chain = Node(1, Node(2, Node(3, None)))
print(
    chain_sum(chain), chain.next.value, dict(tally.counts), tally.last, typeof(tally) == Tally.class_type.instance_type
)
