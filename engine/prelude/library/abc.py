class ABC(object):
    pass


# As a metaclass, it has the same effect as the base class.
ABCMeta = ABC


# The compiler recognises a member that is or wraps one of these.
class abstractmethod:
    _function: function

    def __new__(cls, function, /):
        return _make(cls, function)

    def __get__(self, instance, owner):
        return self._function if instance is None else _bind_first(self._function, instance)

    def __call__(self, *arguments, **named):
        return self._function(*arguments, **named)
