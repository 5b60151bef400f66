"""Identifies the objects whose class is not enough to type them: modules, functions and library objects.

"The library" is jitpad's compiled implementation of the builtins, the standard modules, NumPy and Numba.
"""

import builtins
import sys
import weakref
from types import FunctionType, ModuleType

from jitpad import _native, _source, _stand_ins, _structures

_LIBRARY = frozenset(_native.library_modules())
# Builtins that the compiler handles itself, and that the library therefore does not define.
_ALSO_BUILTIN = [
    "isinstance",
    *(name for name, it in vars(builtins).items() if isinstance(it, type) and issubclass(it, BaseException)),
]

# Maps the `id` of a Python object to its module and name in the library. The entry keeps the object alive.
_counterparts: dict[int, tuple[str, str, object]] = {}
_indexed: set[str] = set()
# The same for the callables that have only overloads, with the source of what stands for each.
_overloaded: dict[int, tuple[str, object]] = {}

# The functions under `@register_jitable`.
helpers: weakref.WeakSet[FunctionType] = weakref.WeakSet()
# The functions and the names of members that the main module has overloaded, which no other process knows of.
overloaded_in_main: list[object] = []
_HELPER = '_decorate(f, "helper", False, True, False, False)'


def identify(value: object) -> tuple[str, str, str]:
    """Returns a kind, a library module and a text, in the form that the extension's `observe_by_identity` expects."""
    if isinstance(value, ModuleType):
        name = value.__name__.removeprefix("jitpad.") if value.__name__ != "jitpad" else "numba"
        return ("library module", name, "") if name.startswith("numba") and name in _LIBRARY else ("module", "", "")
    if id(value) in _overloaded:
        return "only for Numba", "_hosted", _overloaded[id(value)][0]
    if isinstance(value, FunctionType):
        if value in helpers:
            return "function", "", _HELPER
        if _source.is_users(value.__code__.co_filename):
            return "function", "", ""
    package = type(value).__module__.partition(".")[0]
    is_ours = any(it.__module__.partition(".")[0] == "jitpad" for it in type(value).__mro__)
    if is_ours and isinstance(spelling := getattr(value, "_spelling", None), str):
        return "library", "_hosted", spelling
    if package in ("cffi", "_cffi_backend") and type(value).__name__ == "FFI":
        return "only for Numba", "_hosted", "_foreign.FFI()"
    if value is ...:
        return "library", "_hosted", "..."
    if package == "numpy":
        numpy = sys.modules["numpy"]
        if isinstance(value, numpy.dtype) and (spelling := _structures.spell_dtype(value)):
            return "library", "_hosted", spelling
        if type(value) is numpy.random.Generator and type(getattr(value, "bit_generator", None)) is numpy.random.PCG64:
            return "generator", "", ""
    if callable(value) or package in ("builtins", "numpy", "numba"):
        _index_new_modules()
        if found := _counterparts.get(id(value)):
            return "library", *found[:2]
    if isinstance(value, type) and (spelling := _stand_ins.spell_class(value)):
        return "only for Numba", "_hosted", spelling
    return "stand-in" if _stand_ins.stand_in(value) else "opaque", "", describe(value)


def describe(value: object) -> str:
    """Describes a value for a message that starts with "x is", such as "a Fraction"."""
    if isinstance(value, type):
        return "a class"
    if type(value).__name__ in ("function", "builtin_function_or_method", "ufunc", "_ArrayFunctionDispatcher"):
        return "a library's function"
    name = type(value).__name__
    if isinstance(description := vars(type(value)).get("_description"), str):
        return description
    return f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"


def register(value: object, module: str, name: str) -> None:
    """Makes compiled code treat `value` as the library's `module.name`."""
    _counterparts[id(value)] = module, name, value


def make_overloadable(function: object) -> None:
    """Gives compiled code a name for a callable that it could not otherwise refer to."""
    if callable(function) and identify(function)[0] == "opaque":
        name = getattr(function, "__name__", type(function).__name__)
        _overloaded[id(function)] = f"_Overloaded(_static({id(function)}), _static({name!r}))", function


def overloaded(number: int) -> object:
    return _overloaded[number][1]


def _index_new_modules() -> None:
    # Skip these modules: only transactions could reach them, and transactions leave them to CPython.
    for name in _LIBRARY - _indexed - {"matplotlib", "matplotlib.pyplot", "typing"}:
        if module := sys.modules.get(name):
            _indexed.add(name)
            for attribute in _native.library_names(name) + (_ALSO_BUILTIN if module is builtins else []):
                value = vars(module).get(attribute)
                if value is None or not _is_unpatched(value):
                    continue
                # Prefer an object's own `__name__` to an alias, so that `math.sqrt = math.cos` does not register `cos`
                # as `sqrt`.
                if id(value) not in _counterparts or getattr(value, "__name__", None) == attribute:
                    register(value, name, attribute)


def _is_unpatched(value: object) -> bool:
    """Whether the value is the module's original, and not a mock or another patched-in replacement."""
    function = getattr(value, "__func__", value)
    if isinstance(function, FunctionType):
        home = function.__globals__.get("__name__", "")
    else:
        home = (value if isinstance(value, type) else type(value)).__module__
    package = home.partition(".")[0].lstrip("_")
    return not isinstance(value, ModuleType) and (package in _LIBRARY or package.startswith("cython_"))
