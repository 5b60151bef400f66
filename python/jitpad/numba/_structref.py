"""`numba.experimental.structref`: mutable records, whose methods are overloads.

Each `StructRef` type has a module that stands for it, as a `jitclass` has. See the library's `_jitclass`.
"""

import functools
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from jitpad import _native
from jitpad.numba import _extending, _jitclass, types

__all__ = ["StructRefProxy", "define_attributes", "define_boxing", "define_constructor", "define_proxy", "register"]

_CONSTRUCTOR = """
def choose({fields}):
    _struct_type = _make_type([{fields}])

    def construct({fields}):
        _struct = _structref.new(_struct_type)
        {assignments}
        return _struct

    return construct
"""


class StructRefProxy(_native.Proxy):
    """The base of the classes that stand for instances in Python."""

    def __new__(cls, *args: object) -> Any:
        return _constructor()(cls, args)

    @property
    def _numba_type_(self) -> Any:
        return _native.type_of(self)


def _call(cls: Callable[..., object], args: tuple[object, ...]) -> object:
    return cls(*args)


@functools.cache
def _constructor() -> Callable[..., object]:
    return _jitclass.compiled_member(_call)


def register(struct_type: type[types.StructRef]) -> type[types.StructRef]:
    """Makes the types of a subclass of `StructRef` usable in compiled code."""
    if struct_type is types.StructRef:
        raise ValueError("cannot register types.StructRef itself")
    struct_type._module_of = staticmethod(_module_of)
    return struct_type


define_attributes = register


@functools.cache
def _module_of(struct_type: types.StructRef) -> str:
    name = type(struct_type).__name__
    module = ModuleType(f"<structref {name} {_module_of.cache_info().misses}>")
    vars(module).update({"<spec>": _jitclass.Spec(name, dict(struct_type.field_dict)), "<type>": struct_type})
    sys.modules[module.__name__] = module
    return module.__name__


def define_boxing(struct_type: type[types.StructRef], obj_class: type[StructRefProxy]) -> None:
    """Makes the instances of a type go to Python as those of a class."""
    struct_type._python_class = obj_class


def define_constructor(py_class: type, struct_typeclass: type[types.StructRef], fields: Sequence[str]) -> None:
    """Makes a call of a class, in compiled code, create an instance whose fields have the types of the arguments."""
    if wrong := [name for name in fields if not name.isidentifier()]:
        raise ValueError(f"{wrong[0]!r} cannot be the name of a field")
    names: dict[str, Any] = {
        "__name__": __name__,
        "_structref": sys.modules["jitpad.numba.experimental.structref"],
        "_make_type": lambda kinds: struct_typeclass(list(zip(fields, kinds, strict=True))),
    }
    assignments = "; ".join(f"_struct.{name} = {name}" for name in fields)
    exec(_CONSTRUCTOR.format(fields=", ".join(fields), assignments=assignments), names)
    _extending.overload(py_class)(names["choose"])


def define_proxy(
    py_class: type[StructRefProxy], struct_typeclass: type[types.StructRef], fields: Sequence[str]
) -> None:
    define_constructor(py_class, struct_typeclass, fields)
    define_boxing(struct_typeclass, py_class)
