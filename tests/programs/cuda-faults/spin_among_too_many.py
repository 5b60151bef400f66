# Bug: every block waits for all the others, but they cannot all run at once.
import numpy as np
from numba import cuda


@cuda.jit
def meet(arrived):
    cuda.atomic.add(arrived, 0, 1)
    while cuda.atomic.add(arrived, 0, 0) < cuda.gridDim.x:
        pass


meet[100_000, 1](np.zeros(1, np.int32))
