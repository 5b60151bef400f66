"""jitpad's implementation of Numba's API, which `import numba` gives the user's code.

Each of the library's `numba` modules has a module here. A name is one of the few that are written in Python, or else a
proxy for the library's definition, or else the real Numba's.
"""

import contextlib
import functools
import importlib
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
    _decorators,
    _dispatchers,
    _extending,
    _handover,
    _internals,
    _jitclass,
    _kernels,
    _namespaces,
    _numpy_support,
    _overloads,
    _paths,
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
    "numba": {"jit": _decorators.jit, "njit": _decorators.jit}
    | {it.__name__: it for it in (_ufuncs.vectorize, _ufuncs.guvectorize, _callbacks.cfunc, objmode, prange, pndindex)}
    | {it.__name__: it for it in (_decorators.stencil, _decorators.jit_module, typeof, from_dtype)}
    | {
        "literal_unroll": literal_unroll,
        "literally": literally,
        "deferred_type": types.deferred_type,
        "bool": types.boolean,
        **_ERRORS,
    }
    | _shared_with("numba"),
    "numba.experimental": {"jitclass": _jitclass.jitclass},
    "numba.experimental.structref": {it: getattr(_structref, it) for it in _structref.__all__},
    "numba.experimental.jitclass": {},
    "numba.core.dispatcher": {"Dispatcher": _dispatchers.CPUDispatcher},
    "numba.core.registry": {"CPUDispatcher": _dispatchers.CPUDispatcher},
    "numba.np": {},
    "numba.np.linalg": {"_LAPACK": _internals._LAPACK},
    "numba.np.numpy_support": {it.__name__: it for it in (_numpy_support.as_dtype, from_dtype)},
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

_MADE_AT_ONCE = {*_IN_PYTHON, *(it for it in _native.library_modules() if it.partition(".")[0] == "numba")}

# Other names of the modules.
_ALIASES = {
    "numba.core.types": "numba.types",
    "numba.cuda.np.numpy_support": "numba.np.numpy_support",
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
        names = {*_native.library_names(module), *_IN_PYTHON.get(module, ()), *_paths.public_names(module)}
        return [it for it in names if not it.startswith("_")]
    if name.startswith("__") and name != "__version__":
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    if name in _native.library_names(module):
        value = vars(own)[name] = _proxy.attribute(_proxy.library(module), name)
        if isinstance(value, _proxy.Proxy):
            _identity.register(value, module, name)
        return value
    if name in _paths.public_names(module):
        return vars(own).setdefault(name, _paths.public_value(module, name))
    path = f"{module}.{name}"
    if not _namespaces.notice_use(sys._getframe(1).f_globals, [path]) and _paths.leads_to_public_names(path):
        return _import(path)
    if (real := _handover.real_module(module)) and hasattr(real, name):
        return getattr(real, name)
    if child := _import(path) or real and _handover.real_module(path):
        return child
    if module == "numba" and name in _VERSIONS:
        return _VERSIONS[name]
    if name != "__version__" and (unavailable := _internals.look_up(module, name)):
        return unavailable
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


def _import(module: str) -> ModuleType | None:
    """jitpad's module at one of Numba's paths. For one with nothing of jitpad's, the real Numba's is preferred."""
    if module not in _paths.MODULES or module in _MADE_AT_ONCE:
        return sys.modules.get(f"jitpad.{module}")
    real = None if _paths.leads_to_public_names(module) else _handover.real_module(module)
    return real or importlib.import_module(f"jitpad.{module}")


def _make_late(module: str) -> ModuleType:
    own = _fill(module, ModuleType(f"jitpad.{module}"))
    # Compiled code sees only a module's dict. The names have to wait if the engine is what is importing.
    with contextlib.suppress(RuntimeError):
        vars(own).update({name: _paths.public_value(module, name) for name in _paths.public_names(module)})
    return own


def _fill(module: str, own: ModuleType) -> ModuleType:
    vars(own).update(_IN_PYTHON.get(module, {}), __getattr__=functools.partial(_look_up, module))
    vars(own).setdefault("__path__", [])
    return own


def _make_modules() -> None:
    for module in sorted(_MADE_AT_ONCE):
        name = f"jitpad.{module}"
        own = sys.modules[name] = _fill(module, sys.modules.get(name) or ModuleType(name))
        if "." in module:
            parent, _, child = name.rpartition(".")
            # `numba.experimental.jitclass` is a package, but as an attribute it is the decorator.
            vars(sys.modules[parent]).setdefault(child, own)
    # Of an object's several paths the last counts, and only the shortest is sure to be the real Numba's too.
    for module, names in sorted(_IN_PYTHON.items(), reverse=True):
        for name, value in names.items():
            if not isinstance(value, types.Type) and name in _native.library_names(module):
                _identity.register(value, module, name)
    for alias, target in _ALIASES.items():
        _add_module(f"jitpad.{alias}", sys.modules[f"jitpad.{target}"])
    sys.meta_path.append(_paths.Finder(_make_late))


def _add_module(name: str, module: ModuleType) -> None:
    parent, _, child = name.rpartition(".")
    if parent not in sys.modules:
        _add_module(parent, ModuleType(parent))
        vars(sys.modules[parent])["__path__"] = []
    sys.modules[name] = vars(sys.modules[parent])[child] = module


_proxy.EXTRA_MEMBERS["DeviceNDArray"] = _device_arrays.MEMBERS
_handover.preparations.append(_overloads.replay)
_make_modules()
_imports.reach_spawned_processes()
sys.addaudithook(_source.note_generated)
