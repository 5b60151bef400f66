# Bug: a thread reads a tile before its neighbour has written it.
import numpy as np
from numba import cuda


@cuda.jit
def flip(a):
    tile = cuda.shared.array((2, 2), np.float32)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    tile[x, y] = a[x, y]
    a[x, y] = tile[y, x]


flip[1, (2, 2)](np.arange(4, dtype=np.float32).reshape(2, 2))
