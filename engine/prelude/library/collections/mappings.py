class defaultdict[K, V, Factory](dict):
    default_factory: Factory

    # The types of the containers that the factory creates are inferred at the call site, as if the caller had written
    # `[]`.
    def __new__(
        cls,
        factory=None,
        source=(),
        /,
        *,
        _type=_fresh(dict),
        _list=_fresh(list),
        _set=_fresh(set),
        _dict=_fresh(dict),
    ):
        model = _zeroed(_type)
        made = _list if factory is list else _set if factory is set else _dict if factory is dict else None
        if factory is deque or factory is Counter:
            made = deque[_zeroed(_list).T] if factory is deque else Counter[_zeroed(_dict).K, int]
        values = model.V if made is None else made
        new = _new_dict(defaultdict[model.K, values, _type_of(factory)], factory)
        new.update(source)
        return new

    @staticmethod
    def fromkeys(keys, value=None, /):
        raise UnsupportedError("defaultdict.fromkeys is not supported")

    def _empty(self):
        return _new_dict(type(self), self.default_factory)

    def _blank(self, keys, values):
        return _new_dict(defaultdict[keys, values, self.Factory], self.default_factory)

    def __missing__(self, key):
        factory = self.default_factory
        if factory is None:
            _missing_key(key)
        is_container = factory is list or factory is set or factory is dict or factory is deque or factory is Counter
        self[key] = value = factory(_type=_variants(self.V)[0]) if is_container else factory()
        return value

    def __repr__(self):
        return f"defaultdict({self.default_factory!r}, {_braced(self.items())})"


class OrderedDict[K, V](dict):
    def __new__(cls, source=(), /, *, _type=_fresh(OrderedDict), **named):
        return dict(source, _type=_type, **named)

    @staticmethod
    def fromkeys(keys, value=None, /, *, _type=_fresh(OrderedDict)):
        return dict.fromkeys(keys, value, _type=_type)

    def popitem(self, last=True):
        if self._size == 0:
            raise KeyError("dictionary is empty")
        if last:
            return dict.popitem(self)
        entry = self._first
        return self._keys[entry], self._remove(entry)

    def move_to_end(self, key, last=True):
        mark = _mark(key)
        entry = self._locate(key, mark)
        if entry < 0:
            _missing_key(key)
        if entry == (self._last() if last else self._first):
            return
        key, value = self._keys[entry], self._remove(entry)
        if last:
            return self._append(key, mark, value)
        if self._first == 0 or self._room == 0:
            self._rebuild(1 + (self._size >> 1))
        entry = self._first - 1
        self._marks[entry], self._keys[entry], self._values[entry] = mark, key, value
        self._first, self._size, self._room = entry, self._size + 1, self._room - 1
        _take_slot(self._slots, mark, entry + 1)

    # Also drops trailing removed entries, which every search for the last key would otherwise scan again.
    def _remove(self, entry):
        value = dict._remove(self, entry)
        if self._size > 0:
            self._last()
        return value

    def _blank(self, keys, values):
        return _new_dict(OrderedDict[keys, values])

    # CPython fetches the next key in advance, so it does not notice a change during the last iteration.
    def _after_change(self, entry, left, size, removals):
        _guard(left == 0, RuntimeError, "OrderedDict mutated during iteration")
        return self._used

    def __eq__(self, other):
        are_equal = dict.__eq__(self, other)
        return are_equal and _listed(self) == _listed(other) if isinstance(other, OrderedDict) else are_equal

    def __repr__(self):
        return f"OrderedDict([{_listing(self.items())}])" if self else "OrderedDict()"


class Counter[K, V](dict):
    def __new__(cls, source=(), /, *, _type=_fresh(Counter), **named):
        new = _new_dict(_type)
        new.update(source, **named)
        return new

    def __missing__(self, key):
        return 0

    def __delitem__(self, key):
        self.pop(key, None)

    def _add(self, source, sign):
        if isinstance(source, dict):
            for key, count in source.items():
                self[key] += sign * count
        else:
            for key in source:
                self[key] += sign
        return self

    def update(self, source=(), /, **named):
        self._add(source, 1)
        for key, count in _pairs(named):
            self[key] += count

    def subtract(self, source=(), /):
        self._add(source, -1)

    @staticmethod
    def fromkeys(keys, value=None, /):
        raise NotImplementedError("Counter.fromkeys() is undefined.  Use Counter(iterable) instead.")

    def total(self):
        return sum(self.values())

    def most_common(self, n=None, *, _type=_fresh(list)):
        ranked = sorted(self.items(), key=lambda item: item[1], reverse=True, _type=_type)
        return ranked if n is None else ranked[: max(n, 0)]

    def elements(self):
        return (key for key, count in self.items() for _ in range(count))

    def _combined(self, other, combine):
        if not isinstance(other, Counter):
            return NotImplemented
        new = _new_dict(Counter[_either(self.K, other.K), _either(self.V, other.V)])
        for key in self._merged(other):
            if (count := combine(self[key], other[key])) > 0:
                new[key] = count
        return new

    def _drop_spent(self):
        for key, count in _listed(self.items()):
            if count <= 0:
                del self[key]
        return self

    def __pos__(self):
        return self.copy()._drop_spent()

    def __neg__(self):
        return self._empty()._add(self, -1)._drop_spent()

    def __add__(self, other):
        return self._combined(other, lambda a, b: a + b)

    def __sub__(self, other):
        return self._combined(other, lambda a, b: a - b)

    def __and__(self, other):
        return self._combined(other, min)

    def __or__(self, other):
        return self._combined(other, max) if isinstance(other, Counter) else NotImplemented

    def __iadd__(self, other):
        return self._add(other, 1)._drop_spent()

    def __isub__(self, other):
        return self._add(other, -1)._drop_spent()

    def __ior__(self, other):
        for key, count in other.items():
            self[key] = max(self[key], count)
        return self._drop_spent()

    def __iand__(self, other):
        for key, count in _listed(self.items()):
            self[key] = min(count, other[key])
        return self._drop_spent()

    def _everywhere(self, other, holds):
        return all(holds(self[key], other[key]) for key in self._merged(other))

    def __eq__(self, other):
        return self._everywhere(other, lambda a, b: a == b) if isinstance(other, Counter) else dict.__eq__(self, other)

    def __le__(self, other):
        return self._everywhere(other, lambda a, b: a <= b) if isinstance(other, Counter) else NotImplemented

    def __lt__(self, other):
        return self <= other and self != other if isinstance(other, Counter) else NotImplemented

    def __repr__(self):
        return f"Counter({_braced(self.most_common())})" if self else "Counter()"
