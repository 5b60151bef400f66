# Vector and matrix products. The runtime multiplies float matrices, and plain loops do the rest.

import _grid_routines
from _matrices import _for_each_matrix, _lend


def _factors(a, b):
    a, b = asarray(a), asarray(b)
    _map(lambda factor: _refuse_records(factor, "multiplying"), (a, b))
    if _holds_halves(a) or _holds_halves(b):
        raise UnsupportedError("a matrix product of float16 is not supported; use astype(np.float32)")
    element = _promoted(_dtype(a), _dtype(b))
    return a.astype(element, copy=False), b.astype(element, copy=False)


def _multiply_add(total, x, y):
    if _is_complex(total):
        return total + _cast(x, _type_of(total)) * _cast(y, _type_of(total))
    x, y = _cast(x, _type_of(total)), _cast(y, _type_of(total))
    return _op("add", total, _op("mul", x, y)) if not isinstance(total, bool) else _op("or", total, _op("and", x, y))


def _dot_vectors(x, y):
    element = _dtype(x)
    if isinstance(_zeroed(element), floating) and not _on_device() and len(x) >= 8:
        return _cast(_lend(_rt.dot_vectors, (x, y)), element)
    if _holds_complex(x) and not _on_device() and len(x) >= 256:
        product = _new_array((1, 1), element)
        _lend(_rt.multiply_matrices, (x, y[:, None], product))
        return product[0, 0]
    # Accumulate in the widest type, to reduce rounding error.
    wide = complex if _holds_complex(x) else float if _is_inexact(element) else bool if element is bool_ else int
    total = _cast(0, wide)
    for i in range(len(x)):
        total = _multiply_add(total, x[i], y[i])
    return _cast(total, element)


def _multiply_matrices(a, b, product):
    if _is_inexact(_dtype(a)):
        _lend(_rt.multiply_matrices, (a, b, product))
    elif product.shape[1] >= 16 and not _on_device():
        # Integer sums do not depend on their order, so add whole rows.
        totals = broadcast_to(product[:, None], (*a.shape, product.shape[1]))
        _add_products(product._view(totals.shape, totals.strides), (a[:, :, None], b))
    else:
        for i in range(product.shape[0]):
            for j in range(product.shape[1]):
                product[i, j] = _dot_vectors(a[i], b[:, j])


def _multiply_stacks(a, b):
    is_launched = _is_staged() and _dtype(a) is not bool_
    # A sum shares the work on each result between threads, where the product's kernel would use one.
    if is_launched and b.ndim == 1:
        return _reduce_with(add, multiply._apply((a, b), None), a.ndim - 1, _dtype(a), False, None)
    if a.ndim == 1 and b.ndim == 1:
        return _dot_vectors(a, b)
    if a.ndim == 1:
        return _multiply_stacks(a[None], b)[..., 0, :]
    if b.ndim == 1:
        return _dense(_multiply_stacks(a, b[:, None])[..., 0])
    if a.ndim > 2 and b.ndim == 2 and a._is_dense():
        # One large product is much faster than many small ones.
        rows = _multiply_stacks(_dense(a).reshape(_product(a.shape[:-1]), a.shape[-1]), b)
        return rows.reshape((*a.shape[:-1], b.shape[-1]))
    stack = broadcast_shapes(a.shape[:-2], b.shape[:-2])
    if len(stack) > 0:
        a, b = broadcast_to(a, (*stack, *a.shape[-2:])), broadcast_to(b, (*stack, *b.shape[-2:]))
    if is_launched:
        return _grid_routines.multiply_stacks(a, b)
    product = _new_array((*stack, a.shape[-2], b.shape[-1]), _dtype(a))
    _for_each_matrix(_multiply_matrices, a, b, product)
    return product


