"""Tells what an object is to compiled code, where its class does not: a module, a function or a part of the library."""

import builtins
import sys
import weakref
from types import FunctionType, ModuleType

from jitpad import _native, _source

_LIBRARY = frozenset(_native.library_modules())
# What the compiler has of the builtins besides the library's definitions.
_ALSO_BUILTIN = [
    "isinstance",
    *(name for name, it in vars(builtins).items() if isinstance(it, type) and issubclass(it, BaseException)),
]

# The library's module and name for each of Python's own objects, by its address. The object is kept too.
_counterparts: dict[int, tuple[str, str, object]] = {}
_indexed: set[str] = set()

# The functions under `@register_jitable`.
helpers: weakref.WeakSet[FunctionType] = weakref.WeakSet()
_HELPER = '_decorate(f, "helper", False, True, False, False)'


def identify(value: object) -> tuple[str, str, str]:
    """A kind, a module of the library and a text, as `observe_by_identity` in the extension takes them."""
    if isinstance(value, ModuleType):
        name = value.__name__.removeprefix("jitpad.") if value.__name__ != "jitpad" else "numba"
        return ("library module", name, "") if name.startswith("numba") and name in _LIBRARY else ("module", "", "")
    if isinstance(value, FunctionType):
        if value in helpers:
            return "function", "", _HELPER
        if _source.is_users(value.__code__.co_filename):
            return "function", "", ""
    package = type(value).__module__.partition(".")[0]
    if package == "jitpad" and isinstance(spelling := getattr(value, "_spelling", None), str):
        return "library", "_hosted", spelling
    if package == "numpy":
        numpy = sys.modules["numpy"]
        if isinstance(value, numpy.dtype) and value.isnative and value.kind in "biufc" and value.name != "float16":
            return "library", "_hosted", f"np.dtype(np.{value.name})"
        if type(value) is numpy.random.Generator and type(getattr(value, "bit_generator", None)) is numpy.random.PCG64:
            return "generator", "", ""
    if callable(value) or package in ("builtins", "numpy", "numba"):
        _index_new_modules()
        if found := _counterparts.get(id(value)):
            return "library", *found[:2]
    return "opaque", "", describe(value)


def describe(value: object) -> str:
    """Such as "a Fraction", to follow "x is" in a message."""
    if isinstance(value, type):
        return "a class"
    if type(value).__name__ in ("function", "builtin_function_or_method", "ufunc", "_ArrayFunctionDispatcher"):
        return "a library's function"
    name = type(value).__name__
    return f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"


def register(value: object, module: str, name: str) -> None:
    """Has one of the package's own objects stand for a name of the library."""
    _counterparts[id(value)] = module, name, value


def _index_new_modules() -> None:
    # Only speculative code could use these, and it leaves them to Python.
    for name in _LIBRARY - _indexed - {"matplotlib", "matplotlib.pyplot", "typing"}:
        if module := sys.modules.get(name):
            _indexed.add(name)
            for attribute in _native.library_names(name) + (_ALSO_BUILTIN if module is builtins else []):
                value = vars(module).get(attribute)
                if value is None or not _is_genuine(value):
                    continue
                # An object with several names goes by its own, so that `math.sqrt = math.cos` misleads nobody.
                if id(value) not in _counterparts or getattr(value, "__name__", None) == attribute:
                    register(value, name, attribute)


def _is_genuine(value: object) -> bool:
    """Whether it is not a mock or a replacement that has been patched in."""
    function = getattr(value, "__func__", value)
    if isinstance(function, FunctionType):
        home = function.__globals__.get("__name__", "")
    else:
        home = (value if isinstance(value, type) else type(value)).__module__
    package = home.partition(".")[0].lstrip("_")
    return not isinstance(value, ModuleType) and (package in _LIBRARY or package.startswith("cython_"))
