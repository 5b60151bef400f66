# Struct references, class methods, overloads of libraries' functions, and other kinds of C function.
import math

import cffi
import numba
import numpy as np
import scipy.special
from numba import cfunc, float64, njit, types
from numba.experimental import structref
from numba.extending import (
    get_cython_function_address,
    overload,
    overload_attribute,
    overload_classmethod,
    overload_method,
)


@structref.register
class TallyType(types.StructRef):
    def preprocess_fields(self, fields):
        return tuple((name, types.unliteral(kind)) for name, kind in fields)


class Tally(structref.StructRefProxy):
    def __new__(cls, name, counts):
        return structref.StructRefProxy.__new__(cls, name, counts)

    @property
    def name(self):
        return name_of(self)

    @property
    def counts(self):
        return counts_of(self)


@njit
def name_of(t):
    return t.name


@njit
def counts_of(t):
    return t.counts


structref.define_proxy(Tally, TallyType, ["name", "counts"])


@overload_method(TallyType, "bump")
def _(self, at):
    def bump(self, at):
        self.counts[at] += 1
        self.name += "!"

    return bump


@overload_attribute(TallyType, "total")
def _(self):
    return lambda self: self.counts.sum()


@njit
def use(t):
    t.bump(1)
    other = Tally("b", counts=np.ones(2, np.int32))
    other.bump(0)
    return other, t.total


t = Tally("a", np.zeros(3))
other, total = use(t)
print(t.name, t.counts, other.name, other.counts, total, type(other).__name__, numba.typeof(t))
Fixed = TallyType([("name", types.unicode_type), ("counts", float64[::1])])


@njit
def make():
    t = structref.new(Fixed)
    t.name = "c"
    t.counts = np.arange(2.0)
    return t


@njit(float64(Fixed))
def first(t):
    return t.counts[1]


print(make().name, first(make()), first(t))
many = numba.typed.List([make(), t])
print(len(many), many[1].name)


@overload_classmethod(types.Array, "filled")
def _(cls, n):
    return lambda cls, n: np.ones(n)


@overload_classmethod(TallyType, "blank")
def _(cls, n):
    return lambda cls, n: Tally("z", np.zeros(n))


@njit
def vec():
    return types.Array.filled(2), TallyType.blank(1).counts


print(repr(vec()))


@overload(scipy.special.expit)
def _(x):
    return lambda x: 1 / (1 + math.exp(-x))


@njit
def logistic(x):
    return scipy.special.expit(x)


print(logistic(0.0))


class Gamma(types.WrapperAddressProtocol):
    def __wrapper_address__(self):
        return get_cython_function_address("scipy.special.cython_special", "gammaln")

    def signature(self):
        return float64(float64)


g = Gamma()


@njit
def call(f, x):
    return f(x)


@njit
def call_global(x):
    return g(x)


print(call(g, 5.0), call_global(4.0))
ffi = cffi.FFI()
ffi.cdef("double cos(double); int abs(int); double modf(double, double *);")
libm = ffi.dlopen("m")
cos, cabs, modf = libm.cos, libm.abs, libm.modf


@njit
def c(x):
    return cos(x), cabs(-3)


print(c(0.0))


@cfunc("float64(float64, int32)")
def cf(x, n):
    return x * n


print(ffi.cast("double(*)(double,int)", cf.cffi)(2.0, 3))


@njit
def frac(x):
    whole = np.zeros(1)
    return modf(x, ffi.from_buffer(whole)), whole[0]


print(frac(2.5))
