# Each way to order work, none of which the sanitizer may report.
import numpy as np
from numba import cuda


@cuda.jit
def add_one(source, target):
    i = cuda.grid(1)
    if i >= len(target):
        return
    target[i] = source[i] + 1
    cuda.syncthreads()


@cuda.jit
def count(total):
    cuda.atomic.add(total, 0, 1)


first, second = cuda.stream(), cuda.stream()
a, b = cuda.to_device(np.zeros(40)), cuda.device_array(40)

add_one[1, 64, first](a, b)
done = cuda.event()
done.record(first)
done.wait(second)
add_one[1, 64, second](b, a)
second.synchronize()
add_one[1, 64, first](a, b)
add_one[1, 64](b, a)
add_one[1, 64, first](a[:20], b[:20])
add_one[1, 64, second](a[:20], b[20:])
cuda.synchronize()
print(b.copy_to_host().sum())

total = cuda.to_device(np.zeros(1, np.int64))
count[2, 8, first](total)
count[2, 8, second](total)
print(total.copy_to_host())

pinned = cuda.pinned_array(40)
for turn in range(3):
    pinned[:] = turn
    a.copy_to_device(pinned, stream=first)
    add_one[1, 64, first](a, b)
    b.copy_to_host(pinned, stream=first)
    first.synchronize()
    print(pinned.sum())


# The lanes past the end read lanes that have exited, and drop what they read.
@cuda.jit
def partial_sum(values, out):
    lane = cuda.laneid
    mask = cuda.ballot_sync(0xFFFFFFFF, lane < len(values))
    if lane < len(values):
        value = values[lane]
        for step in (16, 8, 4, 2, 1):
            other = cuda.shfl_down_sync(mask, value, step)
            if lane + step < len(values):
                value += other
        if lane == 0:
            out[0] = value


out = np.zeros(1, np.int32)
partial_sum[1, 32](np.arange(21, dtype=np.int32), out)
print(out)
