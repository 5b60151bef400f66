# Bug: a block's fence does not publish a value to another block.
import numpy as np
from numba import cuda


@cuda.jit
def publish(data, flag):
    if cuda.blockIdx.x == 0:
        data[0] = 5
        cuda.threadfence_block()
        cuda.atomic.exch(flag, 0, 1)
    else:
        while cuda.atomic.add(flag, 0, 0) == 0:
            pass
        data[1] = data[0]


publish[2, 1](np.zeros(2), np.zeros(1, np.int32))
