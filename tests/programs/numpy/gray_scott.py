# Reaction and diffusion on a torus, in single precision.
import numpy as np


def diffuse(z):
    return np.roll(z, 1, 0) + np.roll(z, -1, 0) + np.roll(z, 1, 1) + np.roll(z, -1, 1) - 4 * z


def simulate(n, steps, feed=0.04, kill=0.06):
    u = np.ones((n, n), dtype=np.float32)
    v = np.zeros_like(u)
    middle = slice(n // 2 - 2, n // 2 + 2)
    u[middle, middle], v[middle, middle] = 0.5, 0.25
    for _ in range(steps):
        reaction = u * v * v
        u += 0.16 * diffuse(u) - reaction + feed * (1 - u)
        v += 0.08 * diffuse(v) + reaction - (feed + kill) * v
    return u, v


u, v = simulate(16, 100)
print(u.dtype, u.mean(), v.max(), np.count_nonzero(v > 0.1))
