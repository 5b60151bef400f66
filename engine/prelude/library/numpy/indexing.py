# Advanced indexing, with masks and integer arrays. An index is converted to byte offsets, for both reading and writing.

from _matrices import _lend


def _as_index(item):
    if isinstance(item, (bool, bool_)):
        raise UnsupportedError("indexing an array with a single bool is not supported")
    if item is None or item is ... or isinstance(item, slice) or _is_integer(item):
        return item
    if not isinstance(item, ndarray) and not _is_nested(item):
        raise IndexError(_BAD_INDEX)
    indices = _as_positions(item)
    if _is_inexact(_dtype(indices)):
        _guard(isinstance(item, ndarray), IndexError, _BAD_INDEX)
        raise IndexError("arrays used as indices must be of integer (or boolean) type")
    return indices


_BAD_INDEX = (
    "only integers, slices (`:`), ellipsis (`...`), numpy.newaxis (`None`) and integer or boolean arrays are valid "
    "indices"
)


# As `asarray`, but an empty list gives integers.
def _as_positions(values):
    if not _is_nested(values):
        return asarray(values)
    if _all(_map(lambda kind: _same_type(kind, int), _item_types(values))):
        return _filled((len(values),), int64, "C", values)
    return _as_integers_if_empty(asarray(values))


def _as_integers_if_empty(a):
    return a.astype(int64) if _is_inexact(_dtype(a)) and a.size == 0 else a


def _is_mask(item):
    return isinstance(item, ndarray) and _dtype(item) is bool_


def _is_advanced(item):
    return isinstance(item, ndarray) or _is_integer(item)


def _axes_taken(items):
    if len(items) == 0:
        return 0
    first = items[0]
    return (first.ndim if _is_mask(first) else 0 if first is None or first is ... else 1) + _axes_taken(items[1:])


# The elements that an index selects from `_array`: a block with `_shape` and `_strides` at each offset in `_starts`.
class _Selection:
    _array: ndarray
    _starts: ndarray
    _shape: tuple
    _strides: tuple
    # How many of the block's axes come before those of `_starts` in the result.
    _lead: int

    # Reorders a shape or strides from the layout with consecutive blocks to the result's axis order.
    def _arranged(self, extents):
        count, lead = self._starts.ndim, self._lead
        return (*extents[count : count + lead], *extents[:count], *extents[count + lead :])

    def _new_blocks(self):
        return _unset_array((*self._starts.shape, *self._shape), _dtype(self._array))

    def _as_result(self, blocks):
        if self._lead == 0:
            return blocks
        return blocks._view(self._arranged(blocks.shape), self._arranged(blocks.strides))

    def _transfer(self, blocks, is_read: Literal):
        a, starts, inner = self._array, self._starts.ravel(), _element_offsets(self._shape, self._strides)
        at = _field(blocks, 1)
        for i in range(len(starts)):
            start = _offset(_field(a, 1), _load(_element(starts, (i,)), int, "array"))
            for j in range(1 if len(self._shape) == 0 else len(inner)):
                there = start if len(self._shape) == 0 else _offset(start, _load(_element(inner, (j,)), int, "array"))
                _store(at if is_read else there, _load(there if is_read else at, _dtype(a), "array"), "array")
                at = _offset(at, a.itemsize)
        _keep_alive((a, blocks))


def _select(a, index):
    items = _map(_as_index, index if isinstance(index, tuple) else (index,))
    spare = a.ndim - _axes_taken(items)
    _guard(
        spare >= 0,
        IndexError,
        "too many indices for array: array is {}-dimensional, but {} were indexed",
        a.ndim,
        a.ndim - spare,
    )
    view = a[(*_fold(lambda basic, item: (*basic, *_as_basic(item)), items, ()),)]
    starts, shape, strides = _walk(items, view.shape, view.strides, spare, 0)
    if not _are_compatible(starts):
        shapes = _fold(lambda text, part: f"{text}{part.shape} ", starts, "")
        raise IndexError(f"shape mismatch: indexing arrays could not be broadcast together with shapes {shapes}")
    total = asarray(_fold(lambda total, part: total + part, starts[1:], starts[0]))
    return _Selection(view, total, shape, strides, _static(_lead(items, spare)))


def _are_compatible(parts):
    try:
        _broadcast(parts)
    except ValueError:
        return False
    return True


# Replaces an integer or array in an index with a full slice for each axis that it consumes.
def _as_basic(item):
    if _is_mask(item) and item.ndim == 0:
        raise UnsupportedError("indexing an array with a single bool is not supported")
    return _repeated(_axes_taken((item,)), slice(None)) if _is_advanced(item) else (item,)


