# Entries are stored in insertion order in three parallel buffers: `_marks` (hashes), `_keys` and `_values`. `_slots` is
# an open-addressing table, at most half full. Each slot holds an entry's position plus one, below some bits of its
# hash, which let most probes skip the entry. A removed entry keeps its slot until the next rebuild.


class dict[K, V]:
    _size: int
    _used: int
    _room: int
    _slots: buffer[int]
    _marks: buffer[int]
    _keys: buffer[K]
    _values: buffer[V]
    # Every entry before this position has been removed.
    _first: int
    # The total number of removals, which lets a loop detect changes that keep the size.
    _removals: int

    def __new__(cls, source=(), /, *, _type=_fresh(dict), **named):
        new = _new_dict(_type)
        new.update(source, **named)
        return new

    @staticmethod
    def fromkeys(keys, value=None, /, *, _type=_fresh(dict)):
        new = _new_dict(_type)
        for key in keys:
            new[key] = value
        return new

    # The position of a key's entry, or -1.
    def _locate(self, key, mark):
        if self._size == 0:
            return -1
        slots, tag = self._slots, _tag(mark)
        at, step = _home(mark, slots), 0
        while slots[at] != 0:
            entry = _op("sub", _op("xor", slots[at], tag), 1)
            if _op("shr", entry, 40) == 0 and self._marks[entry] == mark and _is_same_key(self, self._keys[entry], key):
                return entry
            at, step = _next_slot(at, step, slots)
        return -1

    def _append(self, key, mark, value):
        if self._room == 0:
            self._rebuild()
        entry = self._used
        self._marks[entry], self._keys[entry], self._values[entry] = mark, key, value
        self._used, self._size, self._room = _op("add", entry, 1), _op("add", self._size, 1), _op("sub", self._room, 1)
        _take_slot(self._slots, mark, self._used)

    # Compacts the entries into new buffers, and rehashes them. `gap` leaves that many removed entries at the front.
    def _rebuild(self, gap: Literal = 0):
        size, used, old = self._size, self._used, self._marks
        capacity = _power_of_two_above(size + gap + (size >> 1))
        marks, keys, values = _buffer(int, capacity), _buffer(self.K, capacity), _buffer(self.V, capacity)
        slots = _buffer(int, 2 * capacity)
        _rt.dict_compact(keys, self._keys, old, used, gap)
        _rt.dict_compact(values, self._values, old, used, gap)
        _rt.dict_compact(marks, old, old, used, gap)
        if not _is_constant(gap):
            for entry in range(gap):
                marks[entry] = _REMOVED
        _rt.dict_index(slots, marks, size + gap)
        self._slots, self._marks, self._keys, self._values = slots, marks, keys, values
        self._first, self._used, self._room = gap, size + gap, capacity - size - gap

    def _remove(self, entry):
        value = self._values[entry]
        del self._keys[entry], self._values[entry]
        self._marks[entry], self._size = _REMOVED, _op("sub", self._size, 1)
        self._removals = _op("add", self._removals, 1)
        while self._first < self._used and self._marks[self._first] == _REMOVED:
            self._first = _op("step", self._first, 1)
        return value

    def _insert(self, key, value):
        self[key] = value

    def _empty(self):
        return _new_dict(type(self))

    def __missing__(self, key):
        _missing_key(key)

    def __len__(self):
        return self._size

    def __contains__(self, key):
        return self._locate(key, _mark(key)) >= 0

    def __getitem__(self, key):
        entry = self._locate(key, _mark(key))
        return self._values[entry] if entry >= 0 else self.__missing__(key)

    def __setitem__(self, key, value):
        mark = _mark(key)
        entry = self._locate(key, mark)
        if entry >= 0:
            self._values[entry] = _admit(self, 1, value)
        else:
            self._append(_admit(self, 0, key), mark, _admit(self, 1, value))

    def __delitem__(self, key):
        self.pop(key)

    def get(self, key, default=None, /):
        entry = self._locate(key, _mark(key))
        return self._values[entry] if entry >= 0 else default

    def setdefault(self, key, default=None, /):
        mark = _mark(key)
        entry = self._locate(key, mark)
        if entry >= 0:
            return self._values[entry]
        self._append(_admit(self, 0, key), mark, _admit(self, 1, default))
        return default

    def pop(self, key, default=..., /):
        entry = self._locate(key, _mark(key))
        if entry >= 0:
            return self._remove(entry)
        if default is ...:
            _missing_key(key)
        return default

    def popitem(self):
        if self._size == 0:
            raise KeyError("popitem(): dictionary is empty")
        self._used = last = self._last()
        return self._keys[last], self._remove(last)

    # The position of the last entry of a non-empty dict. Trailing removed entries are dropped, so that none is scanned
    # twice.
    def _last(self):
        while self._marks[self._used - 1] == _REMOVED:
            self._used -= 1
        return self._used - 1

    def update(self, source=(), /, **named):
        if not _same_type(_type_of(source), tuple[()]):
            if _is_instance(source) and _has_member(source, "keys"):
                raise UnsupportedError("making a dict from a mapping of your own class is not supported")
            for pair in source.items() if isinstance(source, (dict, keywords)) else source:
                _check_pair(pair)
                key, value = pair
                self[key] = value
        _fold(lambda _, pair: self._insert(*pair), _pairs(named), None)

    def clear(self):
        self._size, self._used, self._room, self._first, self._removals = 0, 0, 0, 0, self._removals + self._size
        self._keys, self._values = _buffer(self.K, 0), _buffer(self.V, 0)

    def copy(self):
        new = self._empty()
        dict.update(new, self)
        return new

    def keys(self):
        return dict_keys(self)

    def values(self):
        return dict_values(self)

    def items(self):
        return dict_items(self)

    # The cursor holds a position, the number of items left, and the dict's size and removal count at the start of the
    # loop.
    def __start__(self):
        return self._first, self._size, self._size, self._removals

    def __seek__(self, cursor):
        entry, left, size, removals = cursor
        while entry < self._used and self._marks[entry] == _REMOVED:
            entry = _op("step", entry, 1)
        if self._size != size or self._removals != removals:
            entry = self._after_change(entry, left, size, removals)
        return entry, left, size, removals

    # Handles a dict whose keys changed during a loop. CPython continues from the same position, which is the same entry
    # here only if neither table has been rebuilt. CPython rebuilds once two thirds of its slots are used.
    def _after_change(self, entry, left, size, removals):
        _guard(self._size == size, RuntimeError, "dictionary changed size during iteration")
        room = 2 * _power_of_two_above((3 * size + 1) // 2 - 1) // 3
        is_known = not _is_speculative() and removals == 0 and size + self._removals == self._used <= room
        _guard(
            is_known, UnsupportedError, "replacing a dict's keys during iteration is not supported; loop over list(d)"
        )
        _guard(left > 0 or entry >= self._used, RuntimeError, "dictionary keys changed during iteration")
        return entry

    def __more__(self, cursor):
        return cursor[0] < self._used and self._marks[cursor[0]] != _REMOVED

    def __item__(self, cursor):
        return self._keys[cursor[0]]

    def __after__(self, cursor):
        return _op("step", cursor[0], 1), _op("sub", cursor[1], 1), cursor[2], cursor[3]

    def __reversed__(self):
        return _ReversedEntries(self, self)

    def __eq__(self, other):
        if not isinstance(other, dict):
            return NotImplemented
        if len(self) != len(other):
            return False
        for item in self.items():
            if item not in other.items():
                return False
        return True

    def __or__(self, other):
        if not isinstance(other, dict):
            return NotImplemented
        # A subclass on the right decides the result's class, unless it is a `Counter`.
        model = self if type(self) is not dict or not _has_member(other, "_blank") else other
        return self._merged(other, model if _has_member(model, "_blank") else None)

    def __ror__(self, other):
        return dict.__or__(other, self) if isinstance(other, dict) else NotImplemented

    def _merged(self, other, model=None):
        keys, values = _either(self.K, other.K), _either(self.V, other.V)
        both = _new_dict(dict[keys, values]) if model is None else model._blank(keys, values)
        both.update(self)
        both.update(other)
        return both

    def __ior__(self, other):
        self.update(other)
        return self

    def __repr__(self):
        return _braced(self.items())


def _check_pair(pair):
    if not _has_member(pair, "__start__"):
        raise TypeError(_paraphrase(f"a dict is made of pairs, not of {_name_of_type(pair)}"))
    if _has_member(pair, "__len__"):
        _guard(len(pair) == 2, ValueError, _paraphrase("a dict is made of pairs, not of {} items"), len(pair))


def _new_dict(dict_type, *extra_fields):
    model, none = _zeroed(dict_type), _buffer(int, 0)
    return _new(dict_type, 0, 0, 0, none, none, _buffer(model.K, 0), _buffer(model.V, 0), 0, 0, *extra_fields)


def _braced(items):
    texts = _new_list(list[str], 0)
    for key, value in items:
        texts.append(f"{_item_repr(key)}: {_item_repr(value)}")
    return "{" + ", ".join(texts) + "}"


# The (name, value) pairs of a function's `**kwargs`.
def _pairs(named):
    return _alternate(named, 0)


def _alternate(named, at: Literal):
    return () if at == _count(named) else ((_field(named, at), _field(named, at + 1)), *_alternate(named, at + 2))


# Multiplying spreads out hashes that differ only in their high bits. The low four bits are left out, so that
# consecutive ints share cache lines.
def _mixed(mark):
    return _op("mul", _op("shr", mark, 4), _cast(0x9E3779B97F4A7C15, int))


def _home(mark, slots):
    top_bits = _op("shr", _op("mul", _op("shr", _mixed(mark), 33), _length(slots)), 31)
    return _op("and", _op("xor", top_bits, _op("and", mark, 15)), _op("sub", _length(slots), 1))


def _tag(mark):
    return _op("shl", _op("add", _op("shr", _mixed(mark), 8), mark), 40)


# The probe step grows each time, to escape clusters quickly.
def _next_slot(at, step, slots):
    step = _op("add", step, 1)
    return _op("and", _op("add", at, step), _op("sub", _length(slots), 1)), step


def _take_slot(slots, mark, number):
    at, step = _home(mark, slots), 0
    while slots[at] != 0:
        at, step = _next_slot(at, step, slots)
    slots[at] = _op("or", _tag(mark), number)


def _power_of_two_above(count):
    return _op("shl", 1, max(count.bit_length(), 3))
