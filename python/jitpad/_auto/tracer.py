"""Traces the main thread briefly, to stop a hot loop at its header and to record functions' argument types.

Tracing slows CPython down, so it has a budget of trace events. A takeover that saves time adds to the budget.
"""

import _thread
import sys
import threading
from collections.abc import Callable
from time import perf_counter
from types import FrameType
from typing import Any

from jitpad import _native, _source
from jitpad._auto.bytecode import is_untraceable, reads_locals
from jitpad._auto.calls import parameters
from jitpad._auto.loops import HAS_LOCALS_PROXY, Loop
from jitpad._auto.profiles import Profile, profile_of
from jitpad._auto.sites import HOT, Scope, budget, has_headroom, mode

EVENT_SECONDS = 0.5e-6
# How many events to wait for a hot loop to reach its header.
LOOP_EVENTS = 5000
# How many events inner loops and functions wait for the outermost hot loop, whose compiled code would include them.
_OUTER_LOOP_WAIT_EVENTS = 1000
_MAX_SKETCHES = 8
# The events per second from which a program is taken to be running bytecode, which is half as fast under tracing.
_BUSY_EVENT_RATE = 20_000
# How many events to wait for an outer loop's header, after code inside it has run natively.
_PROMOTION_EVENTS = 300
# The first iteration that is traced includes the tracer's own start, so it is ignored if it is shorter than this.
_SHORT_ITERATION = 0.005


def is_observed() -> bool:
    """Whether a debugger, profiler or coverage tool is active. Such a tool must see CPython run every line."""
    if sys.gettrace() not in (None, tracer.on_call) or sys.getprofile():
        return True
    if sys.version_info >= (3, 12):
        get_tool = sys.monitoring.get_tool
        return bool(get_tool(0) or get_tool(1) or get_tool(2))
    return False


def is_main_thread() -> bool:
    return _thread.get_ident() == threading.main_thread().ident


class ReturnAlarm:
    """Calls a function when the frame that holds it is freed. Tracing until then would slow a long call down."""

    def __init__(self, ring: Callable[[], None]) -> None:
        self._ring = ring

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if not is_finalizing() and is_main_thread() and not is_observed() and not _native.is_busy() and has_headroom():
            self._ring()


