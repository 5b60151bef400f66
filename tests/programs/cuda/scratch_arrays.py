# Each call of shared.array or local.array has its own memory, and the less common atomics.
import numpy as np
from numba import cuda


@cuda.jit
def kernel(out, counters, peaks):
    first = cuda.shared.array(4, np.int64)
    second = cuda.shared.array(4, np.int64)
    mine = cuda.local.array(2, np.int64)
    other = cuda.local.array(2, np.int64)
    t = cuda.threadIdx.x
    first[t], second[t], mine[t % 2], other[t % 2] = t, 10 * t, 100, 1000
    cuda.syncthreads()
    out[t] = first[3 - t] + second[(t + 1) % 4] + mine[t % 2] + other[t % 2]
    cuda.atomic.inc(counters, 0, 2)
    cuda.atomic.dec(counters, 1, 2)
    cuda.atomic.nanmax(peaks, 0, t * 0.5)


out, counters, peaks = np.zeros(4, dtype=np.int64), np.zeros(2, dtype=np.uint32), np.zeros(1)
kernel[1, 4](out, counters, peaks)
print(out, counters, peaks)
