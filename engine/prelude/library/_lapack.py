# The routines of LAPACK that `numba.np.linalg` offers.


# `gesv`, for arrays in Fortran order. It overwrites `a` with its factors and `b`
# with the solution, and returns 0, or else the number of the first zero pivot.
def xgesv(kind, n, nrhs, a, lda, ipiv, b, ldb):
    factors, right = _columns(a, n, n, lda), _columns(b, n, nrhs, ldb)
    pivots = _columns(ipiv, n, 1, n)
    for k in range(n):
        pivot = k
        for i in range(k + 1, n):
            if _size(factors[i, k]) > _size(factors[pivot, k]):
                pivot = i
        pivots[k, 0] = pivot + 1
        if factors[pivot, k] == 0:
            return k + 1
        for j in range(n):
            factors[k, j], factors[pivot, j] = factors[pivot, j], factors[k, j]
        for i in range(k + 1, n):
            factors[i, k] /= factors[k, k]
        for j in range(k + 1, n):
            for i in range(k + 1, n):
                factors[i, j] -= factors[i, k] * factors[k, j]
    for j in range(nrhs):
        for k in range(n):
            right[k, j], right[pivots[k, 0] - 1, j] = right[pivots[k, 0] - 1, j], right[k, j]
        for k in range(n):
            for i in range(k + 1, n):
                right[i, j] -= factors[i, k] * right[k, j]
        for k in range(n - 1, -1, -1):
            right[k, j] /= factors[k, k]
            for i in range(k):
                right[i, j] -= factors[i, k] * right[k, j]
    return 0


def _size(x):
    return abs(x.real) + abs(x.imag)


def _columns(pointer, rows, columns, leading):
    a = pointer._array
    fits = rows <= leading and (columns == 0 or leading * (columns - 1) + rows <= a.size)
    _guard(fits and (a._is_dense() or a.T._is_dense()), ValueError, "this array does not hold such a matrix")
    return a._view((_index(rows), _index(columns)), (a.itemsize, _index(leading) * a.itemsize), "P")
