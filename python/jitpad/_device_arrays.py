"""The operators and NumPy protocols of device arrays, which compute on the device."""

import contextlib
import numbers
import operator
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from jitpad import _interchange, _native, _proxy
from jitpad._errors import UnsupportedError
from jitpad._temporaries import is_temporary

_ARITHMETIC = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**"}
_ARITHMETIC |= {"lshift": "<<", "rshift": ">>", "and": "&", "or": "|", "xor": "^"}
_BINARY = _ARITHMETIC | {"matmul": "@"}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_UNARY = {"neg": "-{0}", "pos": "+{0}", "invert": "~{0}", "abs": "{0}.__abs__()", "bool": "{0}.__bool__()"}
# The functions that take device arrays as they are. For any other, NumPy copies them to the host.
_FUNCTIONS = frozenset(
    "all amax amin any argmax argmin argsort bincount clip count_nonzero cumprod cumsum dot histogram max mean min "
    "outer prod round sort std sum var where".split()
)
_NUMPY_NAMES = frozenset(_native.library_names("numpy"))


def _is_device_array(value: object) -> bool:
    return isinstance(value, _native.Proxy) and type(value).__name__ == "DeviceNDArray"


def _is_host_array(value: object) -> bool:
    return not _is_device_array(value) and not isinstance(value, type) and getattr(value, "ndim", 0) > 0


class _Deferred:
    """An inner operation of an expression. The outermost one computes them all, in one kernel."""

    # NumPy's scalars then leave their operators to this class.
    __array_ufunc__ = None

    def __init__(self, template: str, *operands: object) -> None:
        self.template = template
        self.operands = operands

    def source(self, operands: _proxy.Operands) -> str:
        parts = [it.source(operands) if isinstance(it, _Deferred) else operands.name(it) for it in self.operands]
        return f"({self.template.format(*parts)})"


def _is_fusible(value: object) -> bool:
    is_numpy_scalar = type(value).__module__ == "numpy" and isinstance(value, numbers.Number)
    return _is_device_array(value) or type(value) in (bool, int, float, complex) or is_numpy_scalar


def _apply(template: str, *args: object) -> Any:
    """Applies an operator for the caller's caller."""
    operation = _Deferred(template, *args)
    # A product of vectors is a number, whose operators are not these.
    if "@" not in template and sys._getframe(1).f_back and is_temporary(sys._getframe(2), _is_fusible):
        return operation
    operands = _proxy.Operands()
    return operands.evaluate(operation.source(operands))


def _binary(template: str) -> Callable[[object, object], Any]:
    def operate(self: object, other: object) -> Any:
        is_operand = _is_device_array(other) or isinstance(other, int | float | complex | list | tuple | _Deferred)
        if not is_operand and not type(other).__module__.startswith("numpy"):
            # NumPy compares each element with any object, where Python would compare identities.
            compare = {"{0} == {1}": operator.eq, "{0} != {1}": operator.ne}.get(template)
            return compare(_on_host(self), other) if compare else NotImplemented
        # NumPy has its own rules for these powers, which the library follows if it sees the number.
        if template == "{0} ** {1}" and type(other) in (int, float) and other in (0.5, 2, -1):
            return _apply(f"{{0}} ** {other}", self)
        return _apply(template, self, other)

    return operate


def _in_place(name: str) -> Callable[[object, object], object]:
    def update(self: object, other: object) -> object:
        _proxy.call(self, f".__i{name}__", (other,), {})
        return self

    return update


def _unary(template: str) -> Callable[[object], Any]:
    return lambda self: _apply(template, self)


def _on_host(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_on_host, value))
    return value.copy_to_host() if _is_device_array(value) else value


def _call(function: Any, path: str | None, args: Sequence[object], kwargs: Mapping[str, Any]) -> Any:
    """Calls the library's `numpy` + `path` if it can and no array is on the host, and else `function` with copies."""
    out = kwargs.get("out")
    outputs = out if isinstance(out, tuple) else (out,)
    if path is not None and not any(map(_is_host_array, (*args, *outputs, *kwargs.values()))):
        with contextlib.suppress(UnsupportedError):
            result = _proxy.call(_proxy.library("numpy"), path, args, kwargs)
            return result if outputs[0] is None else outputs[0]
    if any(map(_is_device_array, outputs)):
        raise TypeError("to store in a device array, a function has to run on the device, with all its arrays there")
    return function(*_on_host(args), **{name: _on_host(value) for name, value in kwargs.items()})


def _array_ufunc(self: object, ufunc: Any, method: str, *inputs: object, **kwargs: Any) -> Any:
    is_known = ufunc.__name__ in _NUMPY_NAMES and type(ufunc).__module__ == "numpy"
    is_known = is_known and method in ("__call__", "reduce", "accumulate", "outer")
    path = f".{ufunc.__name__}{'' if method == '__call__' else f'.{method}'}"
    return _call(getattr(ufunc, method), path if is_known else None, inputs, kwargs)


def _array_function(self: object, function: Any, _: object, args: Sequence[object], kwargs: Mapping[str, Any]) -> Any:
    is_known = function.__name__ in _FUNCTIONS and function.__module__ == "numpy"
    if not is_known:
        return function._implementation(*args, **kwargs)
    return _call(function, f".{function.__name__}", args, kwargs)


_OPERATORS = {
    **{f"__{name}__": _binary(f"{{0}} {symbol} {{1}}") for name, symbol in (_BINARY | _COMPARISONS).items()},
    **{f"__r{name}__": _binary(f"{{1}} {symbol} {{0}}") for name, symbol in _BINARY.items()},
    **{f"__{name}__": _unary(template) for name, template in _UNARY.items()},
}
for _name, _operator in _OPERATORS.items():
    setattr(_Deferred, _name, _operator)

MEMBERS: dict[str, object] = {
    **_interchange.MEMBERS,
    **_OPERATORS,
    **{f"__i{name}__": _in_place(name) for name in _ARITHMETIC},
    "__array_function__": _array_function,
    "__array_ufunc__": _array_ufunc,
    "__copy__": lambda self: self.copy(),
    "__hash__": object.__hash__,
}
