# Grids of coordinates, and iteration over all of an array's positions.


# Reshapes each vector to lie along its own axis.
def _open_grids(vectors):
    ones = _repeated(len(vectors), 1)
    return _map(lambda axis, v: v.reshape(_masked(ones, 1 << axis, len(v))), _indices(len(vectors)), vectors)


def _full_grids(grids):
    return _map(lambda grid: grid.copy(), broadcast_arrays(*grids))


def meshgrid(*xi, sparse: Literal = False, indexing: Literal = "xy"):
    _guard(indexing == "xy" or indexing == "ij", ValueError, "Valid values for `indexing` are 'xy' and 'ij'.")
    grids = _open_grids(_map(lambda x: asarray(x).flatten(), xi))
    if indexing == "xy" and len(xi) > 1:
        grids = _map(lambda grid: _dense(swapaxes(grid, 0, 1)), grids)
    return grids if sparse else _full_grids(grids)


def ix_(*sequences):
    vectors = _map(_as_index, sequences)
    _guard(_all(_map(lambda v: v.ndim == 1, vectors)), ValueError, "Cross index must be 1 dimensional")
    return _open_grids(_map(lambda v: flatnonzero(v) if _is_mask(v) else v, vectors))


def _index_grids(shape: Shape, dtype: Literal):
    _size_in_bytes(_as_shape(shape), uint8)
    return _open_grids(_map(lambda length: arange(length, dtype=dtype), _as_shape(shape)))


def indices(dimensions, dtype: Literal = int, sparse: Literal = False):
    grids = _index_grids(dimensions, dtype)
    return grids if sparse else stack(broadcast_arrays(*grids))


def fromfunction(function, shape: Shape, *, dtype: Literal = float):
    return function(*_full_grids(_index_grids(shape, dtype)))


# The points of an `mgrid` slice. An imaginary step gives the number of points, and includes the stop.
def _slice_points(part):
    start, step = 0 if part.start is None else part.start, 1 if part.step is None else part.step
    if _is_complex(step):
        count = int(abs(step))
        return arange(count) * ((part.stop - start) / (count - 1) if count != 1 else 1.0) + start
    return arange(len(arange(start, part.stop, step)), dtype=_common_dtype((start, part.stop, step))) * step + start


class nd_grid:
    sparse: bool

    def __getitem__(self, parts):
        if not isinstance(parts, tuple):
            return _slice_points(parts) if _is_complex(parts.step) else _slice_range(parts)
        vectors = _map(_slice_points, parts)
        _map(lambda part: self.sparse or _check_ascending(part), parts)
        grids = _open_grids(_map(lambda v: v.astype(_common_dtype(vectors)), vectors))
        return grids if self.sparse else stack(broadcast_arrays(*grids))


def _check_ascending(part):
    start, step = 0 if part.start is None else part.start, 1 if part.step is None else part.step
    _guard(_is_complex(step) or (part.stop - start) / step > -1, ValueError, "negative dimensions are not allowed")


def _slice_range(part):
    return arange(0 if part.start is None else part.start, part.stop, 1 if part.step is None else part.step)


mgrid = nd_grid(_static(False))
ogrid = nd_grid(_static(True))


class RClass:
    def __getitem__(self, parts):
        return concatenate(_map(_row_piece, parts if isinstance(parts, tuple) else (parts,)))


class CClass:
    def __getitem__(self, parts):
        return column_stack(_map(_row_piece, parts if isinstance(parts, tuple) else (parts,)))


def _row_piece(part):
    if isinstance(part, str):
        raise UnsupportedError("a string in np.r_ or np.c_ is not supported")
    return mgrid[part] if isinstance(part, slice) else atleast_1d(part)


class IndexExpression:
    def __getitem__(self, index):
        return index


r_ = RClass()
c_ = CClass()
s_ = IndexExpression()


def _position_at(index, shape: Shape):
    if len(shape) <= 1:
        return (index,)[: len(shape)]
    outer = _op("div", index, shape[-1])
    return (*_position_at(outer, shape[:-1]), index - outer * shape[-1])


