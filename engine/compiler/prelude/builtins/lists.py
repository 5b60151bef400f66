# Each method that stores a value first passes it through `_admit`, which is how a list's element type gets settled.


class list[T](sequence):
    _size: int
    _items: buffer[T]

    def __new__(cls, items=(), /, _type=_fresh(list)):
        new = _new_list(_type, 0)
        new.extend(items)
        return new

    def _reserve(self, capacity):
        larger = _buffer(self.T, max(capacity, 2 * _length(self._items), 4))
        for i in range(self._size):
            larger[i] = self._items[i]
        self._items = larger

    def _insert(self, item):
        self.append(item)

    def append(self, item, /):
        item, size = _admit(self, 0, item), self._size
        if size == _length(self._items):
            self._reserve(size + 1)
        self._items[size] = item
        self._size = _op("step", size, 1)

    def extend(self, items, /):
        for item in items[:] if items is self else items:
            self.append(item)

    def __len__(self):
        return self._size

    def __item__(self, index):
        return self._items[index]

    def __getitem__(self, index):
        if isinstance(index, slice):
            start, count, step = index._span(self._size)
            part = _new_list(type(self), count)
            for i in range(count):
                part._items[i] = self._items[start + i * step]
            part._size = count
            return part
        index = _position(index, self._size, "list index out of range")
        return self._items[index]

    def __setitem__(self, index, item):
        index = _position(index, self._size, "list assignment index out of range")
        self._items[index] = _admit(self, 0, item)

    def __repr__(self):
        text = "["
        for i in range(self._size):
            text += (", " if i else "") + repr(self._items[i])
        return text + "]"


def _new_list(list_type, capacity):
    return _new(list_type, 0, _buffer(_zeroed(list_type).T, capacity))
