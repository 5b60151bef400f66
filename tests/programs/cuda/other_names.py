# The parts of numba-cuda's API that no other program needs.
import numba
import numpy as np
from numba import config, cuda, types
from numba.cuda.cudadrv.driver import CudaAPIError
from numba.cuda.cudadrv.error import CudaDriverError

config.CUDA_WARN_ON_IMPLICIT_COPY = 0
config.DISABLE_PERFORMANCE_WARNINGS = 1
config.CUDA_ENABLE_NRT = False
print(config.ENABLE_CUDASIM, cuda.is_float16_supported(), cuda.is_bfloat16_supported(), numba.f2 == cuda.f2)
print(isinstance(numba.from_dtype(np.dtype([("x", "f4")])), types.Record))


@cuda.jit
def bump(a, b, c):
    a[0], b[0], c[0] = a[0] + 1, b[0] + 1, 7


a, b, c = np.zeros(1), np.zeros(1), np.zeros(1)
bump[1, 1](cuda.In(a), cuda.InOut(b), cuda.Out(c))
print(a, b, c)
try:
    bump[1, 2000](a, b, c)
except CudaAPIError as error:
    print(isinstance(error, CudaDriverError))


def transpose(source, target):
    cuda.carray(target, (2, 3))[...] = cuda.farray(source, (2, 3))


pointer = types.CPointer(types.float32)
print("st.global" in cuda.compile_ptx_for_current_device(transpose, (pointer, pointer))[0])


@cuda.jit
def show(pair):
    print(pair, cuda.blockDim, max(np.nan, pair[0]), float("nan"))


show[1, 1]((1.5, (2,)))
cuda.synchronize()
