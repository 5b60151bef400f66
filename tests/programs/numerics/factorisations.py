# np.linalg beyond the basics. The signs of eigenvectors and singular vectors are arbitrary, so they are not shown.
import numpy as np
from numpy import linalg as la

np.set_printoptions(precision=6, suppress=True)
m = np.array([[4.0, 1.0, 2.0], [1.0, 5.0, 3.0], [2.0, 3.0, 7.0]])
tall = np.array([[1.0, 2.0], [3.0, 4.0], [6.0, 7.0]])
print(la.det([[1, 2], [3, 4]]), la.det(np.ones((2, 2))), la.slogdet(-np.eye(3)))
print(la.solve(m + 1j * np.eye(3), tall), la.inv(np.stack([m, 2 * m]))[1], la.inv(m.astype(np.float32)).dtype)
q, r = la.qr(tall)
print(q, r)
w, v = la.eigh(m)
print(w, np.abs(v), np.allclose(m @ v, v * w))
u, s, vh = la.svd(tall)
print(s, np.allclose(u[:, :2] * s @ vh, tall), np.allclose(u.T @ u, np.eye(3)))
x, residuals, rank, _ = la.lstsq(tall, np.array([1.0, 2.0, 4.0]))
print(x, residuals, rank, la.pinv(tall), la.matrix_rank(np.ones((3, 3))))
print(np.array([la.norm(tall, 2), la.norm(tall, 1), la.norm(tall, "nuc"), la.norm(tall[0], 3), la.cond(m)]))
print(la.matrix_power(m, -2), la.norm(tall, axis=1, keepdims=True).shape)
for factorise in (la.inv, la.cholesky):
    try:
        factorise(np.ones((2, 2)))
    except la.LinAlgError as e:
        print(e)
