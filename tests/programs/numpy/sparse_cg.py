# Conjugate gradients on a matrix in coordinate form.
import numpy as np

n = 30
i = np.arange(n)
rows, cols = np.r_[i, i[1:], i[:-1]], np.r_[i, i[:-1], i[1:]]
values = np.where(rows == cols, 2.5, -1)


def times(x):
    return np.bincount(rows, weights=values * x[cols], minlength=n)


def solve(b):
    x, r, p = np.zeros(n), b.copy(), b.copy()
    for steps in range(1, n):
        q, rho = times(p), (r * r).sum()
        alpha = rho / (p * q).sum()
        x += alpha * p
        r -= alpha * q
        if np.all(np.abs(r) < 1e-6):
            break
        p = r + (r * r).sum() / rho * p
    return x, steps


x, steps = solve(np.ones(n))
print(steps, x[:4], np.allclose(times(x), 1, atol=1e-5))
