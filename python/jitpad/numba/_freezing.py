"""Gives a library's function the globals that it had when it was decorated with signatures.

Numba compiles such a function at once. Some libraries rely on that: they assign globals and decorate, and then do both
again to get another variant.
"""

import builtins
import dis
import functools
import weakref
from types import CodeType, FunctionType

from jitpad import _source
from jitpad._imports import is_replaced

_originals: weakref.WeakKeyDictionary[FunctionType, FunctionType] = weakref.WeakKeyDictionary()


def with_present_globals(function: FunctionType) -> FunctionType:
    """A copy of a library's function that has its own globals. Any other function is returned as it is."""
    if not is_replaced() or function.__globals__.get("__name__") in ("__main__", "__mp_main__"):
        return function
    code = _source.plain_code(function)
    if _needs_live_globals(code, function.__globals__):
        return function
    frozen = FunctionType(code, dict(function.__globals__), None, function.__defaults__, function.__closure__)
    frozen.__kwdefaults__ = function.__kwdefaults__
    _originals[frozen] = function
    functools.update_wrapper(frozen, function)
    return frozen


def original(function: FunctionType) -> FunctionType:
    return _originals.get(function, function)


def refresh(function: FunctionType) -> None:
    function.__globals__.update(original(function).__globals__)


def _needs_live_globals(code: CodeType, globals: dict[str, object]) -> bool:
    """Whether code assigns a global, or reads one that is yet to be bound, as a recursive function does."""
    for inner in _source.nested_codes(code):
        # A block under `objmode` reads the current globals in Numba too.
        if "objmode" in inner.co_names:
            return True
        for it in dis.get_instructions(inner):
            is_unbound = it.opname == "LOAD_GLOBAL" and it.argval not in globals and not hasattr(builtins, it.argval)
            if it.opname == "STORE_GLOBAL" or is_unbound:
                return True
    return False
