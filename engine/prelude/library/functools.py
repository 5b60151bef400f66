@_attr.may_grow
def reduce(function, iterable, initial=..., /):
    # Unroll over a tuple, so that each step may have different types, as when composing functions.
    if isinstance(iterable, tuple) and _is_constant(len(iterable)) and len(iterable) > 0:
        return _fold(function, iterable[1:], iterable[0]) if initial is ... else _fold(function, iterable, initial)
    if initial is ...:
        iterable = iter(iterable)
        first = iterable._next()
        if first is None:
            raise TypeError("reduce() of empty iterable with no initial value")
        initial = first[0]
    for item in iterable:
        initial = function(initial, item)
    return initial


def partial(function, /, *first, **preset):
    return lambda *rest, **named: function(*first, *rest, **_override(preset, named))


@_attr.returns_wrapper
def wraps(wrapped):
    return lambda wrapper: _renamed(wrapper, wrapped.__name__)


class cached_property:
    func: function
    attrname: str

    def __new__(cls, func):
        return _make(cls, func, None)

    def _named(self, name: Literal):
        return _make(cached_property, self.func, _static(name))

    def __get__(self, instance, owner):
        if instance is None:
            return self
        value = self.func(instance)
        _assign_directly(instance, self.attrname, value)
        return value


@_attr.stand_in
def total_ordering(cls):
    if _class_member(cls, "__lt__", None) is None or len(_ancestors(cls)) > 0:
        raise UnsupportedError("total_ordering is supported on a class that has __lt__ and no base")
    if not _defines(cls, "__gt__"):
        cls.__gt__ = _gt_from_lt
    if not _defines(cls, "__le__"):
        cls.__le__ = _le_from_lt
    if not _defines(cls, "__ge__"):
        cls.__ge__ = _ge_from_lt
    return cls


@_attr.binds
def _gt_from_lt(self, other):
    is_less = self.__lt__(other)
    return is_less if is_less is NotImplemented else not is_less and self != other


@_attr.binds
def _le_from_lt(self, other):
    is_less = self.__lt__(other)
    return is_less if is_less is NotImplemented else is_less or self == other


@_attr.binds
def _ge_from_lt(self, other):
    is_less = self.__lt__(other)
    return is_less if is_less is NotImplemented else not is_less


def cmp_to_key(mycmp):
    return lambda item: _Compared(mycmp, item)


class _Compared:
    _compare: function
    obj: object

    def __lt__(self, other):
        return self._compare(self.obj, other.obj) < 0

    def __eq__(self, other):
        return self._compare(self.obj, other.obj) == 0


@_attr.returns_wrapper
def lru_cache(maxsize=128, typed: Literal = False, *, _type=_fresh(dict)):
    if typed:
        raise UnsupportedError("lru_cache(typed=True) is not supported")
    if callable(maxsize):
        return lru_cache(_type=_type)(maxsize)
    return _Memo(_new_dict(_type), _buffer(int, 2), None if maxsize is None else max(_index(maxsize), 0))


@_attr.returns_wrapper
def cache(user_function, /, *, _type=_fresh(dict)):
    return lru_cache(None, _type=_type)(user_function)


# A cache's state: the results, least recently used first, and the numbers of hits and misses.
class _Memo:
    _results: dict
    _counts: buffer
    _limit: int | None

    def __call__(self, function):
        return _lru_cache_wrapper(function, self)


class _lru_cache_wrapper:
    __wrapped__: function
    _memo: _Memo

    @property
    def __name__(self):
        return self.__wrapped__.__name__

    def __call__(self, *arguments, **named):
        results, counts, limit = self._memo._results, self._memo._counts, self._memo._limit
        key = _cache_key(arguments, _pairs(named))
        entry = results._locate(key, _mark(key))
        counts[int(entry < 0)] += 1
        if entry >= 0 and limit is None:
            return results._values[entry]
        result = results._remove(entry) if entry >= 0 else self.__wrapped__(*arguments, **named)
        results[key] = result
        if limit is not None and len(results) > limit:
            results._remove(results._first)
        return result

    def __get__(self, instance, owner):
        return self if instance is None else _bind_first(self, instance)

    def cache_info(self):
        return CacheInfo(self._memo._counts[0], self._memo._counts[1], self._memo._limit, len(self._memo._results))

    def cache_clear(self):
        self._memo._results.clear()
        self._memo._counts[0] = self._memo._counts[1] = 0


# As in CPython, a lone int or str is its own key, so `f(7)` and `f(7.0)` are different calls.
def _cache_key(arguments, named):
    if len(named) > 0:
        return arguments, _Memo, named
    return (
        arguments[0] if len(arguments) == 1 and (type(arguments[0]) is int or type(arguments[0]) is str) else arguments
    )


class CacheInfo:
    hits: int
    misses: int
    maxsize: int | None
    currsize: int

    def __repr__(self):
        return f"CacheInfo(hits={self.hits}, misses={self.misses}, maxsize={self.maxsize}, currsize={self.currsize})"
