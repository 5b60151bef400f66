# Bug: one stream copies an array out while another's kernel writes it.
import numpy as np
from numba import cuda


@cuda.jit
def produce(out):
    out[cuda.grid(1)] = 1


values = cuda.to_device(np.zeros(32))
produce[1, 32, cuda.stream()](values)
values.copy_to_host(stream=cuda.stream())
