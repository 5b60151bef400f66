# The kinds of value that enter and leave compiled code.
import enum

import numpy as np
from numba import float64, literal_unroll, njit, typed, types
from numba.experimental import jitclass
from numba.np.extensions import cross2d
from numpy.polynomial import Polynomial


def t(f, *a):
    try:
        print(f.__name__, njit(f)(*a))
    except Exception as e:
        print(f.__name__, "!!", type(e).__name__, e.args)


class Oops(ValueError):
    pass


class Coded(Exception):
    def __init__(self, code, text):
        super().__init__(f"{code}: {text}")


def e1(x):
    raise Oops("bad")


def e2(x):
    raise Oops


def e3(x):
    raise Coded(x, "no")


def e4(x):
    raise ValueError("a", x)


def e5(x):
    try:
        if x:
            raise Oops("in")
    except Exception:
        return "caught"
    return "no"


def e6(x):
    raise ValueError(np.uint64(2**63))


for f in (e1, e2, e3, e4, e5, e6):
    t(f, 3)


def make(base):
    @njit
    def fact(n):
        return base if n == 0 else n * fact(n - 1)

    @njit
    def even(n):
        return True if n == 0 else odd(n - 1)

    @njit
    def odd(n):
        return False if n == 0 else even(n - 1)

    return fact, even, odd


for base in (1, 2):
    fact, even, odd = make(base)
    print(fact(5), even(10), odd(10), even(7))


def ix(a, s):
    return a[s]


t(ix, np.arange(6).reshape(2, 3), (Ellipsis, slice(None, 2)))
t(ix, np.arange(6), slice(None))


def by(b):
    n = 0
    for c in b:
        n += c
    return n, len(b), b[1]


t(by, b"abc")
p = np.array([(1, 2.5, 3), (4, 5.5, 6)], [("a", "i2"), ("b", "f8"), ("c", "u1")])
NAMES = ("a", "b", "c")


def packed(p):
    s = 0.0
    for r in p:
        r.b += 1
        s += r.a * r["b"]
    for n in literal_unroll(NAMES):
        print(n, p[1][n])
    p[0] = p[1]
    return s, p[0].c, p.copy()


t(packed, p)


def fd(a, b, c):
    np.fill_diagonal(a, np.array([1.0, 2, 3]), True)
    np.fill_diagonal(b, 7.0)
    np.fill_diagonal(c, 7.0)
    return a, b.ravel(), c


t(fd, np.zeros((7, 2)), np.zeros((2, 2, 2)), np.zeros((3, 2)))


def misc(a):
    return (
        np.ediff1d(a, 9.0, np.array([1.0])),
        np.setxor1d(a, a[1:] + 1, True),
        np.unwrap(a * 3, None, -1, period=4.0),
        np.cross(a[:2], a[:3]),
        cross2d(a[:2], a[2:]),
        np.round(np.geomspace(1j, 1000j, 4).imag, 9),
        np.argwhere(3).shape,
        np.isneginf(a, np.zeros(4, np.bool_)),
        a[:1].tobytes(),
        np.interp(a, a[::-1], a),
        np.digitize(a, np.array([1.0, 3, np.nan])),
    )


t(misc, np.array([1.0, 2, 4, 7]))


def gen(g):
    return (
        g.negative_binomial(3, 0.4, 3),
        g.noncentral_chisquare(3.0, 2.0, 2),
        g.noncentral_chisquare(0.5, 2.0),
        g.noncentral_chisquare(3.0, 0.0),
        g.noncentral_f(3.0, 4.0, 1.0),
        g.logseries(0.7, 9),
        g.power(2.0),
        g.wald(1.0, 2.0, 4),
        g.zipf(1.7, 5),
        g.random(),
    )


t(gen, np.random.default_rng(1))
print(njit(float64(types.npy_rng))(lambda g: g.random())(np.random.default_rng(1)))


class N(enum.IntEnum):
    two = 2


def en(n):
    return np.zeros((n, n)).shape, np.arange(4)[n]


t(en, N.two)


@jitclass([("__v", float64)])
class P:
    def __init__(self):
        self.__v = 2.0

    def get(self):
        return self.__v


print(P().get())


@njit
def words(a):
    out = np.empty(len(a), a.dtype)
    n = 0
    for i in range(len(a)):
        out[i] = a[len(a) - 1 - i]
        n += len(str(a[i])) + (a[i] == "é")
    out[0] = "abc"
    b = np.zeros(2, "U2")
    b[1] = "xy"
    return out, n, a[1], b, a[1:].copy(), [str(w) for w in a]


print(words(np.array(["one", "é", ""])))
people = np.array([("ann", 3), ("bo", 4)], np.dtype([("name", "U4"), ("age", "i8")], align=True))


@njit
def older(p):
    return p[1].name, p[0]["age"]


print(older(people), people)


@njit
def f(p, a):
    a[0] = a[1]
    return p[1].tag == b"xy", p[0].n, len(a[1]), a, a[1]


print(f(np.array([(b"abc", 1), (b"xy", 2)], [("tag", "S3"), ("n", "i4")]), np.array([b"one", b"\xffb"])))


@njit
def h(x):
    return isinstance(x, list)


print(h(typed.List([1])), h([1]))


@njit
def e(a):
    return np.linalg.slogdet(a)


print(e(np.eye(2)))


def chain(n):
    @njit
    def first(x):
        return x

    for _ in range(n):

        def link(inner):
            return njit(lambda x: inner(x) + 1)

        first = link(first)
    return first


print(chain(20)(0))


@njit
def poly(c):
    return Polynomial(c * 2)


print(repr(poly(np.array([1.0, 2.0]))))
print(typed.List(np.arange(3.0)))


@njit
def add(items, item):
    items.append(item)
    return sum(items)


print(add([np.float64(1)], 2.0), add([np.int64(1)], 2))
