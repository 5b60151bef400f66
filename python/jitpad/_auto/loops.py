"""Switches a loop that CPython is running to native code, which is called a takeover.

Native code runs whole iterations in chunks, one transaction per chunk. The frame's variables and iterator are then
updated as if CPython had run them. CPython reruns any iteration that exits the loop or bails out.
"""

import ast
import math
import sys
from collections.abc import Iterator
from inspect import CO_OPTIMIZED
from time import perf_counter
from types import CodeType, FrameType, FunctionType, ModuleType

from jitpad import _native, _proxy, _source
from jitpad._auto.bytecode import globals_read, reads_locals
from jitpad._auto.company import company
from jitpad._auto.forecast import copying_seconds
from jitpad._auto.iterators import Position, position_of
from jitpad._auto.sites import Names, Scope, Site, mode, saving

# The target duration of a chunk: short enough that output appears, and that a bailout or Ctrl-C loses little work.
_CHUNK_SECONDS = 0.05
_LONG_CHUNK_SECONDS = 1.0
_MIN_TRACE_WAIT = 0.03
_TAKEOVER_SECONDS = 3e-5
_GROWTH = 16
# A chunk should last this many times as long as the copying that does not depend on its size.
_COPYING_FACTOR = 15
_MAX_CHUNK = 1 << 40
# The typical time to compile a loop. A loop that is expected to take less in total is not compiled.
_COMPILE_SECONDS = 0.02
# Before 3.13, `f_locals` is a copy, which CPython writes back when the trace function returns.
HAS_LOCALS_PROXY = sys.version_info >= (3, 13)


def loops_in(node: ast.AST) -> Iterator[ast.For | ast.While]:
    """The loops that run in a function's or module's own frame, outer ones first."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.For | ast.While):
            yield child
        if not isinstance(child, ast.expr | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield from loops_in(child)


def _assigned_first(parts: list[ast.expr | ast.stmt]) -> set[str]:
    """The names that each iteration assigns before it uses them."""
    assigned: set[str] = set()
    seen: set[str] = set()
    for part in parts:
        targets = part.targets if isinstance(part, ast.Assign) else [part]
        stores = {it for target in targets for it in getattr(target, "elts", [target]) if isinstance(it, ast.Name)}
        stores = {it for it in stores if isinstance(it.ctx, ast.Store)}
        seen.update(it.id for it in ast.walk(part) if isinstance(it, ast.Name) and it not in stores)
        assigned.update(it.id for it in stores if it.id not in seen)
    return assigned


def _fixed_seconds(outcome: _native.Outcome) -> float:
    """The part of a chunk's copying that its size does not affect: copying values in, and comparing them afterwards."""
    return min(2 * outcome.entering, outcome.total - outcome.running)


