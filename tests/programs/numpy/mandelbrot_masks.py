# Escape times, iterating only the points that are left.
import numpy as np

c = np.linspace(-2, 0.6, 14) + 1j * np.linspace(-1.1, 1.1, 6)[:, None]
z = np.zeros_like(c)
times = np.full(c.shape, 30, dtype=np.uint8)
alive = np.ones(c.shape, dtype=bool)
for n in range(30):
    z[alive] = z[alive] ** 2 + c[alive]
    escaped = alive & (abs(z) > 2.001)
    times[escaped] = n
    alive &= ~escaped
print(times, alive.sum(), sep="\n")
