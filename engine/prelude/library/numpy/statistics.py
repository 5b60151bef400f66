# Averages, order statistics, histograms, and the reductions that skip nan.


def average(a, axis: Literal = None, weights=None, *, keepdims: Literal = False):
    a = asarray(a)
    if weights is None:
        return mean(a, axis, keepdims=keepdims)
    w = asarray(weights)
    if w.ndim != a.ndim:
        if axis is None:
            raise TypeError("Axis must be specified when shapes of a and weights differ.")
        message = "Shape of weights must be consistent with shape of a along specified axis."
        _guard(w.shape == (a.shape[axis],), ValueError, message)
        w = w.reshape(_masked(a.shape, ~_axis_set(axis, a.ndim), 1))
    else:
        _guard(w.shape == a.shape, TypeError, "Axis must be specified when shapes of a and weights differ.")
    element = _promoted(_as_quotients(_dtype(a), ()), _dtype(w))
    total = w.sum(axis, element, keepdims=keepdims)
    _guard(_every(total != 0), ZeroDivisionError, "Weights sum to zero, can't be normalized")
    return multiply(a, w, dtype=element).sum(axis, keepdims=keepdims) / total


# The positions to partition a lane at: those on both sides of each quantile, and the last, where any nan ends up.
def _ranks_around(fractions, length):
    ranks, at = full(2 * fractions.size + 1, length - 1, int64), 0
    for exact in multiply(atleast_1d(fractions), length - 1).flat:
        ranks[at], ranks[at + 1], at = int(exact), min(int(exact) + 1, length - 1), at + 2
    return ranks


# Applies `measure` to each lane along the axes, after partitioning the lane around the quantiles `fractions`. The
# result has dtype `element`, with the axes of `fractions` first.
def _of_sorted_lanes(measure, fractions, element, a, axis: Literal, keepdims: Literal, skips_nan: Literal):
    if _holds_complex(a):
        raise UnsupportedError("order statistics of complex numbers are not supported")
    axes, count, shape = _axis_set(axis, a.ndim), _count_axes(axis, a.ndim), fractions.shape
    kept = _without(a.shape, axes, count)
    order = (*_without(_indices(a.ndim), axes, count), *_without(_indices(a.ndim), ~axes, a.ndim - count))
    lanes = _permuted(a, order).reshape(_product(kept), _reduced_size(a, axis))
    lanes = _arranged(lanes, -1, None if skips_nan else _ranks_around(fractions, lanes.shape[1]))
    results = empty((*shape, len(lanes)), element)
    for i in range(len(lanes)):
        lane = lanes[i]
        valid = _bisect(lane, nan, False)
        results[..., i] = nan if valid == 0 or valid < len(lane) and not skips_nan else measure(lane[:valid])
    results = results.reshape((*shape, *(_masked(a.shape, axes, 1) if keepdims else kept)))
    return results[()] if results.ndim == 0 else results


