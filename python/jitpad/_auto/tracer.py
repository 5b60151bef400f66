"""Traces the main thread for a short while: to meet a hot loop at its header, and to see what types a function gets.

Tracing slows CPython down, so it has a budget of events, which a takeover that pays tops up.
"""

import sys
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
# For so many events, a hot loop is waited for.
LOOP_EVENTS = 8000
# For so many events, inner loops and functions wait for the outermost hot loop, whose code would include theirs.
_PATIENCE = 3000
_MAX_SKETCHES = 8


def is_observed() -> bool:
    """Whether a debugger, a profiler or a coverage tool is at work. It has to see CPython run every line."""
    if sys.gettrace() not in (None, tracer.on_call) or sys.getprofile():
        return True
    if sys.version_info >= (3, 12):
        get_tool = sys.monitoring.get_tool
        return bool(get_tool(0) or get_tool(1) or get_tool(2))
    return False


class Watcher:
    """A frame's trace function. While nothing is traced, it only keeps the frame's age."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.age = 0.0
        self._furthest_line = 0
        # When each loop was last at its header, in seconds and in events.
        self._last_seen: dict[Loop, tuple[float, int]] = {}

    @staticmethod
    def of(frame: FrameType) -> "Watcher | None":
        if frame.f_trace is None:
            frame.f_trace = Watcher(profile_of(frame.f_code))
        return frame.f_trace if isinstance(frame.f_trace, Watcher) else None

    def __call__(self, frame: FrameType, event: str, arg: object) -> "Watcher":
        if self.profile.untraceable_lines and frame.f_lineno in self.profile.untraceable_lines:
            tracer.stop()
        if tracer.count() and event == "line" and self.profile.loops:
            for loop, top in self.profile.headers(frame.f_code).get(frame.f_lasti, ()):
                if self._is_ready(loop) and has_headroom():
                    tracer.take_over(loop, frame, top)
                    break
        if mode.is_eager and not self.profile.is_function and (frame.f_lineno or 0) > self._furthest_line:
            # The line before may have defined a function.
            self._furthest_line = frame.f_lineno
            tracer.on_module_line(frame)
        return self

    def _is_ready(self, loop: Loop) -> bool:
        if mode.is_eager:
            loop.heat += HOT
            return loop.is_due and not mode.is_device
        if not loop.is_due:
            return False
        if loop.iteration_seconds is None:
            now = perf_counter() - budget.own_seconds
            then, events = self._last_seen.setdefault(loop, (now, tracer.events))
            if not (traced := tracer.events - events) or events < tracer.began:
                self._last_seen[loop] = now, tracer.events
                tracer.prolong(LOOP_EVENTS)
                return False
            loop.iteration_seconds = max(now - then - traced * EVENT_SECONDS, (now - then) / 10)
        return loop is tracer.preferred or not tracer.is_waiting


class Tracer:
    def __init__(self) -> None:
        # The events so far, how many there had been when tracing began, and at how many it ends.
        self.events = self.began = self._end = 0
        self.preferred: Loop | None = None
        self.is_recording = False
        # The functions that were called by the latest statement that called any.
        self._recorded: dict[Profile, Any] = {}
        self._has_recorded = False
        self.on_module_line: Callable[[FrameType], None] = lambda frame: None
        self.on_function: Callable[[Any], None] = lambda function: None
        self._copied_locals: Scope | None = None
        # One object, so that it can be recognised.
        self.on_call = self._on_call

    @property
    def is_on(self) -> bool:
        return sys.gettrace() is self.on_call

    @property
    def is_waiting(self) -> bool:
        return self.preferred is not None and self.preferred.is_due and self.events < self.began + _PATIENCE

    def start(self, events: int, preferred: Loop | None = None) -> None:
        if not self.is_on or preferred is not self.preferred:
            self.began = self.events
        self.preferred, self.is_recording = preferred, False
        self.prolong(events)
        sys.settrace(self.on_call)

    def prolong(self, events: int) -> None:
        self._end = max(self._end, self.events + events)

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
        """Traced code is slower even where it gives no events."""
        self.events += int(seconds / EVENT_SECONDS / 32)
        if self.events >= self._end and not mode.is_eager:
            self.stop()

    def count(self) -> bool:
        """Notes an event, and says whether tracing goes on."""
        if self._copied_locals is not None:
            # The copy has been written back by now, and would keep its values alive.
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
        loop.take_over(frame, top, self._locals(frame, profile_of(frame.f_code)))
        if loop is self.preferred:
            self.preferred = None
        # The loop may well start again, inside one that cannot be compiled.
        self.prolong(max(1, min(int(loop.last_saving / EVENT_SECONDS / 8), 4 * LOOP_EVENTS)))

    def _on_call(self, frame: FrameType, event: str, arg: object) -> Any:
        try:
            return self._watcher_for(frame)
        except RecursionError:
            # The program is near its own limit, and must not fail for the tracer's frames.
            sys.settrace(None)
            return None

    def _watcher_for(self, frame: FrameType) -> Watcher | None:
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
        return Watcher.of(frame) if is_wanted or profile.untraceable_lines else None

    def _record(self, frame: FrameType, profile: Profile) -> None:
        function = _native.frame_function(frame)
        if mode.is_eager:
            self.on_function(function)
        name = profile.code.co_qualname
        # Commands can only name a global function.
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
