"""`@overload`, the related decorators of `numba.extending`, and `target_override`."""

import inspect
import sys
import typing
from collections.abc import Callable, Mapping
from types import FunctionType, UnionType
from typing import Any

from jitpad import _identity, _native, _source
from jitpad._errors import UnsupportedError
from jitpad.numba import types
from jitpad.numba._decorators import HINTS
from jitpad.numba._dispatchers import CPUDispatcher, Dispatcher

Decorator = Callable[[FunctionType], FunctionType]

# The kind, subject, family, body and options of each overload, for the real Numba if it takes a function over.
registered: list[tuple[str, object, object, FunctionType, dict[str, object]]] = []


def overload(
    function: object,
    jit_options: dict[str, object] | None = None,
    strict: bool = True,
    inline: object = "never",
    prefer_literal: bool = False,
    target: str = "generic",
) -> Decorator:
    """Gives a function an implementation in compiled code, chosen by the types of its arguments."""
    _identity.make_overloadable(function)
    return _registrar("function", function, None, target, prefer_literal)


def overload_method(
    family: Any,
    name: str,
    inline: object = "never",
    prefer_literal: bool = False,
    target: str = "generic",
    jit_options: dict[str, object] | None = None,
) -> Decorator:
    return _registrar("method", name, family, target, prefer_literal)


def overload_attribute(
    family: Any,
    name: str,
    inline: object = "never",
    prefer_literal: bool = False,
    target: str = "generic",
    jit_options: dict[str, object] | None = None,
) -> Decorator:
    return _registrar("attribute", name, family, target, prefer_literal)


def overload_classmethod(
    family: Any,
    name: str,
    inline: object = "never",
    prefer_literal: bool = False,
    target: str = "generic",
    jit_options: dict[str, object] | None = None,
) -> Decorator:
    """As `overload_method`, for a call on a class of types, such as `types.Array.ones(n)`."""
    _identity.make_overloadable(family)
    return _registrar("classmethod", name, family, target, prefer_literal)


def _registrar(kind: str, subject: object, family: Any, target: str, prefer_literal: bool) -> Decorator:
    is_class = isinstance(family, type) and issubclass(family, types.Type)
    if kind != "function" and not (is_class or isinstance(family, types.Type)):
        raise TypeError("methods and attributes are overloaded for a type or a class of numba.types")

    def receives(receiver: types.Type) -> bool:
        if kind == "classmethod":
            return isinstance(receiver, types.TypeRef) and receiver.instance_type == family
        described = types.unliteral(receiver)
        return isinstance(described, family) if is_class else bool(described == family)

    def register(body: FunctionType) -> FunctionType:
        def choose(*args: types.Type, **kwargs: types.Type) -> object:
            if family is not None and not receives(args[0]) or not _accepts(body, args, kwargs):
                return None
            chosen = body(*args, **kwargs)
            if chosen is not None and not isinstance(chosen, FunctionType | Dispatcher):
                raise TypeError(f"an overload must return a function or None, not {type(chosen).__name__}")
            return chosen.py_func if isinstance(chosen, Dispatcher) else chosen

        _source.pin(body.__code__)
        source = _source.find(body.__code__)
        file = (source.name, source.text) if source else ("", "")
        _native.add_overload(kind.removeprefix("class"), subject, target, choose, bool(prefer_literal), file)
        registered.append((kind, subject, family, body, {"target": target, "prefer_literal": prefer_literal}))
        if body.__module__ == "__main__":
            _identity.overloaded_in_main.append(subject)
        return body

    return register


def _accepts(body: FunctionType, args: tuple[object, ...], kwargs: Mapping[str, object]) -> bool:
    """Whether an overload has parameters for these arguments. One function may have an overload for each number."""
    try:
        inspect.signature(body).bind(*args, **kwargs)
    except TypeError:
        return False
    return True


def register_jitable(function: FunctionType | None = None, **options: object) -> Any:
    """Lets compiled code call a plain function, which then takes its caller's arithmetic and options."""
    if own := [name for name, value in options.items() if value and name not in (*HINTS["jit"], "fastmath")]:
        raise UnsupportedError(f"register_jitable does not support {own[0]}; use @njit")

    def register(function: FunctionType) -> FunctionType:
        _source.pin(function.__code__)
        _identity.helpers.add(function)
        return function

    return register if function is None else register(function)


def is_jitted(function: object) -> bool:
    return isinstance(function, CPUDispatcher)


def as_numba_type(annotation: Any) -> types.Type:
    """The type of a field with this annotation."""
    plain = {int: types.int64, float: types.float64, bool: types.boolean, complex: types.complex128, str: types.string}
    if isinstance(known := plain.get(annotation) or getattr(annotation, "_numba_type_", annotation), types.Type):
        return known
    if annotation is type(None):
        return types.none
    origin, parts = typing.get_origin(annotation), [as_numba_type(it) for it in typing.get_args(annotation)]
    if origin in (typing.Union, UnionType) and len(parts) == 2 and types.none in parts:
        return types.Optional(parts[parts[0] == types.none])
    if origin in (list, dict):
        return (types.ListType if origin is list else types.DictType)(*parts)
    if origin is tuple:
        return types.Tuple(parts)
    raise TypeError(f"Cannot infer Numba type of Python type {annotation}")


class target_override(_native.TargetOverride):
    """Within a `with` block, calls to the user's functions run on this target."""

    def __enter__(self) -> None:
        from jitpad._auto.monitor import monitor

        super().__enter__()
        monitor.follow_settings(sys._getframe(1))

    def __exit__(self, *exception: object) -> None:
        from jitpad._auto.monitor import monitor

        super().__exit__(*exception)
        monitor.follow_settings(sys._getframe(1))
