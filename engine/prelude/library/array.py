import _bytes

__attrs__ = [_attr.inline_if_cheap]

_TYPES = (
    ("b", int8),
    ("B", uint8),
    ("h", int16),
    ("H", uint16),
    ("i", int32),
    ("I", uint32),
    ("l", int64),
    ("q", int64),
    ("f", float32),
    ("d", float64),
)


def _element_type(typecode: Literal, at: Literal = 0):
    if not _is_constant(typecode) or at == len(_TYPES):
        raise UnsupportedError("the type code of an array must be written out, and be one of b B h H i I l q f d")
    return _TYPES[at][1] if _TYPES[at][0] == typecode else _element_type(typecode, at + 1)


class array(sequence):
    typecode: str
    _items: list

    def __new__(cls, typecode: Literal, initializer=(), /):
        if _is_numba():
            raise UnsupportedError("the array module is not supported under Numba's decorators")
        new = _make(cls, _static(typecode), _new_list(list[_element_type(typecode)], 0))
        if isinstance(initializer, _bytes._Bytes):
            new.frombytes(initializer)
        elif isinstance(initializer, str):
            raise UnsupportedError("an array of characters is not supported")
        else:
            for item in initializer:
                new.append(item)
        return new

    def _like(self, items):
        return _make(array, _static(self.typecode), items)

    def _stored(self, item):
        element = self._items.T
        if _is_float(_zeroed(element)):
            if not _is_real(item):
                raise TypeError(f"must be real number, not {_name_of_type(item)}")
            return _cast(float(item), element)
        value = _index(item)
        _guard(int(_cast(value, element)) == value, OverflowError, _paraphrase("the number does not fit in the array"))
        return _cast(value, element)

    @property
    def itemsize(self):
        return _size_of(self._items.T)

    def append(self, item, /):
        self._items.append(self._stored(item))

    def extend(self, items, /):
        if isinstance(items, array):
            _guard(items.typecode == self.typecode, TypeError, "can only extend with array of same kind")
        for item in items.tolist() if isinstance(items, array) else items:
            self.append(item)

    def insert(self, index, item, /):
        self._items.insert(index, self._stored(item))

    def pop(self, index=-1, /):
        _guard(len(self) > 0, IndexError, "pop from empty array")
        return self._items.pop(index).item()

    def reverse(self):
        self._items.reverse()

    def count(self, item, /):
        return sum(1 for own in self if own == item)

    def tolist(self, *, _type=_fresh(list)):
        return list(self, _type=_type)

    def tobytes(self):
        return _bytes.literal(_rt.bytes_from_buffer(self._items._items, len(self) * self.itemsize))

    def frombytes(self, data, /):
        text = _bytes.text_of(data)
        _guard(len(text) % self.itemsize == 0, ValueError, "bytes length not a multiple of item size")
        for start in range(0, len(text), self.itemsize):
            self._items.append(_load(_offset(_data(text), start), self._items.T, "frozen"))

    def __len__(self):
        return len(self._items)

    def __item__(self, index):
        return self._items._items[index].item()

    def __getitem__(self, index):
        if isinstance(index, slice):
            return self._like(self._items[index])
        return self.__item__(_position(index, len(self), "array index out of range"))

    def __setitem__(self, index, item):
        if isinstance(index, slice):
            is_alike = isinstance(item, array) and item.typecode == self.typecode
            _guard(is_alike, TypeError, _paraphrase("only an array of the same kind can be assigned to a slice"))
            fits = len(item) == index._span(len(self))[1] or index.step is None
            _guard(fits, UnsupportedError, "assigning an array of another length to an extended slice is not supported")
            self._items[index] = item._items
        else:
            at = _position(index, len(self), "array assignment index out of range")
            self._items._items[at] = self._stored(item)

    def __delitem__(self, index):
        message = "array assignment index out of range"
        del self._items[index if isinstance(index, slice) else _position(index, len(self), message)]

    def __add__(self, other):
        both = self.__copy__()
        both += other
        return both

    def __iadd__(self, other):
        is_alike = isinstance(other, array) and other.typecode == self.typecode
        _guard(is_alike, TypeError, _paraphrase("only an array of the same kind can be added"))
        self.extend(other)
        return self

    def __mul__(self, count):
        return self._like(self._items * _index(count))

    def __rmul__(self, count):
        return self.__mul__(count)

    def __imul__(self, count):
        self._items.__imul__(_index(count))
        return self

    def __eq__(self, other):
        if not isinstance(other, array):
            return NotImplemented
        return len(self) == len(other) and all(mine == theirs for mine, theirs in zip(self, other))

    def __is__(self, other):
        return self._items is other._items

    def __copy__(self):
        return self._like(self._items.copy())

    def __repr__(self):
        items = "" if len(self) == 0 else ", [" + ", ".join(repr(item) for item in self) + "]"
        return f"array('{self.typecode}'{items})"
