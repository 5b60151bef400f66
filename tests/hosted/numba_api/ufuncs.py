# NumPy does the methods, keywords and casting of ufuncs, and other libraries' arrays can take over.
import warnings

import numpy as np
import pandas as pd
from numba import float64, guvectorize, njit, vectorize


@vectorize(["int64(int64, int64)", "float64(float64, float64)"], identity=0)
def add(a, b):
    "Adds."
    return a + b


@vectorize
def halve(x):
    return x / 2


@vectorize([(float64,)])
def checked(x):
    if x < 0:
        raise ValueError("negative")
    return 1 / x


@guvectorize(["void(float64[:, :], float64[:], float64[:])"], "(m,n),(n)->(m)")
def times(a, x, out):
    for i in range(len(a)):
        out[i] = (a[i] * x).sum()


@guvectorize("(n),()->(n)")
def shifted(a, by, out):
    for i in range(len(a)):
        out[i] = a[i] + by


@guvectorize(["void(float64[:], float64[:])"], "(n)->()", writable_args=("a",))
def take_first(a, out):
    out[0] = a[0]
    a[0] = 0


table = np.arange(6).reshape(2, 3)
print(add.nin, add.nout, add.nargs, add.types, add.identity, add.__name__, isinstance(add.ufunc, np.ufunc))
print(
    add.reduce(table, axis=None), add.reduce(table, 1, keepdims=True), add.reduce(np.zeros(0)), add.outer([1, 2], [3])
)
print(add.accumulate(table, 1), add.reduceat(np.arange(6), [0, 4]))
counts = np.zeros(3)
add.at(counts, [0, 0, 2], 1.5)
print(counts, add(table, 1, out=np.zeros((2, 3))), add(1, 2, dtype=float))
long = np.arange(300_000)
print(add.reduce(long), add.accumulate(long)[-1], add(long[:-1], 1, out=long[1:]).sum())
print(halve.types, halve(np.arange(3, dtype=np.float32)).dtype, halve(np.arange(3.0)), halve(3), halve.types)
frame = pd.DataFrame({"a": [1, 2], "b": [3.0, 4.0]}, index=["x", "y"])
print(add(frame, frame).to_dict(), halve(pd.Series([1j], name="z")).to_dict())
print(add(np.ma.array([1, 2], mask=[True, False]), 1))
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    print(checked(np.array([0.0, 2.0])), [str(it.message) for it in caught])
for bad in (lambda: checked(np.arange(-1.0, 9000)), lambda: add("a", 1), lambda: times(table, np.ones(2))):
    try:
        bad()
    except (TypeError, ValueError) as error:
        print(isinstance(error, ValueError))
print(times.signature, times(table, np.ones((2, 3))), times(table.T, np.ones(3), axes=[(1, 0), 0, 0]))
print(shifted(table, 2, np.empty_like(table)), shifted(table, 0.5, out=np.empty((2, 3))))
doubled = guvectorize("()->()")(lambda x, out: out.fill(2 * x))
print([doubled(it, np.zeros_like(it)) for it in (np.ones(1), np.ones(1) * 1j, np.arange(2))])
singles = np.ones((2, 2), np.float32)
print(take_first(singles), singles.tolist(), take_first(table * 1.0, axis=0))


@njit
def inside(a):
    out = np.empty_like(a)
    shifted(a, 1, out)
    return add(out, a)


print(inside(table))
