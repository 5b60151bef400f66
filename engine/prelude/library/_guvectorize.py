# `@guvectorize`: a function of small arrays, applied along the leading axes of larger ones.

import numba.cuda as cuda
import numpy as np
from _signatures import _read_signatures
from _vectorize import _check_target, _fits, _rank, _scalar_type, _stretched, _unravel
from numba.types import _array_type, _describe


@_attr.keeps_displays
def guvectorize(
    ftylist: Literal,
    signature: Literal = None,
    *,
    target: Literal = "cpu",
    nopython=True,
    cache=False,
    fastmath: Literal = False,
    boundscheck=True,
):
    if signature is None:
        return guvectorize(None, ftylist, target=target, fastmath=fastmath)
    _check_target(target, ftylist)
    is_fast = _is_constant(fastmath) and bool(fastmath)
    return lambda function: GUFunc(function, ftylist, signature, target == "cuda", is_fast)


class GUFunc:
    _kernel: function
    _signatures: tuple
    # For the inputs and for the outputs, the names of each operand's trailing axes.
    _layout: tuple
    _uses_device: bool

    def __new__(cls, function, signatures: Literal, layout: Literal, uses_device: Literal, is_fast: Literal):
        loops, (inputs, outputs) = _read_signatures(signatures), _core_dimensions(layout)
        _map(lambda loop: _check_signature(loop, len(inputs) + len(outputs)), loops)
        kernel = _decorate(function, "plain", True, True, is_fast, True)
        return _make(cls, kernel, loops, _static(_core_dimensions(layout)), _static(uses_device))

    @property
    def __name__(self):
        return self._kernel.__name__

    @property
    def nin(self):
        return len(self._layout[0])

    @property
    def nout(self):
        return len(self._layout[1])

    def __repr__(self):
        return f"<numba._GUFunc '{self.__name__}'>"

    def __call__(self, *operands, out=None, stream=0):
        input_axes, output_axes = self._layout
        if len(operands) != self.nin and (len(operands) != self.nin + self.nout or out is not None):
            raise TypeError(f"{self.__name__}() takes {self.nin} inputs, and perhaps its {self.nout} outputs")
        outputs = operands[self.nin :] if out is None else out if isinstance(out, tuple) else (out,)
        inputs = _map(
            lambda x: x if _is_number(x) or isinstance(x, _ArrayLike) else np.asarray(x), operands[: self.nin]
        )
        is_on_device = not _all(_map(lambda x: not isinstance(x, cuda.DeviceNDArray), (*inputs, *outputs)))
        if is_on_device and not self._uses_device:
            raise TypeError("only a @guvectorize with target='cuda' takes device arrays")
        if len(self._signatures) > 0:
            types = _first_fitting(self._signatures, inputs, outputs, _fits)
        elif len(outputs) == self.nout:
            types = (*_map(_own_type, inputs, input_axes), *_map(lambda a: _own_type(a, ("",)), outputs))
        else:
            raise TypeError(f"{self.__name__}() has no signatures, so it has to be given its outputs")
        if types is None and self._uses_device:
            types = _first_fitting(self._signatures, inputs, outputs, _is_same_kind)
        if types is None:
            raise TypeError(f"ufunc '{self.__name__}' not supported for the input types, by the casting rule 'safe'")
        inputs = _map(_as_input, inputs, types[: self.nin])
        given = (*inputs, *outputs)
        axes = (*input_axes, *output_axes)[: len(given)]
        lengths = _core_lengths(given, axes)
        loop = np.broadcast_shapes(*_map(lambda a, names: a.shape[: a.ndim - len(names)], given, axes))

        def new_output(names, kind):
            shape = (*loop, *_map(lambda name: _length_of(name, lengths), names))
            return cuda.device_array(shape, _element(kind)) if is_on_device else np.zeros(shape, _element(kind))

        def spread(a, names):
            return _stretched(a, (*loop, *a.shape[a.ndim - len(names) :]))

        results = outputs if len(outputs) > 0 else _map(new_output, output_axes, types[self.nin :])
        _map(lambda result, names: _check_output(result, loop, len(names)), results, output_axes)
        arrays = (*_map(spread, inputs, input_axes), *results)
        are_arrays = _static(_map(lambda kind: isinstance(kind._example, ndarray), types))
        count = _product(loop)
        if not self._uses_device:
            for position in range(count):
                _call_at(self._kernel, _unravel(position, loop), arrays, are_arrays)
        elif count > 0:
            configuration = _launch_configuration((count + 127) // 128, 128, stream)
            _launch(_call_once, configuration, _Call(self._kernel, _static(are_arrays)), loop, arrays)
        results = _map(lambda a: a[()] if isinstance(a, ndarray) and a.ndim == 0 and len(outputs) == 0 else a, results)
        return None if len(results) == 0 else results[0] if len(results) == 1 else results


class _Call:
    _kernel: function
    _are_arrays: tuple


def _check_signature(signature, count: Literal):
    if signature.return_type is not None and signature.return_type._type is not type(None):
        raise TypeError("guvectorized functions cannot return values")
    if len(signature.args) != count:
        raise TypeError("a signature of @guvectorize needs a type for each operand in the layout")


def _element(kind):
    return _dtype(kind._example) if isinstance(kind._example, ndarray) else kind._type


def _own_type(operand, axes):
    element = _describe(_scalar_type(operand))
    return element if len(axes) == 0 else _array_type(element, len(axes), "A")


# The argument types of the first signature that suits the operands. Only host inputs can be converted.
def _first_fitting(signatures, inputs, outputs, can_convert):
    if len(signatures) == 0:
        return None
    types = signatures[0].args

    def fits(operand, kind):
        is_fixed = isinstance(operand, cuda.DeviceNDArray)
        return _dtype(operand) is _element(kind) if is_fixed else can_convert(operand, _element(kind), inputs)

    output_types = types[len(inputs) :][: len(outputs)]
    are_exact = _all(_map(lambda output, kind: _dtype(output) is _element(kind), outputs, output_types))
    if are_exact and _all(_map(fits, inputs, types[: len(inputs)])):
        return types
    return _first_fitting(signatures[1:], inputs, outputs, can_convert)


def _is_same_kind(operand, wanted, operands):
    return _rank(_scalar_type(operand)) <= _rank(wanted)


def _as_input(operand, kind):
    return operand if isinstance(operand, cuda.DeviceNDArray) else np.asarray(operand, _element(kind))


# The length of each named axis, which the operands have to agree on.
def _core_lengths(operands, axes):
    lengths = {"": 0}

    def bind(a, names):
        if a.ndim < len(names):
            raise ValueError(f"an operand has {a.ndim} dimensions, but its core has {len(names)}")
        _map(bind_axis, names, a.shape[a.ndim - len(names) :])

    def bind_axis(name, length):
        if lengths.setdefault(name, length) != length:
            raise ValueError(f"the core dimension {name} has the length {length}, but also {lengths[name]}")

    _map(bind, operands, axes)
    return lengths


def _length_of(name, lengths):
    if name not in lengths:
        raise ValueError(f"no input has the core dimension {name}, so pass the output too")
    return lengths[name]


def _check_output(output, loop, core_axes: Literal):
    if output.ndim != len(loop) + core_axes or output.shape[: len(loop)] != loop:
        raise ValueError(f"an output has the shape {output.shape}, but the loop has the shape {loop}")


# An operand without core axes is passed as a number, or as an array of one element if the signature says so.
def _call_at(kernel, index, arrays, are_arrays: Literal):
    def core(a, position: Literal):
        if a.ndim > len(index):
            return a[(*index, ...)]
        return a[(*index, None)] if are_arrays[position] else a[index]

    kernel(*_map(core, arrays, _indices(len(arrays))))


def _call_once(call, loop, arrays):
    thread = cuda.grid(1)
    if thread < _product(loop):
        _call_at(call._kernel, _unravel(thread, loop), arrays, call._are_arrays)
