# Each transform moves its axis last, and has the runtime transform complex rows in double precision.

import numpy as np
from _matrices import _flat, _lend

__attrs__ = [_attr.array_function]


def _complex_type(a):
    return complex64 if _real_type(_dtype(a)) is float32 else complex128


def _last(a, axis):
    a = np.asarray(a)
    _guard(-a.ndim <= axis < a.ndim, IndexError, "tuple index out of range")
    return np.swapaxes(a, axis, -1)


# Copies `a` into complex rows of length `n`. At most `kept` points per row are copied, and the rest are zero.
def _rows(a, n, kept):
    _guard(n >= 1, ValueError, "Invalid number of FFT data points ({}) specified.", n)
    rows, kept = _new_array((*a.shape[:-1], n), complex128), min(kept, a.shape[-1])
    rows[..., :kept] = a[..., :kept]
    return rows


def _transform(rows, is_inverse, norm):
    n, norm = rows.shape[-1], "backward" if norm is None else norm
    if norm != "backward" and norm != "forward" and norm != "ortho":
        raise ValueError(f'Invalid norm value {norm}; should be "backward","ortho" or "forward".')
    scale = 1 / _op("sqrt", float(n)) if norm == "ortho" else 1 / n if is_inverse == (norm == "backward") else 1.0
    _lend(_rt.transform_rows, (_flat(rows).reshape(rows.size // n, n),), is_inverse, scale)


def _restored(rows, axis, element, a):
    return np._laid_like(np.swapaxes(rows, axis, -1).astype(element, "C"), np.asarray(a))


def _complex_transform(given, n, axis, norm, is_inverse):
    a = _last(given, axis)
    n = a.shape[-1] if n is None else _index(n)
    rows = _rows(a, n, n)
    _transform(rows, is_inverse, norm)
    return _restored(rows, axis, _complex_type(a), given)


def fft(a, n=None, axis=-1, norm=None):
    return _complex_transform(a, n, axis, norm, False)


def ifft(a, n=None, axis=-1, norm=None):
    return _complex_transform(a, n, axis, norm, True)


def rfft(a, n=None, axis=-1, norm=None):
    given, a = a, _last(a, axis)
    if _holds_complex(a):
        raise TypeError(_paraphrase("rfft takes real numbers; use fft for complex ones"))
    n = a.shape[-1] if n is None else _index(n)
    rows = _rows(a, n, n)
    _transform(rows, False, norm)
    _make_ends_real(rows)
    return _restored(rows[..., : n // 2 + 1], axis, _complex_type(a), given)


# A real signal's spectrum is real at frequency zero, and at the Nyquist frequency if the length is even.
def _make_ends_real(rows):
    n = rows.shape[-1]
    rows.imag[..., :: n if n % 2 else n // 2] = 0.0


def irfft(a, n=None, axis=-1, norm=None):
    given, a = a, _last(a, axis)
    n = 2 * (a.shape[-1] - 1) if n is None else _index(n)
    rows = _rows(a, n, n // 2 + 1)
    _make_ends_real(rows)
    rows[..., n // 2 + 1 :] = np.conjugate(rows[..., (n - 1) // 2 : 0 : -1])
    _transform(rows, True, norm)
    return _restored(rows.real, axis, _real_type(_complex_type(a)), given)


# The (axis, length) pairs to transform. A length of -1 keeps the axis's own.
def _plan(a, s, axes):
    if axes is None:
        axes = range(-(a.ndim if s is None else len(s)), 0)
    _guard(s is None or len(s) == len(axes), ValueError, "Shape and axes have different lengths.")
    return [(_index(axes[i]), -1 if s is None else _index(s[i])) for i in range(len(axes))]


def _along_each(transform, a, plan, norm):
    a = a.astype(_complex_type(a))
    for axis, n in plan[::-1]:
        a = transform(a, a.shape[axis] if n == -1 else n, axis, norm)
    return a


def fftn(a, s=None, axes=None, norm=None):
    a = np.asarray(a)
    return _along_each(fft, a, _plan(a, s, axes), norm)


def ifftn(a, s=None, axes=None, norm=None):
    a = np.asarray(a)
    return _along_each(ifft, a, _plan(a, s, axes), norm)


def rfftn(a, s=None, axes=None, norm=None):
    a = np.asarray(a)
    plan = _plan(a, s, axes)
    axis, n = plan.pop()
    return _along_each(fft, rfft(a, a.shape[axis] if n == -1 else n, axis, norm), plan, norm)


def irfftn(a, s=None, axes=None, norm=None):
    a = np.asarray(a)
    plan = _plan(a, s, axes)
    axis, n = plan.pop()
    n = 2 * (a.shape[axis] - 1) if s is None else a.shape[axis] if n == -1 else n
    return irfft(_along_each(ifft, a, plan, norm), n, axis, norm)


def fft2(a, s=None, axes=(-2, -1), norm=None):
    return fftn(a, s, axes, norm)


def ifft2(a, s=None, axes=(-2, -1), norm=None):
    return ifftn(a, s, axes, norm)


def rfft2(a, s=None, axes=(-2, -1), norm=None):
    return rfftn(a, s, axes, norm)


def irfft2(a, s=None, axes=(-2, -1), norm=None):
    return irfftn(a, s, axes, norm)


def fftfreq(n, d=1.0):
    _guard(_index(n) >= 0, ValueError, "negative dimensions are not allowed")
    cycles = np.arange(_index(n))
    cycles[(n + 1) // 2 :] -= n
    return cycles * (1.0 / (n * d))


def rfftfreq(n, d=1.0):
    return np.arange(_index(n) // 2 + 1) * (1.0 / (n * d))


def _shifted(x, axes, direction):
    x = np.asarray(x).copy("K")
    for axis in range(x.ndim) if axes is None else (axes,) if _is_integer(axes) else axes:
        x = np.roll(x, direction * (x.shape[axis] // 2), axis)
    return x


def fftshift(x, axes=None):
    return _shifted(x, axes, 1)


def ifftshift(x, axes=None):
    return _shifted(x, axes, -1)
