# Kernels with host arrays, device arrays, scalars, device functions and a 2-d grid.
import math

import numpy as np
from numba import cuda, njit

OFFSET = 100


@njit
def gcd(a, b):
    while b:
        a, b = b, a % b
    return a


@cuda.jit(device=True)
def clamp(x, limits):
    return max(limits[0], min(x, limits[1]))


@cuda.jit
def saxpy(alpha, x, y):
    i = cuda.grid(1)
    if i < y.size:
        y[i] += alpha * x[i]


@cuda.jit
def table(out, limits):
    column, row = cuda.grid(2)
    if row < out.shape[0] and column < out.shape[1]:
        out[row, column] = OFFSET + clamp(gcd(6 * row + 6, column + 1), limits)


@cuda.jit
def strided(values):
    for i in range(cuda.grid(1), len(values), cuda.gridsize(1)):
        values[i] = math.floor(100 * math.sin(values[i])) + cuda.blockIdx.x


@cuda.jit
def greet(values):
    if cuda.threadIdx.x == 1:
        print("thread", cuda.threadIdx.x, "has", values[1])


x, y = np.arange(5, dtype=np.float32), np.ones(5, dtype=np.float32)
saxpy[2, 3](0.5, x, y)
print(x, y)
d_x, d_y = cuda.to_device(x), cuda.to_device(y)
x[4] = 99
saxpy[1, 32](2, d_x, d_y)
print(d_y.copy_to_host(), d_y.shape, d_y.dtype, d_y[4])

d_out = cuda.device_array((3, 5), dtype=np.int32)
for OFFSET in (100, 200):
    table[(2, 2), (3, 2)](d_out, (2, 4))
    print(d_out.copy_to_host())

values = np.arange(7.0)
strided[2, 2](values)
print(values)
greet[1, 2](np.arange(3, dtype=np.int16))
cuda.synchronize()
