"""A place where native code may stand in for CPython, and the accounts that decide whether it does."""

from collections.abc import MutableMapping
from dataclasses import dataclass
from time import perf_counter

from jitpad import _native
from jitpad._auto.company import company
from jitpad._output import held

Reason = _native.Reason | str
Scope = MutableMapping[str, object]

# The seconds in CPython after which code is hot.
HOT = 0.008
# Compiling and failed attempts may cost these seconds, and this share of the program's time, beyond what they save.
_ALLOWANCE = 0.04
_SHARE = 0.04
# A site that takes so long in CPython can bear the cost of its own compilation.
_SELF_FINANCING = 0.3
# Cautious guesses of the time saved for each second in native code. NumPy is already fast at whole arrays.
_SAVED = 8.0
_SAVED_ON_ARRAYS = 0.5
# What the Python side of an attempt costs.
_OVERHEAD = 1e-5


@dataclass
class Mode:
    # Everything counts as hot.
    is_eager: bool = False
    # The target is not `cpu`, so a function is compiled or refused, and never left to CPython.
    is_device: bool = False
    # Makes each transaction bail out at this poll, to show that doing so leaves no trace.
    bail_at: int | None = None


class Budget:
    """Keeps a whole program from becoming noticeably slower than in CPython."""

    def __init__(self) -> None:
        self.credit = _ALLOWANCE
        # The seconds spent compiling and in transactions, which make nothing hot.
        self.own_seconds = 0.0

    def earn(self, python_seconds: float) -> None:
        self.credit += _SHARE * python_seconds


mode = Mode()
budget = Budget()


def has_headroom(frames: int = 20) -> bool:
    """Whether there is room for a site's own frames. A `RecursionError` after a commit could not be undone."""
    try:
        return frames == 0 or has_headroom(frames - 1)
    except RecursionError:
        return False


def saving(outcome: _native.Outcome) -> float:
    """The seconds that a transaction is thought to have saved. It is negative if it was rolled back or not worth it."""
    if outcome.reason or outcome.has_left_loop:
        return -outcome.total - _OVERHEAD
    crossing = outcome.total - outcome.running + _OVERHEAD
    return outcome.running * (_SAVED_ON_ARRAYS if outcome.has_array_operations else _SAVED) - crossing


class Site:
    def __init__(self) -> None:
        # The seconds that CPython has spent here, and how many it takes before native code is tried.
        self.heat = 0.0
        self._threshold = HOT
        self._rests = 0
        self.commits = 0
        self.bailouts = 0
        # What the compiler has refused, and why the site was last left to CPython.
        self.refusals: list[Reason] = []
        self.setback: Reason | None = None
        self._expressions: dict[str, _native.Expression] = {}

    @property
    def is_due(self) -> bool:
        return self.heat >= self._threshold

    @property
    def is_untried(self) -> bool:
        return not self._rests + self.commits + self.bailouts

    def rest(self, reason: Reason | None, wasted: float) -> None:
        """Leaves the site to CPython, for longer each time, and for so long that the waste is a small share."""
        self._rests += 1
        self._threshold = self.heat + max(HOT * 4.0 ** min(self._rests, 20), wasted / _SHARE)
        self.setback = reason or self.setback

    def postpone(self) -> None:
        self._threshold = max(self._threshold, self.heat + HOT)

    def expression(self, text: str, arity: int) -> _native.Expression:
        """The site's own, so that it has few variants to choose from."""
        return self._expressions.get(text) or self._expressions.setdefault(text, _native.Expression(text, arity))

    def forget_code(self) -> None:
        self._expressions.clear()

    def may_compile(self, seconds_at_stake: float) -> bool:
        if mode.is_eager or budget.credit > 0 or seconds_at_stake > _SELF_FINANCING:
            return not _native.is_busy()
        self._threshold = min(self.heat - budget.credit, _SELF_FINANCING)
        self.setback = "compiling it would cost more than the program has gained so far"
        return False

    def compile(
        self,
        expression: _native.Expression,
        args: tuple[object, ...],
        scope: Scope | None = None,
        names: tuple[str, ...] | None = None,
    ) -> _native.Compilation:
        began = perf_counter()
        compilation = expression.compile(args, scope, names)
        self.refusals = list(compilation.reasons)
        seconds = self.charge(began)
        if not compilation.has_code:
            self.rest(None, seconds)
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
        names: tuple[str, ...] | None = None,
        *,
        python_seconds: float | None,
    ) -> _native.Outcome | None:
        """Runs a transaction, unless there is no code for these values. CPython is expected to take so long at most."""
        # Cranelift's code may start out slower than NumPy.
        limit = None if python_seconds is None or mode.is_eager else 2 * python_seconds + _ALLOWANCE
        began, outcome = perf_counter(), None
        try:
            outcome = expression.attempt(args, company(), mode.bail_at, limit, scope, names)
        finally:
            held.end(is_replayed=outcome is not None and (outcome.reason is not None or outcome.has_left_loop))
        if outcome is None:
            self.charge(began)
            return None
        budget.credit += saving(outcome)
        budget.own_seconds += outcome.total
        if outcome.reason:
            self.bailouts += 1
            self.setback = outcome.reason
        elif not outcome.has_left_loop:
            self.commits += 1
        return outcome
