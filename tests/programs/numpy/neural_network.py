# A network of two layers learns which quadrant a point is in.
import numpy as np


def dense(x, w):
    return (x[:, :, None] * w).sum(axis=1)


def softmax(z):
    e = np.exp(z - z.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def train(x, labels, hidden=6, rate=0.8):
    w1, b1 = np.sin(np.arange(2.0 * hidden) ** 2).reshape(2, -1), np.zeros(hidden)
    w2 = np.cos(np.arange(4.0 * hidden) ** 2).reshape(-1, 4)
    picked = (np.arange(len(x)), labels)
    for epoch in range(121):
        h = np.maximum(0, dense(x, w1) + b1)
        p = softmax(dense(h, w2))
        if epoch % 40 == 0:
            print(f"loss {-np.log(p[picked]).mean():.5f}, accuracy {(p.argmax(1) == labels).mean():.1%}")
        p[picked] -= 1
        p /= len(x)
        back = dense(p, w2.T) * (h > 0)
        for parameter, slope in [(w2, dense(h.T, p)), (w1, dense(x.T, back))]:
            parameter -= rate * slope
        b1 -= rate * back.sum(0)


points = np.sin(np.arange(1, 81) ** 1.5).reshape(40, 2)
train(points, (points[:, 0] > 0) + 2 * (points[:, 1] > 0))
