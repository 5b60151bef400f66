# The builtins for the user's classes, and the library's side of their instances.

from _core import property

getattr = _getattr
setattr = _setattr


def hasattr(value, name: Literal, /):
    return getattr(value, name, _ABSENT) is not _ABSENT


def id(value, /):
    if _is_speculative() or not _is_instance(value):
        raise UnsupportedError(f"the id of a {_name_of_type(value)} is not supported")
    return _identity(value)


# A number that is the same for as long as an instance lives. Its address is not, since it moves when it needs more
# room. A copy of one of CPython's instances is given that one's hash.
def _identity(instance):
    number = _own_attribute(instance, "<identity>", 0)
    if number == 0:
        number = _rt.new_identity()
        _assign_directly(instance, "<identity>", number)
    return number


# The base of all the user's classes.
class object:
    def __init__(self):
        pass

    @_attr.binds
    def __setattr__(self, name: Literal, value):
        _assign_directly(self, name, value)

    def __hash__(self):
        return _identity(self)

    def __str__(self):
        return repr(self)

    def __repr__(self):
        if _is_speculative():
            raise UnsupportedError("the address of an object has to be Python's")
        module = _module_of(type(self))
        prefix = "" if module == "builtins" else module + "."
        return f"<{prefix}{type(self).__qualname__} object at {_identity(self) * 16:#x}>"


class super:
    _after: type
    _receiver: object

    def __new__(cls, after, receiver, /):
        return _make(cls, after, receiver)


class staticmethod:
    __func__: function

    def __new__(cls, function, /):
        return _make(cls, function)

    def __get__(self, instance, owner):
        return self.__func__

    def __call__(self, *arguments, **named):
        return self.__func__(*arguments, **named)


class classmethod:
    __func__: function

    def __new__(cls, function, /):
        return _make(cls, function)

    def __get__(self, instance, owner):
        return _bind_first(self.__func__, owner)


def _bind_first(callee, first):
    if isinstance(callee, function) and _is_plain_function(callee):
        return method(callee, first)
    if not callable(callee):
        raise UnsupportedError(f"binding a {_name_of_type(callee)} is not supported")
    return lambda *arguments, **named: callee(first, *arguments, **named)


# The base of the user's exception classes.
class _Error(object):
    __cause__ = None

    def _prepare(self, *arguments):
        _assign_directly(self, "args", arguments)

    def __init__(self, *arguments):
        _assign_directly(self, "args", arguments)

    def __str__(self):
        arguments = self.args
        if len(arguments) == 1:
            return repr(arguments[0]) if isinstance(self, KeyError) else str(arguments[0])
        return str(arguments) if len(arguments) > 0 else ""

    def __repr__(self):
        arguments = self.args
        return type(self).__name__ + (f"({arguments[0]!r})" if len(arguments) == 1 else repr(arguments))


# Lets a `for` loop take an instance that has `__iter__` or `__getitem__`. The cursor is its iterator and the next item.
class _Iterable(object):
    def __start__(self):
        return iter(self), None

    def __seek__(self, cursor):
        return cursor[0], cursor[0]._next()

    def __more__(self, cursor):
        return cursor[1] is not None

    def __item__(self, cursor):
        return cursor[1][0]

    def __after__(self, cursor):
        return cursor[0], None


# Makes an `iterator` of an instance that has `__next__`.
class _Stepper(object):
    def _next(self):
        try:
            return (self.__next__(),)
        except StopIteration:
            return None


def _iterator_of(instance):
    if _has_member(instance, "__iter__"):
        return _checked_iterator(instance.__iter__())
    if not _has_member(instance, "__getitem__"):
        raise TypeError(f"'{_name_of_type(instance)}' object is not iterable")
    return _indexed_items(instance, 0, 1)


def _checked_iterator(found):
    if not isinstance(found, iterator):
        raise TypeError(f"iter() returned non-iterator of type '{_name_of_type(found)}'")
    return found


def _indexed_items(instance, index, step):
    while index >= 0:
        try:
            item = instance[index]
        except (IndexError, StopIteration):
            return
        yield item
        index += step


# Checks the result of the user's `__repr__`, `__str__` or `__format__`.
def _returned_text(text, method: Literal):
    if not isinstance(text, str):
        raise TypeError(f"{method} returned non-string (type {_name_of_type(text)})")
    return text


def _returned_length(length):
    length = _index(length)
    _guard(length >= 0, ValueError, "__len__() should return >= 0")
    return length


# Checks the result of the user's `__int__`, `__float__` or the like.
def _returned(value, kind):
    if not isinstance(value, kind):
        raise TypeError(_paraphrase(f"a conversion to {kind.__name__} returned a {_name_of_type(value)}"))
    return kind(value)
