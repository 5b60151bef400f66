# `@vectorize`: a function of scalars, applied at each position of broadcast arrays.

import numba.cuda as cuda
import numpy as np
from _signatures import _declared, _read_signatures
from numba import _decorator


@_attr.keeps_displays
def vectorize(
    ftylist_or_function: Literal = None,
    *,
    target: Literal = "cpu",
    identity=None,
    nopython=True,
    forceobj=False,
    cache=False,
    fastmath: Literal = False,
    boundscheck=True,
):
    def decorate(function, signatures: Literal):
        _check_target(target, signatures)
        kernel = _decorate(function, "plain", True, True, _is_constant(fastmath) and bool(fastmath), True)
        return DUFunc(kernel, _read_signatures(signatures), _static(target == "cuda"), identity)

    return _decorator(decorate, ftylist_or_function)


def _check_target(target: Literal, signatures: Literal):
    if not _is_constant(target) or target != "cpu" and target != "parallel" and target != "cuda":
        raise UnsupportedError("the target of a ufunc must be a literal 'cpu', 'parallel' or 'cuda'")
    # The first matching signature wins, so their order matters, and a list's type does not record it.
    if isinstance(signatures, list) and len(_variants(signatures.T)) > 1:
        raise UnsupportedError("the signatures of a ufunc must be written out in the decorator's call")


