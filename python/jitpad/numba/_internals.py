"""The parts of Numba that expose its compiler. Libraries can import them, and using one is an error that says why."""

from types import SimpleNamespace
from typing import Any, NoReturn

from jitpad._classes import Substitute
from jitpad._errors import UnsupportedError
from jitpad.numba import _paths, types

EXTENDING = """
    BoundLiteralArgs NativeValue SentryLiteralArgs box infer infer_getattr lower_builtin lower_cast lower_getattr
    lower_getattr_generic lower_setattr lower_setattr_generic make_attribute_wrapper models reflect
    register_model sentry_literal_args type_callable typeof_impl unbox
""".split()
_TYPES = """
    ArrayCTypes ArrayFlags ArrayIterator BaseAnonymousTuple BaseFunction BoundFunction ByteArray Bytes Callable
    CompileResultWAP ConstSized Container ContextManager Dummy EllipsisType EnumClass EnumMember
    EnumerateType EphemeralPointer ExceptionClass ExceptionInstance ExternalFunction ExternalFunctionPointer Function
    IntEnumClass IntEnumMember IteratorType LiteralList LiteralStrKeyDict MakeFunctionLiteral MemInfoPointer MemoryView
    Module MutableSequence NamedTupleClass NumPyRandomBitGeneratorType Object Opaque Pair Phantom PolynomialType
    PyObject RangeType RawPointer SimpleIterableType SimpleIteratorType Sized SliceLiteral StarArgTuple StarArgUniTuple
    Undefined VarArg ZipType Any ellipsis ffi ffi_forced_object maybe_literal npy_bitgen pyfunc_type pyobject
    slice2_type slice3_type undefined unknown
""".split()
# What the public modules have that jitpad lacks. An internal module is taken to have any name.
_NAMES = {
    "numba": ["ffi", "ffi_forced_object", "gdb", "gdb_breakpoint", "gdb_init"],
    "numba.extending": [*EXTENDING, "ReduceMixin", "include_path"],
    "numba.core.extending": [*EXTENDING, "ReduceMixin", "include_path", "_Intrinsic"],
    "numba.types": _TYPES,
}


class Unavailable:
    _description = "a part of Numba's own compiler"

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise UnsupportedError(
            f"{self.__name__} works on Numba's own compiler or on LLVM IR, so jitpad cannot support it"
        )

    def __instancecheck__(self, value: object) -> NoReturn:
        self()

    def __mro_entries__(self, bases: object) -> tuple[type]:
        """A library may define a subclass that it never uses."""
        return (type(self.__name__, (), {"__new__": self}),)

    def __getattr__(self, name: str) -> "Unavailable":
        if name.startswith("_"):
            raise AttributeError(name)
        return Unavailable(f"{self.__name__}.{name}")


class Intrinsic(Unavailable):
    _description = "an @intrinsic"


def intrinsic(*function: Any, **options: object) -> Any:
    """The error waits until the function is used, so that the rest of its module works."""
    return Intrinsic(f"the @intrinsic {function[0].__name__}") if function else intrinsic


def look_up(module: str, name: str) -> object | None:
    if name == "intrinsic" and module.endswith("extending"):
        return intrinsic
    is_internal = module in _paths.MODULES and module not in _paths.BARE_PACKAGES
    return Unavailable(f"{module}.{name}") if is_internal or name in _NAMES.get(module, ()) else None


Signature = types.Signature


def signature(return_type: types.Type | None, *args: types.Type) -> Signature:
    return Signature(return_type, args)


def _LAPACK() -> SimpleNamespace:
    """Numba's bindings of LAPACK, of which libraries use the solver to work in place."""
    return SimpleNamespace(numba_xgesv=lambda dtype: Substitute("_lapack.xgesv"))
