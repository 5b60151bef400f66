"""Runs the calls of a hot function natively.

The function stays the same object, but its `__code__` is replaced by a version that first offers the call to a hook:

    for result in HOOK.enter((x, y)):
        return result
    try:
        ...the body...
    finally:
        HOOK.leave()
"""

import ast
import functools
import inspect
import math
import operator
import sys
import weakref
from collections.abc import Callable
from time import perf_counter
from types import CodeType, FrameType, FunctionType
from typing import Any

from jitpad import _native, _source
from jitpad._auto.forecast import copying_seconds
from jitpad._auto.sites import HOT, Site, has_headroom, mode, saving

RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_PLACEHOLDER = "the hook of this function"
_TEMPLATE = f"""
for result in {_PLACEHOLDER!r}.enter(({{arguments}})):
    return result
try:
    pass
finally:
    {_PLACEHOLDER!r}.leave()
"""
_LAMBDA_TEMPLATE = f"({_PLACEHOLDER!r}.enter(({{arguments}})) or (None,))[0]"
# The hook's overhead per native call, beyond the part that it can measure.
_HOOK_SECONDS = 3e-6
# Native calls shorter than this are never assumed to beat CPython, since timing them in CPython is cheap.
_LONG_CALL = 1e-3
_MAX_BASELINE_CALLS = 30
# How long to wait for LLVM's code before judging whether native calls are faster.
_WARMING_SECONDS = 0.1


def parameters(code: CodeType) -> tuple[str, ...]:
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & inspect.CO_VARARGS)]


class Timings:
    def __init__(self) -> None:
        self.calls = 0
        self.seconds = 0.0

    def add(self, seconds: float) -> None:
        self.calls += 1
        self.seconds += seconds

    @property
    def mean(self) -> float:
        return self.seconds / self.calls


class Calls(Site):
    """The site for calls to one function."""

    def __init__(self, code: CodeType) -> None:
        super().__init__()
        self.plain_code = code
        # The duration of the longest call seen in CPython.
        self.longest = 0.0
        self._native = Timings()
        self._saving = 0.0
        # Whether native calls have proved faster than CPython with NumPy.
        self.is_profitable = False
        # Review whether native calls are worthwhile after this many seconds of them.
        self._review_after = HOT / 8
        # Timings of calls in CPython. They are collected only when the review cannot decide without them.
        self._baseline: Timings | None = None
        self._timed: tuple[int, float] | None = None

    @property
    def is_timing(self) -> bool:
        return self._timed is not None

    @functools.cached_property
    def obstacle(self) -> str | None:
        """Why this function can never be called natively, or `None`."""
        if self.plain_code.co_flags & RESUMABLE:
            return "it is a generator or a coroutine, which only native code can call natively"
        if self.plain_code.co_flags & inspect.CO_VARKEYWORDS:
            return "it takes **kwargs"
        return None

    @functools.cached_property
    def call(self) -> _native.Expression:
        """The expression that calls the function. Its operands are the function and then the parameters' values."""
        code, names = self.plain_code, parameters(self.plain_code)
        values = [f"a{at + 1}" for at in range(len(names))]
        keywords = range(code.co_argcount, code.co_argcount + code.co_kwonlyargcount)
        rest = [f"*{it}" for it in values[keywords.stop :]]
        arguments = [*values[: keywords.start], *rest, *(f"{names[at]}={values[at]}" for at in keywords)]
        return self.expression(f"a0({', '.join(arguments)})", len(names) + 1)

    def expect(self, seconds: float) -> None:
        """Treats the function as if a call had taken this long in CPython."""
        self.heat, self.longest = max(self.heat, seconds), max(self.longest, seconds)

    def run(self, frame: FrameType, args: tuple[object, ...], may_compile: bool) -> tuple[object, ...]:
        """Tries the call natively. Returns `(result,)`, or `()` if CPython must run it."""
        if self._baseline:
            self._timed = self._timed or (id(frame), perf_counter())
            return ()
        if self.is_untried and not mode.is_eager and (copying := copying_seconds(args)) > self.heat / 3:
            self.back_off("copying its arguments would cost more than it has taken so far", copying / 8)
            return ()
        return self._run((_native.frame_function(frame), *args), may_compile)

    def _run(self, args: tuple[object, ...], may_compile: bool) -> tuple[object, ...]:
        limit, began = None if self.is_profitable else self.heat, perf_counter()
        at_stake = math.inf if self.is_profitable else self.longest
        if outcome := self.attempt(self.call, args, python_seconds=limit, at_stake=at_stake):
            seconds = perf_counter() - began
        else:
            if not (may_compile and self.may_compile(self.heat) and self.compile(self.call, args).has_code):
                return ()
            if not (outcome := self.attempt(self.call, args, python_seconds=limit, at_stake=at_stake)):
                self.back_off("one of its values cannot be copied into native code", perf_counter() - began)
                return ()
            seconds = outcome.total
        self._saving += saving(outcome)
        if outcome.has_learnt:
            return self._run(args, may_compile) if has_headroom() else ()
        if outcome.reason:
            if self._saving < 0:
                self._give_up(None, -self._saving)
            return ()
        self._native.add(seconds + _HOOK_SECONDS)
        if self._native.seconds > self._review_after and not mode.is_eager:
            self._review(outcome)
        return (outcome.value,)

    def _review(self, last: _native.Outcome) -> None:
        is_promising = self._saving > 0 and self._native.mean > _LONG_CALL
        if is_promising and (not last.has_array_operations or 2 * self._native.mean < self.longest):
            self.is_profitable = True
            self._restart_timing(4 * self._review_after)
        elif (
            self._saving > 0
            and last.has_array_operations
            and last.is_warming_up
            and self._native.seconds < _WARMING_SECONDS
        ):
            self._review_after = 2 * self._native.seconds
        # Wait for many calls before comparing: a recursion that turns native midway starts with its smallest calls.
        elif self._native.calls > 2 * _MAX_BASELINE_CALLS or self._saving < -_LONG_CALL or last.has_array_operations:
            self._baseline = Timings()

    def leave(self, frame: FrameType) -> None:
        timed, baseline = self._timed, self._baseline
        if not timed or not baseline or timed[0] != id(frame):
            return
        baseline.add(perf_counter() - timed[1])
        self._timed = None
        if baseline.calls < min(self._native.calls, _MAX_BASELINE_CALLS) and baseline.seconds < self._native.seconds:
            return
        if self._native.mean < baseline.mean:
            self.is_profitable = True
            self._restart_timing(16 * max(self._review_after, baseline.seconds))
        else:
            wasted = self._native.seconds - self._native.calls * baseline.mean
            self._give_up("a native call, with the copying of its values, is no faster than CPython's", wasted)

    def _restart_timing(self, review_after: float) -> None:
        self._native, self._saving, self._baseline, self._review_after = Timings(), 0.0, None, review_after

    def _give_up(self, reason: str | None, wasted: float) -> None:
        self._restart_timing(HOT / 8)
        self.back_off(reason, wasted)


