# Named tuples and enumerations in the package's kernels. A device has no objects, so each is a record of plain values.
# The compiler passes an attribute that their classes lack to `_get_field`.

import operator


def _require_device():
    if not _on_device():
        raise UnsupportedError("under Numba's decorators, only a kernel can use an Enum or a named tuple's class")


def _position(names: Literal, name: Literal):
    if len(names) == 0:
        raise AttributeError("this has no attribute '" + name + "'")
    return 0 if names[0] == name else 1 + _position(names[1:], name)


class KernelTuple(sequence):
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
        return self._items == (other._items if isinstance(other, KernelTuple) else other)


class KernelTupleClass:
    _names: tuple

    def __call__(self, *items):
        _require_device()
        if len(items) != len(self._names):
            raise UnsupportedError("in a kernel, a named tuple takes all its items, by position")
        return KernelTuple(_static(self._names), items)


class KernelEnum:
    # Tells the classes apart.
    _identity: int
    _names: tuple
    # For each name, its member.
    _members: tuple

    def _get_field(self, name: Literal):
        _require_device()
        return self._member(_position(self._names, name))

    def __getitem__(self, name: Literal):
        return self._get_field(name)

    def _member(self, position: Literal):
        number, value, is_int = self._members[position]
        return _make(IntMember if is_int else Member, _static(self._identity), number, value)


class Member:
    _identity: int
    _number: int
    value: object

    def __is__(self, other):
        return isinstance(other, Member) and self._identity == other._identity and self._number == other._number

    def __eq__(self, other):
        return self is other


def _plain(operand):
    return operand.value if isinstance(operand, IntMember) else operand


def _forward(operation):
    return lambda self, other: operation(self.value, _plain(other))


def _reflected(operation):
    return lambda self, other: operation(other, self.value)


class IntMember(Member):
    _identity: int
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
