"""`@jitclass`. An instance is a native object, and Python has a proxy for it.

Compiled code finds a class's members in a module that stands for the class. See the library's `_jitclass`.
"""

import itertools
import sys
import typing
from collections.abc import Callable, Iterable, Mapping
from types import FunctionType, ModuleType
from typing import Any

from jitpad import _native, _proxy
from jitpad.numba import _dispatchers, _handover, types
from jitpad.numba._extending import as_numba_type

_numbers = itertools.count()


class JitClassType(type):
    class_type: types.ClassType

    @property
    def _spelling(cls) -> str:
        return f"_jitclass.JitClass(_host_module({cls.class_type.module!r}))"

    def __call__(cls, *args: object, **kwargs: object) -> Any:
        operands = _proxy.Operands(cls)
        return operands.evaluate(f"a0({operands.arguments(args, kwargs)})")


class Spec:
    """The fields of a class. They are spelled when first needed, since a deferred type is defined after the class."""

    def __init__(self, name: str, fields: dict[str, types.Type]) -> None:
        self.name, self.fields = name, fields

    @property
    def _spelling(self) -> str:
        kinds = "".join(f"{it._spelling}, " for it in self.fields.values())
        return types._resolved(f"_jitclass.JitSpec(_static({self.name!r}), _static({tuple(self.fields)!r}), ({kinds}))")


def jitclass(cls_or_spec: Any = None, spec: Any = None) -> Any:
    """Compiles a class, whose fields have the types of the spec or of its annotations."""
    if isinstance(cls_or_spec, type):
        return _compile_class(cls_or_spec, spec)
    return lambda cls: _compile_class(cls, spec if cls_or_spec is None else cls_or_spec)


def _compile_class(cls: type, spec: Mapping[str, types.Type] | Iterable[tuple[str, types.Type]] | None) -> type:
    if isinstance(cls, JitClassType):
        raise TypeError("cannot subclass from a jitclass")
    fields = {_mangled(cls, name): kind for name, kind in dict(spec or ()).items()}
    if any(name not in fields for base in cls.__mro__ for name in vars(base).get("__annotations__", ())):
        fields |= {name: as_numba_type(it) for name, it in typing.get_type_hints(cls).items() if name not in fields}
    for name, kind in fields.items():
        if not isinstance(name, str) or not isinstance(kind, types.Type):
            raise TypeError(f"a spec has pairs of a name and a Numba type, not {name!r} and {kind!r}")
    members = _members_of(cls)
    if shadowed := fields.keys() & members.keys():
        raise NameError(f"name shadowing: {', '.join(sorted(shadowed))}")

    module = ModuleType(f"<jitclass {cls.__name__} {next(_numbers)}>")
    class_type = types.ClassType(cls.__name__, module.__name__, fields)
    namespace = {name: _for_python(member) for name, member in members.items()}
    namespace |= {name: _field(name) for name in fields}
    namespace |= {"__module__": cls.__module__, "__qualname__": cls.__qualname__, "__doc__": cls.__doc__}
    namespace |= {"__slots__": (), "class_type": class_type, "_numba_type_": class_type.instance_type}
    compiled = JitClassType(cls.__name__, (_native.Proxy,), namespace)
    class_type.instance_type._python_class = compiled
    vars(module).update(members, **{"<spec>": Spec(cls.__name__, fields), "<type>": class_type.instance_type})
    sys.modules[module.__name__] = module
    return compiled


def _mangled(cls: type, name: Any) -> Any:
    """The name that a private field has in the class's methods."""
    is_private = isinstance(name, str) and name.startswith("__") and not name.endswith("__")
    return f"_{cls.__name__.lstrip('_')}{name}" if is_private else name


def _members_of(cls: type) -> dict[str, object]:
    every = {name: it for base in reversed(cls.__mro__[:-1]) for name, it in vars(base).items()}
    members = {name: it for name, it in every.items() if isinstance(it, FunctionType | property | staticmethod)}
    if others := [name for name in every.keys() - members.keys() if not name.startswith("__")]:
        raise TypeError(f"class members are not yet supported: {', '.join(sorted(others))}")
    return dict(members)


def _for_python(member: Any) -> object:
    if isinstance(member, property):
        return property(member.fget and compiled_member(member.fget), member.fset and compiled_member(member.fset))
    return (
        staticmethod(compiled_member(member.__func__)) if isinstance(member, staticmethod) else compiled_member(member)
    )


def compiled_member(function: Any) -> Callable[..., Any]:
    """The real Numba could not take an instance, so a method is never handed over to it."""
    decoration = _handover.Decoration("jit", [], {}, ())
    return _dispatchers.CPUDispatcher(function, "_jitclass._compiled(f)", decoration)._keep()


def _field(name: str) -> property:
    read = _proxy.expression(f"a0.field_of(a1, {name!r})", 2)
    write = _proxy.expression(f"a0.set_field(a1, {name!r}, a2)", 3)
    return property(
        lambda self: read(_proxy.library("_hosted"), self),
        lambda self, value: write(_proxy.library("_hosted"), self, value),
    )
