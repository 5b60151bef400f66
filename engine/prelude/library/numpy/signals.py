# Differences, integrals, interpolation, convolution and windows.


def diff(a, n=1, axis=-1, prepend=None, append=None):
    a = asarray(a)
    _guard(n >= 0, ValueError, "order must be non-negative but got {}", n)
    _guard(a.ndim > 0, ValueError, "diff requires input that is at least one dimensional")
    axis = _axis(axis, a.ndim)
    if prepend is not None:
        a = concatenate((_as_border(prepend, a, axis), a), axis)
    if append is not None:
        a = concatenate((a, _as_border(append, a, axis)), axis)
    for _ in range(n):
        earlier, later = _neighbours(a, axis)
        a = later != earlier if _dtype(a) is bool_ else later - earlier
    return a


def _as_border(values, a, axis):
    return broadcast_to(values, _masked(a.shape, 1 << axis, 1)) if ndim(values) == 0 else values


# The array without its last slice along an axis, and without its first.
def _neighbours(a, axis):
    length = a.shape[axis]
    return _section(a, axis, 0, max(length - 1, 0)), _section(a, axis, min(length, 1), length)


def ediff1d(ary, to_end=None, to_begin=None):
    flat = ravel(ary)
    steps = flat[1:] - flat[:-1]
    if to_end is None and to_begin is None:
        return steps

    def edge(values, name: Literal):
        values = steps[:0] if values is None else ravel(values)
        if not can_cast(_dtype(values), _dtype(flat), "same_kind"):
            raise TypeError(f"dtype of `{name}` must be compatible with input `ary` under the `same_kind` rule.")
        return values.astype(_dtype(steps))

    return concatenate((edge(to_begin, "to_begin"), steps, edge(to_end, "to_end")))


def gradient(f, *spacings, axis=None):
    f = asarray(f)
    if _dtype(f) is bool_:
        raise UnsupportedError("the gradient of bools is not supported; convert them first")
    f, axes = asarray(f, _mean_type(f, None)), _indices(f.ndim) if axis is None else _as_shape(axis)
    if len(spacings) != len(axes):
        if len(spacings) > 1 or len(spacings) == 1 and not _is_number(spacings[0]):
            raise TypeError("invalid number of arguments")
        spacings = _repeated(len(axes), 1.0 if len(spacings) == 0 else spacings[0])
    slopes = _map(lambda along, spacing: _slopes(f, along, spacing), axes, spacings)
    return slopes[0] if len(axes) == 1 else slopes


def _slopes(f, axis, spacing):
    slopes = empty_like(f)
    y, out = moveaxis(f, axis, -1), moveaxis(slopes, axis, -1)
    message = (
        "Shape of array too small to calculate a numerical gradient, at least (edge_order + 1) elements are required."
    )
    _guard(y.shape[-1] > 1 or _is_number(spacing), UnsupportedError, "a gradient needs two or more coordinates")
    _guard(y.shape[-1] > 1, ValueError, message)
    if _is_number(spacing):
        first, last = spacing, spacing
        out[..., 1:-1] = (y[..., 2:] - y[..., :-2]) / (2.0 * spacing)
    else:
        _guard(
            shape(spacing) == y.shape[-1:],
            ValueError,
            "when 1d, distances must match the length of the corresponding dimension",
        )
        gaps = diff(asarray(spacing, float64))
        first, last, left, right = gaps[0], gaps[-1], gaps[:-1], gaps[1:]
        if _every(gaps == first):
            return _slopes(f, axis, first)
        a, b, c = -right / (left * (left + right)), (right - left) / (left * right), left / (right * (left + right))
        out[..., 1:-1] = a * y[..., :-2] + b * y[..., 1:-1] + c * y[..., 2:]
    out[..., 0] = (y[..., 1] - y[..., 0]) / first
    out[..., -1] = (y[..., -1] - y[..., -2]) / last
    return slopes


