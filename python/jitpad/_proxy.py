"""Python proxies for native values, such as device arrays and typed lists.

The library defines their behaviour once, for the package and the standalone binary. Each operation on a proxy compiles
a small expression that applies the same operation to the native value.
"""

import functools
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from types import GenericAlias
from typing import Any, Union

from jitpad import _identity, _native
from jitpad._errors import UnsupportedError

_OPERATORS = {"add": "+", "mul": "*", "eq": "==", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
# The method arguments of these classes are data, not options, so strings must not be compiled in as literals.
_CONTAINERS = ("List", "Dict", "Set")


@functools.cache
def expression(text: str, arity: int, refuses_at_once: bool = False) -> _native.Expression:
    return _native.Expression(text, arity, refuses_at_once)


@functools.cache
def library(module: str, name: str = "") -> Any:
    """A library module, or the constant `name` in it."""
    return _native.library_value(module, name)


class Operands:
    """Collects the operands of an expression while its source is being built. They are named `a0`, `a1` and so on."""

    def __init__(self, *values: object) -> None:
        self.values = list(values)

    def name(self, value: object, is_literal: bool = False) -> str:
        """Returns the source for an operand.

        `is_literal` inlines options such as `order="F"`, which must be constants.
        """
        if is_literal and type(value) in (str, bool, int):
            return repr(value)
        self.values.append(value)
        return f"a{len(self.values) - 1}"

    def arguments(self, args: Sequence[object], kwargs: Mapping[str, object], has_options: bool = False) -> str:
        def spell(value: object, keyword: str = "") -> str:
            return self.name(value, has_options and (type(value) is not int or keyword == "axis"))

        if wrong := [keyword for keyword in kwargs if not keyword.isidentifier()]:
            raise TypeError(f"got an unexpected keyword argument {wrong[0]!r}")
        return ", ".join([*map(spell, args), *(f"{keyword}={spell(it, keyword)}" for keyword, it in kwargs.items())])

    def index(self, index: object, names_fields: bool = False) -> str:
        if isinstance(index, slice):
            return ":".join("" if it is None else self.name(it) for it in (index.start, index.stop, index.step))
        if type(index) is tuple and any(isinstance(it, slice) or it is ... for it in index):
            return "".join(f"{self.index(it)}, " for it in index)
        return "..." if index is ... else self.name(index, type(index) is str and names_fields)

    def evaluate(self, text: str, refuses_at_once: bool = False) -> Any:
        return expression(text, len(self.values), refuses_at_once)(*self.values)


def call(receiver: object, path: str, args: Sequence[object], kwargs: Mapping[str, object]) -> Any:
    """Calls a native value, or its method if `path` is one such as ".reshape"."""
    operands = Operands(receiver)
    has_options = type(receiver).__name__ not in _CONTAINERS
    return operands.evaluate(f"a0{path}({operands.arguments(args, kwargs, has_options)})")


def attribute(receiver: object, name: str) -> Any:
    if name.startswith("_") and name != "__name__" or not name.isidentifier():
        raise AttributeError(f"{type(receiver).__name__!r} object has no attribute {name!r}")
    return expression(f"a0.{name}", 1)(receiver)


class Proxy(_native.Proxy):
    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        try:
            return attribute(self, name)
        except UnsupportedError as error:
            # Libraries probe objects with `hasattr`, which expects an `AttributeError`.
            raise AttributeError(str(error)) from None

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, Proxy) and bool(call(library("builtins", "isinstance"), "", (value, self), {}))

    def __reduce__(self) -> tuple[object, ...]:
        kind, module, name = _identity.identify(self)
        if kind != "library":
            raise TypeError(f"cannot pickle {type(self).__name__!r} object")
        return pkgutil.resolve_name, (f"jitpad.{module}:{name}",)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"


def _getitem(self: Proxy, index: object) -> Any:
    operands = Operands(self)
    return operands.evaluate(f"a0[{operands.index(index, type(self).__name__ not in _CONTAINERS)}]")


def _change_item(function: str) -> Callable[..., None]:
    def change(self: Proxy, index: object, *value: object) -> None:
        operands = Operands(library("_hosted"), self)
        spelt = operands.index(index, type(self).__name__ not in _CONTAINERS)
        operands.evaluate(f"a0.{function}(a1, a0.index_of[{spelt}], {operands.arguments(value, {})})")

    return change


def _method(name: str) -> Callable[..., Any]:
    def method(self: Proxy, /, *args: object, **kwargs: object) -> Any:
        return call(self, name and f".{name}", args, kwargs)

    method.__name__ = name or "__call__"
    return method


def _builtin(name: str) -> Callable[[Proxy], Any]:
    return lambda self: expression("a1(a0)", 2)(self, library("builtins", name))


def _operator(symbol: str) -> Callable[[Proxy, object], Any]:
    def operate(self: Proxy, other: object) -> Any:
        is_comparable = isinstance(other, Proxy | list | tuple | dict | set | int | float)
        return expression(f"a0 {symbol} a1", 2)(self, other) if is_comparable else NotImplemented

    return operate


def _array(self: Any, dtype: object = None, copy: object = None) -> Any:
    host = self.copy_to_host()
    return host if dtype is None else host.astype(dtype)


def _exit(self: Proxy, *exception: object) -> None:
    call(self, ".__exit__", (), {})


_SPECIAL: dict[str, Callable[..., Any]] = {
    "__array__": _array,
    "__call__": _method(""),
    "__contains__": lambda self, item: expression("a1 in a0", 2)(self, item),
    "__delitem__": _change_item("delete_item"),
    "__getitem__": _getitem,
    "__setitem__": _change_item("set_item"),
    **{f"__{name}__": _builtin(name) for name in ("len", "next", "repr", "str")},
    **{f"__{name}__": _method(f"__{name}__") for name in ("enter", "iadd", "imul")},
    **{f"__{name}__": _operator(symbol) for name, symbol in _OPERATORS.items()},
}

# What lets a class such as `numba.typed.List` be part of an annotation.
_ANNOTATING: dict[str, Callable[..., Any]] = {
    "__getitem__": lambda self, items: GenericAlias(self, items),
    "__or__": lambda self, other: Union[self, other],  # noqa: UP007
    "__ror__": lambda self, other: Union[other, self],  # noqa: UP007
}


# The members that only make sense in CPython, keyed by the name of the class.
EXTRA_MEMBERS: dict[str, dict[str, object]] = {}


def proxy_class(name: str, special: list[str], methods: list[str]) -> type:
    """Creates the proxy class for a library class with these special and ordinary methods."""
    members: dict[str, object] = {method: _method(method) for method in methods}
    members |= {method: _SPECIAL[method] for method in special if method in _SPECIAL}
    if "__start__" in special:
        members["__iter__"] = (lambda self: self) if "__next__" in special else _builtin("iter")
    if "__enter__" in special:
        members["__exit__"] = _exit
    if name in ("function", "method", "type"):
        members["__call__"] = _SPECIAL["__call__"]
    if name == "type":
        members |= _ANNOTATING
    if "__eq__" in special and "__setitem__" not in special:
        # Equal values may have different proxies, so the hash cannot depend on identity.
        members["__hash__"] = lambda self: hash(name)
    return type(name, (Proxy,), {"__slots__": (), "__module__": "jitpad", **members, **EXTRA_MEMBERS.get(name, {})})
