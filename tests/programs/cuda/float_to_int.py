# A GPU's conversions saturate.
import numpy as np
from numba import cuda, int32, uint32


@cuda.jit
def convert(x, signed, unsigned):
    i = cuda.grid(1)
    signed[i] = int32(x[i])
    unsigned[i] = uint32(x[i])


signed, unsigned = np.zeros(4, np.int32), np.zeros(4, np.uint32)
convert[1, 4](np.array([2.9, -2.9, 1e10, -1e10]), signed, unsigned)
print(signed, unsigned)