def trapezoid(y, x=None, dx=1.0, axis: Literal = -1):
    y = asarray(y)
    if x is not None:
        dx = (
            diff(x, 1, axis)
            if ndim(x) > 1
            else diff(x).reshape(_masked(_repeated(y.ndim, 1), 1 << _axis(axis, y.ndim), -1))
        )
    earlier, later = _neighbours(y, _axis(axis, y.ndim))
    return (dx * (later + earlier) / 2.0).sum(axis)


def unwrap(p, discont=None, axis=-1, *, period=6.283185307179586):
    p = asarray(p)
    if not _is_float(period) and not _is_inexact(_dtype(p)):
        raise UnsupportedError("unwrapping integers with an integer period is not supported")
    if not _is_inexact(_dtype(p)) and _dtype(p) is not int64:
        raise UnsupportedError("unwrapping narrow or unsigned integers is not supported; convert them first")
    p, axis = p.astype(_promoted(_dtype(p), float64) if _is_numba() else _mean_type(p, None)), _axis(axis, p.ndim)
    steps = diff(p, 1, axis)
    half = period / 2
    wrapped = (steps + half) % period - half
    wrapped = where((wrapped == -half) & (steps > 0), half, wrapped)
    rest = _neighbours(p, axis)[1]
    rest += where(abs(steps) < (half if discont is None else discont), 0, wrapped - steps).cumsum(axis)
    return p


def interp(x, xp, fp, left=None, right=None):
    x, xp, fp = asarray(_not_complex(x), float64), asarray(_not_complex(xp), float64), asarray(fp)
    fp = asarray(fp, _promoted(_dtype(fp), float64))
    _guard(xp.ndim == 1 and fp.ndim == 1, ValueError, "object too deep for desired array")
    _guard(len(xp) == len(fp), ValueError, "fp and xp are not of the same length.")
    _guard(len(xp) > 0, ValueError, "array of sample points is empty")
    results = empty(x.shape, fp.dtype)
    points, values = ravel(x), ravel(results)
    at = 0
    for i in range(len(points)):
        point = points[i]
        if point > xp[-1]:
            values[i], at = fp[-1] if right is None else right, len(xp)
        elif point < xp[0]:
            values[i], at = fp[0] if left is None else left, -1
        elif point != point:
            values[i] = fp[0] if len(xp) == 1 else nan
        else:
            at = _interval(xp, point, at)
            values[i] = _interpolate(point, xp, fp, at)
    return results[()] if results.ndim == 0 else results


# The position of the last sample that is not above the point. Neighbouring points are usually close, so the search
# starts at `guess`. It probes the samples that NumPy's does, which decides the result if they are not in order.
def _interval(xp, point, guess):
    low, high = 0, len(xp)
    if high <= 4:
        while low + 1 < high and point >= xp[low + 1]:
            low += 1
        return low
    guess = max(min(guess, high - 3), 1)
    if point < xp[guess]:
        if not point < xp[guess - 1]:
            return guess - 1
        low, high = guess - 8 if guess > 8 and point >= xp[guess - 8] else 0, guess - 1
    elif point < xp[guess + 1] or point < xp[guess + 2]:
        return guess if point < xp[guess + 1] else guess + 1
    else:
        low, high = guess + 2, guess + 8 if guess < high - 9 and point < xp[guess + 8] else high
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if point >= xp[middle] else (low, middle)
    return low - 1


def _interpolate(point, xp, fp, at):
    _guard(at >= 0, UnsupportedError, "np.interp does not support nan among the sample points")
    if at == len(xp) - 1 or xp[at] == point:
        return fp[at]
    slope = divide(fp[at + 1] - fp[at], xp[at + 1] - xp[at])
    value = slope * (point - xp[at]) + fp[at]
    # Next to an infinite sample, interpolating from the other end may avoid a nan.
    value = value if value == value else slope * (point - xp[at + 1]) + fp[at + 1]
    return fp[at] if value != value and fp[at] == fp[at + 1] else value


def convolve(a, v, mode="full"):
    return _convolved(atleast_1d(a), atleast_1d(v), mode, False)


def correlate(a, v, mode="valid"):
    v = asarray(v)
    return _convolved(asarray(a), (v.conj() if _holds_complex(v) else v)[::-1], mode, len(v) > len(a))


