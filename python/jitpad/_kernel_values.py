"""Converts named tuples and enumerations to the plain values that stand for them in a kernel."""

import ast
import enum
from typing import Any

from jitpad import _proxy

_OPERATORS = [
    f"__{name}__"
    for name in "add bool eq float ge getitem gt index int iter le len lt mul ne radd rmul rsub sub".split()
]


def spell_class(cls: type[Any]) -> str | None:
    """The source of a class's counterpart in the library's `_hosted` module, if it has one."""
    if issubclass(cls, tuple) and "_fields" in vars(cls) and not _has_own_operators(cls):
        return f"_kernel_values.KernelTupleClass(_static({vars(cls)['_fields']!r}))"
    if not issubclass(cls, enum.Enum) or issubclass(cls, enum.Flag | str | float) or _has_own_operators(cls):
        return None
    order = list(cls)
    if not order or not all(_is_literal(member.value) for member in order):
        return None
    members = tuple((order.index(it), it.value, issubclass(cls, int)) for it in cls.__members__.values())
    return f"_kernel_values.KernelEnum(_static({id(cls)}), _static({tuple(cls.__members__)!r}), _static({members!r}))"


def as_plain(value: object) -> object:
    """Converts an argument of a kernel. Any other than a named tuple or an enumeration's member is left alone."""
    if isinstance(value, enum.Enum):
        return _proxy.call(_proxy.library("_hosted"), ".kernel_member", (_counterpart(value), value.name), {})
    if not isinstance(value, tuple):
        return value
    items = tuple(map(as_plain, value))
    if type(value) is tuple:
        return items
    operands = _proxy.Operands(_proxy.library("_hosted"))
    return operands.evaluate(f"a0.kernel_tuple({operands.arguments((_counterpart(value), *items), {})})")


def _counterpart(value: object) -> object:
    """A class that has no counterpart is passed on, for the library to refuse."""
    spelling = spell_class(type(value))
    return _proxy.library("_hosted", spelling) if spelling else type(value)


def _has_own_operators(cls: type) -> bool:
    own = {name for base in cls.__mro__ if base.__module__ not in ("builtins", "enum") for name in vars(base)}
    return not own.isdisjoint(_OPERATORS)


def _is_literal(value: object) -> bool:
    try:
        return bool(ast.literal_eval(repr(value)) == value) and type(value) in (int, float, str, tuple)
    except (SyntaxError, ValueError):
        return False
