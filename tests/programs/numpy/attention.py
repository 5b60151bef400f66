# Layer normalisation and causal attention with two heads.
import numpy as np


def normalise(x, eps=1e-5):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + eps)


def attend(x, heads):
    length, width = x.shape
    q = x.reshape(length, heads, -1).transpose(1, 0, 2)
    scores = np.sum(q[:, :, None] * q[:, None], axis=-1) / q.shape[-1] ** 0.5
    scores[:, ~np.tri(length, dtype=bool)] = -np.inf
    weights = np.exp(scores - np.max(scores, axis=-1)[..., None])
    weights /= weights.sum(-1)[..., np.newaxis]
    return (weights[..., None] * q[:, None]).sum(2).swapaxes(0, 1).reshape(length, width)


np.set_printoptions(precision=4, suppress=True)
print(attend(normalise(np.cos(np.arange(24).reshape(4, 6) ** 1.3)), 2))
