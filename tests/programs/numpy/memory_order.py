import numpy as np


def layout(a):
    return a.strides, a.flags.c_contiguous, a.flags.f_contiguous


c = np.arange(24.0).reshape(2, 3, 4)
m = np.arange(12).reshape(3, 4)
f = np.asfortranarray(m)
p = c.transpose(1, 0, 2)
print(layout(f[:, 1:3]), layout(f[:, 1:3] + 1), layout(f[1:] * 2), layout(f[::2, ::2] - 1))
print(layout(m[1:].T + 1), layout(m[:, 1:].T + 1), layout(f + m), layout(f + m[:, :1]), layout(f + m[0]))
print(layout(p + 1), layout(np.sqrt(p)), layout(p * p.copy()), layout(np.moveaxis(c, 0, -1) > 3))
print(layout(p.astype(np.float32)), layout(p.copy()), layout(p.copy("K")), layout(np.copy(p)), layout(np.array(p)))
print(layout(np.zeros_like(p)), layout(np.ones_like(p)), layout(p.copy("A")), layout(m.swapaxes(0, 1).copy("A")))
print(p.ravel("K"), p.flatten("A"), m.swapaxes(0, 1).ravel("A"), f[1:].ravel("K"), m[::-1].T.flatten("K"))
print(m.transpose(1, 0).reshape(2, 6, order="A"), p + 1)
print(layout(p.sum(2)), p.sum(2), p.max(axis=(0, 2)))

kept = [m, f]
print([layout(a + 1) for a in kept], np.isfortran(kept[1]), np.shares_memory(np.asfortranarray(kept[1]), kept[1]))
np.asarray(kept[0], order="C")[0, 0] = 99
print(m[0])

noise = np.random.default_rng(1).random((20, 30, 40)).transpose(2, 0, 1)
print(noise.sum(), noise.sum(0)[3, 4], noise.sum(2)[3, 4], noise.mean(axis=(1, 2))[0])
