"""Checks factorisations of difficult matrices. Factors are not unique, so the tests compare residuals."""

import functools

import numpy as np
import pytest

from runners import define, in_jitpad


@functools.cache
def native(call):
    return in_jitpad("native", define(f"import numpy as np\ndef f(a):\n    return np.linalg.{call}\n"))


def matrices(dtype, square=False):
    """Yields matrices of various ranks, at tiny, huge and graded scales."""
    rng, reach = np.random.default_rng(5), 100 if np.finfo(dtype).bits == 64 else 12

    def normal(*shape):
        return rng.normal(size=shape) + (1j * rng.normal(size=shape) if np.dtype(dtype).kind == "c" else 0)

    for rows, columns in [(1, 1), (2, 2), (5, 5), (40, 40)] + [(7, 3), (3, 7), (50, 20)] * (not square):
        for rank in {0, 1, min(rows, columns) // 2, min(rows, columns)}:
            a = normal(rows, rank) @ normal(rank, columns)
            yield from (
                (a * scale).astype(dtype) for scale in (1, 10.0**-reach, 10.0**reach, np.logspace(0, -5, columns))
            )
        yield np.ones((rows, columns), dtype)
        yield np.eye(rows, columns, 1, dtype)


def assert_small(residual, *factors):
    bound = 100 * max(residual.shape) * np.finfo(residual.dtype).eps * np.prod([float(abs(it).max()) for it in factors])
    assert abs(residual).max() <= bound


def assert_orthonormal(q):
    assert_small(q.conj().T @ q - np.eye(q.shape[1], dtype=q.dtype))


pytestmark = pytest.mark.parametrize("dtype", ["float64", "complex128", "float32"])


def test_svd_and_rank(dtype):
    for a in matrices(dtype):
        u, s, vh = native("svd(a, False)[:]")(a)
        assert_small(u * s @ vh - a, a)
        assert_orthonormal(u)
        assert_orthonormal(vh.conj().T)
        assert_small(s - np.linalg.svd(a, compute_uv=False), a)
    assert native("matrix_rank(a)")(np.ones((5, 5), dtype)) == 1


def test_qr(dtype):
    for a in matrices(dtype):
        q, r = native("qr(a)[:]")(a)
        assert_small(q @ r - a, a)
        assert_orthonormal(q)
        assert (r == np.triu(r)).all()


def test_eigenvectors(dtype):
    for a in matrices(dtype, square=True):
        values, vectors = native("eig(a.astype(np.complex128))[:]")(a)
        assert_small(a @ vectors - vectors * values, a)
        assert_small(np.linalg.norm(vectors, axis=0) - 1)
        hermitian = a + a.conj().T
        values, vectors = native("eigh(a)[:]")(hermitian)
        assert_small(hermitian @ vectors - vectors * values, hermitian)
        assert_orthonormal(vectors)


def test_solutions(dtype):
    for a in matrices(dtype, square=True):
        if np.linalg.matrix_rank(a) == len(a):
            x = native("solve(a, a[::-1].copy())")(a)
            assert_small(a @ x - a[::-1], a, x)
            inverse = native("inv(a)")(a)
            assert_small(a @ inverse - np.eye(len(a), dtype=dtype), a, inverse)
        positive = a @ a.conj().T + np.eye(len(a), dtype=dtype) * (abs(a).max() ** 2 or 1)
        lower = native("cholesky(a)")(positive)
        assert_small(lower @ lower.conj().T - positive, positive)


def test_pseudoinverse(dtype):
    for a in matrices(dtype):
        inverse = native("pinv(a)")(a)
        assert_small(a @ inverse @ a - a, a, inverse * a.size, a)
