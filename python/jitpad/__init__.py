"""Compiles the hot code of Python programs and notebooks to native code, for the CPU or a GPU.

In IPython, `%load_ext jitpad` does so for every cell. In any program, `@jitpad.auto` does so for one function, and
Numba's names, such as `njit` and `cuda`, can be imported from here.
"""

import atexit
import os
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

from jitpad import _native
from jitpad._errors import CudaError, InternalError, PassError, UnsupportedError, UsageError
from jitpad._native import __version__

__all__ = ["CudaError", "InternalError", "PassError", "UnsupportedError", "UsageError", "__version__", "auto"]

_OF_PASSES = ("Pass", "Pipeline", "add_target", "from_ir", "ir_text", "register_pass", "set_pipeline")
_Function = TypeVar("_Function", bound=Callable[..., Any])

os.register_at_fork(
    before=_native.before_fork, after_in_parent=_native.after_fork, after_in_child=_native.after_fork_in_child
)
atexit.register(_native.shut_down)


def auto(function: _Function) -> _Function:
    """Lets a function and its loops go native once they are hot, as a cell's would. Returns the function itself."""
    from jitpad._auto.monitor import monitor

    if not isinstance(function, FunctionType):
        raise TypeError(f"jitpad.auto takes a Python function, not {type(function).__name__}")
    monitor.adopt(function)
    return function


def load_ipython_extension(shell: Any) -> None:
    from jitpad import _ipython

    _ipython.load(shell)


def unload_ipython_extension(shell: Any) -> None:
    from jitpad import _ipython

    _ipython.unload(shell)


def __getattr__(name: str) -> Any:
    if not name.startswith("_"):
        from importlib import import_module

        if name in ("analyses", "ir", "passes"):
            return import_module(f"jitpad.{name}")
        if name in _OF_PASSES:
            return getattr(import_module("jitpad.passes"), name)
        numba = import_module("jitpad.numba")
        if name == "numba":
            return numba
        if hasattr(numba, name):
            return getattr(numba, name)
    raise AttributeError(f"module 'jitpad' has no attribute {name!r}")
