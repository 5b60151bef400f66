"""Falls back to the real Numba, if it is installed, for a decorated function that jitpad cannot compile."""

import importlib
import importlib.util
import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import CellType, FunctionType, ModuleType
from typing import Any

from jitpad import _identity, _source
from jitpad._imports import is_replaced
from jitpad.numba import _config, types

# Modules that the real Numba has only as attributes.
_MOVED = {"numba.config": "numba.core.config", "numba.errors": "numba.core.errors"}
# The namespaces that have been handed over whole, by `id`. Their functions need no translated copy of their globals.
_namespaces: dict[int, dict[str, Any]] = {}
# Each tells the real Numba something that the program has told jitpad.
preparations: list[Callable[[], None]] = []
# The real Numba's counterparts of deferred types and of the classes under `@jitclass`.
_counterparts: dict[types.Type, Any] = {}


@dataclass
class Decoration:
    """How a function was decorated."""

    decorator: str
    signatures: list[types.Signature]
    options: dict[str, Any]
    # The arguments after the signatures, such as the layout of `@guvectorize`.
    others: tuple[object, ...]
    # The function as decorated by the real Numba, created on first use.
    real_dispatcher: Any = None

    def apply(self, function: FunctionType) -> Any:
        """Decorates another function in the same way."""
        module, _, name = f"jitpad.numba.{self.decorator}".rpartition(".")
        signatures = [self.signatures] if self.signatures else []
        return getattr(sys.modules[module], name)(*signatures, *self.others, **self.options)(function)


def real_module(name: str) -> ModuleType | None:
    """Imports a module of the real Numba. Returns `None` if it is missing, or under `--replace-numba`."""
    if is_replaced():
        return None
    try:
        return importlib.import_module(_MOVED.get(name, name))
    except ModuleNotFoundError:
        return None


def add_namespace(namespace: dict[str, Any]) -> None:
    _namespaces[id(namespace)] = namespace


def has_namespace(namespace: dict[str, Any]) -> bool:
    return id(namespace) in _namespaces


def catch_up() -> None:
    """Gives the real Numba the settings and the overloads that it has not had yet."""
    while _config.assigned:
        setattr(importlib.import_module("numba.core.config"), *_config.assigned.popitem())
    for prepare in preparations:
        prepare()


def announce(name: str, refusal: BaseException) -> str | None:
    """Prints a notice that Numba will run the function, and returns the reason. Returns `None` without Numba."""
    if real_module("numba") is None:
        return None
    reason = " ".join([str(refusal), *getattr(refusal, "__notes__", [])[:1]])
    print(f"jitpad: Numba runs {name}, because {reason}", file=sys.stderr)
    return reason


def call_real(function: Any, args: tuple[object, ...], kwargs: dict[str, object]) -> Any:
    return function(*map(translate, args), **{name: translate(it) for name, it in kwargs.items()})


def real_dispatcher(dispatcher: Any) -> Any:
    catch_up()
    decoration: Decoration = dispatcher._decoration
    if decoration.real_dispatcher is None:
        module, _, name = f"numba.{decoration.decorator}".rpartition(".")
        decorator = getattr(importlib.import_module(module), name)
        options = {name: translate(value) for name, value in decoration.options.items()}
        signatures = [translate(decoration.signatures)] if decoration.signatures else []
        signatures = signatures[0] if name == "cfunc" else signatures
        function = _copy(dispatcher.py_func)
        if not signatures:
            # Without signatures Numba compiles lazily, so decorate first to let a recursive function find itself.
            decoration.real_dispatcher = decorator(*decoration.others, **options)(function)
        _translate_names(function)
        decoration.real_dispatcher = decoration.real_dispatcher or decorator(
            *signatures, *decoration.others, **options
        )(function)
    return decoration.real_dispatcher


def real_function(function: FunctionType) -> FunctionType:
    """A copy of a plain function that sees the real Numba's objects."""
    copy = _copy(function)
    _translate_names(copy)
    return copy


