# C calls compiled code, and compiled code calls C and Python.
import ctypes
import ctypes.util

import numpy as np
from numba import carray, cfunc, farray, njit, objmode, types
from numba.extending import get_cython_function_address
from scipy import LowLevelCallable, ndimage

libm = ctypes.CDLL(ctypes.util.find_library("m"))
ldexp, hypotf, frexp = libm.ldexp, libm.hypotf, libm.frexp
ldexp.argtypes, ldexp.restype = [ctypes.c_double, ctypes.c_int], ctypes.c_double
hypotf.argtypes, hypotf.restype = [ctypes.c_float] * 2, ctypes.c_float
frexp.argtypes, frexp.restype = [ctypes.c_double, ctypes.POINTER(ctypes.c_int)], ctypes.c_double
dgemv = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 11)(
    get_cython_function_address("scipy.linalg.cython_blas", "dgemv")
)
DOUBLES = types.CPointer(types.float64)


@njit
def use_libm(x):
    exponent = np.zeros(1, np.int32)
    return ldexp(x, -2), hypotf(3, x), frexp(x, exponent.ctypes), exponent[0]


@njit
def product(a, x):
    letter, sizes, scales = np.array([ord("T")], np.uint8), np.array([3, 2, 1], np.int32), np.array([1.0, 0.0])
    y = np.zeros(2)
    one = sizes[2:].ctypes
    columns, rows = sizes.ctypes, sizes[1:].ctypes
    dgemv(
        letter.ctypes, columns, rows, scales.ctypes, a.ctypes, columns, x.ctypes, one, scales[1:].ctypes, y.ctypes, one
    )
    return y


@cfunc(types.intc(DOUBLES, types.intp, DOUBLES, types.voidptr))
def spread(values, count, result, data):
    result[0] = carray(values, (count,)).max() - values[0]
    return 1


@cfunc("float64(voidptr, intc)")
def corner(data, rows):
    return farray(data, (rows, 2), np.float64)[1, 0]


@cfunc("float64(float64)")
def square(x):
    return x * x


@njit
def twice(f, x):
    return f(f(x))


print(use_libm(4.0), product(np.arange(6.0).reshape(2, 3), np.ones(3)))
print(ndimage.generic_filter(np.arange(5.0) ** 2, LowLevelCallable(spread.ctypes), 3))
table = np.arange(6.0)
print(corner.ctypes(table.ctypes.data, 3), square(3), square.ctypes(3), square.address > 0)
print(twice(square, 3), twice(square.ctypes, 3.0), twice(ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(abs), -1.0))

LIMIT = 2.0


def make(offset):
    @cfunc(types.float32(*[types.int8, types.float32, types.float64] * 7))
    def many(a, b, c, d, e, f, g, h, i, j, k, m, n, o, p, q, r, s, t, u, v):
        return (
            a + b + c + d + e + f + g + h + i + j + k + m + n + o + p + 10 * q + 100 * r + 1000 * s + t + u - v + offset
        )

    return many


@cfunc("int16(float64)")
def clipped(x):
    return -min(x, LIMIT)


print(make(0.5).ctypes(*range(-3, 18)), clipped.ctypes(7), cfunc("void(boolean)")(lambda flag: None).ctypes(True))

seen = []
SCALE = 10


@njit
def scaled(x):
    return x * SCALE + np.random.randint(100)


@njit
def mixed(a, n):
    np.random.seed(1)
    total = SCALE
    for i in range(n):
        with objmode(step="int64", text=types.unicode_type, row="float64[:]"):
            seen.append(i)
            a[i] = -1
            step, text = scaled(i), str(i).zfill(3)
            row = np.linspace(0, i, 3)[::2]
        total += step + len(text) + row.sum()
    return total


@njit
def risky(text):
    with objmode(value="float64"):
        value = float(text)
    return value


print(mixed(table, 3), seen, table, risky("2"))
try:
    risky("x")
except ValueError as error:
    print(error)