# Processes an index. Returns the offsets from each integer or array, and the lengths and strides of the remaining axes.
def _walk(items, shape: Shape, strides, spare: Literal, axis):
    if len(items) == 0:
        return (), shape, strides
    item = items[0]
    count = spare if item is ... else 1 if item is None else _axes_taken((item,))
    after = axis if item is None else axis + count
    if _is_mask(item):
        own = (_mask_offsets(item, shape[:count], strides[:count], axis),)
    else:
        own = (_index_offsets(asarray(item), shape[0], strides[0], axis),) if _is_advanced(item) else ()
    starts, lengths, steps = _walk(items[1:], shape[count:], strides[count:], spare, after)
    if _is_advanced(item):
        return (*own, *starts), lengths, steps
    return starts, (*shape[:count], *lengths), (*strides[:count], *steps)


# The position of the index arrays' axes in the result. They stay in place if the arrays are adjacent, and otherwise
# come first.
def _lead(items, spare: Literal):
    if not _is_advanced(items[0]):
        return (spare if items[0] is ... else 1) + _lead(items[1:], spare) if _count_groups(items) == 1 else 0
    return 0


def _count_groups(items):
    if len(items) == 0:
        return 0
    ends_group = _is_advanced(items[0]) and (len(items) == 1 or not _is_advanced(items[1]))
    return int(ends_group) + _count_groups(items[1:])


def _index_offset(index, length, stride, axis):
    position = _op("add", index, length if index < 0 else _like(0, index))
    is_valid = _op("lt", _cast(position, uint64), _cast(length, uint64))
    _guard(is_valid, IndexError, "index {} is out of bounds for axis {} with size {}", index, axis, length)
    return _op("mul", position, stride)


def _index_offsets(indices, length, stride, axis):
    return _elementwise(_index_offset, int64, (indices, length, stride, axis), "C")


def _check_mask(mask, shape: Shape, axis):
    for i in range(mask.ndim):
        _guard(
            mask.shape[i] == shape[i],
            IndexError,
            "boolean index did not match indexed array along axis {}; size of axis is {} but size of corresponding "
            "boolean axis is {}",
            axis + i,
            shape[i],
            mask.shape[i],
        )


def _mask_offsets(mask, shape: Shape, strides, axis):
    _check_mask(mask, shape, axis)
    offsets = flatnonzero(mask)
    if strides == _dense_strides(shape, strides[-1]):
        offsets *= strides[-1]
    else:
        for i in range(len(offsets)):
            offsets[i] = _flat_offset(int(offsets[i]), shape, strides)
    return offsets


# The byte offset of each element from the first, in C order.
def _element_offsets(shape: Shape, strides):
    offsets = empty(_product(shape), int64)
    for i in range(len(offsets)):
        offsets[i] = _flat_offset(i, shape, strides)
    return offsets


@_attr.takes_halves
def _gather(a, index):
    if a.ndim == 1 and isinstance(index, ndarray) and index.ndim == 1 and _is_integer(_zeroed(_dtype(index))):
        picked = _unset_array((len(index),), _dtype(a))
        for i in range(len(index)):
            picked[i] = a[_cast(index[i], int64)]
        return picked
    if a.ndim == 2 and isinstance(index, ndarray) and index.ndim == 1 and _is_integer(_zeroed(_dtype(index))):
        rows = _unset_array((len(index), a.shape[1]), _dtype(a))
        for i in range(len(index)):
            _copy_row(rows[i], a[_cast(index[i], int64)])
        return rows
    is_flat = (a.ndim == 1 or _order(a) == "C") and not _holds_records(a)
    if _is_mask(index) and index.ndim == a.ndim > 0 and is_flat:
        _check_mask(index, a.shape, 0)
        flags = ravel(index)
        picked = _unset_array((_lend(_rt.count_selected, (flags,)),), _dtype(a))
        _lend(_rt.copy_selected, (flags, a if a.ndim == 1 else ravel(a), picked))
        return picked
    selection = _select(a, index)
    blocks = selection._new_blocks()
    selection._transfer(blocks, True)
    return blocks[()] if blocks.ndim == 0 else selection._as_result(blocks)


def _copy_row(to, source):
    if len(to) >= 16:
        _copy_elements(to, source)
    else:
        for i in range(len(to)):
            to[i] = source[i]


