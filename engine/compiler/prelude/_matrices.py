# Lending arrays to the runtime, which sees each as a `Matrix`.


# The number of a scalar type's `Kind`.
def _kind_of(element):
    zero = _zeroed(element)
    if isinstance(zero, integer):
        return 1 if isinstance(zero, signedinteger) else 2
    return 0 if isinstance(zero, bool_) else 3 if isinstance(zero, floating) else 4


def _as_matrix(a):
    a = a[None] if a.ndim == 1 else a[None, None] if a.ndim == 0 else a
    return (_field(a, 1), _kind_of(_dtype(a)), a.itemsize, *a.shape, *a.strides)


# Each array has two dimensions at most.
def _lend(routine, arrays, *others):
    result = routine(_spill(_map(_as_matrix, arrays)), *others)
    _keep_alive(arrays)
    return result


# The elements of an array in C order, as a vector.
def _flat(a):
    return _array(_dtype(a), "C", False, _field(a, 0), _field(a, 1), (a.size,), (a.itemsize,))


# Calls `function` with the matrices at each position of stacks that have one shape.
def _for_each_matrix(function, *stacks):
    if stacks[0].ndim == 2:
        function(*stacks)
    else:
        for i in range(len(stacks[0])):
            _for_each_matrix(function, *_map(lambda stack, at: stack[at, ...], stacks, _repeated(len(stacks), i)))