# If mode "same" must trim an odd number of elements, `trims_late` takes the extra one from the start.
def _convolved(a, v, mode, trims_late):
    if a.ndim != 1 or v.ndim != 1:
        raise ValueError("object too deep for desired array")
    _guard(len(a) > 0 and len(v) > 0, ValueError, _paraphrase("the arrays cannot be empty"))
    if mode != "full" and mode != "same" and mode != "valid":
        raise ValueError(_paraphrase(f"mode must be one of 'valid', 'same', or 'full' (got '{mode}')"))
    element = _promoted(_dtype(a), _dtype(v))
    long, short = asarray(a, element), asarray(v, element)
    if len(short) > len(long):
        long, short = short, long
    first, count = 0, len(long) + len(short) - 1
    if mode != "full":
        first, count = (
            ((len(short) - 1 + trims_late) // 2, len(long))
            if mode == "same"
            else (len(short) - 1, len(long) - len(short) + 1)
        )
    # Compute only the requested part of the result, with the inner loop over that part or `short`, whichever is longer.
    part, backwards = zeros(count, element), short[::-1].copy()
    if count < len(short):
        for at in range(first, first + count):
            low, high = max(at + 1 - len(short), 0), min(at + 1, len(long))
            part[at - first] = _dot_vectors(long[low:high], backwards[len(short) - 1 - at + low :][: high - low])
        return part
    for shift in range(len(short) - 1, -1, -1):
        low, high = max(first, shift), min(first + count, shift + len(long))
        window = part[low - first : max(high - first, 0)]
        window += multiply(long[low - shift : max(high - shift, 0)], short[shift], dtype=element)
    return part


def cross(a, b):
    a, b = asarray(a), asarray(b)
    is_valid = 2 <= a.shape[-1] <= 3 and 2 <= b.shape[-1] <= 3
    _guard(is_valid, ValueError, _paraphrase("incompatible dimensions for cross product (dimension must be 2 or 3)"))
    if a.shape[-1] != 3 or b.shape[-1] != 3:
        # NumPy warns of two components, and its result has no last axis if both vectors have two.
        if not _is_numba() or a.shape[-1] == b.shape[-1]:
            raise UnsupportedError("np.cross takes vectors of three components; for two, write x1 * y2 - y1 * x2")
        return _cross(_in_three_dimensions(a), _in_three_dimensions(b))
    return _cross(a, b)


def _in_three_dimensions(a):
    longer = zeros((*a.shape[:-1], 3), _dtype(a))
    longer[..., : a.shape[-1]] = a
    return longer


def _cross(a, b):
    product = empty(_broadcast((a, b)), _promoted(_dtype(a), _dtype(b)))
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        product[..., i] = a[..., j] * b[..., k] - a[..., k] * b[..., j]
    return product


# Angles from -pi to pi, one for each of a window's points.
def _window_angles(count):
    return pi * arange(1.0 - count, count, 2) / max(count - 1, 1)


def hanning(M):
    return 0.5 + 0.5 * cos(_window_angles(M))


def hamming(M):
    return 0.54 + 0.46 * cos(_window_angles(M))


def blackman(M):
    return ones(1) if M == 1 else 0.42 + 0.5 * cos(_window_angles(M)) + 0.08 * cos(2.0 * _window_angles(M))


def bartlett(M):
    return 1 - abs(arange(1.0 - M, M, 2)) / max(M - 1, 1)


def kaiser(M, beta):
    places = arange(1.0 - M, M, 2) / max(M - 1, 1)
    window = empty(len(places))
    for i in range(len(places)):
        window[i] = _bessel_i0(beta * sqrt(1 - places[i] ** 2)) / _bessel_i0(beta)
    return window


# The modified Bessel function of order zero, from its power series. Every term is positive, so none cancels.
def _bessel_i0(x):
    _guard(abs(x) < 700, UnsupportedError, "a Kaiser window with so large a beta is not supported")
    total, term, k = 1.0, 1.0, 0
    while term > total * 1e-17:
        k += 1
        term *= (float(x) / (2 * k)) ** 2
        total += term
    return total
