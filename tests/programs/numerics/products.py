# Products by type, layout and rank.
import numpy as np

a = np.arange(30.0).reshape(5, 6)
print(a @ a.T, (a.astype(np.float32)[::-1] @ a.T.astype(np.float32))[0], ((a + 1j) @ a.T)[1, :2])
print(np.dot(np.array([100, 100], np.int8), np.array([2, 1], np.int8)), (a > 20) @ (a.T < 3)[:, 0])
b = np.arange(12).reshape(2, 3, 2)
print(np.dot(b[0].T, b).shape, np.inner(b[0], b[1]), np.tensordot(b, b, ((0, 1), (0, 1))))
print(np.kron(np.eye(2), b[0])[-1], np.vdot([1j, 2], [1j, 3]), np.zeros((5, 0)) @ np.zeros((0, 5))[:, 0])
for product in (np.dot, np.matmul):
    try:
        product(a, a)
    except ValueError as e:
        print(e)
