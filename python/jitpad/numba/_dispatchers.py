"""What the decorators return."""

import functools
import importlib
import re
import weakref
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from types import CodeType, FunctionType, MethodType, SimpleNamespace
from typing import Any, NamedTuple, Self, TextIO, TypeVar, cast

from jitpad import _native, _proxy, _source
from jitpad._errors import Refusal, UnsupportedError
from jitpad.numba import _alignment, _freezing, _handover, _pickling, _timings, types

_Member = TypeVar("_Member", bound=Callable[..., Any])
_Finish = Callable[[BaseException | None], None]


# What the decorators have returned.
decorated: "weakref.WeakSet[Dispatcher]" = weakref.WeakSet()


class Dispatcher(_native.Dispatcher):
    """A decorated function, which is compiled for each set of types that it is called with."""

    def __new__(cls, function: FunctionType, decorator: str, decoration: _handover.Decoration) -> "Dispatcher":
        options = decoration.options
        return super().__new__(cls, function, decorator, bool(options.get("locals")), bool(options.get("nogil")))

    def __init__(self, function: FunctionType, decorator: str, decoration: _handover.Decoration) -> None:
        self.py_func = _freezing.original(function)
        functools.update_wrapper(self, self.py_func)
        _source.pin(function.__code__)
        self._function, self._decorator, self._decoration = function, decorator, decoration
        # Why the real Numba runs this function, or None if jitpad does.
        self._refusal: str | None = None
        self._refuses_at_once = True

    def _hand_over(self, args: tuple[object, ...], kwargs: dict[str, object] | None) -> Any:
        return _handover.call_real(_handover.real_dispatcher(self), args, kwargs or {})

    def _refused(self, error: Refusal, args: tuple[object, ...], kwargs: dict[str, object] | None) -> Any:
        if _alignment.needs_copies(args, kwargs or {}):
            return _alignment.call_with_copies(self, args, kwargs or {})
        if not self._refuses_at_once:
            raise error
        # If Numba cannot take over, compile anyway: the call may never reach the unsupported code.
        self._refusal = _handover.announce(self.__name__, error)
        self._refuses_at_once = False
        self._configure(refuses_at_once=False, is_diverted=self._refusal is not None)
        return self(*args, **kwargs or {})

    def _divert(self, reason: str) -> None:
        """Lets the real Numba take all later calls."""
        self._refusal, self._refuses_at_once = reason, False
        self._configure(refuses_at_once=False, is_diverted=True)

    def _compiling(self, args: tuple[object, ...], kwargs: dict[str, object]) -> _Finish | None:
        """Called before a call is compiled. Returns what to call afterwards, with any error."""
        return None

    def _prepare(self, signature: types.Signature, refuses_at_once: bool) -> None:
        """Compiles a call with a signature's types."""
        call = _proxy.expression("a1(*a0.examples(a2))", 3, refuses_at_once)
        call.prepare(_proxy.library("_hosted"), self, signature)

    def _keep(self) -> Self:
        """Rules out the real Numba. Unsupported code is then an error when it is reached."""
        self._refuses_at_once = False
        self._configure(refuses_at_once=False, is_diverted=False)
        return self

    @property
    def _numba_type_(self) -> Any:
        """The real Numba reads this attribute, which lets a library pass this function to its own jitted code."""
        return _handover.real_dispatcher(self)._numba_type_

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> str | tuple[Any, ...]:
        return _pickling.reduce(self)

    def __repr__(self) -> str:
        return f"CPUDispatcher({self.py_func!r})"

    __name__: str
    __qualname__: str


def _or_numbas(member: _Member) -> _Member:
    """Makes a method or a property ask the real Numba, once that runs the function."""

    @functools.wraps(member)
    def ask(self: Dispatcher, *args: object, **kwargs: object) -> Any:
        if self._refusal is None or self._decoration.decorator != "jit":
            return member(self, *args, **kwargs)
        real = getattr(_handover.real_dispatcher(self), member.__name__)
        return _handover.call_real(real, args, kwargs) if callable(real) else real

    return cast(_Member, ask)