@_attr.keeps_device_arrays
def matmul(x1, x2, /, out=None):
    a, b = _factors(x1, x2)
    if a.ndim == 0 or b.ndim == 0:
        raise ValueError(
            _paraphrase("matmul: Input operand does not have enough dimensions; multiply by a scalar with *")
        )
    inner = b.shape[0 if b.ndim == 1 else -2]
    _guard(
        a.shape[-1] == inner,
        ValueError,
        "matmul: Input operand 1 has a mismatch in its core dimension 0, "
        "with gufunc signature (n?,k),(k,m?)->(n?,m?) (size {} is different from {})",
        inner,
        a.shape[-1],
    )
    product = _multiply_stacks(a, b)
    if out is not None and not can_cast(_dtype(a), _dtype(out), "same_kind"):
        raise TypeError(
            _paraphrase(
                f"Cannot cast ufunc 'matmul' output from {a.dtype!r} to {out.dtype!r} with casting rule 'same_kind'"
            )
        )
    return _deliver(product, out)


@_attr.keeps_device_arrays
def dot(a, b, out=None):
    a, b = _factors(a, b)
    if out is not None and _dtype(out) is not _dtype(a):
        raise ValueError("output array is not acceptable (must have the right datatype)")
    if a.ndim == 0 or b.ndim == 0:
        return _deliver(a * b, out)
    axis = 0 if b.ndim == 1 else b.ndim - 2
    if a.shape[-1] != b.shape[axis]:
        _raise_misaligned(a.shape, b.shape, axis)
    return _deliver(_multiply_stacks(a, b) if b.ndim <= 2 else tensordot(a, moveaxis(b, -2, 0), 1), out)


def _raise_misaligned(left, right, axis):
    shapes = f"shapes {left} and {right}".replace(", ", ",")
    raise ValueError(f"{shapes} not aligned: {left[-1]} (dim {len(left) - 1}) != {right[axis]} (dim {axis})")


def vdot(a, b, /):
    return dot(conjugate(ravel(a)) if iscomplexobj(a) else ravel(a), ravel(b))


def inner(a, b, /):
    b = asarray(b)
    return dot(a, swapaxes(b, -1, -2) if b.ndim > 1 else b)


@_attr.keeps_device_arrays
def outer(a, b, out=None):
    return multiply(ravel(a)[:, None], ravel(b), out=out)


def tensordot(a, b, axes: Literal = 2):
    a, b = _factors(a, b)
    if isinstance(axes, tuple):
        return _contract(a, b, _as_axes(axes[0], a.ndim), _as_axes(axes[1], b.ndim))
    if not _is_integer(axes) or not _is_constant(axes):
        raise UnsupportedError("the axes of tensordot must be a literal count, or a tuple of ints or tuples")
    rows, shared, columns = a.shape[: a.ndim - axes], b.shape[:axes], b.shape[axes:]
    _guard(a.shape[a.ndim - axes :] == shared, ValueError, "shape-mismatch for sum")
    left, right = reshape(a, (_product(rows), _product(shared))), reshape(b, (_product(shared), _product(columns)))
    return reshape(_multiply_stacks(left, right), (*rows, *columns))


def _as_axes(axes, ndim: Literal):
    return _as_any_tuple(axes, ndim) if isinstance(axes, list) else _as_shape(axes)


def _contract(a, b, own, other):
    if len(own) != len(other):
        raise ValueError("shape-mismatch for sum")
    last = _map(lambda i: i - len(own), _indices(len(own)))
    return tensordot(moveaxis(a, own, last), moveaxis(b, other, _indices(len(own))), len(own))


def kron(a, b):
    a, b = _factors(a, b)
    ndim = a.ndim if a.ndim > b.ndim else b.ndim
    a, b = _with_ndim(a, ndim), _with_ndim(b, ndim)
    outside = _fold(lambda shape, length: (*shape, length, 1), a.shape, ())
    inside = _fold(lambda shape, length: (*shape, 1, length), b.shape, ())
    return reshape(reshape(a, outside) * reshape(b, inside), _map(lambda m, n: m * n, a.shape, b.shape))


def vecdot(x1, x2, /, *, axis=-1):
    a, b = _factors(moveaxis(x1, axis, -1), moveaxis(x2, axis, -1))
    message = "vecdot: Input operand 1 has a mismatch in its core dimension 0 (size {} is different from {})"
    _guard(a.shape[-1] == b.shape[-1], ValueError, _paraphrase(message), b.shape[-1], a.shape[-1])
    return einsum("...i,...i->...", conjugate(a) if _holds_complex(a) else a, b)
