# Every method that stores a value first passes it through `_admit`, from which the list's element type is inferred.
# Elements past `_size` are zeroed.


class list[T](sequence):
    _size: int
    _items: buffer[T]

    def __new__(cls, items=(), /, *, _type=_fresh(list)):
        new = _new_list(_type, 0)
        new.extend(items)
        return new

    def _reserve(self, capacity):
        if capacity > _length(self._items):
            larger = _buffer(self.T, _grown_capacity(capacity, _length(self._items)))
            if self._size > 0:
                _rt.buffer_move(larger, self._items, self._size)
            self._items = larger

    def _insert(self, item):
        self.append(item)

    def _erase(self, start, stop):
        size = self._size
        _rt.buffer_rotate(self._items, start, stop, size)
        self._size = size - (stop - start)
        _rt.buffer_clear(self._items, self._size, size)

    def _part(self, start, count, step):
        part = _new_list(type(self), count)
        _rt.buffer_copy(part._items, 0, self._items, start, count, step)
        part._size = count
        return part

    def append(self, item, /):
        item, size = _admit(self, 0, item), self._size
        if size == _length(self._items):
            self._reserve(_op("step", size, 1))
        self._items[size] = item
        self._size = _op("step", size, 1)

    def extend(self, items, /):
        if _same_type(_type_of(items), _type_of(self)):
            total = _op("add", self._size, items._size)
            self._reserve(total)
            if items is self:
                _rt.buffer_repeat(self._items, self._size, total)
            else:
                _rt.buffer_copy(self._items, self._size, items._items, 0, items._size, 1)
            self._size = total
        else:
            for item in items:
                self.append(item)

    def insert(self, index, item, /):
        size = self._size
        index = _clamp(index, size, 0, size, 0)
        self.append(item)
        _rt.buffer_rotate(self._items, index, size, size + 1)

    def pop(self, index=None, /):
        last = _op("sub", self._size, 1)
        _guard(last >= 0, IndexError, "pop from empty list")
        if index is not None:
            index = _position(index, self._size, "pop index out of range")
            _rt.buffer_rotate(self._items, index, index + 1, self._size)
        item = self._items[last]
        del self._items[last]
        self._size = last
        return item

    def remove(self, item, /):
        at = _find(self, item, 0, self._size)
        _guard(at >= 0, ValueError, "list.remove(x): x not in list")
        # The user's `__eq__` may have shortened the list.
        if not _holds_instance(self.T) or at < self._size:
            self._erase(at, at + 1)

    def clear(self):
        self._erase(0, self._size)

    def copy(self):
        return self._part(0, self._size, 1)

    def reverse(self):
        _rt.buffer_reverse(self._items, self._size)

    def index(self, item, start=None, stop=None, /):
        at = _find(self, item, start, stop)
        if at < 0:
            raise ValueError(f"{item!r} is not in list")
        return at

    def count(self, item, /):
        return _count_equal(self, item)

    def __len__(self):
        return self._size

    def __item__(self, index):
        return self._items[index]

    def __getitem__(self, index):
        if isinstance(index, slice):
            return self._part(*index._span(self._size))
        index = _position(_list_index(index), self._size, "list index out of range")
        return self._items[index]

    def __setitem__(self, index, item):
        if isinstance(index, slice):
            return self._replace(index, item)
        index = _position(_list_index(index), self._size, "list assignment index out of range")
        self._items[index] = _admit(self, 0, item)

    def _replace(self, part, items):
        new = _new_list(type(self), 0)
        new.extend(items)
        size = self._size
        start, count, step = part._span(size)
        if step == 1 and new._size != count:
            start = _clamp(part.start, size, 0, size, 0)
            self.extend(new)
            _rt.buffer_rotate(self._items, start + count, size, self._size)
            self._erase(start, start + count)
            return
        mismatch = "attempt to assign sequence of size {} to extended slice of size {}"
        _guard(new._size == count, ValueError, mismatch, new._size, count)
        for i in range(count):
            self._items[start + i * step] = new._items[i]

    def __delitem__(self, index):
        if not isinstance(index, slice):
            index = _position(_list_index(index), self._size, "list assignment index out of range")
            return self._erase(index, index + 1)
        start, count, step = index._span(self._size)
        if step < 0 and count > 0:
            start, step = start + (count - 1) * step, -step
        kept = start
        for i in range(start, self._size):
            if i >= start + count * step or (i - start) % step != 0:
                self._items[kept] = self._items[i]
                kept += 1
        self._erase(kept if count > 0 else self._size, self._size)

    def __add__(self, other):
        if not isinstance(other, list):
            return NotImplemented
        both = _new_list(list[_either(self.T, other.T)], self._size + other._size)
        both.extend(self)
        both.extend(other)
        return both

    # Python tries numeric addition before extending a list, so `+=` with a NumPy operand is NumPy's addition.
    def __iadd__(self, items):
        if isinstance(items, (ndarray, generic)):
            return NotImplemented
        self.extend(items)
        return self

    def __mul__(self, times):
        if not _is_integer(times):
            return NotImplemented
        _guard(times < 2**63, OverflowError, _paraphrase("the count is too large"))
        times = max(_index(times), 0)
        _guard(not _overflows("mul", self._size, times), MemoryError, _paraphrase("the list would be too long"))
        total = self._size * times
        repeated = _new_list(type(self), total)
        if total > 0:
            _rt.buffer_copy(repeated._items, 0, self._items, 0, self._size, 1)
            _rt.buffer_repeat(repeated._items, self._size, total)
            repeated._size = total
        return repeated

    def __rmul__(self, times):
        return self.__mul__(times)

    def __imul__(self, times):
        if not _is_integer(times):
            return NotImplemented
        repeated = self.__mul__(_index(times))
        self._items, self._size = repeated._items, repeated._size
        return self

    def __eq__(self, other):
        return _are_equal(self, other) if isinstance(other, list) else NotImplemented

    def __lt__(self, other):
        return _order_sequences(self, other, lambda a, b: a < b) if isinstance(other, list) else NotImplemented

    def __le__(self, other):
        return _order_sequences(self, other, lambda a, b: a <= b) if isinstance(other, list) else NotImplemented

    def __gt__(self, other):
        return _order_sequences(self, other, lambda a, b: a > b) if isinstance(other, list) else NotImplemented

    def __ge__(self, other):
        return _order_sequences(self, other, lambda a, b: a >= b) if isinstance(other, list) else NotImplemented

    def __repr__(self):
        return "[" + _listing(self) + "]"


