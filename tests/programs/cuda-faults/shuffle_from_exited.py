# Bug: a lane uses a value that it shuffled from a lane that has exited.
import numpy as np
from numba import cuda


@cuda.jit
def shift(a):
    lane = cuda.laneid
    if lane < len(a):
        a[lane] = cuda.shfl_down_sync(0xFF, a[lane], 1)


shift[1, 32](np.arange(8))
