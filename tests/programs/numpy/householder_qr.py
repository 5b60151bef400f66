# A least-squares fit by Householder reflections.
import numpy as np


def triangularise(a):
    r = np.array(a, dtype=np.float64)
    for k in range(r.shape[1] - 1):
        v = r[k:, k].copy()
        v[0] += np.copysign(np.sqrt((v * v).sum()), v[0])
        v /= np.sqrt((v * v).sum())
        r[k:, k:] -= 2 * v[:, None] * (v[:, None] * r[k:, k:]).sum(0)
    return np.triu(r)


t = np.linspace(-1, 2, 9)
r = triangularise(np.column_stack([np.vander(t, 3), np.cos(t)]))
c = np.zeros(3)
for i in range(2, -1, -1):
    c[i] = (r[i, -1] - np.sum(r[i, i + 1 : 3] * c[i + 1 :])) / r[i, i]
print(c.round(6), f"{np.std(np.polyval(c, t) - np.cos(t)):.6f}")
