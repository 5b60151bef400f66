# V-cycles for Poisson's equation in one dimension.
import numpy as np


def relax(u, f, h):
    for colour in (1, 2):
        u[colour:-1:2] = 0.5 * (u[colour - 1 : -2 : 2] + u[colour + 1 :: 2] + h * h * f[colour:-1:2])


def v_cycle(u, f, h):
    relax(u, f, h)
    if u.size > 3:
        r = np.zeros_like(u)
        r[1:-1] = f[1:-1] + np.diff(u, 2) / h**2
        coarse = np.pad(0.25 * r[1:-2:2] + 0.5 * r[2:-1:2] + 0.25 * r[3::2], 1)
        e = v_cycle(np.zeros(coarse.size), coarse, 2 * h)
        u += np.interp(np.arange(u.size), np.arange(0, u.size, 2), e)
        relax(u, f, h)
    return u


x, h = np.linspace(0, 1, 65, retstep=True)
u = v_cycle(np.zeros_like(x), np.pi**2 * np.sin(np.pi * x), h)
print(f"{np.max(abs(u - np.sin(np.pi * x))):.4e}")
