# Compression by dropping small wavelet coefficients.
import numpy as np


def forward(x):
    if len(x) == 1:
        return x
    return np.hstack((forward((x[::2] + x[1::2]) / np.sqrt(2)), (x[::2] - x[1::2]) / np.sqrt(2)))


def backward(c):
    x = c[:1]
    while len(x) < len(c):
        detail = c[len(x) : 2 * len(x)]
        x = np.stack([x + detail, x - detail], axis=1).ravel() / np.sqrt(2)
    return x


signal = np.cumsum(np.sin(np.arange(64) ** 1.2))
c = forward(signal)
print(np.allclose(backward(c), signal))
c[np.abs(c) < np.percentile(np.abs(c), 75)] = 0
print(np.count_nonzero(c), f"{np.abs(backward(c) - signal).max():.6f}")
