"""Gives the real Numba the overloads that were registered with jitpad, for the functions that it takes over."""

import functools
import importlib
import weakref
from collections.abc import Callable
from types import FunctionType
from typing import Any

from jitpad import _identity
from jitpad.numba import _extending, _handover, types

_replayed = 0
_replayed_helpers: weakref.WeakSet[FunctionType] = weakref.WeakSet()


def replay() -> None:
    global _replayed
    # This runs for each call that is handed over.
    if _replayed == len(_extending.registered) and len(_replayed_helpers) == len(_identity.helpers):
        return
    extending = importlib.import_module("numba.extending")
    pending, _replayed = _extending.registered[_replayed:], len(_extending.registered)
    for kind, subject, family, body, options in pending:
        # jitpad's CUDA is not the real Numba's, which has never heard of the functions that the overload may use.
        if options.get("target", "generic") not in ("generic", "cpu", "CPU"):
            continue
        # Nor has it heard of a `StructRef` that jitpad implements.
        if issubclass(family if isinstance(family, type) else type(family), types.StructRef):
            continue
        if kind == "function":
            register = extending.overload(subject, **options)
        else:
            register = getattr(extending, f"overload_{kind}")(_handover.translate(family), subject, **options)
        register(_selector(body))
    for helper in list(_identity.helpers - _replayed_helpers):
        _replayed_helpers.add(helper)
        extending.overload(helper, strict=False)(_helper_selector(helper))


def _selector(body: FunctionType) -> Callable[..., Any]:
    @functools.wraps(body)
    def select(*args: object, **kwargs: object) -> Any:
        # The body's globals may not all be defined until it is needed.
        real_body = _handover.real_function(body)
        chosen = real_body(*args, **kwargs)
        chosen = getattr(chosen, "py_func", chosen)
        is_translated = getattr(chosen, "__globals__", real_body.__globals__) is real_body.__globals__
        return chosen if is_translated else _handover.real_function(chosen)

    return select


def _helper_selector(helper: FunctionType) -> Callable[..., Any]:
    return lambda *args, **kwargs: _handover.real_function(helper)
