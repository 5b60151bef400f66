import numpy as np
from numba import guvectorize


@guvectorize(["void(int64[:], int64, int64[:])", "void(float64[:], float64, float64[:])"], "(n),()->(n)")
def running(a, start, out):
    for i in range(len(a)):
        start += a[i]
        out[i] = start


@guvectorize(["void(float64[:], float64[:], float64[:])"], "(n)->(),()")
def extremes(a, low, high):
    low[0] = a.min()
    high[0] = a.max()


table = np.arange(6).reshape(2, 3)
print(running(table, 10))
print(running(table.T, np.array([0.5, 1.5, 2.5])))
out = np.zeros((2, 3), np.int64)
running(table, np.array([1, 2]), out)
print(out)
print(extremes(table))
print(running(np.zeros((0, 3)), 1.0).shape)
try:
    running(table, np.arange(3))
except ValueError:
    print("ValueError")
