"""Named tuples, enumerations and C functions, which Numba's code takes as records of plain values.

The library's modules `_stand_ins` and `_foreign` define the records.
"""

import ast
import enum
import sys
from typing import Any, NamedTuple

_OPERATORS = [
    f"__{name}__"
    for name in "add bool eq float ge getitem gt index int iter le len lt mul ne radd rmul rsub sub".split()
]

# The classes that compiled code has met, by `id`, each with the source of its counterpart in the library's `_hosted`.
_classes: dict[int, tuple[Any, str | None]] = {}
# The C functions that it has met, by signature and address. A callback's address is valid only while it lives.
_functions: dict[tuple[str, int], object] = {}


class StandIn(NamedTuple):
    record: str
    # The record's first fields, which are part of its type, and its others.
    constants: tuple[object, ...]
    values: tuple[object, ...]


def stand_in(value: Any) -> StandIn | None:
    cls = type(value)
    if isinstance(value, tuple | enum.Enum):
        if not spell_class(cls):
            return None
        if isinstance(value, tuple):
            return StandIn("ValueTuple", (_identity(cls), cls._fields), (tuple(value),))
        record = "IntMember" if isinstance(value, int) else "Member"
        return StandIn(record, (_identity(cls),), (cls._member_names_.index(value.name), value.value))
    ctypes = sys.modules.get("ctypes")
    if ctypes and isinstance(value, ctypes._CFuncPtr) and (signature := _c_signature(value)):
        address = ctypes.cast(value, ctypes.c_void_p).value
        _functions.setdefault((signature, address), value)
        return StandIn("CFunction", (signature,), (address,)) if address else None
    return None


def original_of(record: str, fields: list[Any]) -> object:
    """The inverse of `stand_in`."""
    if record == "CFunction":
        return _functions[fields[0], fields[1]]
    cls = class_with(fields[0])
    return tuple.__new__(cls, fields[2]) if record == "ValueTuple" else list(cls)[fields[1]]


def _identity(cls: type) -> str:
    return f"{cls.__name__} {id(cls)}"


def class_with(identity: str) -> Any:
    return _classes[int(identity.rpartition(" ")[2])][0]


def spell_class(cls: type[Any]) -> str | None:
    """The source of a class's counterpart in the library's `_hosted` module, if it has one."""
    if not issubclass(cls, tuple | enum.Enum):
        return None
    if id(cls) not in _classes:
        spell = _spell_enumeration if issubclass(cls, enum.Enum) else _spell_named_tuple
        _classes[id(cls)] = cls, None if _has_own_operators(cls) else spell(cls)
    return _classes[id(cls)][1]


def _spell_named_tuple(cls: Any) -> str | None:
    base = next((it for it in cls.__mro__ if "_fields" in vars(it)), None)
    if base is None or cls.__new__ is not base.__new__ or cls.__init__ is not tuple.__init__:
        return None
    # A default that is no literal, and those before it, have to be passed.
    defaults: tuple[object, ...] = ()
    for default in reversed(cls.__new__.__defaults__ or ()):
        if default is not None and not isinstance(default, bool) and not _is_literal(default):
            break
        defaults = (default, *defaults)
    return f"_stand_ins.ValueTupleClass(_static({_identity(cls)!r}), _static({cls._fields!r}), _static({defaults!r}))"


def _spell_enumeration(cls: Any) -> str | None:
    order = list(cls)
    if issubclass(cls, enum.Flag | str | float | tuple) or not order or not all(_is_literal(it.value) for it in order):
        return None
    members = tuple((order.index(it), it.value, issubclass(cls, int)) for it in cls.__members__.values())
    return (
        f"_stand_ins.ValueEnum(_static({_identity(cls)!r}), _static({tuple(cls.__members__)!r}), _static({members!r}))"
    )


def _has_own_operators(cls: type) -> bool:
    own = {name for base in cls.__mro__ if base.__module__ not in ("builtins", "enum") for name in vars(base)}
    return not own.isdisjoint(_OPERATORS)


def _is_literal(value: object) -> bool:
    try:
        return type(value) in (int, float, str, tuple) and bool(ast.literal_eval(repr(value)) == value)
    except (SyntaxError, ValueError):
        return False


def _c_signature(function: Any) -> str | None:
    """A function's signature in Numba's notation. One that uses Python's API, or has a checker, has none."""
    ctypes = sys.modules["ctypes"]
    if function.argtypes is None or function._flags_ & ctypes._FUNCFLAG_PYTHONAPI or function.errcheck:
        return None
    result, *arguments = names = [_c_type(it) for it in (function.restype, *function.argtypes)]
    return None if None in names else f"Signature({result}, ({''.join(f'{it}, ' for it in arguments)}))"


def _c_type(kind: Any) -> str | None:
    ctypes = sys.modules["ctypes"]
    code = getattr(kind, "_type_", None)
    if kind is None:
        return "none"
    if isinstance(code, type) and issubclass(kind, ctypes._Pointer):
        element = _c_type(code)
        return f"CPointer({element})" if element and element.isidentifier() and element != "voidptr" else None
    if code in tuple("bhilqBHILQ"):
        return f"{'u' if code.isupper() else ''}int{8 * ctypes.sizeof(kind)}"
    return {"?": "boolean", "f": "float32", "d": "float64", "P": "voidptr"}.get(code) if isinstance(code, str) else None
