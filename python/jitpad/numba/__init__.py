"""jitpad's implementation of Numba's API, which `import numba` gives the user's code.

Each of the library's `numba` modules has a module here. A name is one of the few that are written in Python, or else a
proxy for the library's definition, or else the real Numba's.
"""

import functools
import os
import sys
from collections import namedtuple
from types import ModuleType
from typing import Any

from jitpad import _device_arrays, _identity, _imports, _interchange, _native, _proxy, _source
from jitpad._errors import CudaError, InternalError, UnsupportedError
from jitpad._objmode import objmode
from jitpad.numba import (
    _arguments,
    _callbacks,
    _dispatchers,
    _extending,
    _handover,
    _internals,
    _jitclass,
    _kernels,
    _structref,
    _ufuncs,
    types,
)
from jitpad.numba._numpy_support import from_dtype


class prange:
    """A `range` whose iterations `parallel=True` shares between threads."""

    def __new__(cls, *arguments: int) -> range:  # type: ignore[misc]
        return range(*arguments)


def typeof(value: object, purpose: object = None) -> types.Type:
    return _native.type_of(value)  # type: ignore[no-any-return]


def literal_unroll(items: Any) -> Any:
    return items


def literally(value: Any) -> Any:
    return value


def pndindex(*shape: int) -> Any:
    import numpy as np

    return np.ndindex(*shape)


class NumbaWarning(Warning):
    pass


_WARNING_TOPICS = (
    "DebugInfo ExperimentalFeature InvalidConfig IRAssumption ParallelSafety Pedantic Performance System TypeSafety"
)
# Each other warning, with its further bases.
_WARNING_KINDS: dict[str, tuple[type, ...]] = {
    "NumbaDeprecationWarning": (DeprecationWarning,),
    "NumbaPendingDeprecationWarning": (PendingDeprecationWarning,),
    **{f"Numba{it}Warning": () for it in _WARNING_TOPICS.split()},
}


class CompilerError(Exception):
    """Stands for each error of Numba's own compiler, none of which is ever raised here."""


_COMPILER_ERRORS = """ByteCodeSupportError CompilerError ConstantInferenceError DeprecationError ForbiddenConstruct
    ForceLiteralArg InternalTargetMismatchError IRError LiteralTypingError LoweringError NonexistentTargetError
    NotDefinedError RedefinedError UnsupportedBytecodeError UnsupportedParforsError UnsupportedRewriteError
    UntypedAttributeError VerificationError"""

# The release of Numba whose API this is.
_Version = namedtuple("_Version", "major minor patch short full")
_VERSIONS = {"__version__": "0.68.1", "version_info": _Version(0, 68, 1, (0, 68), (0, 68, 1))}

# The settings of warnings that are never given here, of allocation in kernels, which is always refused, and of the
# library for threads.
_IDLE_SETTINGS = (
    "CUDA_LOW_OCCUPANCY_WARNINGS",
    "CUDA_WARN_ON_IMPLICIT_COPY",
    "DISABLE_PERFORMANCE_WARNINGS",
    "CUDA_ENABLE_NRT",
    "THREADING_LAYER",
    "THREADING_LAYER_PRIORITY",
)


class _Config(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        if name not in (*_IDLE_SETTINGS, "DISABLE_JIT") and not name.startswith("__"):
            raise UnsupportedError(f"setting numba.config.{name} is not supported")
        super().__setattr__(name, value)


_EXTENDING: dict[str, object] = {
    it.__name__: it
    for it in (
        _extending.overload,
        _extending.overload_method,
        _extending.overload_attribute,
        _extending.overload_classmethod,
        _extending.register_jitable,
    )
}
_EXTENDING |= {it.__name__: it for it in (_extending.as_numba_type, _extending.is_jitted)}
_EXTENDING["get_cython_function_address"] = _callbacks.get_cython_function_address
_ERRORS: dict[str, object] = {name: type(name, (NumbaWarning, *bases), {}) for name, bases in _WARNING_KINDS.items()}
_ERRORS |= {"NumbaWarning": NumbaWarning, "UnsupportedError": UnsupportedError, "InternalError": InternalError}
_ERRORS |= dict.fromkeys(_COMPILER_ERRORS.split(), CompilerError)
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
    | {it.__name__: it for it in (_ufuncs.vectorize, _ufuncs.guvectorize, _callbacks.cfunc, objmode, prange, pndindex)}
    | {it.__name__: it for it in (_dispatchers.stencil, _dispatchers.jit_module, typeof, from_dtype)}
    | {
        "literal_unroll": literal_unroll,
        "literally": literally,
        "deferred_type": types.deferred_type,
        "bool": types.boolean,
        **_ERRORS,
    }
    | _shared_with("numba"),
    "numba.config": {"DISABLE_JIT": int(os.environ.get("NUMBA_DISABLE_JIT") or 0)},
    "numba.experimental": {"jitclass": _jitclass.jitclass},
    "numba.experimental.structref": {it: getattr(_structref, it) for it in _structref.__all__},
    "numba.core.dispatcher": {"Dispatcher": _dispatchers.CPUDispatcher},
    "numba.core.registry": {"CPUDispatcher": _dispatchers.CPUDispatcher},
    "numba.np": {},
    "numba.np.linalg": {"_LAPACK": _internals._LAPACK},
    "numba.np.ufunc": {},
    "numba.np.ufunc.dufunc": {"DUFunc": _ufuncs.DUFunc},
    "numba.np.ufunc.gufunc": {"GUFunc": _ufuncs.GUFunc},
    "numba.cuda": {"jit": _kernels.jit, "typeof": typeof, "literal_unroll": literal_unroll, **_COMPILERS}
    | {it.__name__: _for_cuda(it) for it in (_ufuncs.vectorize, _ufuncs.guvectorize)}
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
    "numba.cuda.errors": {**_ERRORS},
    "numba.extending": {**_EXTENDING},
    "numba.core.extending": {**_EXTENDING},
    "numba.errors": {**_ERRORS},
    "numba.core.errors": {**_ERRORS},
    "numba.core.target_extension": {"target_override": _extending.target_override},
}


# Other names of the modules.
_ALIASES = {
    "numba.core.types": "numba.types",
    "numba.core.types.misc": "numba.types",
    "numba.cuda.np.numpy_support": "numba._numpy_support",
    "numba.np.numpy_support": "numba._numpy_support",
    "numba.core.config": "numba.config",
    "numba.cuda.args": "numba._arguments",
    "numba.cuda.types": "numba.types",
    "numba.cuda.config": "numba.config",
    "numba.cuda.core.config": "numba.config",
    "numba.cuda.core.errors": "numba.core.errors",
}


def _look_up(module: str, name: str) -> Any:
    own = sys.modules[f"jitpad.{module}"]
    if name == "__all__":
        return [it for it in {*_native.library_names(module), *_IN_PYTHON.get(module, ())} if not it.startswith("_")]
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
        if found := (_VERSIONS.get(name) if module == "numba" else None) or _internals.look_up(module, name):
            return found
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


def _make_modules() -> None:
    compiled = (it for it in _native.library_modules() if it.partition(".")[0] == "numba")
    for module in sorted({*compiled, *_IN_PYTHON, *_internals.MODULES}):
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
_imports.reach_spawned_processes()
sys.addaudithook(_source.note_generated)