# Along a short axis, NumPy's `nanmedian` adds the middle element to itself, which may overflow.
def _middle_pair(lane):
    return array((lane[(len(lane) - 1) // 2], lane[len(lane) // 2])).mean()


def _middle(lane):
    return lane[(len(lane) - 1) // 2 : len(lane) // 2 + 1].mean()


def median(a, axis: Literal = None, *, keepdims: Literal = False):
    a = asarray(a)
    return _of_sorted_lanes(_middle, asarray(0.5), _mean_type(a, None), a, axis, keepdims, False)


@_attr.warns_of_nan
def nanmedian(a, axis: Literal = None, *, keepdims: Literal = False):
    a = asarray(a)
    middle = _middle_pair if axis is not None and a.ndim > 1 and _reduced_size(a, axis) < 600 else _middle
    return _of_sorted_lanes(middle, asarray(0.5), _mean_type(a, None), a, axis, keepdims, True)


def _interpolated(lane, fractions, element):
    exact = multiply(fractions, len(lane) - 1)
    below = floor(exact).astype(int64)
    low, high, weight = lane[below], lane[minimum(below + 1, len(lane) - 1)], exact - below
    gap = subtract(high, low)
    # Interpolating from the nearer end keeps both ends exact.
    return where(weight >= 0.5, high - gap * (1 - weight).astype(element), low + gap * weight.astype(element))


def _quantiles(a, q, whole: Literal, axis: Literal, method: Literal, keepdims: Literal, skips_nan: Literal):
    if method != "linear":
        raise UnsupportedError(f"the method '{method}' is not supported, only 'linear'")
    a, fractions = asarray(_not_complex(a)), asarray(divide(q, whole))
    message = "Percentiles must be in the range [0, 100]" if whole == 100 else "Quantiles must be in the range [0, 1]"
    _guard(_every((fractions >= 0) & (fractions <= 1)), ValueError, message)
    if _dtype(a) is bool_:
        raise UnsupportedError("quantiles of bools are not supported; convert them first")
    if skips_nan and fractions.ndim > 0 and not _is_numba():
        _guard(a.size > 0, UnsupportedError, "several quantiles of an empty array are not supported")
    _guard(skips_nan or _reduced_size(a, axis) > 0, IndexError, _paraphrase("a quantile of no elements does not exist"))
    element = float64 if _is_numba() else _as_quotients(_common_dtype((a, _as_operand(q))), ())

    def measure(lane):
        return _interpolated(lane, atleast_1d(fractions), element).reshape(fractions.shape)

    return _of_sorted_lanes(measure, fractions, element, a, axis, keepdims, skips_nan)


def quantile(a, q, axis: Literal = None, *, method: Literal = "linear", keepdims: Literal = False):
    return _quantiles(a, q, 1, axis, method, keepdims, False)


def percentile(a, q, axis: Literal = None, *, method: Literal = "linear", keepdims: Literal = False):
    return _quantiles(a, q, 100, axis, method, keepdims, False)


@_attr.warns_of_nan
def nanquantile(a, q, axis: Literal = None, *, method: Literal = "linear", keepdims: Literal = False):
    return _quantiles(a, q, 1, axis, method, keepdims, True)


@_attr.warns_of_nan
def nanpercentile(a, q, axis: Literal = None, *, method: Literal = "linear", keepdims: Literal = False):
    return _quantiles(a, q, 100, axis, method, keepdims, True)


def cov(m, y=None, rowvar=True, bias=False, ddof=None):
    rows = _variables(m, rowvar) if y is None else concatenate((_variables(m, rowvar), _variables(y, rowvar)))
    is_single = y is None and ndim(m) < 2
    _guard(is_single or len(rows) != 1, UnsupportedError, "give np.cov a single variable as a 1-d array")
    rows = rows - rows.mean(1, keepdims=True)
    products = rows @ rows.conj().T
    products *= divide(1.0, max(rows.shape[1] - ((0 if bias else 1) if ddof is None else ddof), 0))
    return products[0, 0, ...] if is_single else products


def _variables(values, rowvar):
    a = asarray(values)
    _guard(a.ndim <= 2, ValueError, "m has more than 2 dimensions")
    rows = atleast_2d(a).astype(_promoted(_dtype(a), float64), copy=False)
    return rows if rowvar or a.ndim < 2 else rows.T


def corrcoef(x, y=None, rowvar=True):
    c = cov(x, y, rowvar)
    if c.ndim == 0:
        return c / c
    spreads = sqrt(diag(c).real)
    return clip(c / spreads[:, None] / spreads, -1, 1)


@_attr.keeps_device_arrays
def bincount(x, /, weights=None, minlength=0):
    if weights is not None and not _is_numba():
        _guard(
            size(x) > 0,
            UnsupportedError,
            "NumPy counts no elements in integers even with weights, which is not supported",
        )
    return _counts(x, weights, minlength)


def _counts(x, weights, minlength):
    x = _as_integers_array(x)
    if x.ndim != 1:
        raise ValueError("object too deep for desired array")
    _guard(minlength >= 0, ValueError, "'minlength' must not be negative")
    _guard(x.min(initial=0) >= 0, ValueError, "'list' argument must have no negative elements")
    weights = None if weights is None else _not_complex(weights)
    counts = zeros(max(int(x.max(initial=-1)) + 1, minlength), int64 if weights is None else float64)
    _guard(weights is None or len(weights) == len(x), ValueError, "The weights and list don't have the same length.")
    if weights is None and _is_staged():
        _grid_routines.count_values(x, None, counts)
    else:
        for i in range(len(x)):
            counts[x[i]] += 1 if weights is None else weights[i]
    return counts


def histogram_bin_edges(a, bins=10, range=None):
    if isinstance(bins, str):
        raise UnsupportedError("choosing the bins by a named rule is not supported; give their number or their edges")
    if not _is_integer(bins):
        edges = asarray(bins)
        _guard(_every(edges[:-1] <= edges[1:]), ValueError, "`bins` must increase monotonically, when an array")
        return edges
    a = asarray(a)
    if _holds_complex(a):
        raise UnsupportedError("a histogram of complex numbers is not supported; take their real parts or sizes")
    _guard(bins > 0, ValueError, "`bins` must be positive, when an integer")
    if range is not None:
        return _even_edges(range[0], range[1], bins, a)
    return _even_edges(a.min(), a.max(), bins, a) if a.size > 0 else _even_edges(0, 1, bins, a)


def _even_edges(low, high, bins, a):
    _guard(isfinite(low) and isfinite(high), ValueError, _paraphrase("the range of a histogram must be finite"))
    _guard(low <= high, ValueError, "max must be larger than min in range parameter.")
    margin = 0.5 if low == high else 0.0
    element = float64 if _is_numba() else _as_quotients(_common_dtype((low, high, a)), ())
    edges = linspace(low - margin, high + margin, bins + 1, dtype=element)
    message = "Too many bins for data range. Cannot create {} finite-sized bins."
    _guard(not (edges[:-1] >= edges[1:]).any(), ValueError, message, bins)
    return edges


# Each value's bin, or -1. The last bin includes its right edge.
def _bins_of(values, edges):
    bins = searchsorted(edges, values, "right") - 1
    return where(values == edges[-1], len(edges) - 2, where(bins == len(edges) - 1, -1, bins))


_BLOCK = 1 << 16


# The totals of bins of equal width. As in NumPy, weights are summed in blocks, which keeps rounding errors small.
def _even_counts(values, edges, weights):
    totals = zeros(len(edges) - 1, int64 if weights is None else float64)
    most = _BLOCK * max(4 * _BLOCK // len(totals), 1)
    for start in range(0, len(values), most):
        part = values[start : start + most]
        blocks = zeros((-(-len(part) // _BLOCK), len(totals)), totals.dtype)
        _count_blocks(blocks, part, edges, None if weights is None else weights[start : start + most])
        for block in blocks:
            totals += block
    return totals


@_attr.shares_loops
def _count_blocks(counts, values, edges, weights):
    last, low, high = len(edges) - 2, edges[0], edges[-1]
    scale = divide(last + 1, _cast(high, float64) - _cast(low, float64))
    for block in range(len(counts)):
        for i in range(block * _BLOCK, min((block + 1) * _BLOCK, len(values))):
            value = _unchecked(values, i)
            if (low <= value) & (value <= high):
                at = min(max(_cast((_cast(value, float64) - low) * scale, int), 0), last)
                # Rounding can put that estimate in another bin.
                if value < _unchecked(edges, at) or value >= _unchecked(edges, _op("add", at, 1)):
                    at = min(_bisect(edges, value, True) - 1, last)
                count = _element(counts, (block, at))
                term = 1 if weights is None else _unchecked(weights, i)
                _store(count, _load(count, _dtype(counts), "array") + _cast(term, _dtype(counts)), "array")
    _keep_alive((counts, values, edges, weights))


@_attr.keeps_device_arrays
def histogram(a, bins=10, range=None, density: Literal = False, weights=None):
    edges = histogram_bin_edges(a, bins, range)
    if weights is not None:
        _guard(shape(weights) == shape(a), ValueError, "weights should have the same shape as a.")
        if not _is_float(_zeroed(_dtype(asarray(weights)))) and _dtype(asarray(weights)) is not int64:
            raise UnsupportedError("weights other than floats and int64 are not supported; convert them first")
    values, terms = ravel(a), None if weights is None else ravel(weights)
    if weights is None and _is_staged() and not _holds_complex(values) and not _holds_complex(edges):
        counts = zeros(max(len(edges) - 1, 0), int64)
        _grid_routines.count_values(values if len(counts) > 0 else values[:0], edges, counts)
    elif _is_integer(bins):
        counts = _even_counts(values, edges, terms)
    else:
        counts = _counts(_bins_of(values, edges) + 1, terms, len(edges))[1:]
    if weights is not None:
        counts = counts.astype(asarray(weights).dtype)
    return (counts / diff(edges).astype(float64) / counts.sum() if density else counts), edges


def histogram2d(x, y, bins=10, range=None, *, weights=None):
    if not _is_integer(bins) and len(bins) != 2:
        raise UnsupportedError("bins must be a number, or a pair with a number or the edges for each axis")
    rows = histogram_bin_edges(x, bins if _is_integer(bins) else bins[0], None if range is None else range[0])
    columns = histogram_bin_edges(y, bins if _is_integer(bins) else bins[1], None if range is None else range[1])
    cells = (_bins_of(asarray(x), rows) + 1) * len(columns) + _bins_of(asarray(y), columns) + 1
    counts = _counts(cells, weights, len(rows) * len(columns)).reshape(len(rows), len(columns))
    return counts[1:, 1:].astype(float64), rows, columns


def _replace_nan(a, filler):
    a = asarray(a)
    return _elementwise(_choose, (bool_, _dtype(a), _dtype(a)), (isnan(a), filler, a), "C")


def nansum(a, axis: Literal = None, dtype: Literal = None, *, keepdims: Literal = False):
    return _replace_nan(a, 0).sum(axis, dtype, keepdims=keepdims)


def nanprod(a, axis: Literal = None, dtype: Literal = None, *, keepdims: Literal = False):
    return _replace_nan(a, 1).prod(axis, dtype, keepdims=keepdims)


def nancumsum(a, axis=None):
    return _replace_nan(a, 0).cumsum(axis)


def nancumprod(a, axis=None):
    return _replace_nan(a, 1).cumprod(axis)


@_attr.warns_of_nan
def nanmax(a, axis: Literal = None, *, keepdims: Literal = False):
    return fmax.reduce(a, axis, keepdims=keepdims)


@_attr.warns_of_nan
def nanmin(a, axis: Literal = None, *, keepdims: Literal = False):
    return fmin.reduce(a, axis, keepdims=keepdims)


def nanargmax(a, axis: Literal = None):
    _guard(size(a) == 0 or _every((~isnan(asarray(a))).any(axis)), ValueError, "All-NaN slice encountered")
    return argmax(_replace_nan(a, -inf), axis)


def nanargmin(a, axis: Literal = None):
    _guard(size(a) == 0 or _every((~isnan(asarray(a))).any(axis)), ValueError, "All-NaN slice encountered")
    return argmin(_replace_nan(a, inf), axis)


@_attr.warns_of_nan
def nanmean(a, axis: Literal = None, *, keepdims: Literal = False):
    a = asarray(a)
    element = _promoted(_dtype(a), float64) if _is_numba() else _mean_type(a, None)
    return _share(nansum(a, axis, element, keepdims=keepdims), (~isnan(a)).sum(axis, keepdims=keepdims))


@_attr.warns_of_nan
def nanvar(a, axis: Literal = None, *, ddof=0, keepdims: Literal = False):
    a = asarray(a)
    deviations = where(isnan(a), False, a - nanmean(a, axis, keepdims=True))
    total = _elementwise(_squared_size, _dtype(deviations), (deviations,), "C").sum(axis, keepdims=keepdims)
    freedom = (~isnan(a)).sum(axis, keepdims=keepdims) - ddof
    return _share(total, where(freedom > 0, freedom, nan))


@_attr.warns_of_nan
def nanstd(a, axis: Literal = None, *, ddof=0, keepdims: Literal = False):
    return sqrt(nanvar(a, axis, ddof=ddof, keepdims=keepdims))
