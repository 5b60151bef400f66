# The classes that the compiler itself makes instances of, and what all others share.


class property:
    _getter: function


# As a default argument: the type of a container that the caller makes.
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


# A variable that closures share. `Site` tells the cells of different variables apart.
class cell[T, Site]:
    _value: T


# An argument of the form `*items`, for a function that does not need to know how many there are.
class spread:
    _items: object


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


# A `for` loop holds a cursor. It starts as `__start__()`, and each round takes `__seek__(cursor)` if there is such a
# method, stops unless `__more__(cursor)`, yields `__item__(cursor)` and moves to `__after__(cursor)`.
class sequence:
    def __start__(self):
        return 0

    def __more__(self, index):
        return index < len(self)

    def __item__(self, index):
        return self[index]

    def __after__(self, index):
        return _op("step", index, 1)


# Something with state of its own, whose `_next()` returns the next item in a tuple, or None at the end.
class iterator:
    def __start__(self):
        return None

    def __seek__(self, _):
        return self._next()

    def __more__(self, found):
        return found is not None

    def __item__(self, found):
        return found[0]

    def __after__(self, _):
        return None


class generator(iterator):
    def _next(self):
        return _resume(self)


class exception:
    def __str__(self):
        return _rt.exception_message(self)

    def __repr__(self):
        message = str(self)
        if message and not isinstance(self, KeyError):
            message = repr(message)
        return f"{_rt.exception_name(self)}({message})"


def _name_of_type(value):
    return _type_name(_type_of(value))


def _index(value: Literal):
    if not _is_integer(value):
        raise TypeError(f"'{_name_of_type(value)}' object cannot be interpreted as an integer")
    return _fit(value, int)


# A position in a sequence, counted from the end if it is negative.
def _position(index, length, message: Literal):
    index = _index(index)
    if index < 0:
        index = _op("add", index, length)
    _guard(_op("lt", _cast(index, uint64), _cast(length, uint64)), IndexError, message)
    return index


def _all(flags):
    return _fold(lambda every, flag: every and flag, flags, True)


# A function with the object that it was looked up on.
class method:
    _function: function
    _receiver: object


# `buffer[T]` is a fixed number of elements, from which containers are built.
class buffer:
    pass
