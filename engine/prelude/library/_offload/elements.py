def map_on_grid(formula: Literal, model, shape, operands):
    out = new_result(model, shape, operands)
    _fill_apart(formula, out, _streams(operands, shape))
    return out


def new_result(model, shape, operands):
    like = _zeroed(model)
    out = _blank(shape[::-1], _dtype(like)).T if _order(like) == "F" else _blank(shape, _dtype(like))
    return _following(out, _streams(operands, shape)) if _is_permuted(like) else out


# Gives a new array the operands' axis order in memory, as the `expand` pass does on the CPU.
def _following(out, streams):
    arrays = _fold(lambda arrays, x: (*arrays, x) if _is_array(x) else arrays, streams, (out,))
    views = _map(lambda a: (_field(a, 1), a.itemsize, a.strides), arrays)
    strides = _rt.follow_strides(_spill((out.ndim, len(views), out.shape, views)))
    return out._view(out.shape, _load(strides, _type_of(out.strides), "any"), "P")


# Assigns a formula's values to `out`. `identity` is the formula that returns its only operand.
def assign_on_grid(formula: Literal, identity: Literal, out, operands):
    if out.size == 0:
        return
    streams = _streams(operands, out.shape)
    if _any_clashes(out, streams):
        staged = _blank(out.shape, _dtype(out))
        _fill_apart(formula, staged, streams)
        _fill(identity, out, (staged,))
    else:
        _fill(formula, out, streams)


def _fill(formula: Literal, out, streams):
    # Positions that store to the same element go to one thread, which handles them in order.
    meet = _axes_meet(out.shape, out.strides, out.itemsize)
    apart = _map(lambda length, stride: 1 if meet or stride == 0 else length, out.shape, out.strides)
    if _product(apart) < out.size:
        together = _map(lambda length, shared_out: length // shared_out, out.shape, apart)
        _launch_on_grid(_product(apart), accumulate, _static(formula), out, streams, apart, together)
    else:
        _fill_apart(formula, out, streams)


# Fills `out` with one thread per element, such that adjacent threads store to adjacent elements.
def _fill_apart(formula: Literal, out, streams):
    if _order(out) == "F" or _is_permuted(out):
        _launch_on_grid(out.size, elementwise, _static(formula), _transposed(out), _map(_transposed, streams))
    else:
        _launch_on_grid(out.size, elementwise, _static(formula), out, streams)


def elementwise(formula: Literal, out, streams):
    thread = grid(1)
    if thread < out.size:
        index = _unravel(thread, out.shape)
        _store(_element(out, index), _value_at(formula, streams, index), "array")


def accumulate(formula: Literal, out, streams, apart, together):
    thread = grid(1)
    if thread < _product(apart):
        first = _unravel(thread, apart)
        for position in range(_product(together)):
            index = _map(lambda own, further: own + further, first, _unravel(position, together))
            _store(_element(out, index), _value_at(formula, streams, index), "array")


# Refuses an overlapping assignment inside a kernel, where a thread cannot allocate a temporary copy.
def require_apart(out, operands):
    is_fine = out.size == 0 or not _any_clashes(out, _streams(operands, out.shape))
    _guard(is_fine, UnsupportedError, "a device cannot assign to an array from another that overlaps it")
