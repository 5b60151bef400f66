# Typed containers convert stored values to their own types, and return Python scalars to undecorated code.

from _function_values import _TypedFunction
from _signatures import _checked
from numba.types import _describe, _held_type


# Converts a value to the container's type. A container that has no type yet takes it from this value.
def _stored(value, kind):
    return _checked(value, _describe(kind)) if len(_variants(kind)) == 1 and not _is_open(kind) else _unboxed(value)


# Numba does not tell `np.float64` from `float`, and so on.
def _unboxed(value):
    if isinstance(value, tuple) and not _is_instance(value):
        return _map(_unboxed, value)
    return _cast(value, _held_type(_describe(_type_of(value)))) if _is_number(value) else value


# Whether a key can be looked up after conversion. A fractional key must not match the integer that it truncates to.
def _is_sought(key, kind):
    return not _is_number(key) or bool(_stored(key, kind) == key) or _is_float(_stored(key, kind))


def _key(key, kind):
    if _is_float(key):
        _guard(_is_sought(key, kind), TypeError, _paraphrase("a fraction is not a key of a dict of integers"))
    return _stored(key, kind)


def _is_open(kind):
    model = _zeroed(kind)
    return not _is_number(model) and not isinstance(model, (tuple, str, ndarray, _TypedFunction))


def _boxed(value):
    if _is_numba():
        return value
    return _map(_boxed, value) if isinstance(value, tuple) else _to_python(value)


class List[T](list):
    def __new__(cls, items=(), /, *, _type=_fresh(List)):
        kinds = _variants(_item_type(items))
        # The initial items fix the type. Without any, it is inferred from the caller's later use.
        is_typed = len(kinds) == 1 and _is_number(_zeroed(kinds[0]))
        new = _new_list(List[_held_type(_describe(kinds[0]))] if is_typed else _type, 0)
        for item in items:
            new.append(item)
        return new

    @staticmethod
    def empty_list(item_type, allocated=0):
        return _new_list(List[_held_type(item_type)], _index(allocated))

    def append(self, item, /):
        list.append(self, _stored(item, self.T))

    def pop(self, i=None):
        return _boxed(list.pop(self, i))

    def __item__(self, index):
        return _boxed(self._items[index])

    def __getitem__(self, index):
        if isinstance(index, slice):
            return self._part(*index._span(self._size))
        return self.__item__(_position(_list_index(index), self._size, "list index out of range"))

    def __setitem__(self, index, item):
        list.__setitem__(self, index, item if isinstance(index, slice) else _stored(item, self.T))

    def __str__(self):
        return "[" + ", ".join([str(item) for item in self]) + "]"

    def __repr__(self):
        return f"{_describe(_type_of(self)).name}({self!s})"


class Dict[K, V](dict):
    def __new__(cls, source=(), /, *, _type=_fresh(Dict)):
        new = _new_dict(_type)
        new.update(source)
        return new

    @staticmethod
    def empty(key_type, value_type, n_keys=0):
        return _new_dict(Dict[_held_type(key_type), _held_type(value_type)])

    def __contains__(self, key):
        return _is_sought(key, self.K) and dict.__contains__(self, _stored(key, self.K))

    def __getitem__(self, key):
        key = _key(key, self.K)
        entry = self._locate(key, _mark(key))
        return _boxed(self._values[entry]) if entry >= 0 else self.__missing__(key)

    def __setitem__(self, key, value):
        dict.__setitem__(self, _key(key, self.K), _stored(value, self.V))

    def __item__(self, cursor):
        return _boxed(self._keys[cursor[0]])

    def get(self, key, default=None):
        return self[key] if dict.__contains__(self, _stored(key, self.K)) else default

    def setdefault(self, key, default=None):
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self, key, default=...):
        return _boxed(dict.pop(self, _key(key, self.K), default))

    def popitem(self):
        return _boxed(dict.popitem(self))

    def keys(self):
        return _TypedKeys(self)

    def values(self):
        return _TypedValues(self)

    def items(self):
        return _TypedItems(self)

    def __str__(self):
        return "{" + ", ".join([f"{key!s}: {value!s}" for key, value in self.items()]) + "}"

    def __repr__(self):
        return f"{_describe(_type_of(self)).name}({self!s})"


class _TypedKeys(dict_keys):
    _dict: Dict

    def __item__(self, cursor):
        return _boxed(dict_keys.__item__(self, cursor))

    def __repr__(self):
        return f"KeysView({self._dict!r})"


class _TypedValues(dict_values):
    _dict: Dict

    def __item__(self, cursor):
        return _boxed(dict_values.__item__(self, cursor))

    def __repr__(self):
        return f"ValuesView({self._dict!r})"


class _TypedItems(dict_items):
    _dict: Dict

    def __item__(self, cursor):
        return _boxed(dict_items.__item__(self, cursor))

    def __repr__(self):
        return f"ItemsView({self._dict!r})"


class Set[T](set):
    def __new__(cls, *, _type=_fresh(Set)):
        return _new_set(_type)

    @staticmethod
    def empty(key_type):
        return _new_set(Set[_held_type(key_type)])

    def __contains__(self, key):
        return _is_sought(key, self.T) and set.__contains__(self, _stored(key, self.T))

    def __item__(self, cursor):
        return _boxed(set.__item__(self, cursor))

    def add(self, key, /):
        set.add(self, _stored(key, self.T))

    def discard(self, key, /):
        if key in self:
            set.discard(self, _stored(key, self.T))

    def copy(self):
        copied = _new_set(_type_of(self))
        for key in self:
            copied.add(key)
        return copied

    def __str__(self):
        return "{" + ", ".join([str(key) for key in self]) + "}"

    def __repr__(self):
        return f"{_describe(_type_of(self)).name}({self!s})"
