# Solving and factorising. The runtime works on one matrix at a time, in double precision.

from builtins import LinAlgError

import numpy as np
from _matrices import _for_each_matrix, _lend


# The result dtype for an input array. `_working_type` gives the dtype in which it is computed.
def _result_type(a):
    return _dtype(a) if _is_inexact(_dtype(a)) else float64


def _working_type(element):
    return float64 if _real_type(element) is element else complex128


def _stack(a):
    a = np.asarray(a)
    if a.ndim < 2:
        raise LinAlgError(f"{a.ndim}-dimensional array given. Array must be at least two-dimensional")
    return a


def _square_stack(a):
    a = _stack(a)
    _guard(a.shape[-1] == a.shape[-2], LinAlgError, "Last 2 dimensions of the array must be square")
    return a


# Runs a routine on each matrix. `outputs` has the trailing shape and the type of each result.
def _factorise(routine, inputs, *outputs):
    first, field = inputs[0], _working_type(_dtype(inputs[0]))
    results = _map(lambda output: _new_array((*first.shape[:-2], *output[0]), _working_type(output[1])), outputs)
    if first.size > 0:
        operands = _map(lambda a: a.astype(field, copy=False), inputs)
        _for_each_matrix(lambda *matrices: _lend(routine, matrices), *operands, *results)
    return _map(lambda result, output: result.astype(output[1], copy=False), results, outputs)


def _adjoint(a):
    a = np.swapaxes(a, -1, -2)
    return np.conjugate(a) if _holds_complex(a) else a


def solve(a, b):
    a, b = _square_stack(a), np.asarray(b)
    if b.ndim == 1:
        return np.ascontiguousarray(solve(a, b[:, None])[..., 0])
    b, element = _stack(b), np._promoted(_result_type(a), _result_type(b))
    mismatch = "solve: Input operand 1 has a mismatch in its core dimension 0 (size {} is different from {})"
    _guard(b.shape[-2] == a.shape[-1], ValueError, _paraphrase(mismatch), b.shape[-2], a.shape[-1])
    stack = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    inputs = _map(
        lambda x: np.broadcast_to(x.astype(_working_type(element), copy=False), (*stack, *x.shape[-2:])), (a, b)
    )
    return _factorise(_rt.matrix_solve, inputs, (b.shape[-2:], element))[0]


def inv(a):
    a = _square_stack(a)
    return solve(a, np.eye(a.shape[-1], dtype=_result_type(a)))


def _log_determinant(a):
    element = _working_type(_dtype(a))
    sign, logarithm = _factorise(_rt.matrix_log_determinant, (a,), ((1, 1), element), ((1, 1), float64))
    if a.shape[-1] == 0:
        sign.fill(1)
    return sign[..., 0, 0], logarithm[..., 0, 0]


def _narrowed(result, element):
    result = np.asarray(result).astype(element, copy=False)
    return result[()] if result.ndim == 0 else result


def slogdet(a):
    a = _square_stack(a)
    sign, logarithm = _log_determinant(a)
    return SlogdetResult((_narrowed(sign, _result_type(a)), _narrowed(logarithm, _real_type(_result_type(a)))))


def det(a):
    a = _square_stack(a)
    # NumPy also computes the determinant from its logarithm, which affects the last digits.
    sign, logarithm = _log_determinant(a)
    return _narrowed(sign * np.exp(logarithm), _result_type(a))


def cholesky(a, /, *, upper=False):
    a = _square_stack(a)
    (lower,) = _factorise(_rt.matrix_cholesky, (_adjoint(a) if upper else a,), (a.shape[-2:], _result_type(a)))
    return _adjoint(lower).copy() if upper else lower


def _full_stack(a, name: Literal):
    a = _stack(a)
    _guard(a.shape[-1] > 0 and a.shape[-2] > 0, UnsupportedError, f"{name} of an empty matrix is not supported")
    return a


@_attr.uses_lapack
def qr(a, mode: Literal = "reduced"):
    if not _is_constant(mode) or mode != "reduced" and mode != "complete" and mode != "r":
        raise UnsupportedError("the mode of qr must be a literal 'reduced', 'complete' or 'r'")
    a = _full_stack(a, "qr")
    (rows, columns), element = a.shape[-2:], _result_type(a)
    inner = rows if mode == "complete" else min(rows, columns)
    q, r = _factorise(_rt.matrix_qr, (a,), ((rows, inner), element), ((inner, columns), element))
    return r if mode == "r" else QRResult((q, r))


def _hermitian_eig(a, UPLO, has_vectors):
    a = _square_stack(a)
    _guard(UPLO.upper() in ("L", "U"), ValueError, "UPLO argument must be 'L' or 'U'")
    size, element, lower = a.shape[-1], _result_type(a), a if UPLO.upper() == "L" else _adjoint(a)
    outputs = ((1, size), _real_type(element)), (_repeated(2, size if has_vectors else 0), element)
    values, vectors = _factorise(_rt.matrix_eigh, (lower,), *outputs)
    return values[..., 0, :], vectors


@_attr.uses_lapack
def eigh(a, UPLO="L"):
    return EighResult(_hermitian_eig(a, UPLO, True))