class FrameTracer:
    """The trace function of one frame. While tracing is off, it only records how long the frame has been running."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.age = 0.0
        self.alarm: ReturnAlarm | None = None
        self._furthest_line = 0
        # The time and the event count when each loop was last at its header, and the loops that have been there twice.
        self._last_seen: dict[Loop, tuple[float, int]] = {}
        self._has_passed: set[Loop] = set()

    @staticmethod
    def of(frame: FrameType) -> "FrameTracer | None":
        if frame.f_trace is None:
            frame.f_trace = FrameTracer(profile_of(frame.f_code))
        return frame.f_trace if isinstance(frame.f_trace, FrameTracer) else None

    def __call__(self, frame: FrameType, event: str, arg: object) -> "FrameTracer":
        if self.profile.untraceable_lines and frame.f_lineno in self.profile.untraceable_lines:
            tracer.stop()
        if tracer.count() and event == "line" and self.profile.loops:
            for loop, top in self.profile.headers(frame.f_code).get(frame.f_lasti, ()):
                if self._is_ready(loop) and has_headroom():
                    tracer.take_over(loop, frame, top)
                    break
        if mode.is_eager and not self.profile.is_function and (frame.f_lineno or 0) > self._furthest_line:
            # The previous line may have defined a function that needs a hook.
            self._furthest_line = frame.f_lineno
            tracer.on_module_line(frame)
        return self

    def _is_ready(self, loop: Loop) -> bool:
        if mode.is_eager:
            loop.heat += HOT
            return loop.is_due and not mode.is_device
        if not loop.is_due or not loop.is_affordable:
            return False
        if loop.iteration_seconds is None and loop.encloses_native:
            # An iteration may outlast any trace, so this header may not be seen again. Guess its time instead.
            loop.iteration_seconds = loop.heat / 2
        if loop.iteration_seconds is None:
            now = perf_counter() - budget.own_seconds
            then, events = self._last_seen.setdefault(loop, (now, tracer.events))
            if not (traced := tracer.events - events) or events < tracer.began:
                self._last_seen[loop] = now, tracer.events
                tracer.wait_for(loop)
                return False
            if now - then < _SHORT_ITERATION and loop not in self._has_passed:
                self._has_passed.add(loop)
                self._last_seen[loop] = now, tracer.events
                return False
            loop.iteration_seconds = max(now - then - traced * EVENT_SECONDS, (now - then) / 10)
        return loop is tracer.preferred or not tracer.is_waiting


class Tracer:
    def __init__(self) -> None:
        # Event counts: the total so far, the total when tracing began, and the total at which it ends.
        self.events = self.began = self._end = 0
        self._sampled_events = 0
        self._awaited: set[Loop] = set()
        self.preferred: Loop | None = None
        self.is_recording = False
        # The functions called by the most recent statement that called any.
        self._recorded: dict[Profile, Any] = {}
        self._has_recorded = False
        self.on_module_line: Callable[[FrameType], None] = lambda frame: None
        self.on_function: Callable[[Any], None] = lambda function: None
        self._copied_locals: Scope | None = None
        # Bind the method once, so that `sys.gettrace()` can be compared with it by identity.
        self.on_call = self._on_call

    @property
    def is_on(self) -> bool:
        return sys.gettrace() is self.on_call

    @property
    def is_waiting(self) -> bool:
        return (
            self.preferred is not None and self.preferred.is_due and self.events < self.began + _OUTER_LOOP_WAIT_EVENTS
        )

    def start(self, events: int, preferred: Loop | None = None) -> None:
        if not self.is_on or preferred is not self.preferred:
            self.began = self.events
            self._awaited.clear()
        self.preferred, self.is_recording = preferred, False
        self.prolong(events)
        sys.settrace(self.on_call)

    def prolong(self, events: int) -> None:
        self._end = max(self._end, self.events + events)

    def wait_for(self, loop: Loop) -> None:
        """Goes on tracing for a loop's next iteration, but only once, since a recursion may start the loop for ever."""
        if loop not in self._awaited:
            self._awaited.add(loop)
            self.prolong(LOOP_EVENTS)

    def await_outer_loop(self) -> None:
        if not self.is_on:
            self.start(_PROMOTION_EVENTS)

    def record(self, events: int) -> None:
        self.start(events)
        self.is_recording, self._has_recorded = True, False

    def take_recorded(self) -> list[tuple[Profile, Any]]:
        recorded, self._recorded = self._recorded, {}
        return list(recorded.items())

    def stop(self) -> None:
        self._end, self.preferred, self.is_recording = self.events, None, False
        if self.is_on:
            sys.settrace(None)

    def spend(self, seconds: float) -> None:
        """Charges the time since the last sample, since tracing slows down even code that produces no events."""
        if self.is_on and self.events - self._sampled_events > seconds * _BUSY_EVENT_RATE:
            budget.credit -= seconds / 2
            self.events += int(seconds / EVENT_SECONDS / 8)
        self.events += int(seconds / EVENT_SECONDS / 32)
        self._sampled_events = self.events
        if self.events >= self._end and not mode.is_eager:
            self.stop()

    def count(self) -> bool:
        """Counts an event, and returns whether tracing continues."""
        if self._copied_locals is not None:
            # CPython has written this copy of the locals back by now. Clear it, or it would keep their values alive.
            self._copied_locals.clear()
            self._copied_locals = None
        self.events += 1
        if self.events >= self._end and not mode.is_eager:
            self.stop()
        return self.is_on

    def _locals(self, frame: FrameType, profile: Profile) -> Scope:
        variables = frame.f_locals
        if profile.is_function and not HAS_LOCALS_PROXY and not reads_locals(frame.f_code):
            self._copied_locals = variables
        return variables

    def take_over(self, loop: Loop, frame: FrameType, top: int) -> None:
        commits = loop.commits
        loop.take_over(frame, top, self._locals(frame, profile_of(frame.f_code)))
        if loop is self.preferred:
            self.preferred = None
        # Keep tracing, since the loop may start again inside an outer loop that cannot be compiled.
        self.prolong(
            max(
                _PROMOTION_EVENTS if loop.commits > commits else 1,
                min(int(loop.last_saving / EVENT_SECONDS / 8), 4 * LOOP_EVENTS),
            )
        )

    def _on_call(self, frame: FrameType, event: str, arg: object) -> Any:
        try:
            return self._frame_tracer_for(frame)
        except RecursionError:
            # The program is near the recursion limit, and the tracer's frames must not make it fail.
            sys.settrace(None)
            return None

    def _frame_tracer_for(self, frame: FrameType) -> FrameTracer | None:
        if not self.count() or not _source.is_users(frame.f_code.co_filename):
            if is_untraceable(frame.f_code):
                self.stop()
            return None
        profile = profile_of(frame.f_code)
        if profile.is_function and (self.is_recording or mode.is_eager):
            self._record(frame, profile)
        if mode.is_eager:
            is_wanted = not profile.is_function or bool(profile.loops)
        else:
            is_wanted = profile.calls.heat > 0 and any(loop.is_due for loop in profile.loops)
        return FrameTracer.of(frame) if is_wanted or profile.untraceable_lines else None

    def _record(self, frame: FrameType, profile: Profile) -> None:
        function = _native.frame_function(frame)
        if mode.is_eager:
            self.on_function(function)
        name = profile.code.co_qualname
        # Record only global functions, since commands cannot name any others.
        if profile.calls.obstacle or ("." in name or name.endswith("comp>")) or _native.is_busy():
            return
        if not self._has_recorded:
            self._recorded, self._has_recorded = {}, True
        self._recorded[profile] = function
        if len(profile.sketches) < _MAX_SKETCHES:
            variables = self._locals(frame, profile)
            args = [variables[name] for name in parameters(profile.code)]
            if (classes := tuple(map(_class_key, args))) not in profile.sketches:
                profile.sketches[classes] = tuple(map(_native.Sketch, args))


def _class_key(value: Any) -> int:
    is_array = type(value).__name__ == "ndarray"
    return hash((value.dtype, value.ndim)) if is_array else id(type(value))


tracer = Tracer()
