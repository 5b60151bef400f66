# Bug: a thread waits on a plain load, which a GPU's compiler moves out of the loop.
import numpy as np
from numba import cuda


@cuda.jit
def wait(flag):
    if cuda.grid(1) == 0:
        flag[0] = 1
    while not flag[0]:
        pass


wait[1, 64](np.zeros(1, np.int32))
