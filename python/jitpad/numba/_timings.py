"""What compiling a decorated function has cost, in the form of Numba's `get_metadata`."""

import inspect
from collections.abc import Iterator, Sequence
from time import perf_counter
from types import FunctionType
from typing import Any, NamedTuple, overload

from jitpad import _native
from jitpad.numba import _config, _events, types

Arguments = tuple[types.Type, ...]


class PassTimingRecord(NamedTuple):
    """Numba's record also has the user and system times, which jitpad does not measure."""

    wall_time: float
    wall_percent: float
    pass_name: str


class ProcessedPassTimings:
    """The passes within one of LLVM's phases."""

    def __init__(self, seconds: float, passes: list[tuple[str, float]]) -> None:
        self._seconds, self._passes = seconds, passes

    def get_total_time(self) -> float:
        return self._seconds

    def list_records(self) -> list[PassTimingRecord]:
        """A record for each pass, longest first, and then one for the total."""
        passes = [*sorted(self._passes, key=lambda it: -it[1]), ("Total", self._seconds)]
        return [PassTimingRecord(seconds, _percent(seconds, self._seconds), name) for name, seconds in passes]

    def list_top(self, n: int) -> list[PassTimingRecord]:
        return self.list_records()[:-1][:n]

    def summary(self, topn: int = 5, indent: int = 0) -> str:
        top = [f"  {it.wall_time:.4f}s ({it.wall_percent:5.1f}%) {it.pass_name}" for it in self.list_top(topn)]
        return "\n".join(" " * indent + line for line in [f"Total {self._seconds:.4f}s", "Top timings:", *top])


class NamedTimings(NamedTuple):
    name: str
    timings: ProcessedPassTimings


class PassTimingsCollection(Sequence[NamedTimings]):
    """LLVM's phases on one function, in the order in which they ran."""

    def __init__(self, name: str, phases: Sequence[NamedTimings] = ()) -> None:
        self._name, self._phases = name, phases

    @overload
    def __getitem__(self, index: int) -> NamedTimings: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[NamedTimings]: ...
    def __getitem__(self, index: int | slice) -> Any:
        return self._phases[index]

    def __len__(self) -> int:
        return len(self._phases)

    @property
    def is_empty(self) -> bool:
        return not self._phases

    def get_total_time(self) -> float | None:
        return sum(it.timings.get_total_time() for it in self) if self else None

    def list_longest_first(self) -> list[NamedTimings]:
        return sorted(self, key=lambda it: -it.timings.get_total_time())

    def summary(self, topn: int = 5) -> str:
        total = self.get_total_time()
        return "No pass timings were recorded" if total is None else "\n".join(self._lines(total, topn))

    def _lines(self, total: float, topn: int) -> Iterator[str]:
        yield f"Printing pass timings for {self._name}\nTotal time: {total:.4f}"
        for number, (name, timings) in enumerate(self):
            yield f"== #{number} {name}\n Percent: {_percent(timings.get_total_time(), total):.1f}%"
            yield timings.summary(topn, indent=1)

    def __str__(self) -> str:
        return self.summary()


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


class PassTimes(NamedTuple):
    init: float
    run: float
    finalize: float


class Compilation:
    """The record of compiling a function for one set of types."""

    def __init__(self) -> None:
        # This stays None if the function was compiled as part of a caller.
        self._seconds: float | None = None
        self._times_llvm = bool(_config.module.LLVM_PASS_TIMINGS)
        self._llvm: PassTimingsCollection | None = None
        self._llvm_seconds = 0.0

    def start(self, dispatcher: object, args: Arguments, return_type: types.Type | None) -> None:
        self.data: dict[str, Any] = {"dispatcher": dispatcher, "args": args, "return_type": return_type}
        _events.start_event(_events.COMPILER_LOCK)
        _events.start_event(_events.COMPILE, self.data)
        self._began = perf_counter()

    def end(self, error: BaseException | None) -> None:
        self._seconds = perf_counter() - self._began
        details = error and (type(error), error, error.__traceback__)
        data = vars(self).pop("data")
        _events.end_event(_events.COMPILE, data, details)
        _events.end_event(_events.COMPILER_LOCK, None, details)

    def metadata(self, dispatcher: Any, position: int) -> dict[str, Any]:
        passes = _native.pass_times(dispatcher, position)
        if self._llvm is None and (self._times_llvm or _config.module.LLVM_PASS_TIMINGS):
            self._time_llvm(dispatcher, position)
        in_llvm = sum(sum(times) for name, times in passes if name.startswith("llvm"))
        in_all = sum(sum(times) for _, times in passes)
        if self._seconds is not None:
            # Unless LLVM is the chosen backend, it runs later, once the function is hot.
            is_tiered = any(name.startswith("clif") for name, _ in passes)
            in_all = self._seconds + (in_llvm if is_tiered else 0)
        own = {f"{number}_{name}": PassTimes(*times[:3]) for number, (name, times) in enumerate(passes)}
        return {
            "timers": {"compiler_lock": in_all + self._llvm_seconds, "llvm_lock": in_llvm + self._llvm_seconds},
            "pipeline_times": {"nopython": own},
            "llvm_pass_timings": self._llvm or PassTimingsCollection(dispatcher.__qualname__),
        }

    def _time_llvm(self, dispatcher: Any, position: int) -> None:
        began = perf_counter()
        phases = _native.llvm_times(dispatcher, position)
        self._llvm_seconds = perf_counter() - began
        # Translation and code generation are not opened up, so each counts as one pass.
        named = [NamedTimings(phase[0], ProcessedPassTimings(phase[1], passes or [phase])) for phase, passes in phases]
        self._llvm = PassTimingsCollection(dispatcher.__qualname__, named)


def argument_types(function: FunctionType, args: tuple[object, ...], kwargs: dict[str, object]) -> Arguments | None:
    """The type of each parameter in a call, or `None` if the call does not fit the function."""
    code = function.__code__
    if kwargs or len(args) != code.co_argcount or code.co_kwonlyargcount or code.co_flags & inspect.CO_VARARGS:
        try:
            bound = inspect.signature(function, follow_wrapped=False).bind(*args, **kwargs)
        except TypeError:
            return None
        bound.apply_defaults()
        args = tuple(bound.arguments.values())
    return tuple(map(_native.type_of, args))
