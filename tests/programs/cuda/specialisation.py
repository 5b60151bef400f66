# Shapes and options that come from closures, variables and arguments.
import numpy as np
from numba import cuda, float64


def make_reverser(tile):
    @cuda.jit
    def reverse(a):
        staged = cuda.shared.array(tile, float64)
        staged[cuda.threadIdx.x] = a[cuda.grid(1)]
        cuda.syncthreads()
        a[cuda.grid(1)] = staged[tile - 1 - cuda.threadIdx.x]

    return reverse


for tile in (2, 4, 8):
    a = np.arange(8.0)
    make_reverser(tile)[8 // tile, tile](a)
    print(tile, a)


@cuda.jit(device=True)
def window_sum(a, start, width):
    window = cuda.local.array(width, float64)
    for j in range(width):
        window[j] = a[start + j]
    return window.sum()


@cuda.jit
def smooth(a, out, width, step):
    i = cuda.grid(1)
    out[i] = window_sum(a, i * step, width)


for width, step in ((2, 1), (3, 1), (3, 2)):
    out = np.zeros(3)
    smooth[1, 3](np.arange(8.0), out, width, step)
    print(width, step, out)

is_checked = True


@cuda.jit(debug=is_checked, opt=False)
def invert(a):
    a[0] = 1 / a[0]


try:
    invert[1, 1](np.zeros(1))
except ZeroDivisionError:
    print("ZeroDivisionError")


@cuda.jit(launch_bounds=(64, 2), max_registers=32)
def bounded(a):
    a[cuda.grid(1)] = 1


a = np.zeros(65)
bounded[1, 64](a)
print(a.sum())
try:
    bounded[1, 65](a)
except Exception as error:
    print("64" in str(error))


@cuda.jit
def picky(a):
    if a[0] < 0:
        raise TypeError("negative")
    a[0] = 7


a = np.zeros(1)
picky[1, 1](a)
print(a)
try:
    picky[1, 1](-a)
except TypeError:
    print("TypeError")
