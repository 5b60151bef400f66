"""Converts the engine's types to Numba's type objects."""

import sys
from collections.abc import Callable
from typing import Any

from jitpad import _identity, _stand_ins
from jitpad.numba import types
from jitpad.numba._numpy_support import from_dtype


def _union(*variants: types.Type) -> types.Type:
    others = [it for it in variants if it != types.none]
    return types.Optional(others[0]) if len(others) == 1 else types.UnionType(variants)


def _type_as_value(kind: types.Type) -> types.Type:
    return (types.NumberClass if isinstance(kind, types.Number | types.Boolean) else types.TypeRef)(kind)


def _function_type(result: types.TypeRef, arguments: list[types.TypeRef]) -> types.Type:
    return types.FunctionType(types.Signature(result.instance_type, (it.instance_type for it in arguments)))


# What makes a type of its parts, for each class of the library.
_MAKERS: dict[str, Callable[..., Any]] = {
    "datetime64": types.NPDatetime,
    "Dict": types.DictType,
    "dict": types.DictType,
    "dtype": types.DType,
    "function": types.Dispatcher,
    "Generator": lambda: types.npy_rng,
    "generator": lambda: types.Generator("generator"),
    "JitInstance": lambda module: vars(sys.modules[module])["<type>"],
    "List": types.ListType,
    "list": types.List,
    "literal": types.literal,
    "ndarray": types.Array,
    "NoneType": lambda: types.none,
    "NumbaType": _type_as_value,
    "number class": types.NumberClass,
    "Set": types.SetType,
    "set": types.Set,
    "slice": lambda: types.SliceType("slice"),
    "str": lambda: types.unicode_type,
    "timedelta64": types.NPTimedelta,
    "tuple": lambda *items: types.Tuple(items),
    "union": _union,
    "ValueTuple": lambda identity, items: types.NamedTuple(items, _stand_ins.class_with(identity)),
    "void": from_dtype,
    "_Family": lambda name: types.TypeRef(getattr(types, name.literal_value)),
    "_Overloaded": lambda number: types.TypeRef(_identity.overloaded(number.literal_value)),
    "_Pointer": types.CPointer,
    "_TypedFunction": _function_type,
}


def from_engine(name: str, parts: Any) -> types.Type:
    """Converts a type that is given as its library class's name and its parts."""
    known = _MAKERS[name](*parts) if name in _MAKERS else vars(types).get(name)
    return known if isinstance(known, types.Type) else types.Type(name)
