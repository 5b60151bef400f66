"""Gives a decorated function that jitpad cannot compile to the real Numba, where that is installed."""

import importlib
import importlib.util
import sys
from dataclasses import dataclass
from types import CellType, FunctionType, ModuleType
from typing import Any

from jitpad import _identity, _source
from jitpad.numba import types


@dataclass
class Recipe:
    """How a function was decorated."""

    decorator: str
    signatures: list[types.Signature]
    options: dict[str, Any]
    # The same from the real Numba, once it has been needed.
    twin: Any = None


def real_module(name: str) -> ModuleType | None:
    """One of the real Numba's modules. There is none under `--replace-numba`."""
    if sys.modules.get("numba") is sys.modules["jitpad.numba"]:
        return None
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        return None


def announce(name: str, refusal: BaseException) -> str | None:
    """Says that Numba takes over, if it can, and returns the reason."""
    if real_module("numba") is None:
        return None
    reason = " ".join([str(refusal), *getattr(refusal, "__notes__", [])[:1]])
    print(f"jitpad: Numba runs {name}, because {reason}", file=sys.stderr)
    return reason


def call(dispatcher: Any, args: tuple[object, ...], kwargs: dict[str, object]) -> Any:
    return twin(dispatcher)(*map(_translate, args), **{name: _translate(it) for name, it in kwargs.items()})


def twin(dispatcher: Any) -> Any:
    recipe: Recipe = dispatcher._recipe
    if recipe.twin is None:
        module, _, name = f"numba.{recipe.decorator}".rpartition(".")
        decorator = getattr(importlib.import_module(module), name)
        options = {name: _translate(value) for name, value in recipe.options.items()}
        signatures = [_translate(recipe.signatures)] if recipe.signatures else []
        function = _copy(dispatcher.py_func)
        if not signatures:
            # It compiles at its first call, so a recursive function can be given itself.
            recipe.twin = decorator(**options)(function)
        _translate_names(function)
        recipe.twin = recipe.twin or decorator(*signatures, **options)(function)
    return recipe.twin


def _copy(function: FunctionType) -> FunctionType:
    closure = tuple(CellType(cell.cell_contents) for cell in function.__closure__ or ())
    # Numba cannot read the hook of a function that has been hot.
    code = getattr(
        next((it for it in function.__code__.co_consts if hasattr(it, "plain_code")), None),
        "plain_code",
        function.__code__,
    )
    copy = FunctionType(code, dict(function.__globals__), function.__name__, function.__defaults__, closure)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _translate_names(function: FunctionType) -> None:
    names = function.__globals__
    for name in names.keys() & {name for code in _source.nested_codes(function.__code__) for name in code.co_names}:
        value = names[name]
        # Numba finds a recursive call by the function's name.
        if getattr(getattr(value, "py_func", None), "__code__", None) is function.__code__ and not value._recipe.twin:
            del names[name]
        else:
            names[name] = _translate(value)
    for cell in function.__closure__ or ():
        cell.cell_contents = _translate(cell.cell_contents)


def _translate(value: Any) -> Any:
    """The real Numba's counterpart of one of jitpad's objects."""
    if isinstance(getattr(value, "_recipe", None), Recipe):
        return twin(value)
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
