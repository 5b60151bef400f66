import numpy as np


# A ring buffer whose capacity is zero or a power of two. `_limit` is -1 if there is no `maxlen`.
class deque[T](sequence):
    _size: int
    _head: int
    _limit: int
    _items: buffer[T]
    # The total number of removals. Together with the size, it lets a loop detect any mutation.
    _removals: int

    def __new__(cls, iterable=(), maxlen=None, *, _type=_fresh(deque)):
        _guard(maxlen is None or maxlen >= 0, ValueError, "maxlen must be non-negative")
        new = _new(_type, 0, 0, -1 if maxlen is None else _index(maxlen), _buffer(_zeroed(_type).T, 0), 0)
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
        self._size, self._removals = _op("sub", self._size, 1), _op("add", self._removals, 1)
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
        self.rotate(-index)
        self.appendleft(item)
        self.rotate(index)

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
        self._removals += 1

    def clear(self):
        self._size, self._head, self._items, self._removals = 0, 0, _buffer(self.T, 0), self._removals + self._size

    def copy(self):
        return deque(self, self.maxlen, _type=type(self))

    def index(self, item, start=None, stop=None, /):
        at = _find(self, item, start, stop)
        if at < 0:
            raise ValueError(f"{item!r} is not in deque")
        return at

    def count(self, item, /):
        return _count_equal(self, item)

    # Lets NumPy convert a deque as it does a list.
    def __array__(self):
        return np.array(_listed(self))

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
        self.rotate(-index)
        self.popleft()
        self.rotate(index)

    def __start__(self):
        return 0, self._size, self._removals

    def __seek__(self, cursor):
        is_same = self._size == cursor[1] and self._removals == cursor[2]
        _guard(is_same, RuntimeError, "deque mutated during iteration")
        return cursor

    def __more__(self, cursor):
        return cursor[0] < self._size

    def __item__(self, cursor):
        return self._items[self._at(cursor[0])]

    def __after__(self, cursor):
        return _op("step", cursor[0], 1), cursor[1], cursor[2]

    # Unlike forward iteration, this does not check for mutation after the last item.
    def __reversed__(self):
        start = self.__start__()
        return _map_view(lambda at: self.__seek__(start) and self[at], range(self._size - 1, -1, -1))

    def __add__(self, other):
        if not isinstance(other, deque):
            return NotImplemented
        both = deque(self, self.maxlen, _type=deque[_either(self.T, other.T)])
        both.extend(other)
        return both

    def __mul__(self, times):
        return deque(_listed(self) * times, self.maxlen, _type=type(self)) if _is_integer(times) else NotImplemented

    def __rmul__(self, times):
        return self.__mul__(times)

    def __imul__(self, times):
        items = _listed(self) * times
        self.clear()
        self.extend(items)
        return self

    def __lt__(self, other):
        return _order_sequences(self, other, lambda a, b: a < b) if isinstance(other, deque) else NotImplemented

    def __le__(self, other):
        return _order_sequences(self, other, lambda a, b: a <= b) if isinstance(other, deque) else NotImplemented

    def __iadd__(self, items):
        if isinstance(items, (ndarray, generic)):
            return np.array(self) + items
        self.extend(items)
        return self

    def __eq__(self, other):
        return _are_equal(self, other) if isinstance(other, deque) else NotImplemented

    def __repr__(self):
        return f"deque([{_listing(self)}]{'' if self._limit < 0 else f', maxlen={self._limit}'})"
