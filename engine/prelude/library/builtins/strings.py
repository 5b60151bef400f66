# The `str` methods that allocate nothing. They are written in Python so that they also work in kernels.


class str(sequence):
    def __new__(cls, value="", /, encoding: Literal = None):
        if encoding is not None:
            return _bytes.literal(_bytes.text_of(value)).decode(encoding)
        if isinstance(value, str):
            return value
        if _is_instance(value):
            return _returned_text(value.__str__(), "__str__")
        return value.__str__() if _has_member(value, "__str__") else repr(value)

    # Numba's names for a string's fields.
    @property
    def _length(self):
        return _length(self)

    @property
    def _kind(self):
        return _width(self)

    @property
    def _data(self):
        return _data(self)

    def _code(self, index):
        width = _width(self)
        address = _offset(_data(self), _op("mul", index, width))
        if width == 1:
            return _cast(_load(address, uint8, "frozen"), int)
        if width == 2:
            return _cast(_load(address, uint16, "frozen"), int)
        return _cast(_load(address, uint32, "frozen"), int)

    # Negative, zero or positive, as `self` sorts before, with or after `other`.
    def _compare(self, other):
        for i in range(min(len(self), len(other))):
            difference = _op("sub", self._code(i), other._code(i))
            if difference != 0:
                return difference
        return _op("sub", len(self), len(other))

    def __len__(self):
        return _length(self)

    def __eq__(self, other):
        if not isinstance(other, str):
            return NotImplemented
        return len(self) == len(other) and (_op("eq", _data(self), _data(other)) or self._compare(other) == 0)

    def __is__(self, other):
        _guard(self != other, UnsupportedError, "equal strings have no identity for 'is' to compare")
        return False

    def __lt__(self, other):
        return self._compare(other) < 0 if isinstance(other, str) else NotImplemented

    def __le__(self, other):
        return self._compare(other) <= 0 if isinstance(other, str) else NotImplemented

    def __gt__(self, other):
        return self._compare(other) > 0 if isinstance(other, str) else NotImplemented

    def __ge__(self, other):
        return self._compare(other) >= 0 if isinstance(other, str) else NotImplemented

    def __contains__(self, part):
        if not isinstance(part, str):
            raise TypeError(f"'in <string>' requires string as left operand, not {_name_of_type(part)}")
        return self.find(part) >= 0

    def _has_at(self, part, start):
        matched = 0
        while matched < len(part) and self._code(_op("add", start, matched)) == part._code(matched):
            matched = _op("step", matched, 1)
        return matched == len(part)

    # Clamps search bounds as a slice does, except that a start past the end is kept, so that nothing is found.
    def _bounds(self, start, end):
        return _clamp(start, len(self), 0, _END, 0), _clamp(end, len(self), 0, len(self), len(self))

    def _search(self, part, start, end):
        start, end = self._bounds(start, end)
        for at in range(start, end - len(part) + 1):
            if self._has_at(part, at):
                return at
        return -1

    def startswith(self, prefix, start=None, end=None, /):
        if isinstance(prefix, tuple):
            return _fold(lambda found, one: found or self.startswith(one, start, end), prefix, False)
        low, high = self._bounds(start, end)
        return high - low >= len(_text(prefix)) and self._has_at(prefix, low)

    def endswith(self, suffix, start=None, end=None, /):
        if isinstance(suffix, tuple):
            return _fold(lambda found, one: found or self.endswith(one, start, end), suffix, False)
        low, high = self._bounds(start, end)
        return high - low >= len(_text(suffix)) and self._has_at(suffix, high - len(suffix))

    def __getitem__(self, index):
        if isinstance(index, slice):
            return _rt.str_slice(self, *index._span(len(self)))
        if not _is_integer(index):
            raise TypeError(f"string indices must be integers, not '{_name_of_type(index)}'")
        return _rt.str_from_code(self._code(_position(index, len(self), "string index out of range")))

    def __add__(self, other):
        if isinstance(other, ndarray):
            raise UnsupportedError("arrays of strings are not supported")
        return _rt.str_concat(self, other) if isinstance(other, str) else NotImplemented

    def __mul__(self, count):
        return _rt.str_repeat(self, _index(count)) if _is_integer(count) else NotImplemented

    def __rmul__(self, count):
        return self.__mul__(count)

    def __repr__(self):
        return _rt.str_repr(self)

    def __format__(self, spec):
        return _rt.format_str(self, spec)
