class defaultdict[K, V, Factory](dict):
    default_factory: Factory

    # A container that the factory makes takes its type from the caller, as if the caller had written `[]`.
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

    def _empty(self):
        return _new_dict(type(self), self.default_factory)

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

    def popitem(self, last=True):
        if self._size == 0:
            raise KeyError("dictionary is empty")
        if last:
            return dict.popitem(self)
        entry = self._first()
        return self._keys[entry], self._remove(entry)

    def move_to_end(self, key, last=True):
        self[key] = self.pop(key)
        for other in _listed(self)[:-1] if not last else ():
            self[other] = self.pop(other)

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

    def __add__(self, other):
        return self._combined(other, lambda a, b: a + b)

    def __sub__(self, other):
        return self._combined(other, lambda a, b: a - b)

    def __and__(self, other):
        return self._combined(other, min)

    def __or__(self, other):
        return self._combined(other, max) if isinstance(other, Counter) else self._merged(other)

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
