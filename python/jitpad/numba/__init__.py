"""jitpad's implementation of Numba's API, which `import numba` gives the user's code.

Each of the library's `numba` modules has a module here. A name is one of the few that are written in Python, or else a
proxy for the library's definition, or else the real Numba's.
"""

import functools
import sys
from types import ModuleType
from typing import Any

from jitpad import _identity, _native, _proxy
from jitpad._errors import UnsupportedError
from jitpad.numba import _dispatchers, _extending, _handover, types


class prange:
    """A `range` whose iterations `parallel=True` shares between threads."""

    def __new__(cls, *arguments: int) -> range:  # type: ignore[misc]
        return range(*arguments)


def typeof(value: object) -> types.Type:
    return _native.type_of(value)  # type: ignore[no-any-return]


def from_dtype(dtype: Any) -> types.Type:
    import numpy as np

    return typeof(np.dtype(dtype).type())


def literal_unroll(items: Any) -> Any:
    return items


class NumbaWarning(Warning):
    pass


class NumbaPerformanceWarning(NumbaWarning):
    pass


class _Config(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        # Programs switch off these warnings of Numba's, which are never given here.
        if name not in ("CUDA_LOW_OCCUPANCY_WARNINGS", "CUDA_WARN_ON_IMPLICIT_COPY") and not name.startswith("__"):
            raise UnsupportedError(f"setting numba.config.{name} is not supported")
        super().__setattr__(name, value)


_EXTENDING = {
    it.__name__: it
    for it in (
        _extending.overload,
        _extending.overload_method,
        _extending.overload_attribute,
        _extending.register_jitable,
    )
}
_WARNINGS = {it.__name__: it for it in (NumbaWarning, NumbaPerformanceWarning)}
_IN_PYTHON: dict[str, dict[str, object]] = {
    "numba": {"jit": _dispatchers.jit, "njit": _dispatchers.jit, "vectorize": _dispatchers.vectorize}
    | {it.__name__: it for it in (prange, typeof, from_dtype, literal_unroll)}
    | {name: getattr(types, name) for name in _native.library_names("numba") if hasattr(types, name)},
    "numba.cuda": {"jit": _dispatchers.cuda_jit},
    "numba.extending": {**_EXTENDING},
    "numba.core.extending": {**_EXTENDING},
    "numba.errors": {**_WARNINGS},
    "numba.core.errors": {**_WARNINGS},
    "numba.core.target_extension": {"target_override": _extending.target_override},
}


def _look_up(module: str, name: str) -> Any:
    own = sys.modules[f"jitpad.{module}"]
    if name == "__all__":
        return _native.library_names(module)
    if not name.startswith("__") and name in _native.library_names(module):
        value = vars(own)[name] = _proxy.attribute(_proxy.library(module), name)
        if isinstance(value, _proxy.Proxy):
            _identity.register(value, module, name)
        return value
    if name == "__version__" or not name.startswith("__"):
        real = _handover.real_module(module)
        if found := getattr(real, name, None) or real and _handover.real_module(f"{module}.{name}"):
            return found
        if hasattr(real, name):
            return getattr(real, name)
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


def _make_modules() -> None:
    for module in sorted(it for it in _native.library_modules() if it.partition(".")[0] == "numba"):
        name = f"jitpad.{module}"
        own = sys.modules.setdefault(name, (_Config if module == "numba.config" else ModuleType)(name))
        vars(own).update(_IN_PYTHON.get(module, {}), __getattr__=functools.partial(_look_up, module))
        vars(own).setdefault("__path__", [])
        for attribute, value in _IN_PYTHON.get(module, {}).items():
            if not isinstance(value, types.Type):
                _identity.register(value, module, attribute)
        if "." in module:
            parent, _, child = name.rpartition(".")
            vars(sys.modules[parent])[child] = own
    sys.modules["jitpad.numba.core.types"] = vars(sys.modules["jitpad.numba.core"])["types"] = types


_make_modules()
