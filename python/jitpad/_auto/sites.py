"""Sites (functions and loops that may run natively), and the cost accounting that decides whether they do."""

from collections.abc import Callable, MutableMapping
from dataclasses import dataclass
from time import perf_counter

from jitpad import _native
from jitpad._auto import identity
from jitpad._auto.company import company
from jitpad._output import held

Reason = _native.Reason | str
Scope = MutableMapping[str, object]
# A loop's variables: those whose values it may read, those that it assigns first, whose values need not cross, and
# whether nothing can see any of them once an exception has left the loop.
Names = tuple[tuple[str, ...], tuple[str, ...], bool]

# Code is hot once its heat, the seconds that CPython has spent in it, reaches this.
HOT = 0.008
# Beyond what they save, compilation and failed attempts may cost these seconds plus this share of the program's time.
_ALLOWANCE = 0.04
_SHARE = 0.04
_BRIEF_SHARE = 0.2
# A site is compiled even when the budget is spent, once it has taken this many times the debt in CPython.
_DEBT_FACTOR = 3
# How long the functions inside a site wait for it to run natively.
_PATIENCE = 0.05
# A transaction that saves this many seconds is worth a look at the code around it.
_NOTABLE_SAVING = 0.05
# Conservative estimates of the seconds saved per second of native code. NumPy is already fast on whole arrays.
_SAVED = 8.0
_SAVED_ON_ARRAYS = 0.5
# The seconds of Python overhead per attempt.
_OVERHEAD = 1e-5


@dataclass
class Mode:
    # Everything counts as hot.
    is_eager: bool = False
    # A command is timing native code.
    is_timed: bool = False
    # The target is not `cpu`, so a function is compiled or refused, and never left to CPython.
    is_device: bool = False
    # For tests: makes each transaction bail out at this interrupt poll, to check that a bailout leaves no trace.
    bail_at: int | None = None


class Budget:
    """Limits the time wasted on compiling, so that a program is never noticeably slower than in CPython."""

    def __init__(self) -> None:
        self.credit = _ALLOWANCE
        # The seconds spent compiling and in transactions. They do not count as heat.
        self.own_seconds = 0.0
        # Called after a site's first commit, ever more rarely after later ones, and after any that saves much time.
        self.on_progress: Callable[[], None] = lambda: None

    def earn(self, python_seconds: float) -> None:
        self.credit += _SHARE * python_seconds


mode = Mode()
budget = Budget()


def has_headroom(frames: int = 20) -> bool:
    """Whether jitpad's own frames fit under the recursion limit.

    A `RecursionError` after a transaction has committed could not be undone.
    """
    try:
        return frames == 0 or has_headroom(frames - 1)
    except RecursionError:
        return False


def saving(outcome: _native.Outcome) -> float:
    """Estimates the seconds that a transaction saved. Negative if it was rolled back or cost more than it gained."""
    if outcome.reason or outcome.has_left_loop:
        return -outcome.total - _OVERHEAD
    crossing = outcome.total - outcome.running + _OVERHEAD
    return outcome.running * (_SAVED_ON_ARRAYS if outcome.has_array_operations else _SAVED) - crossing


