# The eigenvalues of a symmetric matrix, by plane rotations.
import numpy as np


def eigenvalues(a):
    a = a.astype(float)
    while True:
        off = np.abs(np.triu(a, 1))
        p, q = np.unravel_index(off.argmax(), off.shape)
        if off[p, q] < 1e-12:
            return np.sort(np.diag(a))[::-1]
        angle = 0.5 * np.arctan2(2 * a[p, q], a[q, q] - a[p, p])
        c, s = np.cos(angle), np.sin(angle)
        a[p], a[q] = c * a[p] - s * a[q], s * a[p] + c * a[q]
        a[:, p], a[:, q] = c * a[:, p] - s * a[:, q], s * a[:, p] + c * a[:, q]


a = 2 * np.eye(5, dtype=int) - np.eye(5, k=1, dtype=int) - np.eye(5, k=-1, dtype=int)
print(eigenvalues(a).round(7), a.trace())
