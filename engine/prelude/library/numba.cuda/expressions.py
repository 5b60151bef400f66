# Expressions of device arrays. The compiler builds a tree of their operations, so that one kernel can compute it.


class _Deferred:
    _function: function
    _operands: tuple

    # These run on the device, and compute the tree there when they ask for an array.
    all = np.all
    any = np.any
    max = np.max
    mean = np.mean
    min = np.min
    prod = np.prod
    sum = np.sum

    def __array__(self):
        operands = self._operands
        if len(operands) == 1:
            return self._function(_computed(operands[0]))
        if _is_constant(operands[1]):
            return self._function(_computed(operands[0]), operands[1])
        return self._function(*_map(_computed, operands))


def _defer(function, operands):
    return _Deferred(function, operands)


def _computed(operand):
    return operand.__array__() if isinstance(operand, _Deferred) else operand


def _power(base, exponent: Literal):
    return base**exponent


@_attr.keeps_device_arrays
def _compute(tree):
    return tree.__array__()
