# `@jitclass`: a class whose fields have declared types, and whose methods have Numba's arithmetic.
#
# The members are those of an *owner*. That is the undecorated class, or for the package a module that stands for it.
# Its member "<spec>" is a `JitSpec`. An instance's type names only the owner,
# so that a field can hold another instance.

from _signatures import _checked, _Display
from numba.typed import _boxed
from numba.types import NumbaType, _declared_type


@_attr.keeps_displays
def jitclass(cls_or_spec: Literal = None, spec: Literal = None):
    if isinstance(cls_or_spec, type):
        return _declare_fields(cls_or_spec, spec)
    return lambda cls: _declare_fields(cls, cls_or_spec)


def _declare_fields(cls, spec: Literal):
    items = () if spec is None else spec._items if isinstance(spec, _Display) else spec
    if not isinstance(items, tuple) or not _is_constant(items):
        raise UnsupportedError("without the Python package, a jitclass's fields must be written out in the decorator")
    pairs = items if len(items) == 0 or isinstance(items[0], tuple) else _paired(items)
    names = _map(_first, pairs)
    if not _all(_map(lambda name: _find(names, name) >= 0, _annotated(cls))):
        raise UnsupportedError("without the Python package, an annotation does not give a jitclass a field")
    setattr(cls, "<spec>", JitSpec(_static(cls.__name__), _static(names), _map(lambda pair: pair[1], pairs)))
    return JitClass(cls)


def _first(pair: Literal):
    return pair[0]


def _paired(items: Literal):
    return () if len(items) == 0 else (items[:2], *_paired(items[2:]))


def _find(names: Literal, name: Literal, at: Literal = 0):
    return -1 if at == len(names) else at if names[at] == name else _find(names, name, at + 1)


class JitSpec:
    _name: str
    _fields: tuple
    _types: tuple


def _spec(owner):
    return _class_member(owner, "<spec>", None)


def _compiled(function):
    return _decorate(function, "plain", True, True, False, False)


class JitClass:
    _owner: object
    _has_any_field = True

    def _allocate(self):
        fields = _map(
            lambda kind: _new(_Field[_declared_type(kind)], _zeroed(_declared_type(kind)), False),
            _spec(self._owner)._types,
        )
        return JitInstance(self._owner, _reinterpret(_new(_Fields[_type_of(fields)], fields), _ref))

    def __call__(self, *arguments, **named):
        instance = self._allocate()
        if instance._has("__init__"):
            instance._get_field("__init__")(*arguments, **named)
        elif len(arguments) + len(named) > 0:
            raise TypeError(f"{_spec(self._owner)._name}() takes no arguments")
        return instance

    def __instancecheck__(self, value):
        return isinstance(value, JitInstance) and _same_type(_type_of(value._owner), _type_of(self._owner))

    @property
    def class_type(self):
        return self

    @property
    def instance_type(self):
        return NumbaType(_type_of(JitInstance(self._owner, _zeroed(_ref))))

    def _get_field(self, name: Literal):
        member = _class_member(self._owner, name, _ABSENT)
        if not isinstance(member, staticmethod):
            raise UnsupportedError("only a static method can be read from a jitclass itself, and " + name + " is none")
        return _compiled(member.__func__)

    def _set_field(self, name, value):
        raise UnsupportedError("assigning to an attribute of a jitclass itself is not supported")


# Each field is an object of its own, so that it can be assigned alone.
class _Field[T]:
    _value: T
    _is_set: bool


class _Fields[T]:
    _all: T


def _special(name: Literal):
    def call(self, *arguments, **named):
        if not self._has(name):
            raise TypeError(f"'{_spec(self._owner)._name}' object has no {name}")
        return self._get_field(name)(*arguments, **named)

    return call


def _operator(name: Literal):
    return lambda self, other: self._get_field(name)(other) if self._has(name) else NotImplemented


