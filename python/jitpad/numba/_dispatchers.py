"""`@njit`, `@vectorize` and `@guvectorize`."""

import functools
from collections.abc import Callable, Mapping
from types import FunctionType, MethodType
from typing import Any

from jitpad import _interchange, _native, _proxy, _source
from jitpad._errors import Refusal
from jitpad.numba import _handover, types

# Options that are accepted and ignored, since they do not affect results.
_HINTS = {
    "jit": {"nopython", "looplift", "nogil", "cache", "inline", "forceinline", "debug", "no_cpython_wrapper"}
    | {"no_cfunc_wrapper", "no_rewrites"},
    "vectorize": {"nopython", "forceobj", "cache", "boundscheck"},
    "guvectorize": {"nopython", "cache", "boundscheck"},
    "cuda.jit": {"device", "inline", "lineinfo", "cache", "opt", "forceinline", "lto"},
}


class Dispatcher(_native.Dispatcher):
    """A decorated function, which is compiled for each set of types that it is called with."""

    def __new__(cls, function: FunctionType, decorator: str, decoration: _handover.Decoration) -> "Dispatcher":
        return super().__new__(cls, function, decorator, bool(decoration.options.get("locals")))

    def __init__(self, function: FunctionType, decorator: str, decoration: _handover.Decoration) -> None:
        functools.update_wrapper(self, function)
        _source.pin(function.__code__)
        self.py_func, self._decoration = function, decoration
        # Why the real Numba runs this function, or None if jitpad does.
        self._refusal: str | None = None
        self._refuses_at_once = True

    def _hand_over(self, args: tuple[object, ...], kwargs: dict[str, object] | None) -> Any:
        return _handover.call(self, args, kwargs or {})

    def _refused(self, error: Refusal, args: tuple[object, ...], kwargs: dict[str, object] | None) -> Any:
        if not self._refuses_at_once:
            raise error
        # If Numba cannot take over, compile anyway: the call may never reach the unsupported code.
        self._refusal = _handover.announce(self.__name__, error)
        self._refuses_at_once = False
        self._configure(refuses_at_once=False, is_diverted=self._refusal is not None)
        return self(*args, **kwargs or {})

    @property
    def _numba_type_(self) -> Any:
        """The real Numba reads this attribute, which lets a library pass this function to its own jitted code."""
        return _handover.real_dispatcher(self)._numba_type_

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> str:
        return self.__qualname__

    def __repr__(self) -> str:
        return f"CPUDispatcher({self.py_func!r})"

    __name__: str
    __qualname__: str


class Ufunc(Dispatcher):
    def __getattr__(self, name: str) -> Any:
        if name in ("reduce", "accumulate", "outer"):
            return lambda *args, **kwargs: _proxy.call(self, f".{name}", args, kwargs)
        if name in ("nin", "identity"):
            return _proxy.attribute(self, name)
        raise AttributeError(f"'DUFunc' object has no attribute {name!r}")

    def __repr__(self) -> str:
        return f"<numba._DUFunc {self.__name__!r}>"


class _TakesForeignArrays(Dispatcher):
    def __call__(self, *args: object, **kwargs: object) -> Any:
        named = {name: _interchange.as_argument(value) for name, value in kwargs.items()}
        return super().__call__(*(_untagged(_interchange.as_argument(it)) for it in args), **named)


def _untagged(value: object) -> object:
    """To a ufunc, a named tuple is only a sequence."""
    return tuple(map(_untagged, value)) if isinstance(value, tuple) else value


class DeviceUfunc(_TakesForeignArrays, Ufunc):
    pass


class Generalised(Dispatcher):
    def __getattr__(self, name: str) -> Any:
        if name in ("nin", "nout"):
            return _proxy.attribute(self, name)
        raise AttributeError(f"'GUFunc' object has no attribute {name!r}")

    def __repr__(self) -> str:
        return f"<numba._GUFunc {self.__name__!r}>"


class DeviceGeneralised(_TakesForeignArrays, Generalised):
    pass


def read_signatures(given: object) -> list[types.Signature]:
    if given is None or isinstance(given, list):
        return [signature for each in given or () for signature in read_signatures(each)]
    if isinstance(given, str):
        try:
            return read_signatures(eval(given, dict(vars(types))))
        except (NameError, SyntaxError):
            raise TypeError(f"invalid signature: {given!r}") from None
    if isinstance(given, tuple) and all(isinstance(item, types.Type) for item in given):
        return [types.Signature(None, given)]
    if not isinstance(given, types.Signature):
        raise TypeError(f"a signature is a string, a tuple of types or result(arguments), not {type(given).__name__}")
    return [given]


