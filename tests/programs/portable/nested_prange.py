# Nests of prange loops, whose inner iterations get their own threads only where that changes nothing.
import numpy as np
from numba import prange


def stencil(a, out):
    for i in prange(1, a.shape[0] - 1):
        weight = i + 1
        for j in prange(1, a.shape[1] - 1):
            out[i, j] = weight * a[i + 1, j] - a[i, j + 1] + a[i, j - 1]


def along_rows(a, out):
    for i in prange(a.shape[0]):
        for j in prange(1, a.shape[1]):
            out[i, j] = a[i, j - 1] + 1


def triangle(out):
    for i in prange(len(out)):
        for j in prange(i):
            out[i, j] += j


def with_edge(out):
    for i in prange(len(out)):
        out[i, 0] += 1
        for j in prange(1, out.shape[1]):
            out[i, j] += out[i, 0]


def cube(out, count):
    for i in prange(out.shape[0]):
        for j in prange(out.shape[1]):
            for k in prange(count):
                out[i, j, k] += 100 * i + 10 * j + k


def digest(a):
    return (a.ravel() * (np.arange(a.size) % 13 + 1)).sum()


a = np.arange(35 * 70).reshape(35, 70) ** 2 % 17
out = np.zeros_like(a)
stencil(a, out)
print(digest(out))
along_rows(a, out)
print(digest(out))
# Now each column depends on the one before, and then each row too.
along_rows(out, out)
print(digest(out))
stencil(out, out)
print(digest(out % 1000))
triangle(a)
with_edge(a)
print(digest(a))
box = np.zeros((3, 4, 5), int)
for count in (-1, 0, 1, 5):
    cube(box, count)
    print(digest(box))
try:
    cube(box, 6)
except IndexError:
    print("IndexError")
