# Reductions along rows, which a device runs in one kernel with their neighbours, and look-alikes that it cannot.
import numpy as np


def softmax(x):
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def layer_norm(x, gain):
    return gain * (x - x.mean(axis=-1, keepdims=True)) / np.sqrt(x.var(axis=-1, keepdims=True) + 1e-5)


def centred(x):
    return x - x.mean(axis=1)[:, None]


def across(x):
    return x / x.sum(axis=1), x - x.sum(axis=0), x.T * x.sum(axis=1, keepdims=True)


def spread(n):
    return n - n.min(axis=1, keepdims=True) + n.sum(axis=1, keepdims=True)


def scaled(x):
    return x * x.prod(axis=1, keepdims=True)


values = np.arange(15000) * 7919 % 1009 / 97 - 5
for rows, length in [(1, 1), (3, 7), (5, 64), (5, 65), (2, 129), (3, 1031), (2, 4999), (0, 4)]:
    x = values[: rows * length].reshape(rows, length)
    weights = x[::-1, ::-1]
    print(round((softmax(x) * weights).sum(), 10), (layer_norm(x, values[:length]) * weights).sum())
    print((centred(x) * weights).sum(), (centred(x + 1j * weights).imag * weights).sum())
    print(spread((x * 100).astype(np.int32))[:, -1], scaled(1 + x / 999)[:, -1].tolist())

square = values[:400].reshape(20, 20)
for result in across(square):
    print(result[3, 4], result[19, 0])
cube = values[:600].reshape(2, 3, 100)[:, ::-1, ::2]
print(layer_norm(cube, values[:50])[1, 2, 3], centred(square.T)[5, 6])
