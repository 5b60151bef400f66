"""`@jit` and `@stencil`, and what all the decorators share."""

import re
import sys
from collections.abc import Callable, Iterable, Mapping
from types import FunctionType
from typing import Any

from jitpad.numba import _config, _freezing, _handover, types
from jitpad.numba._dispatchers import CPUDispatcher, Dispatcher, Stencil, decorated, read_signatures

# Options that do not affect the compiled code.
HINTS: dict[str, set[str]] = {
    "jit": {"nopython", "looplift", "nogil", "cache", "inline", "forceinline", "debug", "no_cpython_wrapper"}
    | {"no_cfunc_wrapper", "no_rewrites", "_nrt"},
    "vectorize": {"nopython", "nogil", "forceobj", "cache", "boundscheck"},
    "guvectorize": {"nopython", "nogil", "cache", "boundscheck", "writable_args", "forceobj"},
    "cfunc": {"nopython", "nogil", "cache", "inline", "forceinline", "debug"},
    "stencil": set(),
    "cuda.jit": {"device", "inline", "lineinfo", "cache", "opt", "forceinline", "lto"},
}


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
    if unknown := options.keys() - HINTS[name] - set(known):
        raise TypeError(f"{name}() got an unexpected keyword argument {unknown.pop()!r}")
    spelling = spell(
        _display([it._spelling for it in signatures]), **{it: options[it] for it in known if it in options}
    )

    def decorate(function: object) -> Any:
        function = function.py_func if isinstance(function, Dispatcher) else function
        if not isinstance(function, FunctionType):
            raise TypeError(f"{name} takes a function, not {type(function).__name__}")
        function = _freezing.with_present_globals(function) if signatures else function
        made = make(function, spelling, _handover.Decoration(name, signatures, dict(options), others))
        if isinstance(made, Dispatcher):
            decorated.add(made)
        return made

    return decorate(given) if callable(given) else decorate


def is_fast(fastmath: object) -> bool:
    # A set of flags permits only some optimisations. Exact arithmetic satisfies any such set.
    return bool(fastmath) and not isinstance(fastmath, set | dict)


def spell_jit(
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


def jit(signature_or_function: object = None, locals: Mapping[str, types.Type] | None = None, **options: Any) -> Any:
    """Compiles a function with Numba's arithmetic."""

    def in_python(function: Any, *_: object) -> Any:
        function.py_func = function
        return function

    is_off = options.get("forceobj") or _config.module.DISABLE_JIT
    options = {**options, "locals": locals} if locals else options
    return decorator("jit", signature_or_function, options, in_python if is_off else CPUDispatcher, spell_jit)


def stencil(func_or_mode: object = "constant", **options: Any) -> Any:
    """Applies a function of relative indices at each position where they stay inside an array."""

    def spell(_: str, neighborhood: Any = None, cval: Any = None, standard_indexing: Iterable[str] = ()) -> str:
        reach = neighborhood and tuple((int(low), int(high)) for low, high in neighborhood)
        border = re.sub("nan|inf", r"np.\g<0>", repr(cval.item() if hasattr(cval, "item") else cval))
        constants = f"_static({reach!r}), _static({border}), _static({tuple(standard_indexing)!r})"
        return f"_stencil.StencilFunc(_stencil._kernel_of(f), {constants})"

    if not callable(func_or_mode) and func_or_mode != "constant":
        raise ValueError(f"Unsupported mode style {func_or_mode}")
    return decorator("stencil", func_or_mode if callable(func_or_mode) else None, options, Stencil, spell)


def jit_module(**options: Any) -> None:
    """Decorates every function that the calling module has defined so far."""
    names = sys._getframe(1).f_globals
    for name, value in list(names.items()):
        if isinstance(value, FunctionType) and value.__module__ == names["__name__"]:
            names[name] = jit(value, **options)
