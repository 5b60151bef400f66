# Float sums agree with NumPy's to the last bit, fused or not.
import numpy as np


def terms(n):
    return 1 / (np.arange(n) % 977 - 300.7)


for n in (0, 1, 7, 8, 9, 127, 129, 512, 513, 1031, 8193, 100_003):
    a = terms(n)
    print(n, a.sum(), (a * 3 + 1).sum(), a[::-2].sum(), a.astype(np.float32).sum(), (a + 1j * a[::-1]).sum())
m = terms(60 * 700).reshape(60, 700)
print(m.sum(), m.T.sum(), (m[1:, 1:] * 2).sum(), m.mean(), m.var(), m[:10, :300].sum())
print(m.sum(axis=0)[:3].tolist(), m.sum(axis=1)[:3].tolist(), m.T.sum(axis=0)[:3].tolist())
c = m.reshape(6, 100, 70)
print(c.sum(axis=(1, 2)).tolist(), c.sum(axis=(0, 2))[:3].tolist(), c.sum(axis=2)[5, -3:].tolist())
print(np.sum(np.array([-0.0])), np.sum(np.full(9, -0.0)))
