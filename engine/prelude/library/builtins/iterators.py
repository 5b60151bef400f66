# Each adapter, such as `zip`, is implemented as a *view*, which keeps all its state in the loop's cursor. A view
# allocates nothing, so it works in kernels. The public function wraps the view in an iterator that stores the cursor.


class _Iterator[Source, Cursor](iterator):
    _source: Source
    _cursor: Cursor
    _is_done: bool

    def _next(self):
        if self._is_done:
            return None
        source = self._source
        cursor = _step("seek", source, self._cursor)
        if not _step("more", source, cursor):
            self._is_done = True
            return None
        self._cursor = _step("after", source, cursor)
        return (_step("item", source, cursor),)


def iter(source, /):
    if _is_instance(source) and (_has_member(source, "__iter__") or not isinstance(source, sequence)):
        return _iterator_of(source)
    if isinstance(source, iterator):
        return source
    cursor = _step("start", source)
    return _new(_Iterator[_type_of(source), _type_of(cursor)], source, cursor, False)


def next(source, default=..., /):
    if not isinstance(source, iterator):
        raise TypeError(f"'{_name_of_type(source)}' object is not an iterator")
    if _is_instance(source) and default is ...:
        return source.__next__()
    found = source._next()
    if found is not None:
        return found[0]
    if default is ...:
        raise StopIteration
    return default


class _Enumerated:
    _source: object
    _first: int

    def __start__(self):
        return self._first, _step("start", self._source)

    def __seek__(self, cursor):
        return cursor[0], _step("seek", self._source, cursor[1])

    def __more__(self, cursor):
        return _step("more", self._source, cursor[1])

    def __item__(self, cursor):
        return cursor[0], _step("item", self._source, cursor[1])

    def __after__(self, cursor):
        return _op("step", cursor[0], 1), _step("after", self._source, cursor[1])


def _enumerate_view(iterable, start=0):
    return _Enumerated(iterable, _index(start))


def enumerate(iterable, start=0):
    return iter(_enumerate_view(iterable, start))


class _Zipped:
    _sources: tuple
    _is_strict: bool

    def __start__(self):
        return _map(lambda source: _step("start", source), self._sources)

    def __seek__(self, cursors):
        if self._is_strict:
            cursors = _map(lambda source, cursor: _step("seek", source, cursor), self._sources, cursors)
            _check_lengths(_map(lambda source, cursor: _step("more", source, cursor), self._sources, cursors), 1)
            return cursors
        return _seek_each(self._sources, cursors)

    def __more__(self, cursors):
        return len(cursors) > 0 and _have_more(self._sources, cursors)

    def __item__(self, cursors):
        return _each("item", self._sources, cursors)

    def __after__(self, cursors):
        return _each("after", self._sources, cursors)


def _each(step: Literal, sources, cursors):
    if len(sources) == 0:
        return ()
    return (_step(step, sources[0], cursors[0]), *_each(step, sources[1:], cursors[1:]))


# Seeks each source in order, and stops at an exhausted one so that later sources lose no item.
def _seek_each(sources, cursors):
    if not _any_has_member(sources, "__seek__"):
        return cursors
    first = _step("seek", sources[0], cursors[0])
    if len(sources) == 1 or not _step("more", sources[0], first):
        return (first, *cursors[1:])
    return (first, *_seek_each(sources[1:], cursors[1:]))


def _have_more(sources, cursors):
    return len(sources) == 0 or _step("more", sources[0], cursors[0]) and _have_more(sources[1:], cursors[1:])


def _check_lengths(have_more, at: Literal):
    if at < len(have_more):
        others = " 1" if at == 1 else f"s 1-{at}"
        _guard(
            have_more[at] or not have_more[0], ValueError, f"zip() argument {at + 1} is shorter than argument{others}"
        )
        _guard(
            have_more[0] or not have_more[at], ValueError, f"zip() argument {at + 1} is longer than argument{others}"
        )
        _check_lengths(have_more, at + 1)


def _zip_view(*iterables: spread, strict: Literal = False):
    if _has_spread(iterables):
        return _transposed(_gathered(iterables), strict)
    return _Zipped(iterables if len(iterables) == 1 else _map(_eager, iterables), _static(strict))


# Makes `map` call its function when seeking, instead of when the item is taken. Python calls it before `zip` advances
# its other sources.
def _eager(source):
    if isinstance(source, _Enumerated):
        return _Enumerated(_eager(source._source), source._first)
    return _Filtered(lambda _: True, source) if isinstance(source, _Mapped) else source


def zip(*iterables: spread, strict: Literal = False):
    return iter(_zip_view(*iterables, strict=strict))


# `zip(*rows)`. If the rows are tuples, each column keeps a type of its own.
def _transposed(rows, strict: Literal):
    if strict:
        raise UnsupportedError("zip(*rows, strict=True) is not supported")
    if len(_variants(rows.T)) == 1 and isinstance(_zeroed(rows.T), tuple):
        return _columns(rows, len(_zeroed(rows.T))) if rows else ()
    return _zip_all(_listed(map(iter, rows)))


def _columns(rows, count: Literal):
    return () if count == 0 else (*_columns(rows, count - 1), tuple(row[count - 1] for row in rows))


def _zip_all(sources):
    while sources:
        items = _new_list(list[_result_type(lambda: next(sources[0]))], len(sources))
        for source in sources:
            found = source._next()
            if found is None:
                return
            items.append(found[0])
        yield vartuple(items)


class _Mapped:
    _function: function
    _arguments: _Zipped

    def __start__(self):
        return self._arguments.__start__()

    def __seek__(self, cursor):
        return self._arguments.__seek__(cursor)

    def __more__(self, cursor):
        return self._arguments.__more__(cursor)

    def __item__(self, cursor):
        return self._function(*self._arguments.__item__(cursor))

    def __after__(self, cursor):
        return self._arguments.__after__(cursor)


def _map_view(function, first, /, *others):
    return _Mapped(function, _zip_view(first, *others))


def map(function, first, /, *others):
    return iter(_map_view(function, first, *others))


# The cursor holds the source's next cursor, and the matching item in a tuple.
class _Filtered:
    _predicate: function
    _source: object

    def __start__(self):
        return _step("start", self._source), None

    def __seek__(self, state):
        cursor = state[0]
        while True:
            sought = _step("seek", self._source, cursor)
            if not _step("more", self._source, sought):
                return cursor, None
            item, cursor = _step("item", self._source, sought), _step("after", self._source, sought)
            if item if self._predicate is None else self._predicate(item):
                return cursor, (item,)
            _step("poll")

    def __more__(self, state):
        return state[1] is not None

    def __item__(self, state):
        return state[1][0]

    def __after__(self, state):
        return state[0], None


def _filter_view(predicate, iterable, /):
    return _Filtered(predicate, iterable)


def filter(predicate, iterable, /):
    return iter(_filter_view(predicate, iterable))


class _Reversed:
    _source: sequence

    def __start__(self):
        return _op("sub", len(self._source), 1)

    def __more__(self, index):
        return 0 <= index < len(self._source)

    def __item__(self, index):
        return self._source.__item__(index)

    def __after__(self, index):
        return _op("step", index, -1)


def _reversed_view(items, /):
    if _has_member(items, "__reversed__"):
        return items.__reversed__()
    if _is_instance(items) and _has_member(items, "__getitem__") and _has_member(items, "__len__"):
        return _indexed_items(items, len(items) - 1, -1)
    if not isinstance(items, sequence):
        raise TypeError(f"'{_name_of_type(items)}' object is not reversible")
    return _Reversed(items)


def reversed(items, /):
    return iter(_reversed_view(items))
