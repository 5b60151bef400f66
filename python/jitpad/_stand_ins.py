"""What Numba's code takes as records of plain values, such as named tuples, enumerations, slices and C functions.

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
    if cls is slice:
        return StandIn("slice", (), (value.start, value.stop, value.step))
    if cls is _polynomial_class() and value.symbol == "x":
        return StandIn("Polynomial", (), (value.coef, value.domain, value.window))
    if isinstance(value, tuple | enum.Enum):
        if not spell_class(cls):
            return None
        if isinstance(value, tuple):
            return StandIn("ValueTuple", (_identity(cls), cls._fields), (tuple(value),))
        record = "IntMember" if isinstance(value, int) else "Member"
        return StandIn(record, (_identity(cls),), (cls._member_names_.index(value.name), value.value))
    signature, address = _c_function(value)
    if not signature or not address:
        return None
    _functions.setdefault((signature, address), value)
    return StandIn("CFunction", (signature,), (address,))


def _polynomial_class() -> Any:
    return getattr(sys.modules.get("numpy.polynomial"), "Polynomial", None)


def _c_function(value: Any) -> tuple[str | None, int | None]:
    """The signature, in Numba's notation, and the address of a function of ctypes, of cffi or of the user's."""
    if hasattr(type(value), "__wrapper_address__"):
        return value.signature()._spelling.replace("types.", ""), value.__wrapper_address__()
    if (ctypes := sys.modules.get("ctypes")) and isinstance(value, ctypes._CFuncPtr):
        return _c_signature(value), ctypes.cast(value, ctypes.c_void_p).value
    if type(value).__module__ == "_cffi_backend" and callable(value):
        backend = sys.modules["_cffi_backend"]
        if isinstance(value, backend._CDataBase) and (kind := backend.typeof(value)).kind == "function":
            signature = (
                None if kind.ellipsis else _spell_signature([_cffi_type(it) for it in (kind.result, *kind.args)])
            )
            return signature, int(backend.FFI().cast("uintptr_t", value))
    return None, None


def original_of(record: str, fields: list[Any]) -> object:
    """The inverse of `stand_in`."""
    if record in ("slice", "Polynomial"):
        return slice(*fields) if record == "slice" else _polynomial_class()(*fields)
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
    if not issubclass(cls, tuple | enum.Enum | Exception):
        return None
    if id(cls) not in _classes:
        spell = _spell_enumeration if issubclass(cls, enum.Enum) else _spell_named_tuple
        spell = _spell_error if issubclass(cls, Exception) else spell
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


def _spell_error(cls: Any) -> str | None:
    """Compiled code raises the built-in class that this extends, with a note of the class that Python is to raise."""
    built_in = [it for it in cls.__mro__ if it.__module__ == "builtins"]
    if built_in != list(built_in[0].__mro__) or cls in built_in:
        return None
    return f"_stand_ins.ErrorClass(_static({_identity(cls)!r}), {built_in[0].__name__})"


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
    return _spell_signature([_c_type(it) for it in (function.restype, *function.argtypes)])


def _spell_signature(names: list[str | None]) -> str | None:
    result, *arguments = names
    return None if None in names else f"Signature({result}, ({''.join(f'{it}, ' for it in arguments)}))"


def _cffi_type(kind: Any) -> str | None:
    if kind.kind == "pointer":
        element = _cffi_type(kind.item)
        return "voidptr" if element == "none" else element and f"CPointer({element})"
    named = {"void": "none", "_Bool": "boolean", "float": "float32", "double": "float64", "char": "int8"}
    if kind.cname in named or kind.kind != "primitive" or "double" in kind.cname or "float" in kind.cname:
        return named.get(kind.cname)
    ffi = sys.modules["_cffi_backend"].FFI()
    return f"{'' if int(ffi.cast(kind, -1)) < 0 else 'u'}int{8 * ffi.sizeof(kind)}"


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