class DUFunc:
    _kernel: function
    _signatures: tuple
    _uses_device: bool
    identity: object

    @property
    def __name__(self):
        return self._kernel.__name__

    @property
    def nin(self):
        return _parameter_count(self._kernel)

    def __repr__(self):
        return f"<numba._DUFunc '{self.__name__}'>"

    def __call__(self, *operands, out=None, stream=0):
        if len(operands) == self.nin + 1 and out is None:
            operands, out = operands[:-1], operands[-1]
        if len(operands) != self.nin:
            raise TypeError(f"{self.__name__}() takes {self.nin} arguments, and perhaps an output")
        if out is not None and not isinstance(out, _ArrayLike):
            raise TypeError("return arrays must be of ArrayType")
        operands = _map(lambda x: x if _is_number(x) or isinstance(x, _ArrayLike) else np.asarray(x), operands)
        kernel, element = self._loop(operands)
        if out is None and _all(_map(_is_number, operands)):
            return _cast(kernel(*operands), element)
        shape = np.broadcast_shapes(*_map(lambda x: () if _is_number(x) else x.shape, operands))
        has_device_array = not _all(_map(lambda x: not isinstance(x, cuda.DeviceNDArray), (*operands, out)))
        if has_device_array and not self._uses_device:
            raise TypeError("only a @vectorize with target='cuda' takes device arrays")
        if out is None:
            result = cuda.device_array(shape, element) if has_device_array else _new_array(shape, element)
            self._fill(kernel, result, operands, stream)
            return result[()] if result.ndim == 0 else result
        if not np.can_cast(element, _dtype(out), "same_kind"):
            raise TypeError(f"Cannot cast ufunc '{self.__name__}' output from {dtype(element)!r} to {out.dtype!r}")
        if np.broadcast_shapes(shape, out.shape) != out.shape:
            raise ValueError(f"non-broadcastable output operand with shape {out.shape} doesn't match the shape {shape}")
        if has_device_array:
            self._fill(kernel, out, operands, stream)
        else:
            # Compute into a temporary array, since an operand may overlap the output.
            np.copyto(out, self(*operands))
        return out

    # Selects the scalar function for these operands, and returns it with its result type.
    def _loop(self, operands):
        if len(self._signatures) == 0:
            return self._kernel, _element_type(_returned_type(self._kernel, *_map(_scalar_type, operands)))
        signature = _first_fitting(self._signatures, operands)
        if signature is None:
            raise TypeError(f"ufunc '{self.__name__}' not supported for the input types, by the casting rule 'safe'")
        kernel = _declared(self._kernel, signature, None)
        if signature.return_type is not None:
            return kernel, _element_type(signature.return_type)
        return kernel, _element_type(_returned_type(kernel, *_map(lambda wanted: wanted._type, signature.args)))

    def _fill(self, kernel, out, operands, stream):
        operands = _map(lambda x: x if _is_number(x) else _stretched(x, out.shape), operands)
        if not self._uses_device:
            _fill_in_order(kernel, out, operands)
        elif out.size > 0:
            _launch(_fill_one, _launch_configuration((out.size + 127) // 128, 128, stream), kernel, out, operands)

    def outer(self, a, b, /):
        b = np.asarray(b)
        return self(np.asarray(a)[(..., *_repeated(b.ndim, None))], b)

    def accumulate(self, array, axis=0):
        a = np.asarray(array)
        totals = a.astype(self._loop((a, a))[1], "C")
        slabs = np.swapaxes(totals, 0, axis)
        for i in range(1, len(slabs)):
            slabs[i] = self(slabs[i - 1], slabs[i])
        return totals

    # The operands come to the host after each step, so there is nothing for a stream to overlap.
    def reduce(self, array, axis=0, stream=0, *, initial=None):
        if isinstance(axis, tuple):
            raise UnsupportedError("a @vectorize function reduces one axis, or all")
        a = np.ravel(array) if axis is None else np.moveaxis(array, axis, 0)
        element = self._loop((a, a))[1]
        if initial is not None:
            total = np.full(a.shape[1:], initial, element)
        elif len(a) > 0:
            total = a[0, ...].astype(element, "C")
        elif _is_number(self.identity):
            total = np.full(a.shape[1:], self.identity, element)
        else:
            raise ValueError(f"zero-size array to reduction operation {self.__name__} which has no identity")
        for i in range(1 if initial is None else 0, len(a)):
            total[...] = self(total[()], a[i])
        return total[()]

    def reduceat(self, array, indices):
        a = np.asarray(array)
        return np._reduce_at(self, a, indices, self._loop((a, a))[1])

    def at(self, a, indices, b=None, /):
        np._apply_at(lambda operands: self(*operands), a, indices, b)


def _scalar_type(operand):
    return _numpy_type(_type_of(operand)) if _is_number(operand) else _dtype(operand)


def _is_weak(operand):
    return _is_number(operand) and not isinstance(operand, generic) and not _is_numba()


def _rank(element):
    return 0 if element is bool_ else 1 if not _is_inexact(element) else 2 if _real_type(element) is element else 3


# Whether an operand can be cast safely to `wanted`. A Python number fits any type of its kind, provided that another
# operand has that kind too.
def _fits(operand, wanted, operands):
    own = _scalar_type(operand)
    if _is_weak(operand) and not _all(_map(lambda x: _is_weak(x) or _rank(_scalar_type(x)) < _rank(own), operands)):
        return _rank(own) <= _rank(wanted)
    return np._promoted(own, wanted) is wanted


def _first_fitting(signatures, operands):
    if len(signatures) == 0:
        return None
    fits = _map(lambda operand, wanted: _fits(operand, wanted._type, operands), operands, signatures[0].args)
    return signatures[0] if _all(fits) else _first_fitting(signatures[1:], operands)


def _stretched(a, shape):
    strides = _map(lambda length, stride: 0 if length == 1 else stride, a.shape, a.strides)
    strides = (*_repeated(len(shape) - a.ndim, 0), *strides)
    return _array(_dtype(a), "A", isinstance(a, cuda.DeviceNDArray), _field(a, 0), _field(a, 1), shape, strides)


def _items_at(operands, index):
    return _map(lambda x, at: x if _is_number(x) else x[at], operands, _repeated(len(operands), index))


def _fill_in_order(kernel, out, operands):
    if out.ndim == 0:
        out[()] = _cast(kernel(*_items_at(operands, ())), _dtype(out))
    else:
        for i in range(len(out)):
            _fill_in_order(kernel, out[i, ...], _items_at(operands, (i, ...)))


def _fill_one(kernel, out, operands):
    thread = cuda.grid(1)
    if thread < out.size:
        index = _unravel(thread, out.shape)
        out[index] = _cast(kernel(*_items_at(operands, index)), _dtype(out))


def _unravel(position, shape):
    return () if len(shape) == 0 else (*_unravel(position // shape[-1], shape[:-1]), position % shape[-1])
