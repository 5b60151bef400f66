import numpy as np
from numba import cuda
from numba.cuda.cudadrv.devicearray import is_cuda_ndarray
from numba.cuda.random import create_xoroshiro128p_states, init_xoroshiro128p_states, xoroshiro128p_jump, xoroshiro128p_next


@cuda.jit
def lanes(out, flag):
    i = cuda.threadIdx.x
    out[i, 0] = cuda.activemask() >> i & 1
    out[i, 1] = cuda.lanemask_lt()
    out[i, 2] = cuda.selp(i % 2 == 0, 7, 9)
    cuda.threadfence_block()
    cuda.threadfence()
    cuda.threadfence_system()
    cuda.atomic.compare_and_swap(flag, 0, 5)


out, flag = cuda.mapped_array_like(np.zeros((4, 3), np.int64)), cuda.to_device(np.zeros(1, np.int32))
lanes[1, 4](out, flag)
cuda.synchronize()
assert out.tolist() == [[1, 0, 7], [1, 1, 9], [1, 3, 7], [1, 7, 9]] and flag[0] == 5
assert is_cuda_ndarray(flag) and not is_cuda_ndarray(np.ones(1)) and isinstance(flag, cuda.DeviceNDArray)
assert cuda.as_cuda_array(flag).bind(cuda.default_stream()).alloc_size == 4
assert cuda.pinned_array_like(out).shape == (4, 3)


@cuda.jit
def draw(states, words):
    xoroshiro128p_jump(states, 0)
    words[0], words[1] = xoroshiro128p_next(states, 0), xoroshiro128p_next(states, 1)


# Each state is the one before it, jumped once.
states, words = create_xoroshiro128p_states(2, 1), np.zeros(2, np.uint64)
init_xoroshiro128p_states(states, 9)
draw[1, 1](states, words)
assert words[0] == words[1] != 0

with cuda.defer_cleanup():
    start, end = cuda.event(), cuda.event()
    start.record(cuda.legacy_default_stream())
    end.record(cuda.per_thread_default_stream())
    end.synchronize()
    assert end.query() and isinstance(cuda.event_elapsed_time(start, end), float)

device = cuda.list_devices()[0]
assert device.MULTIPROCESSOR_COUNT > 0 and device.MAX_SHARED_MEMORY_PER_BLOCK_OPTIN >= device.MAX_SHARED_MEMORY_PER_BLOCK
print(device.MAX_BLOCK_DIM_X, device.MAX_BLOCK_DIM_Y, device.MAX_BLOCK_DIM_Z, device.MAX_SHARED_MEMORY_PER_BLOCK)
print(device.MAX_GRID_DIM_X, device.MAX_GRID_DIM_Y, device.MAX_GRID_DIM_Z)
