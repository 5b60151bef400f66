# Passes arrays by reference to runtime routines, which see each as a `Matrix`.


# The value of the runtime's `Kind` for a scalar type.
def _kind_of(element):
    zero = _zeroed(element)
    if _is_half(zero):
        raise UnsupportedError("this does not support float16; use astype(np.float32)")
    if isinstance(zero, integer):
        return 1 if isinstance(zero, signedinteger) else 2
    return 0 if isinstance(zero, bool_) else 3 if isinstance(zero, floating) else 4


def _as_matrix(a):
    a = a[None] if a.ndim == 1 else a[None, None] if a.ndim == 0 else a
    return (_field(a, 1), _kind_of(_dtype(a)), a.itemsize, *a.shape, *a.strides)


# Calls a runtime routine with arrays of at most two dimensions, and keeps them alive until it returns.
def _lend(routine, arrays, *others):
    result = routine(_spill(_map(_as_matrix, arrays)), *others)
    _keep_alive(arrays)
    return result


# A one-dimensional view of a C-contiguous array.
def _flat(a):
    return _array(_dtype(a), "C", False, _field(a, 0), _field(a, 1), (a.size,), (a.itemsize,))


# Calls `function` on the corresponding matrices of several stacks with the same leading shape.
def _for_each_matrix(function, *stacks):
    if stacks[0].ndim == 2:
        function(*stacks)
    else:
        for i in range(len(stacks[0])):
            _for_each_matrix(function, *_map(lambda stack, at: stack[at, ...], stacks, _repeated(len(stacks), i)))
