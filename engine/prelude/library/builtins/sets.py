# Programs can observe a set's order, so the table copies CPython's sizes and probe sequence, and each operation visits
# keys in CPython's order.


# The methods shared by sets and dict views.
class _SetLike:
    def isdisjoint(self, other, /):
        if isinstance(other, _SetLike) and len(other) > len(self):
            return other.isdisjoint(self)
        for key in other:
            if key in self:
                return False
        return True

    def __le__(self, other):
        return _is_within(self, other) if isinstance(other, _SetLike) else NotImplemented

    def __lt__(self, other):
        return len(self) < len(other) and _is_within(self, other) if isinstance(other, _SetLike) else NotImplemented

    def __eq__(self, other):
        if not isinstance(other, _SetLike):
            return NotImplemented
        return len(self) == len(other) and (isinstance(self, _Set) and self is other or _is_within(self, other))


def _is_within(keys, other):
    for key in keys:
        if key not in other:
            return False
    return True


def _as_set(keys):
    if isinstance(keys, _Set):
        return keys
    return _set_of(_listed(keys) if isinstance(keys, dict_keys) else keys)


class _Set[T](_SetLike):
    _size: int
    _filled: int
    _finger: int
    _marks: buffer[int]
    _keys: buffer[T]

    def __new__(cls, keys=(), /, *, _type=_fresh(set)):
        new = _new_set(cls[_zeroed(_type).T] if cls is frozenset else _type)
        new._add_all(keys)
        return new

    # The key's slot, or the bitwise complement of the slot where it would go. The table must not be empty.
    def _probe(self, key, mark):
        marks, perturbation = self._marks, _op("sub", mark, 1)
        mask, vacant = _op("sub", _length(marks), 1), -1
        start = _op("and", perturbation, mask)
        while True:
            at, last = start, _op("add", start, 9) if _op("add", start, 9) <= mask else start
            while at <= last:
                if marks[at] == 0:
                    return ~(at if vacant < 0 else vacant)
                if marks[at] == mark and _is_same_key(self, self._keys[at], key):
                    return at
                if marks[at] == _REMOVED:
                    vacant = at
                at = _op("step", at, 1)
            perturbation = _op("and", _op("shr", perturbation, 5), 2**59 - 1)
            start = _op("and", _op("add", _op("add", _op("mul", start, 5), 1), perturbation), mask)

    def _resize(self, count):
        capacity = _power_of_two_above(count)
        marks, keys = _buffer(int, capacity), _buffer(self.T, capacity)
        _rt.set_rehash(marks, keys, self._marks, self._keys)
        self._marks, self._keys, self._filled = marks, keys, self._size

    def _grow(self):
        self._resize(self._size * (2 if self._size > 50000 else 4))

    def _is_crowded(self, added):
        return (self._filled + added) * 5 >= (max(_length(self._marks), 8) - 1) * 3

    def _insert(self, key):
        mark, stored = _mark(key), _admit(self, 0, key)
        if _length(self._marks) == 0:
            self._resize(0)
        at = ~self._probe(key, mark)
        if at >= 0:
            is_new = self._marks[at] == 0
            self._marks[at], self._keys[at] = mark, stored
            self._size, self._filled = _op("add", self._size, 1), _op("add", self._filled, int(is_new))
            if is_new and self._is_crowded(0):
                self._grow()

    def _add_all(self, keys):
        if isinstance(keys, (_Set, dict)):
            if len(keys) == 0 or keys is self:
                return
            if self._is_crowded(len(keys)):
                self._resize(2 * (self._size + len(keys)))
        if isinstance(keys, _Set) and self._filled == 0 and keys._filled == keys._size:
            if max(_length(self._marks), 8) == _length(keys._marks):
                return self._mirror(keys)
        for key in keys:
            self._insert(key)

    def _mirror(self, other):
        self._resize(_length(other._marks) - 1)
        for at in range(_length(other._marks)):
            if other._marks[at] != 0:
                self._marks[at], self._keys[at] = other._marks[at], _admit(self, 0, other._keys[at])
        self._size = self._filled = other._size

    def _vacate(self, at):
        del self._keys[at]
        self._marks[at], self._size = _REMOVED, _op("sub", self._size, 1)

    def _discard(self, key):
        mark = _mark(key)
        at = self._probe(key, mark) if self._size > 0 else -1
        if at >= 0:
            self._vacate(at)
        return at >= 0

    def _discard_all(self, keys):
        for key in keys.copy() if isinstance(keys, _Set) and keys is self else keys:
            self._discard(key)
        if self._filled - self._size > (_length(self._marks) - 1) // 4 and self._filled > 0:
            self._grow()
        return self

    def _toggle_all(self, keys):
        for key in keys.copy() if keys is self else keys:
            if not self._discard(key):
                self._insert(key)
        return self

    # Copies `keys` into a set of this class whose element type also admits the items of `other`.
    def _wider(self, keys, other):
        element = _either(_item_type(keys), _item_type(other))
        new = _new_set(frozenset[element] if isinstance(self, frozenset) else set[element])
        new._add_all(keys)
        return new

    # A set of this class with those of `keys` whose membership in `other` equals `wanted`.
    def _select(self, keys, other, wanted, element):
        new = _new_set(frozenset[element] if isinstance(self, frozenset) else set[element])
        for key in keys:
            if (key in other) == wanted:
                new._insert(key)
        return new

    def copy(self):
        new = _new_set(type(self))
        new._add_all(self)
        return new

    def union(self, *others: spread):
        return _fold_spread(lambda all, other: all._union(other), others, self.copy())

    # Adds the keys of `other`, in place if the element type allows. With `toggles`, keys in both sets are removed.
    def _union(self, other, toggles: Literal = False):
        other = other if _has_member(other, "__len__") else _listed(other)
        both = self if _same_type(_either(self.T, _item_type(other)), self.T) else self._wider(self, other)
        if toggles:
            return both._toggle_all(other)
        both._add_all(other)
        return both

    def intersection(self, *others: spread):
        return _fold_spread(lambda all, other: all._intersection(other), others, self) if others else self.copy()

    def _intersection(self, other):
        # Of two equal keys, such as 3 and 3.0, CPython keeps the one from the set that it iterates over.
        other = other if _has_member(other, "__len__") else _listed(other)
        element = _either(self.T, _item_type(other))
        if isinstance(other, _Set) and len(other) > len(self):
            return self._select(self, other, True, element)
        return self._select(other, self, True, element)

    def difference(self, other=(), /, *others):
        if isinstance(other, (_Set, dict)) and len(self) >> 2 <= len(other):
            rest = self._select(self, other, False, self.T)
        else:
            rest = self.copy()._discard_all(other)
        return _fold(lambda rest, other: rest._discard_all(other), others, rest)

    def symmetric_difference(self, other, /):
        other = other if _has_member(other, "__len__") else _listed(other)
        return self._wider(other, self)._toggle_all(self)

    def issubset(self, other, /):
        return _is_within(self, _as_set(other))

    def issuperset(self, other, /):
        return _is_within(other, self)

    def __or__(self, other):
        return self.union(other) if isinstance(other, _Set) else NotImplemented

    def __and__(self, other):
        return self.intersection(other) if isinstance(other, _Set) else NotImplemented

    def __sub__(self, other):
        return self.difference(other) if isinstance(other, _Set) else NotImplemented

    def __xor__(self, other):
        return self.symmetric_difference(other) if isinstance(other, _Set) else NotImplemented

    def __len__(self):
        return self._size

    def __contains__(self, key):
        mark = _mark(frozenset(key) if isinstance(key, set) else key)
        if self._size == 0:
            return False
        # Fast path, small enough to inline: the first probe settles most lookups.
        first = _op("and", _op("sub", mark, 1), _op("sub", _length(self._marks), 1))
        found = self._marks[first]
        return found != 0 and (found == mark and bool(self._keys[first] == key) or self._probe(key, mark) >= 0)

    # The cursor holds a position, and the set's size at the start of the loop.
    def __start__(self):
        self._show_order()
        return 0, self._size

    # Calling this tells the host that the set must have Python's order.
    @_attr.shows_set_order
    def _show_order(self):
        pass

    def __seek__(self, cursor):
        _guard(self._size == cursor[1], RuntimeError, "Set changed size during iteration")
        return _next_key(self._marks, cursor[0]), cursor[1]

    def __more__(self, cursor):
        return cursor[0] < _length(self._marks) and _is_key(self._marks[cursor[0]])

    def __item__(self, cursor):
        return self._keys[cursor[0]]

    def __after__(self, cursor):
        return _op("step", cursor[0], 1), cursor[1]


