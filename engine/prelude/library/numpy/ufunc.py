# A ufunc is a scalar function plus a rule that selects its operand types. Both are part of its type, so it has no
# run-time state.


import _times


class ufunc:
    _kernel: function
    # Takes the operands' common type and the operands, and returns one type for all or a tuple with one for each.
    _rule: function
    nin: int
    # Takes a type, and returns the operation's identity in it. Only a reorderable ufunc has one.
    _neutral: function | None
    # Replaces `_kernel` for complex arrays. NumPy's vector loops round otherwise than its scalar operators do.
    _fused_kernel: function | None

    @property
    def __name__(self):
        return self._kernel.__name__

    def __repr__(self):
        return f"<ufunc '{self.__name__}'>"

    @_attr.takes_halves
    @_attr.keeps_device_arrays
    def __call__(self, *operands, out=None, where=None, dtype: Literal = None):
        if len(operands) == self.nin + 1 and out is None:
            operands, out = operands[:-1], operands[-1]
        if len(operands) != self.nin:
            raise TypeError(f"{self.__name__}() takes from {self.nin} to {self.nin + 1} positional arguments")
        out = out[0] if isinstance(out, tuple) else out
        if out is not None and not isinstance(out, ndarray):
            raise TypeError("return arrays must be of ArrayType")
        if dtype is not None:
            _map(lambda operand: _check_input(operand, _element_type(dtype)), operands)
        if where is None:
            return self._apply(operands, out, dtype)
        if out is None:
            raise UnsupportedError("where= without out= would leave elements unset; give out= too")
        copyto(out, self._apply(operands, empty_like(out), dtype), where=where)
        return out

    @_attr.keeps_device_arrays
    def _apply(self, operands, out, dtype: Literal = None):
        if not _all(_map(lambda operand: not _holds_times(operand), (*operands, out))):
            return _times.apply(self.__name__, operands, out)
        operands = _map(_as_operand, operands)
        _map(lambda operand: _refuse_records(operand, "computing with"), operands)
        if not _all(_map(lambda operand: not _holds_halves(operand), operands)):
            return self._apply_to_halves(operands, out, dtype)
        common = _common_dtype(operands) if dtype is None else _element_type(dtype)
        if _is_numba() and out is not None and isinstance(_zeroed(_dtype(out)), unsignedinteger):
            _map(lambda operand: _check_unsigned(operand, _dtype(out)), operands)
        result = _elementwise(self._kernel_for(common, operands), self._rule(common, operands), operands, out)
        return result if out is None else out

    def _apply_to_halves(self, operands, out, dtype: Literal):
        if dtype is not None:
            raise UnsupportedError("a ufunc of float16 does not support dtype=")
        # These depend on the format, so their results in float32 cannot be rounded to it.
        if self is nextafter or self is spacing or self is ldexp:
            raise UnsupportedError(self.__name__ + " does not support float16")
        half = _common_half(operands)
        widened = _map(lambda operand: _in_single(operand, half), operands)
        result = self._apply(widened, None)
        if half is not None and _element_of(result) is float32:
            result = _elementwise(None, half, (result,), None)
        if out is None:
            return result
        _elementwise(_unchanged, _element_of(result), (result,), out)
        return out

    def _kernel_for(self, element, operands):
        if self._fused_kernel is None or _real_type(element) is element or _is_numba() or not _has_fma():
            return self._kernel
        return self._kernel if _all(_map(_is_number, operands)) else self._fused_kernel

    # The type of the result for two elements of this type.
    def _result_type(self, element):
        return _numpy_type(type(self._apply((_zeroed(element), _zeroed(element)), None)))

    def _require_binary(self, method: Literal):
        if self.nin != 2:
            raise ValueError(f"{method} only supported for binary functions")

    @_attr.keeps_device_arrays
    def outer(self, a, b, /):
        self._require_binary("outer product")
        a, b = asarray(a), asarray(b)
        return self._apply((a[(..., *_repeated(b.ndim, None))], b), None)

    @_attr.keeps_device_arrays
    def reduce(
        self, array, axis: Literal = 0, dtype: Literal = None, out=None, keepdims: Literal = False, initial=None
    ):
        self._require_binary("reduce")
        return _deliver(_reduce_with(self, asarray(array), axis, dtype, keepdims, initial), out)

    @_attr.keeps_device_arrays
    def accumulate(self, array, axis=0, dtype: Literal = None, out=None):
        self._require_binary("accumulate")
        a = asarray(array)
        totals = a.astype(_reduction_type(self, a, dtype), "C")
        axis = _axis(axis, a.ndim)
        _accumulate(self, totals, axis)
        return _deliver(_laid_like(totals, a), out)

    def reduceat(self, array, indices):
        a = asarray(array)
        return _reduce_at(self, a, indices, _reduction_type(self, a, None))

    def at(self, a, indices, b=None, /):
        _apply_at(lambda operands: self._apply(operands, None), a, indices, b)


