# Bug: a lane takes part in a shuffle whose mask leaves it out.
import numpy as np
from numba import cuda


@cuda.jit
def broadcast(a):
    a[cuda.laneid] = cuda.shfl_sync(0xFFFF, a[cuda.laneid], 0)


broadcast[1, 32](np.arange(32))
