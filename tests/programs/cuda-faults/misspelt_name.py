# Bug: a name is misspelt in a branch that no thread takes.
import numpy as np
from numba import cuda


@cuda.jit
def clamp(a):
    if a[0] < 0:
        a[0] = cuda.thredIdx.x


clamp[1, 1](np.ones(1))
