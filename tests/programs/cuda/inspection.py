import math

from numba import cuda, float32, int32


def add(x, y):
    return x + y


ptx, result = cuda.compile_ptx(add, (float32, float32), device=True, abi="c", cc=(8, 0))
print(result, ".target sm_80" in ptx, ".entry" in ptx, "add.rn.f32" in ptx)


def staged(a):
    tile = cuda.shared.array(100, int32)
    tile[cuda.threadIdx.x] = a[0]
    cuda.syncthreads()
    a[0] = tile[99 - cuda.threadIdx.x]


ptx, result = cuda.compile_ptx(staged, (int32[::1],), launch_bounds=128)
print(".entry" in ptx, ".maxntid 128" in ptx)

kernel = cuda.jit(launch_bounds=128)(staged)
print(kernel.get_shared_mem_per_block((int32[::1],)), kernel.get_max_threads_per_block((int32[::1],)))
print("bar.sync" in kernel.inspect_asm((int32[::1],)), "define" in kernel.inspect_llvm((int32[::1],)))


def root(a):
    a[0] = math.sqrt(a[0])


print("sqrt.rn.f32" in cuda.compile_ptx(root, (float32[::1],))[0])