def _reduce_at(operation, a, indices, element):
    starts = asarray(indices)
    totals = empty((len(starts), *a.shape[1:]), element)
    for i in range(len(starts)):
        start, stop = int(starts[i]), int(starts[i + 1]) if i + 1 < len(starts) else len(a)
        _guard(
            0 <= start < len(a),
            IndexError,
            f"index {{}} out-of-bounds in {operation.__name__}.reduceat [0, {{}})",
            start,
            len(a),
        )
        totals[i] = operation.reduce(a[start:stop]) if stop > start + 1 else a[start]
    return totals


def _apply_at(apply, a, indices, b):
    offsets = _all_offsets(a, indices)
    others = None if b is None else broadcast_to(b, offsets.shape).flatten()
    offsets = offsets.ravel()
    for i in range(len(offsets)):
        element = a._view((), (), "C", int(offsets[i]))
        element[()] = _convert(apply((element, *(() if b is None else (others[i],)))), _dtype(a))


# The fewest lanes for which a thread for each is faster than copying them to the host.
_MANY_LANES = 32


def _accumulate(operation, totals, axis):
    element = _dtype(totals)

    def combine(total, term):
        return operation._apply((total, term), None, element)

    is_regrouped = operation._neutral is not None and (_is_numba() or not _is_inexact(element))
    if _is_staged() and is_regrouped:
        _grid_routines.scan_lanes(combine, moveaxis(totals, axis, -1))
    elif _is_staged() and totals.size >= _MANY_LANES * totals.shape[axis]:
        _grid_routines.accumulate_lanes(combine, moveaxis(totals, axis, -1))
    elif not _holds_complex(totals) and totals.ndim > 1 and totals.strides[axis] >= 16 * totals.itemsize:
        # Slices along an outer axis are contiguous, and vectorise.
        slices = moveaxis(totals, axis, 0)
        for i in range(1, len(slices)):
            slices[i] = combine(slices[i - 1], slices[i])
    else:
        for lane in _lanes(totals, axis):
            total = lane[0] if len(lane) > 0 else _zeroed(element)
            for i in range(1, len(lane)):
                lane[i] = combine(total, lane[i])
                total = lane[i]


# The type of half that holds all the operands, or None if one of them needs a wider type.
def _common_half(operands):
    half = _fold(lambda found, it: _element_of(it) if _holds_halves(it) else found, operands, None)

    def fits(operand):
        is_weak = isinstance(operand, (int, float)) and not isinstance(operand, generic) and not _is_numba()
        return is_weak or _element_of(operand) is half or _size_of(_element_of(operand)) == 1

    return half if _all(_map(fits, operands)) else None


def _in_single(operand, half):
    if half is not None and not isinstance(operand, (ndarray, generic)):
        return _convert(operand, half)._widened()
    return _elementwise(None, float32, (operand,), None) if _holds_halves(operand) else operand


def _unchanged(x):
    return x


def _check_input(operand, element):
    own = _element_of(_as_operand(operand))
    if not can_cast(own, element, "same_kind") and not (type(operand) is int and _is_integer(_zeroed(element))):
        raise TypeError(_paraphrase(f"Cannot cast a ufunc's input from {dtype(own)!r} to {dtype(element)!r}"))


def _holds_integers(operand):
    return _is_integer(_zeroed(_element_of(_as_operand(operand))))


_WRAPPING = "add", "subtract", "multiply", "floor_divide", "remainder", "power"


# Whether the operands are a uint64 and a signed integer. Numba's operators compute those as int64, and then convert the
# result to float64.
def _computes_apart(a, b):
    return _holds_integers(a) and _holds_integers(b) and _common_dtype((_as_operand(a), _as_operand(b))) is float64


