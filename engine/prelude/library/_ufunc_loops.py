# The inner loops of the package's NumPy ufuncs. Each takes the addresses of NumPy's three tables: the operands, the
# lengths and the strides.

from _guvectorize import _element
from _signatures import _declared


def _word(table, at: Literal):
    return _load(_offset(_cast(table, _ptr), 8 * at), int, "any")


def _operand(element, operands, at: Literal, shape, strides):
    return _array(element, "P", False, _zeroed(_ref), _cast(_word(operands, at), _ptr), shape, strides)


class ElementLoop:
    _kernel: function
    _signature: object

    def __call__(self, operands, lengths, strides):
        kernel, count = _declared(self._kernel, self._signature, None), _word(lengths, 0)
        kinds = (*self._signature.args, self._signature.return_type)

        def operand(kind, at: Literal):
            return _operand(kind._type, operands, at, (count,), (_word(strides, at),))

        arrays = _map(operand, kinds, _indices(len(kinds)))
        # Only a loop over dense arrays can be vectorised.
        if _all(_map(lambda a: a.strides[0] == a.itemsize, arrays)):
            _apply(kernel, _map(lambda a: a._view(a.shape, (a.itemsize,), "C"), arrays))
        else:
            _apply(kernel, arrays)


def _apply(kernel, arrays):
    inputs, out = arrays[:-1], arrays[-1]
    for i in range(len(out)):
        out[i] = _cast(kernel(*_items(inputs, i)), _dtype(out))


def _items(arrays, i):
    return _map(lambda a, at: a[at], arrays, _repeated(len(arrays), i))


class CoreLoop:
    _kernel: function
    _signature: object
    # For each core axis of each operand, the positions of its length and of its stride in the tables.
    _axes: tuple

    def __call__(self, operands, lengths, strides):
        count, kinds = _word(lengths, 0), self._signature.args

        def operand(kind, at: Literal):
            shape = _map(lambda axis: _word(lengths, axis[0]), self._axes[at])
            steps = _map(lambda axis: _word(strides, axis[1]), self._axes[at])
            # An operand without core axes is an array of one element if the signature says so.
            if len(shape) == 0 and isinstance(kind._example, ndarray):
                shape, steps = (1,), (_size_of(_element(kind)),)
            return _operand(_element(kind), operands, at, (count, *shape), (_word(strides, at), *steps))

        arrays = _map(operand, kinds, _indices(len(kinds)))
        for i in range(count):
            self._kernel(*_items(arrays, i))
