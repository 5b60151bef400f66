# Bug: one stream reads what another writes, with no event between them.
import numpy as np
from numba import cuda


@cuda.jit
def produce(out):
    out[cuda.grid(1)] = 1


@cuda.jit
def consume(values, out):
    out[cuda.grid(1)] = values[cuda.grid(1)]


shared, result = cuda.device_array(32), cuda.device_array(8)
produce[1, 32, cuda.stream()](shared)
consume[1, 8, cuda.stream()](shared[24:], result)
