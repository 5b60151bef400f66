# Vector types, and loads and stores with cache hints.
import numpy as np
from numba import cuda


@cuda.jit
def mix(out):
    pair = cuda.float32x2(0.1, 2)
    four = cuda.float4(3, pair, 4)
    small = cuda.uint8x1(np.int32(257))
    out[0], out[1], out[2], out[3], out[4] = four.x, four.y, four.z, four.w, small.x


out = np.zeros(5)
mix[1, 1](out)
print(out.tolist())


@cuda.jit
def streamed(source, target):
    i = cuda.grid(1)
    cuda.stcs(target, (i, 0), cuda.ldcg(source, i))
    cuda.stwt(target, (i, 1), cuda.ldcv(source, 2 - i))


def check(source):
    target = np.zeros((3, 2), source.dtype)
    streamed[1, 3](source, target)
    print(target.tolist())


check(np.array([-1, 2, -128], np.int8))
check(np.array([-1.5, 2, 1e300]))


@cuda.jit
def other_hints(a):
    cuda.stcg(a, 0, cuda.ldca(a, 3))
    cuda.stwb(a, 1, cuda.ldcs(a, 3) + cuda.ldlu(a, 2))


a = np.arange(4)
other_hints[1, 1](a)
print(a)
