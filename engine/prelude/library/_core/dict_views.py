# What `keys()`, `values()` and `items()` return.


class _DictView:
    def __len__(self):
        return len(self._dict)

    def __start__(self):
        return self._dict.__start__()

    def __seek__(self, cursor):
        return self._dict.__seek__(cursor)

    def __more__(self, cursor):
        return self._dict.__more__(cursor)

    def __after__(self, cursor):
        return self._dict.__after__(cursor)

    def __reversed__(self):
        return _ReversedEntries(self._dict, self)

    def __repr__(self):
        return f"{'o' if _has_member(self._dict, 'move_to_end') else ''}{type(self).__name__}([{_listing(self)}])"


# The base of set-like dict views. Its operators accept any iterable on either side, and return a set.
class _DictSet(_DictView, _SetLike):
    def __or__(self, other):
        return _set_of(self)._union(other)

    def __ror__(self, other):
        return _set_of(other)._union(self)

    def __sub__(self, other):
        return _set_of(self)._discard_all(other)

    def __rsub__(self, other):
        return _set_of(other)._discard_all(self)

    def __xor__(self, other):
        return _set_of(self)._union(_as_set(other), True)

    def __rxor__(self, other):
        return _set_of(other)._union(_as_set(self), True)

    def __and__(self, other):
        if isinstance(other, set) and len(self) <= len(other):
            return other._intersection(self)
        if isinstance(other, _DictSet) and len(other) > len(self):
            return other._among(self)
        return self._among(other)

    def __rand__(self, other):
        return self.__and__(other)

    def _among(self, candidates):
        return _as_set(_filter_view(lambda key: key in self, candidates))


def _set_of(keys):
    keys = keys._dict if isinstance(keys, dict_keys) else keys if _has_member(keys, "__len__") else _listed(keys)
    new = _new_set(set[_item_type(keys)])
    new._add_all(keys)
    return new


# Iterates over a dict or a view in reverse. The cursor holds a position, and the dict's size and removal count at the
# start of the loop.
class _ReversedEntries:
    _dict: dict
    _view: object

    def __start__(self):
        return self._dict._used - 1, self._dict._size, self._dict._removals

    def __seek__(self, cursor):
        (entry, size, removals), table = cursor, self._dict
        if table._size != size or table._removals != removals:
            if table._size == size or _has_member(table, "move_to_end"):
                raise UnsupportedError("changing a dict during a loop over it in reverse is not supported")
            raise RuntimeError("dictionary changed size during iteration")
        while entry >= table._first and table._marks[entry] == _REMOVED:
            entry = _op("step", entry, -1)
        return entry, size, removals

    def __more__(self, cursor):
        return cursor[0] >= self._dict._first

    def __item__(self, cursor):
        return self._view.__item__(cursor)

    def __after__(self, cursor):
        return _op("step", cursor[0], -1), cursor[1], cursor[2]


class dict_keys(_DictSet):
    _dict: dict

    def __item__(self, cursor):
        return self._dict._keys[cursor[0]]

    def __contains__(self, key):
        return key in self._dict


class dict_values(_DictView):
    _dict: dict

    def __item__(self, cursor):
        return self._dict._values[cursor[0]]


class dict_items(_DictSet):
    _dict: dict

    def __item__(self, cursor):
        return self._dict._keys[cursor[0]], self._dict._values[cursor[0]]

    def __contains__(self, item):
        if not isinstance(item, _AnyTuple) or len(item) != 2:
            return False
        entry = self._dict._locate(item[0], _mark(item[0]))
        return entry >= 0 and _matches(self._dict._values[entry], item[1])
