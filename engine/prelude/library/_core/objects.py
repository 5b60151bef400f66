# The classes that the compiler itself instantiates, and the base classes of the rest of the library.


# The library's own properties have only a getter. The user's also have a setter and a deleter, which may be None.
class property:
    fget: function

    @staticmethod
    def _create(cls, fget=None, fset=None, fdel=None, doc=None):
        return property(fget, fset, fdel)

    def _accessor(self, at: Literal):
        return _field(self, at) if at < _count(self) else None

    def getter(self, function):
        return property(function, self._accessor(1), self._accessor(2))

    def setter(self, function):
        return property(self.fget, function, self._accessor(2))

    def deleter(self, function):
        return property(self.fget, self._accessor(1), function)

    @_attr.binds
    def __set__(self, instance, value, name: Literal):
        if self._accessor(1) is None:
            _refuse_change(instance, name, "setter", _count(self) == 1)
        self._accessor(1)(instance, value)

    def __delete__(self, instance, name: Literal):
        if self._accessor(2) is None:
            _refuse_change(instance, name, "deleter", _count(self) == 1)
        self._accessor(2)(instance)


def _refuse_change(instance, name: Literal, accessor: Literal, is_library: Literal):
    if is_library:
        raise AttributeError(_paraphrase(f"{name} is read-only"))
    raise AttributeError(f"property '{name}' of '{type(instance).__qualname__}' object has no {accessor}")


# A default argument that stands for the type of a new container. That type is inferred at the caller's call site.
class _fresh:
    _class: type


class NoneType:
    def __repr__(self):
        return "None"


class NotImplementedType:
    def __repr__(self):
        return "NotImplemented"


class ellipsis:
    def __repr__(self):
        return "Ellipsis"


# A variable that closures share. `Site` gives each variable's cell a distinct type.
class cell[T, Site]:
    _value: T


# Wraps a `*items` argument of unknown length, for a function that accepts one.
class spread:
    _items: object
    _is_spread = True


class module:
    def __repr__(self):
        return f"<{_type_name(_type_of(self))}>"


class function:
    @property
    def __name__(self):
        return _function_name(self)

    @property
    def __doc__(self):
        return _docstring(self)

    @property
    def py_func(self):
        return _decorate(self, "plain", False, True, False, False)

    def __repr__(self):
        return f"<function {self.__name__}>"


# The iteration protocol. A `for` loop keeps a cursor, initially `__start__()`. Each iteration updates it with
# `__seek__(cursor)` if that exists, stops unless `__more__(cursor)`, yields `__item__(cursor)`, and advances to
# `__after__(cursor)`.
class sequence:
    def __start__(self):
        return 0

    def __more__(self, index):
        return index < len(self)

    def __item__(self, index):
        return self[index]

    def __after__(self, index):
        return _op("step", index, 1)


# The base of stateful iterators. A subclass's `_next()` returns the next item in a tuple, or None at the end.
class iterator:
    def __start__(self):
        return None

    def __seek__(self, _):
        return self._next()

    def __more__(self, found):
        return found is not None

    def __iter__(self):
        return self

    def __next__(self):
        return next(self)

    def __item__(self, found):
        return found[0]

    def __after__(self, _):
        return None


# The first two values of `generator_state._resume_at`. Any other stands for a `yield`.
_FRESH = 0
_FINISHED = 1


class generator_state:
    _resume_at: _ptr
    _frame: _ref
    _sent: _ref


class generator(iterator):
    def send(self, value, /):
        if value is None:
            return next(self)
        state = _field(self, 2)
        is_started = _cast(state._resume_at, int) != _FRESH
        _guard(is_started, TypeError, "can't send non-None value to a just-started generator")
        if _delegates(self):
            raise UnsupportedError("sending a value to a generator that has a yield from is not supported")
        state._sent = _to_send(self, value)
        try:
            return next(self)
        finally:
            state._sent = _zeroed(_ref)

    def close(self):
        state = _field(self, 2)
        position = _cast(state._resume_at, int)
        if position == _FINISHED:
            return
        if position != _FRESH and _delegates(self):
            raise UnsupportedError("closing a generator that has a yield from is not supported")
        if position != _FRESH and _can_be_closed(self):
            _syntax.close(self)
        state._resume_at, state._frame = _cast(_FINISHED, _ptr), _zeroed(_ref)

    def _next(self):
        if not _may_stop(self):
            return _resume(self)
        try:
            return _resume(self)
        except StopIteration:
            # The library's generators stand for CPython's built-in iterators, for which StopIteration just ends the
            # loop.
            if _is_library(_field(self, 0)):
                return None
            raise RuntimeError("generator raised StopIteration")