class Hook:
    """The object that a hooked function calls on entry and exit. It is stored among the code's constants."""

    def __init__(self, calls: Calls, enter: Callable[[FrameType, tuple[object, ...]], tuple[object, ...]]) -> None:
        self.plain_code, self._calls, self._enter = calls.plain_code, calls, enter
        self.hooked_code = _compile_hooked(self.plain_code, self)
        self._functions: weakref.WeakSet[FunctionType] = weakref.WeakSet()

    def install(self, function: FunctionType) -> None:
        if self.hooked_code and function.__code__ is self.plain_code:
            function.__code__ = self.hooked_code
            self._functions.add(function)

    def remove(self, *created_hooked: FunctionType) -> None:
        for function in [*self._functions, *created_hooked]:
            if function.__code__ is self.hooked_code:
                function.__code__ = self.plain_code
        self._functions.clear()

    def enter(self, args: tuple[object, ...]) -> tuple[object, ...]:
        try:
            if not has_headroom():
                return ()
        except RecursionError:
            return ()
        return self._enter(sys._getframe(1), args)

    def leave(self) -> None:
        if self._calls.is_timing and has_headroom():
            self._calls.leave(sys._getframe(1))

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles as a stub that declines every call, since cloudpickle's recipient may not have jitpad."""
        methods = {"enter": operator.itemgetter(slice(0)), "leave": tuple}
        return functools.partial, (tuple,), (tuple, (), {}, methods)


def _template(text: str, node: _source.Definition, code: CodeType) -> list[Any]:
    """Parses a hook template, and gives all its nodes the position of the function's first line."""
    statements = ast.parse(text.format(arguments="".join(f"{name}, " for name in parameters(code)))).body
    for part in (part for statement in statements for part in ast.walk(statement)):
        vars(part).update(lineno=node.lineno, end_lineno=node.lineno, col_offset=0, end_col_offset=0)
    return statements


def _hooked_body(node: ast.FunctionDef | ast.Lambda, code: CodeType) -> Any:
    if isinstance(node, ast.Lambda):
        choice = _template(_LAMBDA_TEMPLATE, node, code)[0].value
        choice.value.values[1].elts = [node.body]
        return choice
    offer, guarded = _template(_TEMPLATE, node, code)
    # This is not a valid identifier, so it cannot clash with the program's names. It stays unbound if CPython runs the
    # call.
    offer.target.id = offer.body[0].value.id = ".result"
    docstrings = int(ast.get_docstring(node, clean=False) is not None)
    guarded.body = node.body[docstrings:] or guarded.body
    return [*node.body[:docstrings], offer, guarded]


def _compile_hooked(code: CodeType, hook: Hook) -> CodeType | None:
    source = _source.find(code)
    if source is None or not isinstance(source.node, ast.FunctionDef | ast.Lambda) or code.co_flags & RESUMABLE:
        return None
    node: Any = source.node
    body, node.body = node.body, _hooked_body(node, code)
    try:
        hooked_code = _source.compile_like(code, source.unit, lambda it: _PLACEHOLDER in it.co_consts)
    finally:
        node.body = body
    if hooked_code is None or hooked_code.co_freevars != code.co_freevars or "@pytest_ar" in code.co_names:
        return None
    inner = {it: it for it in code.co_consts if isinstance(it, CodeType)}
    constants = [inner.get(it, it) if isinstance(it, CodeType) else it for it in hooked_code.co_consts]
    hooked_code = hooked_code.replace(
        co_consts=tuple(hook if type(it) is str and it == _PLACEHOLDER else it for it in constants)
    )
    _source.declare(hooked_code, source)
    return hooked_code
