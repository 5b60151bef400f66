# Each thread draws from its own xoroshiro128+ stream.
import numpy as np
from numba import cuda
from numba.cuda.random import (
    create_xoroshiro128p_states,
    xoroshiro128p_normal_float32,
    xoroshiro128p_normal_float64,
    xoroshiro128p_uniform_float32,
    xoroshiro128p_uniform_float64,
)


@cuda.jit
def draw(states, uniform, normal):
    i = cuda.grid(1)
    uniform[i, 0] = xoroshiro128p_uniform_float64(states, i)
    uniform[i, 1] = xoroshiro128p_uniform_float32(states, i)
    normal[i, 0] = xoroshiro128p_normal_float32(states, i)
    normal[i, 1] = xoroshiro128p_normal_float64(states, i)


states = create_xoroshiro128p_states(3, seed=42, subsequence_start=1)
uniform, normal = np.zeros((3, 2)), np.zeros((3, 2))
for _ in range(2):
    draw[1, 3](states, uniform, normal)
    print(uniform)
    print(normal.round(4))
