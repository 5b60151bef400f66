"""The parts of Numba that expose its compiler. Libraries can import them, and using one is an error that says why."""

from types import SimpleNamespace
from typing import Any, NoReturn

from jitpad._classes import Substitute
from jitpad._errors import UnsupportedError

# The modules that have nothing else.
MODULES = [f"numba.core.{name}" for name in "cgutils datamodel imputils ir typing typing.templates".split()]
MODULES.append("numba.np.arrayobj")
_EXTENDING = """
    BoundLiteralArgs NativeValue SentryLiteralArgs box infer infer_getattr lower_builtin lower_cast lower_getattr
    lower_getattr_generic lower_setattr lower_setattr_generic make_attribute_wrapper models overload_classmethod reflect
    register_model sentry_literal_args type_callable typeof_impl unbox
""".split()
_NAMES = {
    "numba": ["gdb", "gdb_breakpoint", "gdb_init"],
    "numba.extending": _EXTENDING,
    "numba.core.extending": _EXTENDING,
}


class Unavailable:
    _description = "a part of Numba's own compiler"

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise UnsupportedError(
            f"{self.__name__} works on Numba's own compiler or on LLVM IR, so jitpad cannot support it"
        )

    def __mro_entries__(self, bases: object) -> NoReturn:
        self()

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
    return Unavailable(f"{module}.{name}") if module in MODULES or name in _NAMES.get(module, ()) else None


def _LAPACK() -> SimpleNamespace:
    """Numba's bindings of LAPACK, of which libraries use the solver to work in place."""
    return SimpleNamespace(numba_xgesv=lambda dtype: Substitute("_lapack.xgesv"))