class exception:
    def __str__(self):
        return _rt.exception_message(self)

    @property
    def args(self):
        if str(self) and _rt.exception_form(self) != _TEXT_ARGUMENT:
            raise UnsupportedError("args is only supported on an exception that was made from one string")
        return (str(self),) if str(self) or _rt.exception_form(self) == _EMPTY_ARGUMENT else ()

    def __repr__(self):
        message, form = str(self), _rt.exception_form(self)
        if message and form == _TEXT_ARGUMENT or form == _EMPTY_ARGUMENT:
            message = repr(message)
        return _rt.exception_name(self) + (message if form == _MANY_ARGUMENTS else f"({message})")


# How an exception's message was made from its arguments. The values match the runtime's `MessageForm`.
_TEXT_ARGUMENT = 0
_SHOWN_ARGUMENT = 1
_MANY_ARGUMENTS = 2
_EMPTY_ARGUMENT = 3


# Stands for an attribute or an argument that is not there.
class _Absent:
    pass


_ABSENT = _Absent()


# Marks an error message whose wording differs from Python's. A program that catches the error may not read its text.
def _paraphrase(message: Literal):
    return "\ufdd0" + message


def _name_of_type(value):
    return _name_in_errors(_type_of(value))


@_attr.knows_instances
def _index(value: Literal):
    if isinstance(value, ndarray) and value.ndim == 0:
        return _index(value[()])
    if not _is_number(value) and not isinstance(value, ndarray) and _has_member(value, "__index__"):
        return _index(value.__index__())
    if not _is_integer(value):
        raise TypeError(f"'{_name_of_type(value)}' object cannot be interpreted as an integer")
    return _fit(value, int)


# Bounds-checks an index, and returns it as a position. A negative index counts from the end.
def _position(index, length, message: Literal):
    if isinstance(index, _big.bigint):
        raise IndexError("cannot fit 'int' into an index-sized integer")
    index = _index(index)
    index = _op("add", index, length if index < 0 else 0)
    _guard(_op("lt", _cast(index, uint64), _cast(length, uint64)), IndexError, message)
    return index


def _all(flags: Literal):
    return _fold(_both, flags, True)


def _both(first: Literal, second: Literal):
    return first and second


# A bound method.
class method:
    _function: function
    _receiver: object


# `buffer[T]` is a fixed-size block of elements. Containers use it for their storage.
class buffer:
    pass


# A function's `**kwargs`, stored as alternating names and values. It behaves as a read-only dict.
class keywords(sequence):
    def _as_dict(self):
        pairs = _pairs(self)
        return dict(pairs, _type=dict[str, _result_type(lambda at: pairs[at][1], 0)])

    def keys(self):
        return self._as_dict().keys()

    def values(self):
        return self._as_dict().values()

    def items(self):
        return self._as_dict().items()

    def get(self, name: Literal, default=None, /):
        return self[name] if name in self else default

    def __len__(self):
        return _count(self) // 2

    def __item__(self, index):
        return _pairs(self)[index][0]

    def __contains__(self, name: Literal, at: Literal = 0):
        return at < _count(self) and (_field(self, at) == name or self.__contains__(name, at + 2))

    def __getitem__(self, name: Literal, at: Literal = 0):
        if at == _count(self):
            _missing_key(name)
        return _field(self, at + 1) if _field(self, at) == name else self.__getitem__(name, at + 2)

    def __setitem__(self, name, value):
        raise UnsupportedError("changing **kwargs is not supported; copy it with dict() first")

    def __delitem__(self, name):
        self[name] = None

    def __eq__(self, other):
        return self._as_dict() == other

    def __repr__(self):
        return _braced(_pairs(self))


# A tuple whose length is not part of its type.
class vartuple(_AnyTuple):
    _list: list

    def __len__(self):
        return len(self._list)

    def __getitem__(self, index):
        if isinstance(index, slice):
            return vartuple(self._list[index])
        return self._list._items[_position(index, len(self), "tuple index out of range")]

    def __repr__(self):
        return "(" + _listing(self._list) + (",)" if len(self) == 1 else ")")
