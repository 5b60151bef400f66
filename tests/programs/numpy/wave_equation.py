# A drum skin, by leapfrog steps of a five-point stencil.
import numpy as np


def laplacian(u):
    return u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1]


y, x = np.mgrid[-1:1:21j, -1:1:21j]
now = np.exp(-20 * (x**2 + y**2))
now[[0, -1], :] = now[:, [0, -1]] = 0
before = now.copy()
for step in range(60):
    before[1:-1, 1:-1] = 2 * now[1:-1, 1:-1] - before[1:-1, 1:-1] + 0.25 * laplacian(now)
    now, before = before, now
print(now[10, ::4].round(5), f"{np.abs(now).max():.6f}", np.allclose(now, now.T))