@_attr.takes_halves
def _scatter(a, index, value):
    _refuse_records(a, "assigning through an index array to")
    _guard(not _is_read_only(a), ValueError, "assignment destination is read-only")
    if _is_mask(index) and index.ndim == a.ndim and _is_number(value):
        _check_mask(index, a.shape, 0)
        _elementwise(_choose, (bool_, _dtype(a), _dtype(a)), (index, _as_element(value, _dtype(a)), a), a)
    elif _is_mask(index) and index.ndim == a.ndim > 0 and _order(a) == "C" and _is_vector_like(value, a):
        _check_mask(index, a.shape, 0)
        _place_in_order(ravel(a), ravel(index), value)
    else:
        value = _as_element(value, _dtype(a)) if _is_number(value) else value
        selection = _select(a, index)
        blocks = selection._new_blocks()
        selection._as_result(blocks)._assign(value)
        selection._transfer(blocks, False)


def _is_vector_like(value, a):
    return isinstance(value, ndarray) and value.ndim == 1 and _dtype(value) is _dtype(a)


# Stores values where the flags are true.
def _place_in_order(flat, flags, values):
    count = _lend(_rt.count_selected, (flags,))
    if len(values) != count or _op("eq", _field(values, 0), _field(flat, 0)):
        given, values = values, empty(count, _dtype(flat))
        values._assign(given)
    if _op("eq", _field(flags, 0), _field(flat, 0)):
        flags = flags.copy()
    _lend(_rt.place_selected, (flags, values, flat))


# The offset of every element that an index picks, in the shape that indexing would give.
def _all_offsets(a, index):
    items = index if isinstance(index, tuple) else (index,)
    if _count_groups(_map(_as_index, items)) == 0:
        view = a[index]
        return _element_offsets(view.shape, view.strides).reshape(view.shape) + (_address(view) - _address(a))
    selection = _select(a, index)
    inner = _element_offsets(selection._shape, selection._strides).reshape(selection._shape)
    start = _address(selection._array) - _address(a)
    return selection._as_result(asarray(add.outer(selection._starts, inner) + start))


# An element of a vector, at an index that is known to be in range. The caller keeps the vector alive.
def _unchecked(vector, index):
    return _load(_element(vector, (index,)), _dtype(vector), "array")


def _address(a):
    return _cast(_field(a, 1), int)


def flatnonzero(a):
    flags = ravel(asarray(a).astype(bool, copy=False))
    positions = _unset_array((_lend(_rt.count_selected, (flags,)),), int64)
    _lend(_rt.find_selected, (flags, positions))
    return positions


def nonzero(a):
    a = asarray(a)
    if a.ndim == 0:
        raise ValueError("Calling nonzero on 0d arrays is not allowed. Use np.atleast_1d(scalar).nonzero() instead.")
    return _unraveled(flatnonzero(a), a.shape)


def argwhere(a):
    if ndim(a) == 0:
        return zeros((count_nonzero(a), 0), int64)
    return stack(nonzero(a)).T


def _unraveled(positions, shape: Shape):
    if len(shape) <= 1:
        return (positions,)[: len(shape)]
    return (*_unraveled(floor_divide(positions, shape[-1]), shape[:-1]), remainder(positions, shape[-1]))


def unravel_index(indices, shape: Shape):
    shape, positions = _as_shape(shape), _as_integers_array(indices)
    size = _product(shape)
    for position in positions.flat:
        _guard(0 <= position < size, ValueError, "index {} is out of bounds for array with size {}", position, size)
    return _unraveled(positions[()] if positions.ndim == 0 else positions.copy(), shape)


def ravel_multi_index(multi_index, dims: Shape):
    dims = _as_shape(dims)
    if len(multi_index) != len(dims):
        raise ValueError(f"parameter multi_index must be a sequence of length {len(dims)}")
    parts = _map(lambda axis: _as_integers_array(multi_index[axis]), _indices(len(dims)))
    is_valid = _all(_map(lambda part, length: bool(_every((part >= 0) & (part < length))), parts, dims))
    _guard(is_valid, ValueError, "invalid entry in coordinates array")
    return _fold(lambda total, term: total + term, _map(multiply, parts, _dense_strides(dims, 1)), 0)


def _as_integers_array(values):
    a = _as_positions(values)
    if _is_inexact(_dtype(a)):
        raise TypeError(f"Cannot cast array data from {a.dtype!r} to dtype('int64') according to the rule 'safe'")
    return asarray(a, int64)


