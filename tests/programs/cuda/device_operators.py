# Operators, ufuncs and reductions leave their results on the device, and give the host's answers.
import numpy as np
from numba import cuda

a = np.arange(12.0).reshape(3, 4) / 7
b = np.array([2, -1, 5, 3])
x, y = cuda.to_device(a), cuda.to_device(b)


def check(found, expected):
    is_same = found.dtype == expected.dtype and np.array_equal(found.copy_to_host(), expected)
    print(cuda.is_cuda_array(found), is_same)


check(2 * x + y, 2 * a + b)
check(1 - x**2 / y, 1 - a**2 / b)
check(-y % 3 << 1, -b % 3 << 1)
check((x > 1) | (y == 2), (a > 1) | (b == 2))
check(np.sqrt(abs(x - 1)), np.sqrt(abs(a - 1)))
check(np.where(x < 1, x, y), np.where(a < 1, a, b))
check(x[1:, ::2] * x[:2, 1::2], a[1:, ::2] * a[:2, 1::2])
check(x[:0] + 1, a[:0] + 1)
check(x.astype(np.float32), a.astype(np.float32))
check(x.round(2).conj(), a.round(2))
check(x.sum(axis=1), a.sum(axis=1))
check(np.max(x, 0), np.max(a, 0))
check(x.mean(axis=0, keepdims=True), a.mean(axis=0, keepdims=True))
check(np.sort(y), np.sort(b))
check(y.cumsum(), b.cumsum())
check(np.add.outer(y, y) @ y, np.add.outer(b, b) @ b)
check(np.histogram(x, 3)[0], np.histogram(a, 3)[0])
print(x.sum() == a.sum(), y.argmin(), (y > 4).any())

# An update changes the array's own memory, which a view shares.
row = x[1]
x += y
x *= a
np.negative(row, out=row)
expected = (a + b) * a
expected[1] *= -1
check(x, expected)

# With a host array among the operands, the work is the host's.
print(isinstance(b + y, np.ndarray), isinstance(y + b, np.ndarray), np.allclose(y, b))
try:
    x + x.T
except ValueError:
    print("ValueError")
try:
    bool(y > 0)
except ValueError:
    print("ValueError")
