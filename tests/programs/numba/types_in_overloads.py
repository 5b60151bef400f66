# What overloads and signatures see of types, slices and generators.
import numpy as np
from numba import float64, njit, types
from numba.extending import overload, overload_classmethod
from numba.np.extensions import cross2d


def describe(x):
    pass


@overload(describe, prefer_literal=True)
def _(x):
    if isinstance(x, types.SliceType):
        return lambda x: "slice"
    if isinstance(x, types.TypeRef):
        return lambda x: "type"
    if types.unliteral(x) == types.int64:
        return lambda x: "int"


@overload_classmethod(types.Array, "twos")
def _(cls, n):
    return lambda cls, n: np.full(n, 2.0)


VECTOR = float64[:]


@njit
def use():
    twos = types.Array.twos(2)
    return (
        describe(slice(1, 2)),
        describe(VECTOR),
        describe(3),
        isinstance(twos[0], float64),
        cross2d(twos, np.arange(2)),
    )


@njit(float64(types.npy_rng))
def draw(generator):
    return generator.random()


print(use())
print(draw(np.random.default_rng(1)))
