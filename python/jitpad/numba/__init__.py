"""jitpad's implementation of Numba's API, which `import numba` gives the user's code.

Each of the library's `numba` modules has a module here. A name is one of the few that are written in Python, or else a
proxy for the library's definition, or else the real Numba's.
"""

import functools
import sys
from types import ModuleType
from typing import Any

from jitpad import _device_arrays, _identity, _interchange, _native, _proxy, _source
from jitpad._errors import CudaError, UnsupportedError
from jitpad.numba import _arguments, _dispatchers, _extending, _handover, _kernels, types
from jitpad.numba._numpy_support import from_dtype


class prange:
    """A `range` whose iterations `parallel=True` shares between threads."""

    def __new__(cls, *arguments: int) -> range:  # type: ignore[misc]
        return range(*arguments)


def typeof(value: object) -> types.Type:
    return _native.type_of(value)  # type: ignore[no-any-return]


def literal_unroll(items: Any) -> Any:
    return items


class NumbaWarning(Warning):
    pass


class NumbaPerformanceWarning(NumbaWarning):
    pass


# The settings of warnings that are never given here, and of allocation in kernels, which is always refused.
_IDLE_SETTINGS = (
    "CUDA_LOW_OCCUPANCY_WARNINGS",
    "CUDA_WARN_ON_IMPLICIT_COPY",
    "DISABLE_PERFORMANCE_WARNINGS",
    "CUDA_ENABLE_NRT",
)


class _Config(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        if name not in _IDLE_SETTINGS and not name.startswith("__"):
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
_COMPILERS: dict[str, object] = {
    "compile_ptx": _kernels.compile_ptx,
    "compile_ptx_for_current_device": _kernels.compile_ptx,
}
_COMPILERS |= {
    "compile": _kernels.compile,
    "compile_for_current_device": _kernels.compile,
    "compile_all": _kernels.compile_all,
}


def _shared_with(module: str) -> dict[str, object]:
    """The types that a module has besides `numba.types`."""
    names = _native.library_names(module)
    return {name: getattr(types, name) for name in names if hasattr(types, name)}


def _for_cuda(decorator: Any) -> Any:
    return functools.wraps(decorator)(functools.partial(decorator, target="cuda"))


_IN_PYTHON: dict[str, dict[str, object]] = {
    "numba": {"jit": _dispatchers.jit, "njit": _dispatchers.jit}
    | {
        it.__name__: it
        for it in (_dispatchers.vectorize, _dispatchers.guvectorize, prange, typeof, from_dtype, literal_unroll)
    }
    | _shared_with("numba"),
    "numba.cuda": {"jit": _kernels.jit, "typeof": typeof, "literal_unroll": literal_unroll, **_COMPILERS}
    | {it.__name__: _for_cuda(it) for it in (_dispatchers.vectorize, _dispatchers.guvectorize)}
    | {
        it.__name__: it
        for it in (_interchange.as_cuda_array, _interchange.is_cuda_array, _interchange.from_cuda_array_interface)
    }
    | {it.__name__: it for it in (_interchange.from_dlpack, _arguments.In, _arguments.InOut, _arguments.Out)}
    | _shared_with("numba.cuda"),
    "numba.cuda.bf16": {"bfloat16": types.bfloat16},
    "numba.cuda.cudadrv.driver": {"CudaAPIError": CudaError},
    "numba.cuda.cudadrv.error": {"CudaDriverError": CudaError},
    "numba.cuda.compiler": {**_COMPILERS},
    "numba.cuda.extending": {**_EXTENDING},
    "numba.cuda.errors": {**_WARNINGS},
    "numba.extending": {**_EXTENDING},
    "numba.core.extending": {**_EXTENDING},
    "numba.errors": {**_WARNINGS},
    "numba.core.errors": {**_WARNINGS},
    "numba.core.target_extension": {"target_override": _extending.target_override},
}


# Other names of the modules.
_ALIASES = {
    "numba.core.types": "numba.types",
    "numba.cuda.np.numpy_support": "numba._numpy_support",
    "numba.cuda.args": "numba._arguments",
    "numba.cuda.types": "numba.types",
    "numba.cuda.config": "numba.config",
    "numba.cuda.core.config": "numba.config",
    "numba.cuda.core.errors": "numba.core.errors",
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
            if not isinstance(value, types.Type) and attribute in _native.library_names(module):
                _identity.register(value, module, attribute)
        if "." in module:
            parent, _, child = name.rpartition(".")
            vars(sys.modules[parent])[child] = own
    for alias, target in _ALIASES.items():
        _add_module(f"jitpad.{alias}", sys.modules[f"jitpad.{target}"])


def _add_module(name: str, module: ModuleType) -> None:
    parent, _, child = name.rpartition(".")
    if parent not in sys.modules:
        _add_module(parent, ModuleType(parent))
        vars(sys.modules[parent])["__path__"] = []
    sys.modules[name] = vars(sys.modules[parent])[child] = module


_proxy.EXTRA_MEMBERS["DeviceNDArray"] = _device_arrays.MEMBERS
_make_modules()
sys.addaudithook(_source.note_generated)