def _grown_capacity(needed, present):
    return max(needed, _op("add", present, present), 4)


def _new_list(list_type, capacity):
    return _new(list_type, 0, _buffer(_zeroed(list_type).T, capacity))


def _list_index(index: Literal):
    if _is_instance(index) and _has_member(index, "__index__"):
        return _index(index)
    if isinstance(index, _big.bigint):
        raise IndexError("cannot fit 'int' into an index-sized integer")
    if not _is_integer(index) and not (isinstance(index, ndarray) and index.ndim == 0):
        raise TypeError(f"list indices must be integers or slices, not {_name_of_type(index)}")
    return index


# The repr of a container's item. If that leads back to the container, Python prints "..." where this would recurse.
def _item_repr(item):
    if not _holds_instance(_type_of(item)):
        return repr(item)
    try:
        return repr(item)
    except RecursionError:
        raise UnsupportedError("printing a container that holds itself is not supported")


def _listing(items):
    texts = _new_list(list[str], 0)
    for item in items:
        texts.append(_item_repr(item))
    return ", ".join(texts)


# The first position of `wanted` between the bounds, or -1.
def _find(items, wanted, start, stop):
    length = len(items)
    at, stop = _clamp(start, length, 0, length, 0), _clamp(stop, length, 0, length, length)
    while at < stop:
        if _matches(items[at], wanted):
            return at
        at = _op("step", at, 1)
    return -1


def _count_equal(items, wanted):
    count = 0
    for item in items:
        if _matches(item, wanted):
            count += 1
    return count


def _common_prefix(left, right):
    at = 0
    while at < len(left) and at < len(right) and _matches(left[at], right[at]):
        at = _op("step", at, 1)
    return at


def _are_equal(left, right):
    return len(left) == len(right) and _common_prefix(left, right) == len(left)


def _order_sequences(left, right, compare):
    at = _common_prefix(left, right)
    if at < len(left) and at < len(right):
        return bool(compare(left[at], right[at]))
    return compare(len(left), len(right))
