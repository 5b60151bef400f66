# A ring, whose capacity is zero or a power of two. `_limit` is -1 if there is no `maxlen`.
class deque[T](sequence):
    _size: int
    _head: int
    _limit: int
    _items: buffer[T]

    def __new__(cls, iterable=(), maxlen=None, *, _type=_fresh(deque)):
        _guard(maxlen is None or maxlen >= 0, ValueError, "maxlen must be non-negative")
        new = _new(_type, 0, 0, -1 if maxlen is None else _index(maxlen), _buffer(_zeroed(_type).T, 0))
        new.extend(iterable)
        return new

    @property
    def maxlen(self):
        return None if self._limit < 0 else self._limit

    def _at(self, index):
        return _op("and", _op("add", self._head, index), _op("sub", _length(self._items), 1))

    def _straighten(self):
        _rt.buffer_rotate(self._items, 0, self._head, _length(self._items))
        self._head = 0

    def _grow(self):
        larger = _buffer(self.T, _power_of_two_above(self._size))
        self._straighten()
        _rt.buffer_move(larger, self._items, self._size)
        self._items = larger

    def _take(self, index):
        _guard(self._size > 0, IndexError, "pop from an empty deque")
        at = self._at(index)
        item = self._items[at]
        del self._items[at]
        self._size = _op("sub", self._size, 1)
        return item

    def append(self, item, /):
        item = _admit(self, 0, item)
        if self._size == _length(self._items):
            self._grow()
        self._items[self._at(self._size)] = item
        self._size = _op("add", self._size, 1)
        if 0 <= self._limit < self._size:
            self.popleft()

    def appendleft(self, item, /):
        item = _admit(self, 0, item)
        if self._size == _length(self._items):
            self._grow()
        self._head, self._size = self._at(-1), _op("add", self._size, 1)
        self._items[self._head] = item
        if 0 <= self._limit < self._size:
            self.pop()

    def pop(self):
        return self._take(_op("sub", self._size, 1))

    def popleft(self):
        item = self._take(0)
        self._head = self._at(1)
        return item

    def extend(self, items, /):
        for item in _listed(items) if items is self else items:
            self.append(item)

    def extendleft(self, items, /):
        for item in _listed(items) if items is self else items:
            self.appendleft(item)

    def insert(self, index, item, /):
        _guard(self._size != self._limit, IndexError, "deque already at its maximum size")
        index = _clamp(index, self._size, 0, self._size, 0)
        self.append(item)
        self._straighten()
        _rt.buffer_rotate(self._items, index, self._size - 1, self._size)

    def remove(self, item, /):
        del self[self.index(item)]

    def rotate(self, n=1, /):
        steps = _index(n) % max(self._size, 1)
        if 2 * steps <= self._size:
            for _ in range(steps):
                self.appendleft(self.pop())
        else:
            for _ in range(self._size - steps):
                self.append(self.popleft())

    def reverse(self):
        self._straighten()
        _rt.buffer_reverse(self._items, self._size)

    def clear(self):
        self._size, self._head, self._items = 0, 0, _buffer(self.T, 0)

    def copy(self):
        return deque(self, self.maxlen, _type=type(self))

    def index(self, item, start=None, stop=None, /):
        at = _find(self, item, start, stop)
        if at < 0:
            raise ValueError(f"{item!r} is not in deque")
        return at

    def count(self, item, /):
        return _count_equal(self, item)

    def __len__(self):
        return self._size

    def __getitem__(self, index):
        at = self._at(_position(index, self._size, "deque index out of range"))
        return self._items[at]

    def __setitem__(self, index, item):
        at = self._at(_position(index, self._size, "deque index out of range"))
        self._items[at] = _admit(self, 0, item)

    def __delitem__(self, index):
        index = _position(index, self._size, "deque index out of range")
        self._straighten()
        _rt.buffer_rotate(self._items, index, index + 1, self._size)
        self.pop()

    def __iadd__(self, items):
        self.extend(items)
        return self

    def __eq__(self, other):
        return _are_equal(self, other) if isinstance(other, deque) else NotImplemented

    def __repr__(self):
        return f"deque([{_listing(self)}]{'' if self._limit < 0 else f', maxlen={self._limit}'})"