class Site:
    def __init__(self) -> None:
        # The seconds that CPython has spent here, and the heat at which native code is tried next.
        self.heat = 0.0
        self._threshold = HOT
        self._backoffs = 0
        self._compile_seconds = 0.0
        # What the last transaction lost, and how long a run has to be for a back-off not to apply to it.
        self._crossing_seconds = self._renewal_seconds = 0.0
        # Whether the last bailout will not happen again after compiling.
        self._has_learnt = False
        # Whether code that it runs has been compiled and has committed. Compiling the site then costs little more.
        self.encloses_native = False
        self.commits = 0
        self.bailouts = 0
        # The compiler's reasons for refusing the code, and why the site last fell back to CPython.
        self.refusals: list[Reason] = []
        self.fallback_reason: Reason | None = None
        self._expressions: dict[str, _native.Expression] = {}

    @property
    def is_due(self) -> bool:
        return self.heat >= self._threshold

    @property
    def is_untried(self) -> bool:
        return not self._backoffs + self.commits + self.bailouts

    @property
    def is_promising(self) -> bool:
        """Whether the site may yet run natively, and so spare the code that it calls from being compiled on its own."""
        return not self._backoffs and self.heat < _PATIENCE

    def back_off(self, reason: Reason | None, wasted: float, *, is_brief: bool = False) -> None:
        """Leaves the site to CPython for an exponentially growing time, long enough to make `wasted` a small share.

        `is_brief` is for an attempt that was cut short, and has therefore not shown that the site cannot gain.
        """
        self._backoffs += 1
        self._threshold = self.heat + max(
            HOT * 4.0 ** min(self._backoffs, 20), wasted / (_BRIEF_SHARE if is_brief else _SHARE)
        )
        self._renewal_seconds = max(2 * self._renewal_seconds, 2 * self._crossing_seconds)
        self.fallback_reason = reason or self.fallback_reason

    def renew(self, seconds: float) -> bool:
        """Ends a back-off for a run that is expected to take this long in CPython. Returns whether the site is due."""
        if 0 < self._renewal_seconds < seconds:
            self._threshold = min(self._threshold, self.heat)
        return self.is_due

    def postpone(self) -> None:
        self._threshold = max(self._threshold, self.heat + HOT)

    def expression(self, text: str, arity: int) -> _native.Expression:
        """An expression cached per site, so that each has few compiled variants to dispatch between."""
        return self._expressions.get(text) or self._expressions.setdefault(text, _native.Expression(text, arity))

    def forget_code(self) -> None:
        self._expressions.clear()

    @property
    def compile_threshold(self) -> float:
        """The seconds that have to be at stake for compiling to be worth it."""
        if mode.is_eager or budget.credit > 0 or self._has_learnt:
            return 0
        if (self.encloses_native or self.commits) and not self._backoffs:
            return -budget.credit / 2
        # If its code has been of no use so far, another version is a poor bet.
        wasted = self._compile_seconds if self.bailouts and not self.commits else 0
        return max(-_DEBT_FACTOR * budget.credit, wasted / _SHARE)

    def may_compile(self, seconds_at_stake: float) -> bool:
        if seconds_at_stake >= self.compile_threshold and (obstacle := identity.watch.obstacle(refresh=True)):
            self.back_off(obstacle, self.heat)
            return False
        if seconds_at_stake >= (enough := self.compile_threshold):
            return not _native.is_busy()
        self._threshold = min(self.heat - budget.credit, enough)
        self.fallback_reason = "compiling it would cost more than the program has gained so far"
        return False

    def compile(
        self,
        expression: _native.Expression,
        args: tuple[object, ...],
        scope: Scope | None = None,
        names: Names | None = None,
    ) -> _native.Compilation:
        began = perf_counter()
        compilation = expression.compile(args, scope, names)
        self.refusals = list(compilation.reasons)
        seconds = self._compile_seconds = self.charge(began)
        if not compilation.has_code:
            self.back_off(None, seconds)
        return compilation

    def charge(self, began: float) -> float:
        seconds = perf_counter() - began
        budget.credit -= seconds
        budget.own_seconds += seconds
        return seconds

    def attempt(
        self,
        expression: _native.Expression,
        args: tuple[object, ...],
        scope: Scope | None = None,
        names: Names | None = None,
        *,
        python_seconds: float | None,
        at_stake: float,
    ) -> _native.Outcome | None:
        """Runs a transaction, or returns `None` if no code is compiled for these values.

        `python_seconds`, an upper estimate of CPython's time for the same work, sets the transaction's time limit.
        `at_stake` is what CPython is expected to need for the whole call, or for the rest of the loop.
        """
        if identity.watch.obstacle():
            return None
        # The limit is generous because Cranelift's code may be slower than NumPy until LLVM's replaces it.
        limit = None if python_seconds is None or mode.is_eager else 2 * python_seconds + _ALLOWANCE
        # The size of a graph of instances shows only while it is copied. Copying it back takes as long again.
        copying = None if mode.is_eager else at_stake / 4 + self.heat * _SHARE + HOT / 4
        began, outcome = perf_counter(), None
        try:
            outcome = expression.attempt(args, company(), mode.bail_at, limit, copying, scope, names)
        finally:
            held.end(is_replayed=outcome is not None and (outcome.reason is not None or outcome.has_left_loop))
        if outcome is None:
            self.charge(began)
            return None
        budget.credit += saving(outcome)
        budget.own_seconds += outcome.total
        self._has_learnt = outcome.has_learnt
        self._crossing_seconds = outcome.total - (0 if outcome.reason else outcome.running)
        if outcome.reason:
            self.bailouts += 1
            self.fallback_reason = outcome.reason
        elif not outcome.has_left_loop:
            self.commits += 1
            if outcome.exit:
                raise outcome.exit
            if not outcome.has_array_operations and (
                self.commits.bit_count() == 1 or saving(outcome) > _NOTABLE_SAVING
            ):
                budget.on_progress()
        return outcome
