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
        return _reversed_view(_listed(self))

    def __repr__(self):
        return f"{type(self).__name__}([{_listing(self)}])"


class dict_keys(_DictView, _SetLike):
    _dict: dict

    def __item__(self, cursor):
        return self._dict._keys[cursor[0]]

    def __contains__(self, key):
        return key in self._dict


class dict_values(_DictView):
    _dict: dict

    def __item__(self, cursor):
        return self._dict._values[cursor[0]]


class dict_items(_DictView, _SetLike):
    _dict: dict

    def __item__(self, cursor):
        return self._dict._keys[cursor[0]], self._dict._values[cursor[0]]

    def __contains__(self, item):
        entry = self._dict._locate(item[0], _mark(item[0]))
        return entry >= 0 and bool(self._dict._values[entry] == item[1])
