# Bug: the kernel misses a row, which is then copied to the host.
import numpy as np
from numba import cuda


@cuda.jit
def fill(out):
    row, column = cuda.grid(2)
    out[row, column] = 1


table = cuda.device_array((4, 3), np.float32)
fill[1, (3, 3)](table)
print(table.copy_to_host())