def take(a, indices, axis=None, *, mode: Literal = "raise"):
    a, indices = ravel(a) if axis is None else asarray(a), _as_integers_array(indices)
    axis = _axis(0 if axis is None else axis, a.ndim)
    if mode != "raise":
        indices = asarray(indices % a.shape[axis] if mode == "wrap" else clip(indices, 0, a.shape[axis] - 1))
    if axis > 0:
        _index_offsets(indices, a.shape[axis], 1, axis)
    taken = moveaxis(a, axis, 0)[indices]
    if a.ndim == 1:
        return taken
    count = indices.ndim
    return _dense(
        _permuted(
            taken, _map(lambda i: i + count if i < axis else i - axis if i < axis + count else i, _indices(taken.ndim))
        )
    )


def put(a, ind, v):
    indices, values = ravel(_as_integers_array(ind)), ravel(asarray(v, a.dtype))
    for i in range(len(indices) if len(values) > 0 else 0):
        a.flat[_index_offset(int(indices[i]), a.size, 1, 0)] = values[i % len(values)]


def _along_axis(a, indices, axis):
    if indices.ndim != a.ndim:
        raise ValueError("`indices` and `arr` must have the same number of dimensions")
    axis, grids = _axis(axis, a.ndim), _open_grids(_map(lambda length: arange(length), a.shape))
    return _map(lambda i, grid: _as_integers_array(indices) if i == axis else grid, _indices(a.ndim), grids)


def take_along_axis(arr, indices, axis=-1):
    return ravel(arr)[indices] if axis is None else arr[_along_axis(arr, indices, axis)]


def put_along_axis(arr, indices, values, axis):
    arr[_along_axis(arr, indices, axis)] = values


def compress(condition, a, axis=None):
    return take(a, flatnonzero(condition), axis)


def _compress_method(self, condition, axis=None):
    return compress(condition, self, axis)


def extract(condition, arr):
    return compress(condition, arr)


def select(condlist, choicelist, default=0):
    _guard(len(condlist) == len(choicelist), ValueError, "list of cases must be same length as list of conditions")
    _guard(len(condlist) > 0, ValueError, "select with an empty condition list is not possible")
    chosen = asarray(default).astype(_common_dtype((_example(_present(_element_in(choicelist))), default)))
    for i in range(len(condlist) - 1, -1, -1):
        chosen = where(condlist[i], choicelist[i], chosen)
    return chosen


def choose(a, choices):
    picks, stacked = _as_integers_array(a), asarray(choices)
    chosen = zeros(broadcast_shapes(picks.shape, stacked.shape[1:]), stacked.dtype)
    _guard(_every((picks >= 0) & (picks < len(stacked))), ValueError, "invalid entry in choice array")
    for i in range(len(stacked)):
        copyto(chosen, stacked[i], where=picks == i)
    return chosen[()] if chosen.ndim == 0 else chosen


def piecewise(x, condlist, funclist):
    x = asarray(x)
    message = "with {} condition(s), either that many functions or one more are expected"
    _guard(0 <= len(funclist) - len(condlist) <= 1, ValueError, _paraphrase(message), len(condlist))
    values, is_left = zeros_like(x), ones(x.shape, bool)
    for i in range(len(funclist)):
        applies = asarray(condlist[i], bool) if i < len(condlist) else is_left.copy()
        is_left &= ~applies
        _apply_piece(values, x, applies, funclist[i])
    return values


def _apply_piece(values, x, applies, piece):
    if _is_number(piece):
        values[applies] = piece
    elif applies.any():
        values[applies] = piece(x[applies])


def putmask(a, /, mask, values):
    _guard(size(mask) == a.size, ValueError, "putmask: mask and data must be the same size")
    if size(values) > 0:
        copyto(a, resize(asarray(values, a.dtype), a.shape), where=reshape(asarray(mask, bool), a.shape))


def place(arr, mask, vals):
    _guard(size(mask) == arr.size, ValueError, "place: mask and data must be the same size")
    positions = flatnonzero(mask)
    _guard(size(vals) > 0 or len(positions) == 0, ValueError, "Cannot insert from an empty array!")
    put(arr, positions, vals)


def triu_indices(n, k=0, m=None):
    return nonzero(~tri(n, m, k - 1, bool))


def tril_indices(n, k=0, m=None):
    return nonzero(tri(n, m, k, bool))


def triu_indices_from(arr, k=0):
    return triu_indices(arr.shape[0], k, arr.shape[1])


def tril_indices_from(arr, k=0):
    return tril_indices(arr.shape[0], k, arr.shape[1])


def diag_indices(n, ndim: Literal = 2):
    return _repeated(ndim, arange(n))


def diag_indices_from(arr):
    _guard(arr.shape == _repeated(arr.ndim, len(arr)), ValueError, "All dimensions of input must be of equal length")
    return diag_indices(len(arr), arr.ndim)
