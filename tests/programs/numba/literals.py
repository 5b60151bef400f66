# Overloads that choose by value, and items that keep their types.
import numpy as np
from numba import njit, types, literally, literal_unroll
from numba.extending import overload


def power(x, n):
    pass


@overload(power)
def _(x, n):
    if isinstance(n, types.IntegerLiteral):
        if n.literal_value == 2:
            return lambda x, n: x * x
        return lambda x, n: -1.0


def kind(x):
    pass


@overload(kind, prefer_literal=True)
def _(x):
    if isinstance(x, types.StringLiteral):
        return lambda x: "text " + x
    if isinstance(x, types.BooleanLiteral):
        return lambda x: "flag"
    if isinstance(x, types.Literal):
        return lambda x: "literal"
    return lambda x: "value"


@njit
def square(x):
    return power(x, 2)


@njit
def inner(x, n):
    return power(x, n)


@njit
def outer(x):
    return inner(x, 2), inner(x, 3)


@njit
def forced(x, n=2):
    return power(x, literally(n))


@njit
def further(x, n):
    return forced(x, n)


@njit
def kinds(x):
    return kind(1), kind("a"), kind(True), kind(x), kind(1.5)


print(square(3.0), outer(3.0), forced(4.0, 3), forced(4.0, 2), further(5.0, 2), further(5.0, 7))
print(kinds(3))


@njit
def items(a, x):
    return a[0].item(), (x + 1.5).item(), (a[1] > 0).item()


print(items(np.arange(3), 2))


def cube(x, n):
    pass


@overload(cube)
def _(x, n):
    if isinstance(n, types.Literal):
        return lambda x, n: x**3
    return lambda x, n: literally(n)


@njit
def asks_again(x, n):
    return cube(x, n)


print(asks_again(2, 3))


@njit
def unrolled(items, pairs):
    for item in literal_unroll(items):
        print(item, item * 2)
    total = 0
    for pair in literal_unroll(pairs):
        outer, inner = pair
        total += outer(inner(10.0))
    return total, max((3, 2.5)), str(np.uint64(2**63))


@njit
def halve(x):
    return x / 2


print(unrolled((2**53 + 1, 2.5), ((square, halve), (halve, square))))
