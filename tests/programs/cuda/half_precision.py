# float16 and bfloat16 on a device round each operation once, as the host does.
import numpy as np
from numba import cuda
from numba.cuda import bf16, fp16


@cuda.jit
def arithmetic(a, b, out):
    i = cuda.grid(1)
    out[0, i] = a[i] + b[i]
    out[1, i] = a[i] * b[i]
    out[2, i] = fp16.hdiv(a[i], b[i])
    out[3, i] = fp16.hfma(a[i], b[i], a[i])
    out[4, i] = fp16.hmax(a[i], b[i])


a = np.array([0.1, 2048, 65504, 6e-8, -1.5], np.float16)
b = np.array([0.2, 1, 2, 0.5, 3], np.float16)
out = np.zeros((5, 5), np.float16)
arithmetic[1, 5](a, b, out)
for row in out:
    print([float(x) for x in row])


@cuda.jit
def staged_dot(a, b, out):
    staged = cuda.shared.array(5, np.float16)
    i = cuda.threadIdx.x
    staged[i] = a[i]
    cuda.syncthreads()
    out[i] = np.float32(staged[4 - i]) * np.float32(b[i])


wide = np.zeros(5, np.float32)
staged_dot[1, 5](a, b, wide)
print(wide.tolist())


@cuda.jit
def through_bfloat16(x, out):
    i = cuda.grid(1)
    narrow = bf16.bfloat16(x[i])
    out[i, 0] = np.float32(narrow)
    out[i, 1] = np.float32(narrow * narrow)


out = np.zeros((4, 2), np.float32)
through_bfloat16[1, 4](np.array([1.00390625, 1.01171875, 3e38, -257], np.float32), out)
print(out.tolist())
