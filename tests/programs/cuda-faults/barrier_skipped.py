# Bug: half of the block skips a barrier, goes on working, and exits.
import numpy as np
from numba import cuda


@cuda.jit
def work(a):
    t = cuda.threadIdx.x
    if t < 32:
        cuda.syncthreads()
    a[t] = t


work[1, 64](np.zeros(64))