class ndindex(sequence):
    _shape: tuple

    def __new__(cls, *shape: Shape):
        shape = _as_shape(shape[0] if len(shape) == 1 else shape)
        _size_in_bytes(shape, uint8)
        return _make(cls, shape)

    def __more__(self, index):
        return index < _product(self._shape)

    def __item__(self, index):
        return _position_at(index, self._shape)


class ndenumerate(sequence):
    _array: ndarray

    def __new__(cls, arr):
        return _make(cls, asarray(arr))

    def __more__(self, index):
        return index < self._array.size

    def __item__(self, index):
        position = _position_at(index, self._array.shape)
        return position, self._array[position]


# Yields a view without axes of each element, or a tuple of those. NumPy follows the order in memory, which
# has to be C's.
class nditer(sequence):
    _arrays: tuple

    def __new__(cls, op):
        arrays = _map(asarray, op if isinstance(op, tuple) else (op,))
        if len(arrays) == 1 and _order(arrays[0]) == "F":
            return nditer(arrays[0].T)
        is_in_order = _all(
            _map(lambda a: a.ndim <= 1 and _all(_map(lambda it: it >= 0, a.strides)) or a._is_dense(), arrays)
        )
        _guard(is_in_order, UnsupportedError, "nditer supports only arrays whose elements are in C order in memory")
        shape = broadcast_shapes(*_map(lambda a: a.shape, arrays))
        _guard(_is_numba() or _product(shape) > 0, ValueError, "Iteration of zero-sized operands is not enabled")
        return _make(
            cls, _map(lambda a: _with_access(broadcast_to(a, shape), not _is_numba() or _is_read_only(a)), arrays)
        )

    def __more__(self, index):
        return index < self._arrays[0].size

    def __item__(self, index):
        position = _position_at(index, self._arrays[0].shape)
        views = _map(lambda a: a[(*position, ...)], self._arrays)
        return views[0] if len(views) == 1 else views


class flatiter(sequence):
    base: ndarray

    def __len__(self):
        return self.base.size

    def __array__(self):
        return self.base.flatten()

    def _locate(self, index):
        if isinstance(index, ndarray) and _is_integer(_zeroed(_dtype(index))):
            return unravel_index(_index_offsets(index, len(self), 1, 0), self.base.shape)
        if not _is_integer(index):
            return unravel_index(arange(len(self))[index], self.base.shape)
        _guard(-len(self) <= index < len(self), IndexError, "index {} is out of bounds for size {}", index, len(self))
        return _position_at(_index(index) + (len(self) if index < 0 else 0), self.base.shape)

    def __getitem__(self, index):
        return self.base[self._locate(index)]

    def __setitem__(self, index, value):
        position = self._locate(index)
        self.base[position] = value if _is_integer(index) or _is_number(value) else resize(value, position[0].shape)


def apply_along_axis(func1d, axis, arr, *args):
    a = asarray(arr)
    lanes, axis = _lanes(a, axis), _axis(axis, a.ndim)
    _guard(len(lanes) > 0, ValueError, "Cannot apply_along_axis when any iteration dimensions are 0")
    first = asarray(func1d(lanes[0], *args))
    results = empty((len(lanes), *first.shape), first.dtype)
    results[0] = first
    for i in range(1, len(lanes)):
        results[i] = func1d(lanes[i], *args)
    results, count = results.reshape((*lanes._array.shape[:-1], *first.shape)), first.ndim
    axes = _map(
        lambda i: i if i < axis else i - axis + a.ndim - 1 if i < axis + count else i - count, _indices(results.ndim)
    )
    return _permuted(results, axes)


# As in NumPy, the function receives Python numbers, and its first result decides the output dtype.
class vectorize:
    pyfunc: function

    def __new__(cls, pyfunc):
        return _make(cls, pyfunc)

    def __call__(self, *arguments):
        arrays = broadcast_arrays(*arguments)
        _guard(arrays[0].size > 0, ValueError, "cannot call `vectorize` on size 0 inputs unless `otypes` is set")
        first = self.pyfunc(*_map(lambda a: a.flat[0], arrays))
        results = empty(arrays[0].shape, _leaf_type(first))
        for position in ndindex(results.shape):
            results[position] = self.pyfunc(*_items_at(arrays, position))
        return results


def _items_at(arrays, position):
    return _map(lambda a: _to_python(a[position]), arrays)
