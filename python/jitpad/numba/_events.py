"""`numba.core.event`, by which a program hears of compilations."""

import abc
import enum
import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from time import perf_counter, time
from typing import Any, TypeVar

from jitpad._errors import UnsupportedError
from jitpad.numba import _handover

__all__ = """Event EventStatus Listener RecordingListener TimingListener broadcast end_event install_listener
    install_recorder install_timer register start_event trigger_event unregister""".split()

COMPILE, COMPILER_LOCK = "numba:compile", "numba:compiler_lock"
# Python cannot run between jitpad's passes, or on the thread that runs LLVM.
_NUMBAS_ONLY = ("numba:llvm_lock", "numba:run_pass")

_Listener = TypeVar("_Listener", bound="Listener")
_listeners: dict[str, list["Listener"]] = {}


class EventStatus(enum.Enum):
    START = 1
    END = 2


class Event:
    """The start or the end of something. `exc_details` is like `sys.exc_info()`."""

    def __init__(self, kind: str, status: EventStatus, data: Any = None, exc_details: Any = None) -> None:
        self.kind, self.status, self.data = _checked(kind), status, data
        self.is_start, self.is_end = status is EventStatus.START, status is EventStatus.END
        self.is_failed = exc_details is not None and exc_details[0] is not None

    def __repr__(self) -> str:
        data = "None" if self.data is None else type(self.data).__qualname__
        return f"Event({self.kind}, {self.status}, data: {data})"


class Listener(abc.ABC):
    @abc.abstractmethod
    def on_start(self, event: Event) -> None: ...

    @abc.abstractmethod
    def on_end(self, event: Event) -> None: ...

    def notify(self, event: Event) -> None:
        (self.on_start if event.is_start else self.on_end)(event)


class RecordingListener(Listener):
    """Keeps each event in `buffer`, after the `time.time()` at which it came."""

    def __init__(self) -> None:
        self.buffer: list[tuple[float, Event]] = []

    def on_start(self, event: Event) -> None:
        self.buffer.append((time(), event))

    def on_end(self, event: Event) -> None:
        self.buffer.append((time(), event))


class TimingListener(Listener):
    """Measures the latest outermost event. Once `done`, `duration` has its seconds."""

    duration: float

    def __init__(self) -> None:
        self._starts: list[float] = []
        self.done = False

    def on_start(self, event: Event) -> None:
        self._starts.append(perf_counter())

    def on_end(self, event: Event) -> None:
        # The listener may have been registered after the event started.
        if len(self._starts) == 1:
            self.duration, self.done = perf_counter() - self._starts[0], True
        del self._starts[-1:]


def _checked(kind: str) -> str:
    if kind.startswith("numba:") and kind not in (COMPILE, COMPILER_LOCK, *_NUMBAS_ONLY):
        raise ValueError(f"{kind} is not a valid event kind: the prefix 'numba:' is reserved")
    return kind


def register(kind: str, listener: Listener) -> None:
    if not isinstance(listener, Listener):
        raise TypeError(f"a listener is an instance of Listener, not {type(listener).__name__}")
    _relay(_checked(kind))
    _listeners.setdefault(kind, []).append(listener)


def unregister(kind: str, listener: Listener) -> None:
    _listeners.get(_checked(kind), []).remove(listener)


@functools.cache
def _relay(kind: str) -> None:
    """Passes on the real Numba's events, since it compiles libraries' functions and those that are handed over."""
    real = _handover.real_module("numba.core.event")
    if real is None:
        if kind in _NUMBAS_ONLY:
            raise UnsupportedError(f"jitpad has no {kind} events; get_metadata() has the times of its passes")
        return
    if kind in _NUMBAS_ONLY:
        print(f"jitpad: only the functions that Numba compiles have {kind} events", file=sys.stderr)

    def on_start(_: object, event: Any) -> None:
        start_event(kind, event.data)

    def on_end(_: object, event: Any) -> None:
        # Numba broadcasts this while it handles any exception.
        end_event(kind, event.data, sys.exc_info())

    real.register(kind, type("Relay", (real.Listener,), {"on_start": on_start, "on_end": on_end})())


def broadcast(event: Event) -> None:
    for listener in list(_listeners.get(event.kind, ())):
        listener.notify(event)


def start_event(kind: str, data: Any = None) -> None:
    broadcast(Event(kind, EventStatus.START, data))


def end_event(kind: str, data: Any = None, exc_details: Any = None) -> None:
    broadcast(Event(kind, EventStatus.END, data, exc_details))


@contextmanager
def trigger_event(kind: str, data: Any = None) -> Iterator[None]:
    start_event(kind, data)
    try:
        yield
    except BaseException:
        end_event(kind, data, sys.exc_info())
        raise
    end_event(kind, data)


@contextmanager
def install_listener(kind: str, listener: _Listener) -> Iterator[_Listener]:
    register(kind, listener)
    try:
        yield listener
    finally:
        unregister(kind, listener)


def install_recorder(kind: str) -> AbstractContextManager[RecordingListener]:
    return install_listener(kind, RecordingListener())


@contextmanager
def install_timer(kind: str, callback: Callable[[float], object]) -> Iterator[TimingListener]:
    """Gives `callback` the duration when the block ends, if an event has ended within it."""
    with install_listener(kind, TimingListener()) as timer:
        yield timer
    if timer.done:
        callback(timer.duration)