def real_class(kind: types.ClassType) -> Any:
    """Compiles a `jitclass` again, with the real Numba."""
    if kind not in _counterparts:
        module = vars(sys.modules[kind.module])
        # Numba compiles methods when they are called, and until then they may use globals that are not defined yet.
        members = {name: it for name, it in module.items() if isinstance(it, FunctionType | property | staticmethod)}
        members |= {name: getattr(kind.instance_type._python_class, name) for name in ("__module__", "__doc__")}
        spec = {name: translate(it) for name, it in kind.struct.items()}
        jitclass = importlib.import_module("numba.experimental").jitclass
        # A field of a deferred type may have led back here.
        _counterparts[kind] = _counterparts.get(kind) or jitclass(spec)(type(kind.class_name, (), members))
    return _counterparts[kind]


def _copy(function: FunctionType) -> FunctionType:
    closure = tuple(CellType(cell.cell_contents) for cell in function.__closure__ or ())
    # Numba cannot compile hooked bytecode.
    code = _source.plain_code(function)
    names = function.__globals__ if has_namespace(function.__globals__) else dict(function.__globals__)
    copy = FunctionType(code, names, function.__name__, function.__defaults__, closure)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _translate_names(function: FunctionType) -> None:
    names = function.__globals__
    for name in names.keys() & _source.global_names(function.__code__):
        value = names[name]
        is_decorated = isinstance(getattr(value, "_decoration", None), Decoration)
        # Remove the function's own global, since Numba resolves a recursive call by name.
        if is_decorated and value.py_func.__code__ is function.__code__ and not value._decoration.real_dispatcher:
            del names[name]
        elif is_decorated or not has_namespace(names):
            names[name] = translate(value)
    for cell in function.__closure__ or ():
        cell.cell_contents = translate(cell.cell_contents)


def translate(value: Any) -> Any:
    """The real Numba's counterpart of one of jitpad's objects."""
    if isinstance(getattr(value, "_decoration", None), Decoration):
        return real_dispatcher(value)
    if isinstance(value, types.Signature):
        arguments = tuple(map(translate, value.args))
        return arguments if value.return_type is None else translate(value.return_type)(*arguments)
    if isinstance(value, types.Type):
        return _real_type(value)
    if isinstance(value, type) and issubclass(value, types.Type):
        return getattr(importlib.import_module("numba.types"), value.__name__, value)
    if type(value) in (list, tuple) and value and isinstance(value[0], types.Signature | types.Type):
        return type(value)(map(translate, value))
    if type(value) is dict and all(isinstance(it, types.Type) for it in value.values()):
        return {name: translate(it) for name, it in value.items()}
    kind, module, name = _identity.identify(value)
    if kind == "library module":
        return real_module(module)
    return getattr(real_module(module), name) if kind == "library" and module.startswith("numba") else value


def _real_type(kind: types.Type) -> Any:
    real = importlib.import_module("numba.types")
    match kind:
        case types.Array():
            return real.Array(translate(kind.dtype), kind.ndim, kind.layout, readonly=not kind.mutable)
        case types.Record():
            return importlib.import_module("numba").from_dtype(kind.dtype)
        case types.BaseTuple():
            return real.BaseTuple.from_types(list(map(translate, kind.types)), getattr(kind, "instance_class", None))
        case types.ListType():
            return real.ListType(translate(kind.item_type))
        case types.DictType():
            return real.DictType(translate(kind.key_type), translate(kind.value_type))
        case types.Optional():
            return real.Optional(translate(kind.type))
        case types.ClassInstanceType():
            return real_class(kind.class_type).class_type.instance_type
        case types.DeferredType():
            return _counterparts.get(kind) or _real_deferred(kind, real.deferred_type())
    return eval(kind._spelling or kind.name, {"types": real, **vars(real)})


def _real_deferred(kind: types.DeferredType, real: Any) -> Any:
    _counterparts[kind] = real
    definition = types._definitions.get(str(kind._spelling))
    for instance in (vars(it)["<type>"] for name, it in list(sys.modules.items()) if name.startswith("<jitclass ")):
        if instance._spelling == definition:
            real.define(translate(instance))
    return real