@_attr.uses_lapack
def eigvalsh(a, UPLO="L"):
    return _hermitian_eig(a, UPLO, False)[0]


# The result's type is a union, since whether a real matrix has real eigenvalues is known only at run time.
def _eig(a, has_vectors):
    a = _square_stack(a)
    size, element = a.shape[-1], _result_type(a)
    _guard(np.isfinite(a).all(), LinAlgError, "Array must not contain infs or NaNs")
    outputs = ((1, size), complex128), (_repeated(2, size if has_vectors else 0), complex128)
    values, vectors = _factorise(_rt.matrix_eig, (a,), *outputs)
    if not _holds_complex(a):
        if not values.imag.any():
            return EigResult((values[..., 0, :].real.astype(element), vectors.real.astype(element)))
        _guard(not _is_numba(), ValueError, "eig() argument must not cause a domain change.")
    element = np._promoted(element, complex64)
    return EigResult((values[..., 0, :].astype(element), vectors.astype(element)))


@_attr.uses_lapack
def eig(a):
    return _eig(a, True)


@_attr.uses_lapack
def eigvals(a):
    return _eig(a, False).eigenvalues


@_attr.uses_lapack
def svd(a, full_matrices=True, compute_uv: Literal = True, hermitian=False):
    a = _full_stack(a, "svd")
    if hermitian:
        a = np.tril(_square_stack(a)) + _adjoint(np.tril(a, -1))
    (rows, columns), element = a.shape[-2:], _result_type(a)
    count = min(rows, columns)
    left, right = ((rows, rows), (columns, columns)) if full_matrices else ((rows, count), (count, columns))
    if not compute_uv:
        left = right = 0, 0
    u, s, vh = _factorise(_rt.matrix_svd, (a,), (left, element), ((1, count), _real_type(element)), (right, element))
    return SVDResult((u, s[..., 0, :], vh)) if compute_uv else s[..., 0, :]


@_attr.uses_lapack
def svdvals(x, /):
    return svd(x, compute_uv=False)


def _above(values, ratio):
    return values > ratio * values[..., :1]


def _rounding_ratio(a):
    return max(a.shape[-2], a.shape[-1]) * float(np.finfo(_real_type(_result_type(a))).eps)


# `1 / s` for the singular values above the cutoff, and 0 for the rest.
def _reciprocals(s, ratio):
    counts = _above(s, ratio)
    return (counts / np.where(counts, s, 1)).astype(_dtype(s), copy=False)


@_attr.uses_lapack
def pinv(a, rcond=1e-15, hermitian=False):
    u, s, vh = svd(a, False, True, hermitian)
    return _adjoint(vh) @ (_reciprocals(s, 1e-15 if rcond is None else rcond)[..., None] * _adjoint(u))


@_attr.uses_lapack
def matrix_rank(A, tol=None, hermitian=False):
    a = np.asarray(A)
    if a.ndim < 2:
        return int(np.any(a != 0))
    s = svd(a, False, False, hermitian)
    return np.sum(_above(s, _rounding_ratio(a)) if tol is None else s > np.asarray(tol)[..., None], axis=-1)


@_attr.uses_lapack
def lstsq(a, b, rcond=None):
    a, b = _stack(a), np.asarray(b)
    if b.ndim == 1:
        x, residuals, rank, s = lstsq(a, b[:, None], rcond)
        return x.ravel(), residuals, rank, s
    if a.ndim != 2 or b.ndim != 2:
        raise LinAlgError("Array must be two-dimensional")
    _guard(len(a) == len(b), LinAlgError, "Incompatible dimensions")
    element = np._promoted(_result_type(a), _result_type(b))
    a, real = a.astype(_working_type(element), copy=False), _real_type(element)
    ratio = _rounding_ratio(a) if rcond is None else 2.0**-53 if rcond < 0 else float(rcond)
    u, s, vh = svd(a, False)
    x, rank = _adjoint(vh) @ (_reciprocals(s, ratio)[:, None] * (_adjoint(u) @ b)), np.count_nonzero(_above(s, ratio))
    residuals = np.sum(np.absolute(b - a @ x) ** 2, axis=0)
    residuals = residuals if rank == a.shape[1] < len(a) else residuals[:0]
    return x.astype(element), residuals.astype(real), _cast(rank, int32), s.astype(real)


def matrix_power(a, n):
    a, n = _square_stack(a), _index(n)
    if n < 0 and not _is_inexact(_dtype(a)):
        raise UnsupportedError("a negative power of an integer matrix is not supported; use astype(float) first")
    if n == 0:
        return np._laid_like(np.broadcast_to(np.eye(a.shape[-1], dtype=_dtype(a)), a.shape).copy(), a)
    square, n = (inv(a) if n < 0 else a).astype(_dtype(a), "C"), abs(n)
    while n & 1 == 0:
        square, n = square @ square, n >> 1
    power = square
    while n > 1:
        square, n = square @ square, n >> 1
        if n & 1:
            power = power @ square
    return power


def multi_dot(arrays):
    _guard(len(arrays) > 1, ValueError, "Expecting at least two arrays.")
    product = np.dot(arrays[0], arrays[1])
    for factor in arrays[2:]:
        product = np.dot(product, factor)
    return product