class JitInstance:
    _owner: object
    _fields: _ref
    _has_any_field = True

    def _has(self, name: Literal):
        return _class_member(self._owner, name, _ABSENT) is not _ABSENT

    def _cell(self, at: Literal):
        kinds = _map(lambda kind: _Field[_declared_type(kind)], _spec(self._owner)._types)
        return _reinterpret(self._fields, _Fields[tuple[kinds]])._all[at]

    def _get_field(self, name: Literal):
        at = _find(_spec(self._owner)._fields, name)
        if at >= 0:
            cell = self._cell(at)
            # As in Numba, a number starts as zero.
            if len(_variants(cell.T)) > 1 or not _is_number(_zeroed(cell.T)):
                _guard(cell._is_set, AttributeError, _paraphrase("the field " + name + " has not been assigned"))
            return _boxed(cell._value)
        member = _class_member(self._owner, name, _ABSENT)
        if member is _ABSENT:
            raise AttributeError(f"'{_spec(self._owner)._name}' object has no attribute '{name}'")
        if isinstance(member, property):
            return _compiled(member.fget)(self)
        if isinstance(member, staticmethod):
            return _compiled(member.__func__)
        if not isinstance(member, function):
            raise TypeError("class members are not yet supported: " + name)
        return method(_compiled(member), self)

    def _set_field(self, name: Literal, value):
        at = _find(_spec(self._owner)._fields, name)
        if at >= 0:
            cell = self._cell(at)
            cell._value, cell._is_set = _checked(value, _spec(self._owner)._types[at]), True
            return
        member = _class_member(self._owner, name, _ABSENT)
        if not isinstance(member, property) or member._accessor(1) is None:
            raise AttributeError(f"'{_spec(self._owner)._name}' object has no field or setter '{name}'")
        _compiled(member._accessor(1))(self, value)

    def _address(self):
        return _cast(self._fields, int)

    def __is__(self, other):
        return isinstance(other, JitInstance) and self._address() == other._address()

    def __eq__(self, other):
        return self._get_field("__eq__")(other) if self._has("__eq__") else self is other

    def __ne__(self, other):
        return self._get_field("__ne__")(other) if self._has("__ne__") else not self == other

    def __hash__(self):
        return _hash(self._get_field("__hash__")() if self._has("__hash__") else self._address())

    def __bool__(self):
        return self._get_field("__bool__")() if self._has("__bool__") else not self._has("__len__") or len(self) != 0

    __abs__ = _special("__abs__")
    __call__ = _special("__call__")
    __complex__ = _special("__complex__")
    __contains__ = _special("__contains__")
    __float__ = _special("__float__")
    __getitem__ = _special("__getitem__")
    __index__ = _special("__index__")
    __int__ = _special("__int__")
    __invert__ = _special("__invert__")
    __len__ = _special("__len__")
    __neg__ = _special("__neg__")
    __pos__ = _special("__pos__")
    __setitem__ = _special("__setitem__")
    __str__ = _special("__str__")

    __add__ = _operator("__add__")
    __radd__ = _operator("__radd__")
    __iadd__ = _operator("__iadd__")
    __sub__ = _operator("__sub__")
    __rsub__ = _operator("__rsub__")
    __isub__ = _operator("__isub__")
    __mul__ = _operator("__mul__")
    __rmul__ = _operator("__rmul__")
    __imul__ = _operator("__imul__")
    __truediv__ = _operator("__truediv__")
    __rtruediv__ = _operator("__rtruediv__")
    __itruediv__ = _operator("__itruediv__")
    __floordiv__ = _operator("__floordiv__")
    __rfloordiv__ = _operator("__rfloordiv__")
    __ifloordiv__ = _operator("__ifloordiv__")
    __mod__ = _operator("__mod__")
    __rmod__ = _operator("__rmod__")
    __imod__ = _operator("__imod__")
    __pow__ = _operator("__pow__")
    __rpow__ = _operator("__rpow__")
    __ipow__ = _operator("__ipow__")
    __lshift__ = _operator("__lshift__")
    __rlshift__ = _operator("__rlshift__")
    __ilshift__ = _operator("__ilshift__")
    __rshift__ = _operator("__rshift__")
    __rrshift__ = _operator("__rrshift__")
    __irshift__ = _operator("__irshift__")
    __and__ = _operator("__and__")
    __rand__ = _operator("__rand__")
    __iand__ = _operator("__iand__")
    __or__ = _operator("__or__")
    __ror__ = _operator("__ror__")
    __ior__ = _operator("__ior__")
    __xor__ = _operator("__xor__")
    __rxor__ = _operator("__rxor__")
    __ixor__ = _operator("__ixor__")
    __matmul__ = _operator("__matmul__")
    __rmatmul__ = _operator("__rmatmul__")
    __imatmul__ = _operator("__imatmul__")
    __lt__ = _operator("__lt__")
    __le__ = _operator("__le__")
    __gt__ = _operator("__gt__")
    __ge__ = _operator("__ge__")
