# `@stencil`: a function of relative indices, applied at each position where they stay inside the array.

import numpy as np
from _signatures import _Display
from _stand_ins import _is_among


@_attr.keeps_displays
def stencil(func_or_mode: Literal = "constant", *, neighborhood=None, cval=None, standard_indexing: Literal = ()):
    def decorate(function):
        names = standard_indexing._items if isinstance(standard_indexing, _Display) else standard_indexing
        if not _is_constant(names):
            raise UnsupportedError("the names in standard_indexing must be literals")
        return StencilFunc(_kernel_of(function), neighborhood, cval, _static(names))

    if isinstance(func_or_mode, function):
        return decorate(func_or_mode)
    _guard(func_or_mode == "constant", ValueError, "Unsupported mode style")
    return decorate


def _kernel_of(function):
    return _decorate(function, "plain", True, True, False, False)


class StencilFunc:
    _kernel: function
    # For each axis, the least and the greatest relative index. None stands for those that the kernel is written with.
    _neighborhood: tuple | None
    _cval: object
    # The names of the arrays that are indexed as usual.
    _standard: tuple

    def __call__(self, *arguments, out=None):
        kernel, first = self._kernel, arguments[0]
        if not isinstance(first, ndarray) or _is_among(_parameter_names(kernel)[0], self._standard):
            raise ValueError("The first argument to a stencil kernel must be an array with relative indexing")

        def is_relative(a, at: Literal):
            return isinstance(a, ndarray) and not _is_among(_parameter_names(kernel)[at], self._standard)

        are_relative = _static(_map(is_relative, arguments, _indices(len(arguments))))
        _map(
            lambda a: _check_size(a._array, first) if isinstance(a, _Relative) else None,
            _views(arguments, are_relative, ()),
        )
        reach = self._reach(first.ndim, are_relative) if self._neighborhood is None else self._neighborhood
        if len(reach) != first.ndim:
            raise ValueError(
                f"{len(reach)} dimensional neighborhood specified for {first.ndim} dimensional input array"
            )
        if out is None:
            element = _element_type(_result_type(kernel, *_views(arguments, are_relative, first.shape)))
            out = np.zeros(first.shape, element)
        if self._cval is not None:
            out[...] = self._cval
        bounds = _map(lambda n, pair: (-min(0, _index(pair[0])), n - max(0, _index(pair[1]))), first.shape, reach)
        _sweep(kernel, arguments, are_relative, out, bounds, ())
        return out

    def _reach(self, ndim: Literal, are_relative: Literal):
        def written_for(at: Literal):
            return _literal_indices(self._kernel, at) if are_relative[at] else ()

        written = _map(written_for, _indices(len(are_relative)))
        indices = _fold(lambda known, more: (*known, *more), written, ())
        if len(indices) == 0:
            raise ValueError("Stencil kernel with no accesses to relatively indexed arrays.")
        return _fold(_including, indices, _repeated(ndim, (0, 0)))


def _including(reach, index):
    if index is None:
        raise ValueError("stencil kernel index is not constant, 'neighborhood' option required")
    if len(index) != len(reach):
        raise ValueError("Stencil index does not match array dimensionality.")
    return _map(lambda pair, offset: (min(pair[0], offset), max(pair[1], offset)), reach, index)


def _check_size(a, first):
    if a.ndim != first.ndim:
        raise ValueError("Secondary stencil array does not have same number of dimensions as the first stencil input.")
    is_enough = _all(_map(lambda own, wanted: own >= wanted, a.shape, first.shape))
    _guard(is_enough, ValueError, _paraphrase("a secondary stencil array is smaller than the first"))


def _sweep(kernel, arguments, are_relative: Literal, out, bounds, index):
    if len(index) == len(bounds):
        out[index] = kernel(*_views(arguments, are_relative, index))
    else:
        start, stop = bounds[len(index)]
        for i in range(start, stop):
            _sweep(kernel, arguments, are_relative, out, bounds, (*index, i))


def _views(arguments, are_relative: Literal, index):
    def view(a, at: Literal):
        return _Relative(a, index) if are_relative[at] else a

    return _map(view, arguments, _indices(len(arguments)))


# An array whose indices count from one of its elements.
class _Relative:
    _array: ndarray
    _origin: tuple
    _has_any_field = True

    def _get_field(self, name: Literal):
        return getattr(self._array, name)

    def _set_field(self, name, value):
        self[()] = value

    def __getitem__(self, index):
        offsets = index if isinstance(index, tuple) else (index,)
        if len(offsets) != len(self._origin):
            raise ValueError("Stencil index does not match array dimensionality.")
        return self._array[_map(_shifted, offsets, self._origin)]

    def __setitem__(self, index, value):
        raise ValueError("Assignments to arrays passed to stencil kernels is not allowed.")


def _shifted(offset, origin):
    if isinstance(offset, slice):
        return slice(offset.start + origin, offset.stop + origin, offset.step)
    return _index(offset) + origin
