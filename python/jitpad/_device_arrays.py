"""The operators and NumPy protocols of device arrays, which compute on the device."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from jitpad import _interchange, _native, _proxy
from jitpad._errors import UnsupportedError

_ARITHMETIC = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**"}
_ARITHMETIC |= {"lshift": "<<", "rshift": ">>", "and": "&", "or": "|", "xor": "^"}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_UNARY = {"neg": "-a0", "pos": "+a0", "invert": "~a0", "abs": "a0.__abs__()", "bool": "a0.__bool__()"}
# The functions that take device arrays as they are. For any other, NumPy copies them to the host.
_FUNCTIONS = frozenset(
    "all amax amin any argmax argmin argsort bincount clip count_nonzero cumprod cumsum dot histogram max mean min "
    "outer prod round sort std sum var where".split()
)


def _is_device_array(value: object) -> bool:
    return isinstance(value, _native.Proxy) and type(value).__name__ == "DeviceNDArray"


def _is_host_array(value: object) -> bool:
    return not _is_device_array(value) and not isinstance(value, type) and getattr(value, "ndim", 0) > 0


def _binary(text: str) -> Callable[[object, object], Any]:
    def operate(self: object, other: object) -> Any:
        is_operand = _is_device_array(other) or isinstance(other, int | float | complex | list | tuple)
        if not is_operand and not type(other).__module__.startswith("numpy"):
            return NotImplemented
        # NumPy has its own rules for these powers, which the library follows if it sees the number.
        is_special = text == "a0 ** a1" and type(other) in (int, float) and other in (0.5, 2, -1)
        return _proxy.expression(f"a0 ** {other}" if is_special else text, 2)(self, other)

    return operate


def _in_place(name: str) -> Callable[[object, object], object]:
    def update(self: object, other: object) -> object:
        _proxy.call(self, f".__i{name}__", (other,), {})
        return self

    return update


def _unary(text: str) -> Callable[[object], Any]:
    return lambda self: _proxy.expression(text, 1)(self)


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
    is_known = ufunc.__name__ in _native.library_names("numpy") and type(ufunc).__module__ == "numpy"
    is_known = is_known and method in ("__call__", "reduce", "accumulate", "outer")
    path = f".{ufunc.__name__}{'' if method == '__call__' else f'.{method}'}"
    return _call(getattr(ufunc, method), path if is_known else None, inputs, kwargs)


def _array_function(self: object, function: Any, _: object, args: Sequence[object], kwargs: Mapping[str, Any]) -> Any:
    is_known = function.__name__ in _FUNCTIONS and function.__module__ == "numpy"
    if not is_known:
        return function._implementation(*args, **kwargs)
    return _call(function, f".{function.__name__}", args, kwargs)


MEMBERS: dict[str, object] = {
    **_interchange.MEMBERS,
    **{
        f"__{name}__": _binary(f"a0 {symbol} a1")
        for name, symbol in (_ARITHMETIC | _COMPARISONS | {"matmul": "@"}).items()
    },
    **{f"__r{name}__": _binary(f"a1 {symbol} a0") for name, symbol in (_ARITHMETIC | {"matmul": "@"}).items()},
    **{f"__i{name}__": _in_place(name) for name in _ARITHMETIC},
    **{f"__{name}__": _unary(text) for name, text in _UNARY.items()},
    "__array_function__": _array_function,
    "__array_ufunc__": _array_ufunc,
    "__copy__": lambda self: self.copy(),
    "__hash__": object.__hash__,
}
