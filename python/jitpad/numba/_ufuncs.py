"""`@vectorize` and `@guvectorize`.

Called from Python, one for the CPU is a NumPy ufunc whose inner loops are compiled. In compiled code and for a device,
the library applies the function itself.
"""

import functools
import re
from collections.abc import Callable
from typing import Any

from jitpad import _interchange, _native, _proxy
from jitpad._errors import Refusal
from jitpad._imports import is_replaced
from jitpad.numba import _handover, types
from jitpad.numba._decorators import decorator, is_fast
from jitpad.numba._dispatchers import Dispatcher, read_signatures
from jitpad.numba._numpy_support import as_dtype, from_dtype

# NumPy's code for each identity.
_IDENTITIES = {None: -1, 0: 0, 1: 1, "reorderable": -2}
# What NumPy says if no loop suits a call. A loop's own TypeError must not make it run again.
_LACKS_LOOP = re.compile("not supported for the input types|did not contain a loop|No loop match|Cannot cast ufunc")


class _NumpyUfunc(Dispatcher):
    nin: int
    nout: int
    # Whether a call that no loop suits is an error. Libraries set this themselves.
    _frozen = False

    def __call__(self, *args: object, **kwargs: object) -> Any:
        return self._apply("__call__", *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name == "types":
            return self.ufunc.types if self._loops else []
        if name == "resolve_dtypes":
            return self.ufunc.resolve_dtypes
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    @property
    def nargs(self) -> int:
        return self.nin + self.nout

    @property
    def ntypes(self) -> int:
        return len(self._loops)

    @property
    def identity(self) -> int | None:
        return {0: 0, 1: 1}.get(self._decoration.options.get("identity", -1))

    @functools.cached_property
    def _loops(self) -> dict[types.Signature, Dispatcher]:
        return dict(map(self._loop, self._decoration.signatures))

    @functools.cached_property
    def ufunc(self) -> Any:
        """NumPy's ufunc with the loops so far."""
        if not self._loops:
            raise AttributeError(f"{self.__name__} has no ufunc before it has a loop")
        return self._ufunc_of(self._loops)

    def _ufunc_of(self, by_signature: dict[types.Signature, Dispatcher]) -> Any:
        options = self._decoration.options
        loops = [(loop, [as_dtype(it).num for it in _elements(signature)]) for signature, loop in by_signature.items()]
        names = self.py_func.__code__.co_varnames
        written = [names.index(it) if isinstance(it, str) else it for it in options.get("writable_args", ())]
        texts = self.__name__, self.__doc__ or "", self.signature
        identity = _IDENTITIES[options.get("identity")]
        is_parallel = options.get("target") == "parallel"
        return _native.make_ufunc(texts, (self.nin, self.nout), loops, written, identity, is_parallel)

    def add(self, sig: object) -> Any:
        """Adds a loop, and returns a ufunc that has it, whatever other threads add meanwhile."""
        loops = dict(map(self._loop, read_signatures(sig)))
        loops = {**self._loops, **loops}
        ufunc = self._ufunc_of(loops)
        self.ufunc, self._loops = ufunc, loops
        return ufunc

    def _compile_for_argtys(self, argtys: tuple[types.Type, ...], return_type: types.Type | None = None) -> None:
        """Numba's private form of `add`, which Datashader calls."""
        self.add(types.Signature(return_type, argtys))

    def disable_compile(self) -> None:
        if not self._loops:
            raise RuntimeError("can't disable compilation if there are no loops")
        self._frozen = True

    @property
    def signature(self) -> str | None:
        return None

    def _loop(self, signature: types.Signature) -> tuple[types.Signature, Dispatcher]:
        """A signature with all its types, and the loop for it."""
        raise NotImplementedError

    def _signature_for(self, method: str, args: tuple[object, ...], out: Any) -> types.Signature:
        """The loop that a function without declared signatures needs for a call."""
        raise NotImplementedError

    def _make_loop(self, record: str, *fields: str) -> Dispatcher:
        kernel = _spell_kernel(self._decoration.options.get("fastmath"))
        return Dispatcher(self._function, f"{record}({kernel}, {', '.join(fields)})", self._decoration)._keep()

    def _apply(self, method: str, *args: object, **kwargs: Any) -> Any:
        if self._refusal is not None:
            return getattr(_handover.real_dispatcher(self), method)(*args, **kwargs)
        is_plain = "out" not in kwargs and _plain_classes().issuperset(map(type, args))
        if not is_plain and (answer := self._override(method, args, kwargs)) is not NotImplemented:
            return answer
        has_proxy = not is_plain and any(isinstance(it, _native.Proxy) for it in args)
        if has_proxy or self._needs_library or _native.settings()[0]:
            return _apply_in_library(self, method, args, kwargs)
        if self._refuses_at_once:
            self._refuses_at_once = False
            self._refusal = self._find_refusal(method, args, kwargs)
            return self._apply(method, *args, **kwargs)
        return self._run(method, args, kwargs)

    def _find_refusal(self, method: str, args: tuple[object, ...], kwargs: dict[str, Any]) -> str | None:
        """Decides whether the real Numba has to take over, which it could not do in the middle of NumPy's loops."""
        if is_replaced():
            return None
        signature = (self._decoration.signatures or [self._signature_for(method, args, kwargs.get("out"))])[0]
        try:
            self._kernel()._prepare(signature, refuses_at_once=True)
        except Refusal as refusal:
            return _handover.announce(self.__name__, refusal)
        return None

    def _kernel(self) -> Dispatcher:
        return Dispatcher(self._function, _spell_kernel(self._decoration.options.get("fastmath")), self._decoration)

    @functools.cached_property
    def _needs_library(self) -> bool:
        """Whether a signature has a type that NumPy's loops cannot have, such as a record."""
        elements = (it for signature in self._decoration.signatures for it in _elements(signature))
        return not all(isinstance(it, types.Number | types.Boolean) for it in elements)

    def _run(self, method: str, args: tuple[object, ...], kwargs: dict[str, Any]) -> Any:
        try:
            if self._loops:
                return getattr(self.ufunc, method)(*args, **kwargs)
        except TypeError as error:
            if self._decoration.signatures or self._frozen or not _LACKS_LOOP.search(str(error)):
                raise
        return getattr(self.add(self._signature_for(method, args, kwargs.get("out"))), method)(*args, **kwargs)

    def _override(self, method: str, args: tuple[object, ...], kwargs: dict[str, Any]) -> Any:
        """Lets an operand such as a Series or a Dask array take over.

        NumPy would do so too, but would pass on a ufunc that can neither be pickled nor gain loops.
        """
        import numpy as np

        plain: Any = np.ndarray.__array_ufunc__
        out = kwargs.get("out", args[self.nin :] if method == "__call__" else ())
        out = out if isinstance(out, tuple) else (out,)
        for operand in (*args, *out):
            if (take_over := getattr(type(operand), "__array_ufunc__", plain)) not in (plain, None):
                if isinstance(operand, _native.Proxy):
                    break
                inputs = args[: self.nin] if method == "__call__" else args
                named = {**kwargs, "out": out} if any(it is not None for it in out) else kwargs
                if (answer := take_over(operand, self, method, *inputs, **named)) is not NotImplemented:
                    return answer
        return NotImplemented


@functools.cache
def _plain_classes() -> frozenset[type]:
    """The usual classes of operands, none of which takes over a call."""
    import numpy as np

    return frozenset({np.ndarray, int, float, *np.ScalarType})


def _apply_in_library(function: Dispatcher, method: str, args: tuple[object, ...], kwargs: dict[str, Any]) -> Any:
    if method == "__call__":
        return Dispatcher.__call__(function, *args, **kwargs)
    return _proxy.call(function, f".{method}", args, kwargs)


def _elements(signature: types.Signature) -> list[types.Type]:
    """The element type of each operand."""
    kinds = [*signature.args, signature.return_type]
    return [it.dtype if isinstance(it, types.Array) else it for it in kinds if it is not None and it != types.void]


def _element_of(operand: object) -> types.Type:
    import numpy as np

    dtype = np.asarray(operand).dtype
    if dtype.kind not in "biufc":
        raise TypeError(f"a ufunc cannot be compiled for elements of {dtype}")
    return from_dtype(dtype)


def _method(name: str) -> Callable[..., Any]:
    def method(self: _NumpyUfunc, *args: object, **kwargs: object) -> Any:
        return self._apply(name, *args, **kwargs)

    method.__name__ = name
    return method


class DUFunc(_NumpyUfunc):
    nout = 1
    reduce, accumulate, reduceat, outer, at = map(_method, ("reduce", "accumulate", "reduceat", "outer", "at"))

    @property
    def nin(self) -> int:  # type: ignore[override]
        return self.py_func.__code__.co_argcount

    def _loop(self, signature: types.Signature) -> tuple[types.Signature, Dispatcher]:
        if signature.return_type is None:
            result = _proxy.expression("a0.result_of(a1, a2)", 3)(_proxy.library("_hosted"), self._kernel(), signature)
            signature = result(*signature.args)
        return signature, self._make_loop("ElementLoop", signature._spelling)

    def _signature_for(self, method: str, args: tuple[object, ...], out: Any) -> types.Signature:
        inputs = {"__call__": args[: self.nin], "outer": args[:2], "at": (*args[:1], *args[2:])}.get(
            method, args[:1] * 2
        )
        return types.Signature(None, map(_element_of, inputs))

    def __repr__(self) -> str:
        return f"<numba._DUFunc {self.__name__!r}>"


class GUFunc(_NumpyUfunc):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        layout = re.sub(r"\s", "", str(self._decoration.others[0]))
        operands = r"(\((\w+(,\w+)*,?)?\)(,|(?=->|$)))*"
        if not re.fullmatch(f"{operands}(->{operands})?", layout):
            raise ValueError(f'bad token in signature "{layout}"')
        inputs, _, outputs = layout.partition("->")
        # The names of each operand's core axes.
        self._axes = [re.findall(r"\w+", it) for it in re.findall(r"\(.*?\)", layout)]
        self.nin, self.nout = inputs.count("("), outputs.count("(")
        for signature in self._decoration.signatures:
            self._check(signature)

    @property
    def signature(self) -> str:
        operands = [f"({','.join(names)})" for names in self._axes]
        return "->".join(",".join(side) for side in (operands[: self.nin], operands[self.nin :]) if side)

    @property
    def is_dynamic(self) -> bool:
        return not self._decoration.signatures

    def _check(self, signature: types.Signature) -> None:
        if len(signature.args) != len(self._axes):
            raise TypeError("a signature of @guvectorize needs a type for each operand in the layout")
        for at, (kind, names) in enumerate(zip(signature.args, self._axes, strict=True), 1):
            if getattr(kind, "ndim", 0) not in ((len(names),) if names else (0, 1)):
                raise TypeError(f"type and shape signature mismatch for arg #{at}")

    def _loop(self, signature: types.Signature) -> tuple[types.Signature, Dispatcher]:
        self._check(signature)
        # NumPy lists the outer loop's length and then each name's. It lists each operand's outer stride, and then the
        # stride of each core axis.
        distinct = list(dict.fromkeys(name for names in self._axes for name in names))
        strides = iter(range(len(self._axes), len(self._axes) + sum(map(len, self._axes))))
        axes = tuple(tuple((1 + distinct.index(name), next(strides)) for name in names) for names in self._axes)
        return signature, self._make_loop("CoreLoop", signature._spelling, f"_static({axes!r})")

    def _signature_for(self, method: str, args: tuple[object, ...], out: Any) -> types.Signature:
        operands = (*args, *(out if isinstance(out, tuple) else () if out is None else (out,)))
        if len(operands) != len(self._axes):
            raise TypeError(f"{self.__name__}() has no signatures, so it has to be given its outputs")
        ranks = [len(names) or int(at >= self.nin) for at, names in enumerate(self._axes)]
        pairs = zip(map(_element_of, operands), ranks, strict=True)
        return types.Signature(None, (types.Array(element, ndim, "A") if ndim else element for element, ndim in pairs))

    def __repr__(self) -> str:
        return f"<numba._GUFunc {self.__name__!r}>"


class DeviceUfunc(Dispatcher):
    """Either kind, with `target="cuda"`."""

    def __call__(self, *args: object, **kwargs: object) -> Any:
        named = {name: _interchange.as_argument(value) for name, value in kwargs.items()}
        return super().__call__(*(_untagged(_interchange.as_argument(it)) for it in args), **named)

    def __getattr__(self, name: str) -> Any:
        if name in ("reduce", "accumulate", "outer"):
            return lambda *args, **kwargs: _apply_in_library(self, name, args, kwargs)
        if name in ("nin", "nout", "identity"):
            return _proxy.attribute(self, name)
        raise AttributeError(f"'DeviceUfunc' object has no attribute {name!r}")

    def __repr__(self) -> str:
        return f"<numba._{'GUFunc' if self._decoration.others else 'DUFunc'} {self.__name__!r}>"


def _untagged(value: object) -> object:
    """To a ufunc, a named tuple is only a sequence."""
    return tuple(map(_untagged, value)) if isinstance(value, tuple) else value


def _spell_kernel(fastmath: object) -> str:
    return f"_decorate(f, 'plain', True, True, {is_fast(fastmath)}, True)"


def _check(target: str, identity: object) -> None:
    if target not in ("cpu", "parallel", "cuda"):
        raise ValueError(f"the target of a ufunc must be 'cpu', 'parallel' or 'cuda', not {target!r}")
    if identity not in _IDENTITIES:
        raise ValueError(f"Invalid identity value {identity!r}")


def vectorize(ftylist_or_function: object = None, **options: Any) -> Any:
    """Applies a function of scalars at each position of broadcast arrays."""

    def spell(signatures: str, target: str = "cpu", identity: object = None, fastmath: object = False) -> str:
        _check(target, identity)
        constants = f"_static({target == 'cuda'}), _static({identity!r})"
        return f"DUFunc({_spell_kernel(fastmath)}, _read_signatures({signatures}), {constants})"

    given = None if ftylist_or_function == () else ftylist_or_function
    return decorator("vectorize", given, options, DeviceUfunc if options.get("target") == "cuda" else DUFunc, spell)


def guvectorize(ftylist: object, signature: str | None = None, **options: Any) -> Any:
    """Applies a function of small arrays along the leading axes of larger ones."""
    if signature is None:
        return guvectorize(None, str(ftylist), **options)

    def spell(signatures: str, target: str = "cpu", identity: object = None, fastmath: object = False) -> str:
        _check(target, identity)
        if wrong := [it.return_type for it in read_signatures(ftylist) if it.return_type not in (None, types.void)]:
            raise TypeError(
                f"guvectorized functions cannot return values: a signature specifies {wrong[0]} return type"
            )
        return f"GUFunc(f, {signatures}, {signature!r}, {target == 'cuda'}, {is_fast(fastmath)})"

    make = DeviceUfunc if options.get("target") == "cuda" else GUFunc
    return decorator("guvectorize", ftylist, options, make, spell, signature)
