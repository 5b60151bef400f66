# The package's named tuples and enumerations under Numba's decorators. Each is a record of plain values, which a device
# can hold too. `_identity` is a class's name and a number that tells it from others.

import operator

import _records
from numba.types import NumbaType, _held_type


def _position(names: Literal, name: Literal):
    if len(names) == 0:
        raise AttributeError("this has no attribute '" + name + "'")
    return 0 if names[0] == name else 1 + _position(names[1:], name)


class _Immutable:
    _has_any_field = True

    def _set_field(self, name, value):
        raise AttributeError("can't set attribute")


class ValueTuple(_Immutable, sequence):
    _identity: str
    _names: tuple
    _items: tuple

    def _get_field(self, name: Literal):
        return self._items[_position(self._names, name)]

    def _as_tuple(self):
        return self._items

    def __len__(self):
        return len(self._items)

    def __getitem__(self, index: Literal):
        return self._items[index]

    def __eq__(self, other):
        return self._items == _items_of(other)

    def __lt__(self, other):
        return self._items < _items_of(other)

    def __le__(self, other):
        return self._items <= _items_of(other)

    def __gt__(self, other):
        return self._items > _items_of(other)

    def __ge__(self, other):
        return self._items >= _items_of(other)

    def __hash__(self):
        return _hash(self._items)

    def __repr__(self):
        return f"{self._identity.partition(' ')[0]}({_records.listed(self._names, self._items)})"


def _items_of(other):
    return other._items if isinstance(other, ValueTuple) else other


class ValueTupleClass:
    _identity: str
    _names: tuple
    # Those of the last fields.
    _defaults: tuple

    def __call__(self, *items, **named):
        names = self._names
        if len(items) > len(names) or not _all(
            _map(lambda pair: _is_among(pair[0], names[len(items) :]), _pairs(named))
        ):
            raise TypeError("these are not the fields of the named tuple")

        def item(at: Literal):
            if at < len(items):
                return items[at]
            if names[at] in named:
                return named[names[at]]
            if at < len(names) - len(self._defaults):
                raise TypeError("the named tuple is missing its field '" + names[at] + "'")
            return self._defaults[at - len(names)]

        return ValueTuple(_static(self._identity), _static(self._names), _map(item, _indices(len(names))))


def _is_among(name: Literal, names: Literal):
    return len(names) > 0 and (names[0] == name or _is_among(name, names[1:]))


class ValueEnum(_Immutable):
    _identity: str
    _names: tuple
    # For each name, its member.
    _members: tuple

    def _get_field(self, name: Literal):
        number, value, is_int = self._members[_position(self._names, name)]
        return _make(IntMember if is_int else Member, _static(self._identity), number, value)

    def __getitem__(self, name: Literal):
        return self._get_field(name)


class Member:
    _identity: str
    _number: int
    value: object

    def __is__(self, other):
        return isinstance(other, Member) and self._identity == other._identity and self._number == other._number

    def __eq__(self, other):
        return self is other

    def __hash__(self):
        return _hash(self.value)


def _plain(operand):
    return operand.value if isinstance(operand, IntMember) else operand


def _forward(operation):
    return lambda self, other: operation(self.value, _plain(other))


def _reflected(operation):
    return lambda self, other: operation(other, self.value)


class IntMember(Member):
    _identity: str
    _number: int
    value: int

    __eq__ = _forward(operator.eq)
    __lt__ = _forward(operator.lt)
    __le__ = _forward(operator.le)
    __gt__ = _forward(operator.gt)
    __ge__ = _forward(operator.ge)
    __add__ = _forward(operator.add)
    __radd__ = _reflected(operator.add)
    __sub__ = _forward(operator.sub)
    __rsub__ = _reflected(operator.sub)
    __mul__ = _forward(operator.mul)
    __rmul__ = _reflected(operator.mul)

    def __bool__(self):
        return self.value != 0

    def __index__(self):
        return self.value

    def __int__(self):
        return self.value

    def __float__(self):
        return float(self.value)


def type_of(cls, items):
    return NumbaType(_type_of(ValueTuple(_static(cls._identity), _static(cls._names), _zeroed(_held_type(items)))))


# One of Python's exception classes. Its errors are those of its built-in base until they leave compiled code.
class ErrorClass:
    _identity: str
    _base: type

    def __call__(self, *arguments):
        return _reinterpret(_rt.exception_with_class(self._base(*arguments), self._identity), exception[()])

    def _instantiate(self):
        return self()

    def __instancecheck__(self, value):
        raise UnsupportedError("under Numba's decorators, only a built-in class of exceptions can be caught")