def _display(spellings: list[str]) -> str:
    return f"_Display(({', '.join(spellings)},))" if spellings else "None"


def decorator(
    name: str,
    given: object,
    options: Mapping[str, Any],
    make: Callable[[FunctionType, str, _handover.Decoration], Any],
    spell: Callable[..., str],
    *others: object,
) -> Any:
    """Implements both `@jit` and `@jit(signatures)`.

    `spell` takes the signatures and the significant options, and returns the source of the library's decorator call.
    """
    signatures = [] if callable(given) and not isinstance(given, types.Type) else read_signatures(given)
    known = spell.__code__.co_varnames[1 : spell.__code__.co_argcount]
    if unknown := options.keys() - _HINTS[name] - set(known):
        raise TypeError(f"{name}() got an unexpected keyword argument {unknown.pop()!r}")
    spelling = spell(
        _display([it._spelling for it in signatures]), **{it: options[it] for it in known if it in options}
    )

    def decorate(function: object) -> Any:
        function = function.py_func if isinstance(function, Dispatcher) else function
        if not isinstance(function, FunctionType):
            raise TypeError(f"{name} takes a function, not {type(function).__name__}")
        return make(function, spelling, _handover.Decoration(name, signatures, dict(options), others))

    return decorate(given) if callable(given) else decorate


def is_fast(fastmath: object) -> bool:
    # A set of flags permits only some optimisations. Exact arithmetic satisfies any such set.
    return bool(fastmath) and not isinstance(fastmath, set | dict)


def jit(signature_or_function: object = None, locals: Mapping[str, types.Type] | None = None, **options: Any) -> Any:
    """Compiles a function with Numba's arithmetic."""

    def spell(
        signatures: str,
        locals: Mapping[str, types.Type] | None = None,
        parallel: object = False,
        fastmath: object = False,
        boundscheck: object = None,
        error_model: str = "python",
        forceobj: bool = False,
    ) -> str:
        if error_model not in ("python", "numpy"):
            raise ValueError(f"error_model must be 'python' or 'numpy', not {error_model!r}")
        typed = _display([f"_static({name!r}), {kind._spelling}" for name, kind in (locals or {}).items()])
        flags = f"{boundscheck is None or bool(boundscheck)}, {is_fast(fastmath)}, {error_model == 'numpy'}"
        return f"_jitted(f, 'plain', {flags}, {signatures}, {typed}, {bool(parallel)})"

    def in_python(function: Any, *_: object) -> Any:
        function.py_func = function
        return function

    make = in_python if options.get("forceobj") else Dispatcher
    return decorator("jit", signature_or_function, {**options, "locals": locals} if locals else options, make, spell)


def vectorize(ftylist_or_function: object = None, **options: Any) -> Any:
    """Applies a function of scalars at each position of broadcast arrays."""

    def spell(signatures: str, target: str = "cpu", identity: object = None, fastmath: object = False) -> str:
        _check_target(target)
        if identity not in (None, 0, 1, "reorderable"):
            raise ValueError(f"Invalid identity value {identity!r}")
        kernel = f"_decorate(f, 'plain', True, True, {is_fast(fastmath)}, True)"
        return f"DUFunc({kernel}, _read_signatures({signatures}), _static({target == 'cuda'}), _static({identity!r}))"

    make = DeviceUfunc if options.get("target") == "cuda" else Ufunc
    return decorator("vectorize", ftylist_or_function, options, make, spell)


def guvectorize(ftylist: object, signature: str, **options: Any) -> Any:
    """Applies a function of small arrays along the leading axes of larger ones."""

    def spell(signatures: str, target: str = "cpu", fastmath: object = False) -> str:
        _check_target(target)
        if wrong := [it.return_type for it in read_signatures(ftylist) if it.return_type not in (None, types.void)]:
            raise TypeError(
                f"guvectorized functions cannot return values: a signature specifies {wrong[0]} return type"
            )
        return f"GUFunc(f, {signatures}, {signature!r}, {target == 'cuda'}, {is_fast(fastmath)})"

    make = DeviceGeneralised if options.get("target") == "cuda" else Generalised
    return decorator("guvectorize", ftylist, options, make, spell, signature)


def _check_target(target: str) -> None:
    if target not in ("cpu", "parallel", "cuda"):
        raise ValueError(f"the target of a ufunc must be 'cpu', 'parallel' or 'cuda', not {target!r}")
