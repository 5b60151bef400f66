"""Lets a hot function's calls go native.

The function stays the same object. Its code is replaced by a twin that starts by offering the call to a hook:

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
# What the hook adds to a native call, beyond what it can time itself.
_HOOK_SECONDS = 3e-6
# Timing shorter calls in CPython costs little, so they are never trusted to be faster.
_LONG_CALL = 1e-3
_MAX_AUDITED_CALLS = 30
# For so long, a verdict waits for LLVM's code.
_WARMING_SECONDS = 0.1


def parameters(code: CodeType) -> tuple[str, ...]:
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & inspect.CO_VARARGS)]


class Tally:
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
    """The calls of one function's code."""

    def __init__(self, code: CodeType) -> None:
        super().__init__()
        self.plain_code = code
        # The longest that one call has been seen to take in CPython.
        self.longest = 0.0
        self._native = Tally()
        self._saving = 0.0
        # Whether native code has been seen to beat NumPy here.
        self.has_paid = False
        # After so many native seconds, it is decided whether they were worth it.
        self._review_after = HOT / 8
        # While that cannot be told otherwise, some calls are timed in CPython.
        self._audit: Tally | None = None
        self._timed: tuple[int, float] | None = None

    @property
    def is_timing(self) -> bool:
        return self._timed is not None

    @functools.cached_property
    def obstacle(self) -> str | None:
        """Why no call can be native."""
        if self.plain_code.co_flags & RESUMABLE:
            return "it is a generator or a coroutine, which only native code can call natively"
        if self.plain_code.co_flags & inspect.CO_VARKEYWORDS:
            return "it takes **kwargs"
        return None

    @functools.cached_property
    def call(self) -> _native.Expression:
        """Takes the function, and then its parameters' values."""
        code, names = self.plain_code, parameters(self.plain_code)
        values = [f"a{at + 1}" for at in range(len(names))]
        keywords = range(code.co_argcount, code.co_argcount + code.co_kwonlyargcount)
        rest = [f"*{it}" for it in values[keywords.stop :]]
        arguments = [*values[: keywords.start], *rest, *(f"{names[at]}={values[at]}" for at in keywords)]
        return self.expression(f"a0({', '.join(arguments)})", len(names) + 1)

    def run(self, frame: FrameType, args: tuple[object, ...], may_compile: bool) -> tuple[object, ...]:
        """Gives the result in a tuple, or an empty one if the call is CPython's."""
        if self._audit:
            self._timed = self._timed or (id(frame), perf_counter())
            return ()
        if self.is_untried and not mode.is_eager and (copying := copying_seconds(args)) > self.heat / 3:
            self.rest("copying its arguments would cost more than it has taken so far", copying / 8)
            return ()
        args = _native.frame_function(frame), *args
        limit, began = None if self.has_paid else self.heat, perf_counter()
        if outcome := self.attempt(self.call, args, python_seconds=limit):
            seconds = perf_counter() - began
        else:
            if not (may_compile and self.may_compile(self.heat) and self.compile(self.call, args).has_code):
                return ()
            if not (outcome := self.attempt(self.call, args, python_seconds=limit)):
                self.rest("one of its values cannot be copied into native code", perf_counter() - began)
                return ()
            seconds = outcome.total
        self._saving += saving(outcome)
        if outcome.reason:
            if self._saving < 0:
                self._give_up(None, -self._saving)
            return ()
        self._native.add(seconds + _HOOK_SECONDS)
        if self._native.seconds > self._review_after:
            self._review(outcome)
        return (outcome.value,)

    def _review(self, last: _native.Outcome) -> None:
        is_promising = self._saving > 0 and self._native.mean > _LONG_CALL
        if is_promising and (not last.has_array_operations or 2 * self._native.mean < self.longest):
            self.has_paid = True
            self._carry_on(4 * self._review_after)
        elif (
            self._saving > 0
            and last.has_array_operations
            and last.is_warming_up
            and self._native.seconds < _WARMING_SECONDS
        ):
            self._review_after = 2 * self._native.seconds
        # A recursion that goes native in mid-call begins with its few smallest calls.
        elif self._native.calls > 2 * _MAX_AUDITED_CALLS or self._saving < -_LONG_CALL or last.has_array_operations:
            self._audit = Tally()

    def leave(self, frame: FrameType) -> None:
        timed, audit = self._timed, self._audit
        if not timed or not audit or timed[0] != id(frame):
            return
        audit.add(perf_counter() - timed[1])
        self._timed = None
        if audit.calls < min(self._native.calls, _MAX_AUDITED_CALLS) and audit.seconds < self._native.seconds:
            return
        if self._native.mean < audit.mean:
            self.has_paid = True
            self._carry_on(16 * max(self._review_after, audit.seconds))
        else:
            wasted = self._native.seconds - self._native.calls * audit.mean
            self._give_up("a native call, with the copying of its values, is no faster than CPython's", wasted)

    def _carry_on(self, review_after: float) -> None:
        self._native, self._saving, self._audit, self._review_after = Tally(), 0.0, None, review_after

    def _give_up(self, reason: str | None, wasted: float) -> None:
        self._carry_on(HOT / 8)
        self.rest(reason, wasted)


class Hook:
    """The constant that a twin calls."""

    def __init__(self, calls: Calls, enter: Callable[[FrameType, tuple[object, ...]], tuple[object, ...]]) -> None:
        self.plain_code, self._calls, self._enter = calls.plain_code, calls, enter
        self.twin = _twin(self.plain_code, self)
        self._functions: weakref.WeakSet[FunctionType] = weakref.WeakSet()

    def install(self, function: FunctionType) -> None:
        if self.twin and function.__code__ is self.plain_code:
            function.__code__ = self.twin
            self._functions.add(function)

    def remove(self, *born_with_it: FunctionType) -> None:
        for function in [*self._functions, *born_with_it]:
            if function.__code__ is self.twin:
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
        """cloudpickle sends code by value, perhaps to where there is no jitpad. There, the hook declines each call."""
        methods = {"enter": operator.itemgetter(slice(0)), "leave": tuple}
        return functools.partial, (tuple,), (tuple, (), {}, methods)


def _template(text: str, node: _source.Definition, code: CodeType) -> list[Any]:
    """Its instructions claim to be at the start of the function."""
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
    # No program can spell this name, and CPython's path never binds it.
    offer.target.id = offer.body[0].value.id = ".result"
    docstrings = int(ast.get_docstring(node, clean=False) is not None)
    guarded.body = node.body[docstrings:] or guarded.body
    return [*node.body[:docstrings], offer, guarded]


def _twin(code: CodeType, hook: Hook) -> CodeType | None:
    source = _source.find(code)
    if source is None or not isinstance(source.node, ast.FunctionDef | ast.Lambda) or code.co_flags & RESUMABLE:
        return None
    node: Any = source.node
    body, node.body = node.body, _hooked_body(node, code)
    try:
        twin = _source.compile_like(code, source.unit, lambda it: _PLACEHOLDER in it.co_consts)
    finally:
        node.body = body
    if twin is None or twin.co_freevars != code.co_freevars or "@pytest_ar" in code.co_names:
        return None
    inner = {it: it for it in code.co_consts if isinstance(it, CodeType)}
    constants = [inner.get(it, it) if isinstance(it, CodeType) else it for it in twin.co_consts]
    twin = twin.replace(co_consts=tuple(hook if type(it) is str and it == _PLACEHOLDER else it for it in constants))
    _source.declare(twin, source)
    return twin