class frozenset[T](_Set):
    # The hash is cached in `_finger`, which is free because a frozenset has no `pop`.
    def __hash__(self):
        if self._finger == 0:
            self._finger = self._hash_keys()
        return self._finger

    def _hash_keys(self):
        state = 0
        for key in self:
            code = _hash(key)
            state ^= _op("mul", code ^ 89869747 ^ _op("shl", code, 16), 3644798167)
        bits = _cast(state ^ _op("mul", len(self) + 1, 1927868237), uint64)
        state = _cast(_op("xor", bits, _op("xor", bits >> _like(11, bits), bits >> _like(25, bits))), int)
        return _op("add", _op("mul", state, 69069), 907133923)

    def __repr__(self):
        return "frozenset({" + _listing(self) + "})" if self else "frozenset()"


class set[T](_Set):
    def add(self, key, /):
        self._insert(key)

    def discard(self, key, /):
        self._discard(key)

    def remove(self, key, /):
        if not self._discard(key):
            _missing_key(key)

    def pop(self):
        self._show_order()
        if self._size == 0:
            raise KeyError("pop from an empty set")
        at = _next_key(self._marks, self._finger & (_length(self._marks) - 1))
        if at == _length(self._marks):
            at = _next_key(self._marks, 0)
        key, self._finger = self._keys[at], at + 1
        self._vacate(at)
        return key

    def clear(self):
        self._become(_new_set(type(self)))

    def _become(self, other):
        self._size, self._filled, self._marks, self._keys = other._size, other._filled, other._marks, other._keys

    def update(self, *others: spread):
        _fold_spread(lambda _, other: self._add_all(other), others, None)

    def intersection_update(self, *others):
        common = self.intersection(*others)
        if not _same_type(type(common), type(self)):
            common, keys = _new_set(type(self)), common
            common._add_all(keys)
        self._become(common)

    def difference_update(self, *others):
        _fold(lambda rest, other: rest._discard_all(other), others, self)

    def symmetric_difference_update(self, other, /):
        self._toggle_all(_as_set(other))

    def __ior__(self, other):
        if not isinstance(other, _Set):
            return NotImplemented
        self._add_all(other)
        return self

    def __iand__(self, other):
        if not isinstance(other, _Set):
            return NotImplemented
        self.intersection_update(other)
        return self

    def __isub__(self, other):
        return self._discard_all(other) if isinstance(other, _Set) else NotImplemented

    def __ixor__(self, other):
        return self._toggle_all(other) if isinstance(other, _Set) else NotImplemented

    def __repr__(self):
        return "{" + _listing(self) + "}" if self else "set()"


def _new_set(set_type):
    return _new(set_type, 0, 0, 0, _buffer(int, 0), _buffer(_zeroed(set_type).T, 0))


def _is_key(mark):
    return mark != 0 and mark != _REMOVED


def _next_key(marks, at):
    while at < _length(marks) and not _is_key(marks[at]):
        at = _op("step", at, 1)
    return at
