# Burgers' equation with a slope limiter.
import numpy as np


def minmod(a, b):
    return np.where(a * b > 0, np.sign(a) * np.minimum(np.abs(a), np.abs(b)), 0.0)


x = (np.arange(40) + 0.5) / 40
u = np.where((0.2 < x) & (x < 0.5), 1.0, 0.1)
t = 0.0
while t < 0.3:
    dt = 0.4 / 40 / u.max()
    ghost = np.concatenate(([u[-1]], u, [u[0]]))
    flux = 0.5 * (u + 0.5 * minmod(ghost[1:-1] - ghost[:-2], ghost[2:] - ghost[1:-1])) ** 2
    u = u - dt * 40 * (flux - np.roll(flux, 1))
    t += dt
print(f"mass {u.mean():.6f}, shock at {x[np.argmin(np.gradient(u))]:.4f}")
print(np.round(u[::5], 4))