class _CompileStats(NamedTuple):
    cache_path: str | None
    cache_hits: Counter[_timings.Arguments]
    cache_misses: Counter[_timings.Arguments]


class CPUDispatcher(Dispatcher):
    """A function under `@jit`."""

    # What takes the calls after `disable_compile`.
    _frozen: Dispatcher | None = None

    @property
    @_or_numbas
    def nopython_signatures(self) -> list[types.Signature]:
        """The declared signatures, or else those that it has been compiled for."""
        for declared in self._decoration.signatures:
            if declared.return_type is None:
                self.compile(declared)
        compiled = {tuple(args): result for result, args in _native.signatures(self)}
        known = [(it.args, it.return_type or compiled.get(it.args)) for it in self._decoration.signatures]
        return [types.Signature(result, args) for args, result in known or compiled.items()]

    @property
    @_or_numbas
    def signatures(self) -> list[tuple[types.Type, ...]]:
        return [it.args for it in self._decoration.signatures or self.nopython_signatures]

    @property
    @_or_numbas
    def overloads(self) -> dict[tuple[types.Type, ...], Any]:
        return {it.args: SimpleNamespace(signature=it, entry_point=self) for it in self.nopython_signatures}

    @property
    @_or_numbas
    def stats(self) -> _CompileStats:
        """jitpad has no cache on disk, so each signature is a miss."""
        return _CompileStats(None, Counter(), Counter(self.signatures))

    @_or_numbas
    def get_metadata(self, signature: object = None) -> Any:
        """The times that compiling took, for one signature, or else in a dict for each."""
        if signature is None:
            return {args: self.get_metadata(args) for args in self.signatures}
        position = self._position(signature)
        record = self._compilations.setdefault(self._compiled()[position], _timings.Compilation())
        return record.metadata(self, position)

    @functools.cached_property
    def _compilations(self) -> dict[_timings.Arguments, _timings.Compilation]:
        return {}

    def _compiled(self) -> list[_timings.Arguments]:
        return [tuple(args) for _, args in _native.signatures(self)]

    def _compiling(self, args: tuple[object, ...], kwargs: dict[str, object]) -> _Finish | None:
        given = _timings.argument_types(self.py_func, args, kwargs)
        if given is None:
            return None
        declared = self._decoration.signatures
        fitting = [it for it in declared if it.args == given or len(declared) == 1]
        return self._start_compiling(fitting[0] if fitting else types.Signature(None, given))

    def _start_compiling(self, signature: types.Signature) -> _Finish | None:
        """Broadcasts the start of a compilation, unless the function already has code for these types."""
        known = self._compiled()
        if signature.args in known or signature.args in self._compilations:
            return None
        record = _timings.Compilation()
        record.start(self, signature.args, signature.return_type)

        def finish(error: BaseException | None) -> None:
            # Only now is it known which of several declared signatures the arguments were converted to.
            if error is None:
                offered = [it.args for it in self._decoration.signatures] or self._compiled()
                if signature.args not in offered:
                    new = (it for it in self._compiled() if it in offered and it not in known)
                    record.data["args"] = next(new, signature.args)
                self._compilations[signature.args] = self._compilations[record.data["args"]] = record
            record.end(error)

        return finish

    def _prepare(self, signature: types.Signature, refuses_at_once: bool) -> None:
        finish = self._start_compiling(signature) or (lambda _: None)
        try:
            super()._prepare(signature, refuses_at_once)
        except BaseException as error:
            finish(error)
            raise
        finish(None)

    @functools.cached_property
    def targetoptions(self) -> dict[str, object]:
        return {"nopython": True, **self._decoration.options}

    @property
    def __code__(self) -> CodeType:
        return self.py_func.__code__

    func_code = __code__

    @property
    def __defaults__(self) -> tuple[object, ...] | None:
        return self.py_func.__defaults__

    @_or_numbas
    def compile(self, sig: object) -> Callable[..., Any]:
        """Compiles for a signature now. Returns a function that converts its arguments and its result to that."""
        (signature,) = read_signatures(sig)
        self._prepare(signature, refuses_at_once=False)
        return (
            self
            if self._decoration.signatures
            else replace(self._decoration, signatures=[signature]).apply(self.py_func)
        )

    def disable_compile(self, val: bool = True) -> None:
        """Makes calls from Python convert their arguments to the signatures so far."""
        if self._decoration.signatures or self._refusal is not None:
            return
        if val and not self.signatures:
            raise RuntimeError("can't disable compilation if there are no signatures")
        frozen = replace(self._decoration, signatures=self.nopython_signatures)
        self._frozen = frozen.apply(self.py_func) if val else None
        self._configure(self._refuses_at_once, is_diverted=val)

    def _hand_over(self, args: tuple[object, ...], kwargs: dict[str, object] | None) -> Any:
        return super()._hand_over(args, kwargs) if self._frozen is None else self._frozen(*args, **kwargs or {})

    def recompile(self) -> None:
        """Only a function that has its own globals needs this, since any other call sees the current ones."""
        again = replace(self._decoration, options=self.targetoptions).apply(self.py_func)
        if again._decorator != self._decorator:
            raise UnsupportedError("recompile cannot change a function's options; decorate it again")
        _freezing.refresh(self._function)

    def enable_caching(self) -> None:
        """Does nothing, as `cache=True` does."""

    @_or_numbas
    def inspect_llvm(self, signature: object = None) -> Any:
        return self._inspect(signature, "llvm")

    @_or_numbas
    def inspect_asm(self, signature: object = None) -> Any:
        return self._inspect(signature, "asm")

    @_or_numbas
    def inspect_types(self, file: TextIO | None = None, signature: object = None, **style: object) -> None:
        """Prints the typed IR."""
        for args in self.signatures if signature is None else [signature]:
            print(self.__name__, args, file=file)
            print(self._inspect(args, "typed"), file=file)

    @_or_numbas
    def inspect_cfg(self, signature: object = None, **style: object) -> Any:
        if signature is None:
            return {args: self.inspect_cfg(args) for args in self.signatures}
        return ControlFlowGraph(self.inspect_llvm(signature))

    @_or_numbas
    def parallel_diagnostics(self, signature: object = None, level: int = 1) -> None:
        """Prints which loops and array expressions run on threads, and why others do not."""
        for args in self.signatures if signature is None else [signature]:
            print(self.__name__, args)
            print(self._inspect(args, "remarks"))

    def _inspect(self, signature: object, stage: str) -> Any:
        if signature is None:
            return {args: self._inspect(args, stage) for args in self.signatures}
        return _native.inspect(self, self._position(signature), stage)

    def _position(self, signature: object) -> int:
        """Where a signature is among the compiled ones. A declared one is compiled first, if it has not been."""
        (wanted,) = read_signatures(signature)
        if wanted.args not in self.signatures:
            raise KeyError(wanted.args)
        if wanted.args not in self._compiled():
            self.compile(wanted)
        return self._compiled().index(wanted.args)


class ControlFlowGraph:
    """The blocks of some LLVM IR, whose `repr` is in Graphviz's language."""

    def __init__(self, llvm: str) -> None:
        self._lines = []
        for number, body in enumerate(re.findall(r"^define .*?\n(.*?)^}", llvm, re.MULTILINE | re.DOTALL)):
            for block in body.strip().split("\n\n"):
                name = f"{number} {re.split('[: ]', block)[0]}"
                text = re.sub(r'[\\"]', r"\\\g<0>", block).replace("\n", r"\l")
                self._lines.append(f'"{name}" [shape=box, label="{text}\\l"]')
                self._lines += [f'"{name}" -> "{number} {it}"' for it in re.findall(r"label %([\w.$-]+)", block)]

    def display(self, filename: str | None = None, format: str = "pdf", view: bool = False) -> Any:
        graph = importlib.import_module("graphviz").Source(repr(self))
        return graph.pipe("svg") if filename is None else graph.render(filename, view=view, format=format)

    def __repr__(self) -> str:
        return "digraph {\n" + "\n".join(self._lines) + "\n}"


class Stencil(Dispatcher):
    def __repr__(self) -> str:
        return f"<StencilFunc {self.__name__!r}>"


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
