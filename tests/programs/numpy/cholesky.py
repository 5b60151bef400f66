# Cholesky's factorisation by columns, and a matrix that has none.
import numpy as np


def cholesky(a):
    low = np.zeros_like(a, dtype=float, order="F")
    for j in range(len(a)):
        pivot = a[j, j] - np.sum(low[j, :j] ** 2)
        if pivot <= 0:
            raise ValueError(f"not positive definite at column {j}")
        low[j, j] = np.sqrt(pivot)
        low[j + 1 :, j] = (a[j + 1 :, j] - (low[j + 1 :, :j] * low[j, :j]).sum(axis=1)) / low[j, j]
    return low


hilbert = np.fromfunction(lambda i, j: 1 / (i + j + 1), (4, 4))
low = cholesky(hilbert)
print(low, low.flags.f_contiguous, f"{low.diagonal().prod() ** 2:.6e}", sep="\n")
try:
    cholesky(hilbert - 0.1 * np.eye(4))
except ValueError as error:
    print(error)
