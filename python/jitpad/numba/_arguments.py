"""`numba.cuda.args`, and what becomes of a kernel's arguments before a launch."""

from collections.abc import Sequence
from typing import Any

from jitpad import _interchange, _native, _proxy


class ArgHint:
    """Says whether a host array is to be copied back after a launch."""

    def __init__(self, value: object) -> None:
        self.value = value


class In(ArgHint):
    pass


class InOut(ArgHint):
    pass


class Out(ArgHint):
    pass


def wrap_arg(value: object, default: type[ArgHint] = InOut) -> ArgHint:
    return value if isinstance(value, ArgHint) else default(value)


def prepare(value: object) -> object:
    if type(value) in (int, float) or isinstance(value, _native.Proxy):
        return value
    if not isinstance(value, ArgHint):
        return _interchange.as_argument(value)
    prepared = prepare(value.value)
    is_copied = isinstance(value, In) and getattr(prepared, "ndim", 0) > 0
    return _proxy.call(_proxy.library("numba.cuda"), ".to_device", (prepared,), {}) if is_copied else prepared


def extended(value: object, extensions: Sequence[Any], stream: object, afterwards: list[Any]) -> object:
    """Passes an argument through a kernel's extensions, which may add calls to make `afterwards`."""
    kind = _native.type_of(prepare(value.value if isinstance(value, ArgHint) else value))
    for extension in reversed(extensions):
        kind, value = extension.prepare_args(kind, value, stream=stream, retr=afterwards)
    return value
