# NaT sorts last, and mixed units meet in the finer.
import numpy as np


def show(a):
    print(a.dtype, a.view(np.int64))


def run(a, b):
    show(np.sort(a))
    print(np.argsort(a), a.argsort(), a.argmin(), a.argmax(), np.argmax(b), np.argmin(b))
    show(np.unique(a))
    show(np.concatenate((a, b)))
    show(np.concatenate([a, a]))
    print(np.searchsorted(np.sort(a), b), np.searchsorted(np.sort(a), b[0], "right"), np.sort(a).searchsorted(a))
    show(np.where(a > a[0], a, b[0]))
    c = a.copy()
    c.sort()
    show(c)
    show(np.sort(a[:4].reshape(2, 2), 0))


a = np.array([5, -(2**63), 3, 5, -7]).view("M8[D]")
b = np.array([100, 72]).view("M8[h]")
run(a, b)
run(a.view("m8[s]"), b.view("m8[ms]"))
d = np.array([1, 5, 2, 9]).view("m8[s]")
show(d.cumsum())
print(d.mean(), np.median(d), +d[0])