@_attr.keeps_device_arrays
def _operate(operation, a, b):
    if _is_numba() and _computes_apart(a, b) and operation.__name__ in _WRAPPING:
        signed = _map(lambda it: _elementwise(None, int64, (_as_operand(it),), None), (a, b))
        return _elementwise(None, float64, (operation._apply(signed, None),), None)
    return operation._apply((a, b), None)


# Numba refuses to store signed results in an unsigned array, so apply NumPy's checks.
def _check_unsigned(operand, element):
    if isinstance(operand, int):
        fits = operand >= 0 and _cast(_cast(operand, element), int) == operand
        _guard(fits, OverflowError, f"Python integer {{}} out of bounds for {element.__name__}", operand)
    elif isinstance(_zeroed(_element_of(operand)), signedinteger):
        _check_input(operand, element)


def _ufunc(rule, inputs: Literal, neutral=None, fused=None):
    return lambda kernel: ufunc(kernel, rule, _static(inputs), neutral, fused)


def _as_operand(x):
    return x if isinstance(x, ndarray) or _is_number(x) else array(x)


def _deliver(result, out):
    if out is None:
        return result
    if out.shape != shape(result):
        raise ValueError(_paraphrase(f"the output has the shape {out.shape}, but the result has {shape(result)}"))
    out[...] = result
    return out


def _element_of(operand):
    return _dtype(operand) if isinstance(operand, ndarray) else _numpy_type(type(operand))


# The type selection rules, for `ufunc._rule`.


def _as_given(common, operands):
    return common


def _as_numbers(common, operands):
    return int8 if common is bool_ else common


def _as_reals(common, operands):
    if _real_type(common) is not common:
        raise TypeError(_paraphrase("ufunc not supported for complex input types"))
    return common


def _as_real_numbers(common, operands):
    return _as_numbers(_as_reals(common, operands), operands)


def _as_bits(common, operands):
    if _is_inexact(common):
        raise TypeError(
            _paraphrase("ufunc not supported for the input types, and the inputs could not be safely coerced")
        )
    return common


def _as_integers(common, operands):
    return _as_numbers(_as_bits(common, operands), operands)


def _as_whole_numbers(common, operands):
    if common is bool_:
        raise TypeError(_paraphrase("ufunc not supported for bools"))
    return _as_bits(common, operands)


def _as_truths(common, operands):
    return _map(lambda operand: bool_ if _is_real(_zeroed(_element_of(operand))) else _element_of(operand), operands)


def _as_quotients(common, operands):
    return common if _is_inexact(common) else float64


def _as_inexact(common, operands):
    if _is_inexact(common):
        return common
    # The widest operand decides, so `int16` with `uint16` gives `float32` although they promote to `int32`.
    width = 8 if _size_of(common) == 8 else _widest(operands) or _size_of(common)
    if width == 1 and not _is_numba():
        raise UnsupportedError(
            f"NumPy gives float16 for this function of {dtype(common).name}, which is not supported; convert it first"
        )
    return float32 if width <= 2 else float64


def _widest(operands):
    if len(operands) == 0:
        return 0
    is_weak = not isinstance(operands[0], (ndarray, generic)) and not _is_numba()
    own, others = 0 if is_weak else _size_of(_element_of(operands[0])), _widest(operands[1:])
    return own if own > others else others


def _as_floats(common, operands):
    return _as_inexact(_as_reals(common, operands), operands)


# Integers keep their own types, so that they compare by value.
def _as_comparable(common, operands):
    if _is_integer(_zeroed(_element_of(operands[0]))) and _is_integer(_zeroed(_element_of(operands[1]))):
        return _element_of(operands[0]), _element_of(operands[1])
    return common


# The identity values, for `ufunc._neutral`.


def _zero(element):
    return _cast(0, element)


def _one(element):
    return _cast(1, element)


def _all_bits(element):
    return _cast(-1, element)


def _highest(element):
    if _is_inexact(element):
        return _cast(_complex(inf, inf) if _real_type(element) is not element else inf, element)
    is_signed = isinstance(_zeroed(element), signedinteger)
    return _cast(_op("sub", _op("shl", 1, 8 * _size_of(element) - 1), 1) if is_signed else -1, element)


def _lowest(element):
    if _is_inexact(element):
        return _cast(_complex(-inf, -inf) if _real_type(element) is not element else -inf, element)
    return _op("not", _highest(element))


def _not_a_number(element):
    return _cast(nan, element)
