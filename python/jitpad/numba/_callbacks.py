"""`@cfunc`, and the addresses of other libraries' C functions."""

import functools
import importlib
from collections.abc import Mapping
from typing import Any

from jitpad import _native
from jitpad._errors import Refusal
from jitpad.numba import _handover, types
from jitpad.numba._decorators import decorator, spell_jit
from jitpad.numba._dispatchers import CPUDispatcher, Dispatcher


class CFunc(CPUDispatcher):
    """A function that C code can call."""

    def __call__(self, *args: object, **kwargs: object) -> Any:
        return self.py_func(*args, **kwargs)

    @functools.cached_property
    def _callback(self) -> Any:
        """What has the address."""
        (signature,) = self._decoration.signatures
        # C code could not report an error, so any of the compiler's is raised now.
        try:
            self._prepare(signature, refuses_at_once=True)
        except Refusal as refusal:
            if _handover.announce(self.__name__, refusal) is None:
                raise
            return _handover.real_dispatcher(self)
        spelling = f"_foreign.Callback({self._decorator}, {signature._spelling})"
        return _native.Callback(Dispatcher(self._function, spelling, self._decoration)._keep())

    @property
    def address(self) -> int:
        return int(self._callback.address)

    @functools.cached_property
    def ctypes(self) -> Any:
        import ctypes

        (signature,) = self._decoration.signatures
        function: Any = ctypes.CFUNCTYPE(*map(_c_type, (signature.return_type, *signature.args)))(self.address)
        # SciPy holds only this object, and it has to keep the address valid.
        function._owner = self
        return function

    @functools.cached_property
    def cffi(self) -> Any:
        return importlib.import_module("cffi").FFI().cast("void *", self.address)

    @property
    def native_name(self) -> str:
        return f"cfunc.{self.__qualname__}"

    def inspect_llvm(self, signature: object = None) -> Any:
        return super().inspect_llvm(signature or self.signatures[0])

    def __repr__(self) -> str:
        return f"<Numba C callback {self.__qualname__!r}>"


def _c_type(kind: types.Type | None) -> Any:
    import ctypes

    if kind == types.voidptr:
        return ctypes.c_void_p
    if isinstance(kind, types.CPointer):
        return ctypes.POINTER(_c_type(kind.dtype)) if not isinstance(kind.dtype, types.Record) else ctypes.c_void_p
    if isinstance(kind, types.Integer | types.Boolean):
        return getattr(ctypes, f"c_{kind.name}")
    known = {types.none: None, types.float32: ctypes.c_float, types.float64: ctypes.c_double}
    if kind not in known:
        raise TypeError(f"C has no type for {kind}")
    return known[kind]


def cfunc(sig: object, locals: Mapping[str, types.Type] | None = None, **options: Any) -> Any:
    """Compiles a function for one signature, and gives it an address."""
    return decorator("cfunc", sig, {**options, "locals": locals} if locals else options, CFunc, spell_jit)


def get_cython_function_address(module_name: str, function_name: str) -> int:
    """The address of a function that a Cython module exports."""
    import ctypes

    capsule = importlib.import_module(module_name).__pyx_capi__.get(function_name)
    if capsule is None:
        raise ValueError(f"No function '{function_name}' found in __pyx_capi__ of '{module_name}'")
    name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
    pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return int(pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, name(capsule)))