class Loop(Site):
    def __init__(self, source: _source.Source, code: CodeType, node: ast.For | ast.While) -> None:
        super().__init__()
        self._source, self.node = source, node
        self.lines = range(node.lineno, (node.body[-1].end_lineno or 0) + 1)
        # The measured time of one iteration in CPython.
        self.iteration_seconds: float | None = None
        self.iterations = 0
        # The estimated seconds that the last takeover saved.
        self.last_saving = 0.0
        # The heat at which to trace for this loop's header next, and the delay before the attempt after that.
        self._trace_at, self._trace_wait = 0.0, _MIN_TRACE_WAIT
        self._balance = 0.0
        self._chunk = 1
        # Larger chunks have bailed out just because of their size.
        self._max_chunk = _MAX_CHUNK
        self._function: _native.Proxy | None = None
        self._globals: object = None
        is_shared = code.co_cellvars or code.co_freevars or code.co_exceptiontable
        self._is_private = bool(code.co_flags & CO_OPTIMIZED) and not is_shared
        self._names: Names = (), (), False
        parts: list[ast.expr | ast.stmt] = [node.target if isinstance(node, ast.For) else node.test, *node.body]
        nodes = [it for part in parts for it in ast.walk(part)]
        self._read = {it.id for it in nodes if isinstance(it, ast.Name)}
        self._stored = {it.id for it in nodes if isinstance(it, ast.Name) and not isinstance(it.ctx, ast.Load)}
        bound = (getattr(it, field, None) for it in nodes for field in ("name", "asname", "rest"))
        self._stored.update(name for name in bound if isinstance(name, str))
        self._overwritten = _assigned_first(parts)

    @property
    def is_worth_tracing(self) -> bool:
        return self.is_due and self.heat >= self._trace_at and self.is_affordable

    @property
    def is_affordable(self) -> bool:
        return self.last_saving > 0 or 2 * self.heat >= self.compile_threshold

    @property
    def is_profitable(self) -> bool:
        """Whether the last takeover saved enough time to justify tracing for another."""
        return self.is_due and self.last_saving > 10 * _TAKEOVER_SECONDS

    def expect_header(self) -> None:
        """Notes that tracing has begun. Delays the next attempt, in case a long iteration outlasts this one."""
        self._trace_at, self._trace_wait = self.heat + self._trace_wait, 2 * self._trace_wait

    def take_over(self, frame: FrameType, top: int, variables: Scope) -> None:
        """Runs as many iterations natively as possible. The frame must be stopped at a header of this loop."""
        self.last_saving = 0.0
        is_local = bool(frame.f_code.co_flags & CO_OPTIMIZED)
        if not is_local and variables is not frame.f_globals:
            return self.back_off("it runs with locals that are not its globals", 0)
        has_cells = frame.f_code.co_cellvars or frame.f_code.co_freevars
        if has_cells and not HAS_LOCALS_PROXY and company() != _native.Company.Alone:
            return self.back_off("another thread may assign to its variables", 0)
        scope = dict(variables) if is_local else variables
        try:
            self._run_chunks(frame, top, scope)
        finally:
            if is_local:
                variables.update({name: scope[name] for name in self._stored if name in scope})

    def _run_chunks(self, frame: FrameType, top: int, scope: Scope) -> None:
        count, is_last, is_narrowing = self._chunk, False, False
        # After a bailout, its cause lies within this many upcoming iterations.
        suspects = 0
        while count:
            position = position_of(frame, top) if isinstance(self.node, ast.For) else None
            if isinstance(position, str):
                return self.back_off(position, 0)
            copying = sum(copying_seconds(scope.get(name)) for name in self._read - self._overwritten)
            if not self.last_saving and self._is_too_short(position, copying):
                return self.postpone()
            if self.iteration_seconds and not self.commits + self.bailouts and not is_last:
                count = max(1, int(max(_CHUNK_SECONDS, _COPYING_FACTOR * copying) / self.iteration_seconds))
            if position and position.remaining <= 0 or not (outcome := self._run(frame, scope, position, count)):
                break
            self.last_saving += self._saving(outcome)
            if outcome.has_learnt:
                continue
            if outcome.reason and not outcome.running:
                # The values could not cross, which a smaller chunk would not change.
                return self.back_off(None, max(outcome.total, -self.last_saving), is_brief=not self.commits)
            if outcome.reason:
                # Retry with a smaller chunk, since the iterations before the failing one can still run natively.
                suspects, is_narrowing = min(count, position.remaining if position else count), True
                count = suspects // 4
                self._chunk = max(count, 1)
            elif outcome.has_left_loop:
                count, is_last = outcome.value, True
            else:
                if position:
                    position.advance(outcome.value)
                self.iterations += outcome.value
                if self._is_slower(outcome):
                    return self.back_off("natively, with the copying of its results, it is no faster", outcome.total)
                suspects -= outcome.value
                if is_narrowing and suspects <= 0:
                    # The bailout did not recur, so its cause was the chunk's size. Larger chunks would fail again.
                    if saving(outcome) < _CHUNK_SECONDS or outcome.has_array_operations:
                        return self.back_off(None, 0)
                    self._max_chunk, is_narrowing = count, False
                if is_last or outcome.value < count or (is_narrowing and saving(outcome) < 0):
                    break
                if not is_narrowing:
                    count = self._chunk = self._next_count(count, outcome)
        if self.last_saving > _MIN_TRACE_WAIT / 10:
            self._trace_at, self._trace_wait = 0.0, _MIN_TRACE_WAIT
        self._balance = min(self._balance, _CHUNK_SECONDS) + self.last_saving
        if self._balance < 0 and self.last_saving < 0 and (is_narrowing or not mode.is_eager):
            self._balance = 0.0
            self.back_off(
                None if is_narrowing else "copying its values costs more than native code saves", -self.last_saving
            )

    def _saving(self, outcome: _native.Outcome) -> float:
        """Estimates the seconds that a chunk saved.

        Iterations on whole arrays vary little, so for those the time measured in CPython is a usable estimate.
        """
        if outcome.reason or outcome.has_left_loop or not outcome.has_array_operations or not self.iteration_seconds:
            return saving(outcome)
        return max(saving(outcome), int(outcome.value) * self.iteration_seconds / 2 - outcome.total)

    def _is_too_short(self, position: Position | None, copying: float) -> bool:
        """Whether CPython might finish the loop in the time needed to copy its containers.

        An outer loop may do better.
        """
        if self.iteration_seconds is None:
            return False
        expected = position.remaining * self.iteration_seconds if position else self.heat
        return expected < 3 * (_TAKEOVER_SECONDS + copying)

    def _next_count(self, count: int, outcome: _native.Outcome) -> int:
        """The size of the next chunk."""
        fixed = _fixed_seconds(outcome)
        wanted = max(_CHUNK_SECONDS, _COPYING_FACTOR * fixed)
        # Iterations may get slower, so grow cautiously unless the fixed cost per chunk is high.
        growth = _GROWTH if fixed < _CHUNK_SECONDS / 50 else _GROWTH**3
        # The fixed cost may be an underestimate. Always grow a chunk that was mostly overhead, or the total time would
        # be quadratic.
        share = 2 if outcome.total > _LONG_CHUNK_SECONDS else 1.25
        least = 4 if outcome.total > share * outcome.running else 0
        factor = max(least, min(growth, wanted / max(outcome.total - fixed, 1e-9)))
        return max(1, min(int(count * factor), self._max_chunk))

    def _is_slower(self, outcome: _native.Outcome) -> bool:
        # Ignore the first chunk, whose copying may have included compiling the code that builds a dict.
        if self.iteration_seconds is None or outcome.total < _CHUNK_SECONDS / 4 or self.commits == 1:
            return False
        # Without array operations, native code is never slower: its iterations just got longer. Count only the overhead
        # then.
        seconds = outcome.total - _fixed_seconds(outcome) - (0 if outcome.has_array_operations else outcome.running)
        allowance = 3 if outcome.is_warming_up and outcome.has_array_operations else 1.1
        # The measured iteration may have been a short one, but CPython would surely take a few times the native time.
        least = 0 if outcome.has_array_operations else 3 * outcome.running
        return seconds > max(int(outcome.value) * self.iteration_seconds * allowance, least)

    def _run(self, frame: FrameType, scope: Scope, position: Position | None, count: int) -> _native.Outcome | None:
        def attempt() -> _native.Outcome | None:
            # Only the first chunk has a time limit. After that, `_is_slower` decides.
            is_new = self.iteration_seconds is not None and not self.commits
            limit = count * (self.iteration_seconds or 0) if is_new else None
            rest = position.remaining * (self.iteration_seconds or 0) if position else self.heat
            at_stake = math.inf if self.last_saving > 0 else rest
            call = self._call(position, count)
            return self.attempt(*call, scope, self._names, python_seconds=limit, at_stake=at_stake)

        began = perf_counter()
        if self._globals is frame.f_globals and (outcome := attempt()):
            return outcome
        if perf_counter() - began > _CHUNK_SECONDS / 10:
            # Much was copied before a value turned out not to fit, and would be again.
            self.forget_code()
        at_stake = self.heat + (position.remaining * (self.iteration_seconds or 0) if position else self.heat)
        if not (mode.is_eager or at_stake > _COMPILE_SECONDS) or not self.may_compile(at_stake):
            self.postpone()
            return None
        began = perf_counter()
        if not self._compile(frame, scope, position, count):
            return None
        if not (outcome := attempt()):
            self.back_off("one of its values cannot be copied into native code", perf_counter() - began)
        return outcome

    def _call(self, position: Position | None, count: int) -> tuple[_native.Expression, tuple[object, ...]]:
        operands = _proxy.Operands(self._function)
        items = position.spell(operands, count) if position else operands.name(count)
        arity = len(operands.values) + len(self._names[0] + self._names[1])
        variables = "".join(f", a{at}" for at in range(len(operands.values), arity))
        return self.expression(f"a0({items}{variables})", arity), tuple(operands.values)

    def _compile(self, frame: FrameType, scope: Scope, position: Position | None, count: int) -> bool:
        code, is_local = frame.f_code, scope is not frame.f_globals
        if self._globals is not frame.f_globals and not self._define(frame, self._variables(frame)):
            return False
        while (compilation := self.compile(*self._call(position, count), scope, self._names)).has_code:
            if is_local:
                if not self._stored.intersection(compilation.captures, code.co_cellvars + code.co_freevars):
                    return True
                self._globals = None
                self.back_off("it assigns to a variable that one of its functions has captured", 0)
                break
            # A global that the loop shares with a function must stay a global, and not become a parameter.
            shared = {*compilation.assigns, *self._stored.intersection(compilation.reads)}
            names = self._names[0] + self._names[1]
            if shared.isdisjoint(names):
                return True
            if not self._define(frame, [name for name in names if name not in shared]):
                break
        return False

    def _variables(self, frame: FrameType) -> list[str]:
        """The variables that become parameters when the loop is compiled as a function."""
        code = frame.f_code
        if code.co_flags & CO_OPTIMIZED:
            return sorted((self._read | self._stored) & {*code.co_varnames, *code.co_cellvars, *code.co_freevars})
        values = {name: frame.f_globals[name] for name in self._read if name in frame.f_globals}
        data = {name for name, value in values.items() if not callable(value) and type(value) is not ModuleType}
        # Exclude the globals that direct callees read. Compiling would find them too, but each discovery costs a
        # recompilation.
        callees = [it for it in values.values() if type(it) is FunctionType and it.__globals__ is frame.f_globals]
        suspects = [it.__code__ for it in callees if not self._stored.isdisjoint(it.__code__.co_names)]
        shared = self._stored.intersection(name for it in suspects for name in globals_read(it))
        return sorted((self._stored | data) - shared)

    def _define(self, frame: FrameType, names: list[str]) -> bool:
        began, self._globals = perf_counter(), None
        start = self.node.lineno, self.node.col_offset
        read = tuple(name for name in names if name not in self._overwritten)
        overwritten = tuple(name for name in names if name in self._overwritten)
        defined = self._obstacle(frame) or _native.define_loop(
            frame.f_globals, self._source.name, self._source.text, start, [*read, *overwritten]
        )
        seconds = self.charge(began)
        if isinstance(defined, _native.Reason | str):
            self.refusals = [defined]
            self.back_off(None, seconds)
            return False
        self._function, self._globals, self._names = defined, frame.f_globals, (read, overwritten, self._is_private)
        self.forget_code()
        return True

    def _obstacle(self, frame: FrameType) -> str | None:
        for node in ast.walk(self.node):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Del):
                return "it deletes a variable"
            if isinstance(node, ast.Name) and node.id.startswith("__") and "." in frame.f_code.co_qualname:
                return "it uses a class's private name"
        return "its function calls locals()" if reads_locals(frame.f_code) else None
