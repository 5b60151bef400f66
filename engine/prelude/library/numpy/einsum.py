# Einstein sums. Each operand becomes a view with an axis for every label, and one loop adds up their products.


@_attr.may_view
def einsum(subscripts: Literal, *operands, out=None, dtype: Literal = None, optimize=False):
    arrays = _map(asarray, operands)
    inputs, output, count = _einsum_labels(subscripts, arrays)
    views = _map(_along_labels, arrays, inputs, _repeated(len(arrays), _indices(count)))
    if len(views) == 1 and len(output) == count and dtype is None:
        return _deliver(_permuted(views[0], output)[()], out)
    element = _fold(lambda all, a: _promoted(all, _dtype(a)), arrays, bool_) if dtype is None else _element_type(dtype)
    lengths = _broadcast(views)
    # Accumulate in double precision, since a single `float32` total would stop growing. Along the last axis NumPy keeps
    # several totals, which is about as accurate.
    sums_rows = len(inputs[0]) > 0 and inputs[0][-1] not in output
    wide = _promoted(element, float64) if _is_inexact(element) and sums_rows else element
    totals = empty(_map(lambda label: lengths[label], output), wide)
    _add_products(totals._view(lengths, _along_labels(totals, output, _indices(count)).strides), views)
    totals = totals.astype(element, copy=False)
    if len(output) == count:
        totals = _laid_like_all(totals, _map(lambda view: _permuted(view, output), views))
    return _deliver(totals[()] if totals.ndim == 0 else totals, out)


# A view with one axis per label. A label that the array lacks gets length one, and a repeated label selects the
# diagonal.
def _along_labels(a, labels, all_labels):
    axes = _map(lambda label: _labelled_axis(a.shape, a.strides, labels, label), all_labels)
    return a._view(_map(lambda axis: axis[0], axes), _map(lambda axis: axis[1], axes))


def _labelled_axis(lengths, strides, labels, label):
    if len(labels) == 0:
        return 1, 0
    length, stride = _labelled_axis(lengths[1:], strides[1:], labels[1:], label)
    if labels[0] != label:
        return length, stride
    message = "dimensions in operand for collapsing index don't match ({} != {})"
    _guard(label not in labels[1:] or length == lengths[0], ValueError, _paraphrase(message), lengths[0], length)
    return lengths[0], stride + strides[0]


def _add_products(totals, factors):
    element = _dtype(totals)
    if len(factors) > 3:
        _add_products(totals, (multiply(factors[0], factors[1], dtype=element), *factors[2:]))
    else:
        kernel = (add._kernel, _add_product, _add_triple_product)[len(factors) - 1]
        _elementwise(kernel, element, (totals, *factors), totals)


def _add_product(total, x, y):
    return add._kernel(total, multiply._kernel(x, y))


def _add_triple_product(total, x, y, z):
    return _add_product(total, multiply._kernel(x, y), z)
