"""Falls back to the real Numba, if it is installed, for a decorated function that jitpad cannot compile."""

import importlib
import importlib.util
import sys
from dataclasses import dataclass
from types import CellType, FunctionType, ModuleType
from typing import Any

from jitpad import _identity, _source
from jitpad._imports import is_replaced
from jitpad.numba import types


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
        return importlib.import_module(name)
    except ModuleNotFoundError:
        return None


def announce(name: str, refusal: BaseException) -> str | None:
    """Prints a notice that Numba will run the function, and returns the reason. Returns `None` without Numba."""
    if real_module("numba") is None:
        return None
    reason = " ".join([str(refusal), *getattr(refusal, "__notes__", [])[:1]])
    print(f"jitpad: Numba runs {name}, because {reason}", file=sys.stderr)
    return reason


def call(dispatcher: Any, args: tuple[object, ...], kwargs: dict[str, object]) -> Any:
    return real_dispatcher(dispatcher)(*map(_translate, args), **{name: _translate(it) for name, it in kwargs.items()})


def real_dispatcher(dispatcher: Any) -> Any:
    decoration: Decoration = dispatcher._decoration
    if decoration.real_dispatcher is None:
        module, _, name = f"numba.{decoration.decorator}".rpartition(".")
        decorator = getattr(importlib.import_module(module), name)
        options = {name: _translate(value) for name, value in decoration.options.items()}
        signatures = [_translate(decoration.signatures)] if decoration.signatures else []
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


def _copy(function: FunctionType) -> FunctionType:
    closure = tuple(CellType(cell.cell_contents) for cell in function.__closure__ or ())
    # Numba cannot compile hooked bytecode.
    code = _source.plain_code(function)
    copy = FunctionType(code, dict(function.__globals__), function.__name__, function.__defaults__, closure)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _translate_names(function: FunctionType) -> None:
    names = function.__globals__
    for name in names.keys() & _source.global_names(function.__code__):
        value = names[name]
        # Remove the function's own global, since Numba resolves a recursive call by name.
        if (
            getattr(getattr(value, "py_func", None), "__code__", None) is function.__code__
            and not value._decoration.real_dispatcher
        ):
            del names[name]
        else:
            names[name] = _translate(value)
    for cell in function.__closure__ or ():
        cell.cell_contents = _translate(cell.cell_contents)


def _translate(value: Any) -> Any:
    """The real Numba's counterpart of one of jitpad's objects."""
    if isinstance(getattr(value, "_decoration", None), Decoration):
        return real_dispatcher(value)
    if isinstance(value, types.Signature):
        arguments = tuple(map(_translate, value.args))
        return arguments if value.return_type is None else _translate(value.return_type)(*arguments)
    if isinstance(value, types.Type):
        return eval(value._spelling or "", {"types": importlib.import_module("numba.types")})
    if type(value) is list and value and isinstance(value[0], types.Signature):
        return list(map(_translate, value))
    if type(value) is dict and all(isinstance(it, types.Type) for it in value.values()):
        return {name: _translate(it) for name, it in value.items()}
    if isinstance(value, FunctionType) and value in _identity.helpers:
        copy = _copy(value)
        _translate_names(copy)
        return importlib.import_module("numba.extending").register_jitable(copy)
    kind, module, name = _identity.identify(value)
    if kind == "library module":
        return importlib.import_module(module)
    return getattr(importlib.import_module(module), name) if kind == "library" and module.startswith("numba") else value
