"""Finds the hot code, and offers it to the compiler."""

import functools
import os
import sys
import weakref
from time import perf_counter
from types import CodeType, FrameType, FunctionType, ModuleType

from jitpad import _native, _source
from jitpad._auto import company, forecast, identity
from jitpad._auto.calls import Hook
from jitpad._auto.loops import Loop
from jitpad._auto.profiles import Profile, profile_of, profiles
from jitpad._auto.sampler import MIN_INTERVAL, OUTPUT_SECONDS, Sampler, detect_frame_layout
from jitpad._auto.sites import HOT, Site, budget, mode
from jitpad._auto.tracer import (
    EVENT_SECONDS,
    LOOP_EVENTS,
    FrameTracer,
    ReturnAlarm,
    is_main_thread,
    is_observed,
    tracer,
)
from jitpad._errors import UnsupportedError
from jitpad._output import held

_FOLDER = os.path.dirname(__file__)
# How many trace events to record at the start of a statement, to see which functions it calls.
_RECORDING_EVENTS = 400
_MAX_FRAMES = 32
# The credit from which functions with nested loops are compiled at their first call.
_AMPLE_CREDIT = 0.15


def _running_loops(frame: FrameType) -> list[Loop]:
    return [loop for loop in profile_of(frame.f_code).loops if frame.f_lineno in loop.lines]


def _covered(frames: list[FrameType], functions: list[FunctionType]) -> set[Profile]:
    """The functions in a sample whose calls are short, and are made by a site that is about to run natively.

    On their own they would gain little, since each call has to cross the border.
    """
    uncovered, is_covered = set(), False
    for frame in frames:
        profile = profile_of(frame.f_code)
        is_long = not profile.is_function or (isinstance(frame.f_trace, FrameTracer) and frame.f_trace.age > HOT / 8)
        if is_long or not is_covered:
            uncovered.add(profile)
            sites: list[Site] = [*_running_loops(frame)] if is_long else [profile.calls] * (not profile.calls.obstacle)
            is_covered = not profile.is_lambda and any(site.is_promising for site in sites)
    returned = {
        profile_of(it.__code__)
        for it in functions
        if type(it) is FunctionType and is_covered and profiles.get(it.__code__)
    }
    return {*(profile_of(it.f_code) for it in frames), *returned} - uncovered


class Monitor:
    def __init__(self) -> None:
        # True to watch all of the user's code, false to watch only `@jitpad.auto` functions.
        self._watches_all = False
        self._adopted: _source.CodeTable[bool] = _source.CodeTable()
        self._sampler = Sampler(self._sample)
        self._last = self._flushed = perf_counter()
        self._own_seconds = 0.0
        tracer.on_module_line, tracer.on_function = self._hook_globals, self._hook
        budget.on_progress = self._promote

    def start(self) -> None:
        self._watches_all = True
        self._sampler.start()

    def stop(self) -> None:
        self._watches_all = mode.is_eager = mode.is_device = False
        tracer.stop()
        for profile in list(profiles.entries.values()):
            if profile.hook:
                profile.hook.remove()

    def adopt(self, function: FunctionType) -> None:
        _source.pin(function.__code__)
        for code in _source.nested_codes(function.__code__):
            self._adopted.set(code, True)
        self._sampler.start()
        if mode.is_eager:
            self._hook(function)

    def follow_settings(self, frame: FrameType | None = None) -> None:
        """Rereads the settings after the target or the pass display may have changed.

        `frame` is the code that did it.
        """
        was_eager = mode.is_eager
        mode.is_device, is_watched, is_eager, mode.is_timed = _native.settings()
        mode.is_eager = mode.is_device or is_watched or is_eager or mode.is_timed
        if was_eager and not mode.is_eager:
            tracer.stop()
        if frame and mode.is_eager:
            self._hook_globals(frame)
            for value in frame.f_locals.values() if frame.f_code.co_varnames else ():
                if type(value) is FunctionType and self._is_watched(value.__code__):
                    self._hook(value)

    def begin_statement(self, code: CodeType, scope: dict[str, object]) -> None:
        self._sampler.start()
        self._last = perf_counter()
        self._own_seconds = budget.own_seconds
        identity.watch.begin_statement(code.co_filename, scope)
        if not self._watches_all or not is_main_thread() or is_observed():
            return
        named = [function for it in _source.nested_codes(code) for function in self._functions_named(it, scope)]
        has_count = forecast.mentions_large_count(code) or forecast.has_large_count(map(scope.get, code.co_names))
        for function in named:
            own = function.__code__
            if (has_count or forecast.has_large_count(own.co_consts)) and self._may_forecast(own):
                self._hook(function)
        if mode.is_timed and named and all(profile_of(it.__code__).calls.commits for it in named):
            # They are known to run natively, and tracing the hook would add to each call's time.
            for function in named:
                self._hook(function)
        elif mode.is_eager or named:
            tracer.record(_RECORDING_EVENTS)

    def with_forecasts(self, program: CodeType) -> CodeType:
        """Returns the program with hooks already in the functions that are predicted to be hot.

        A script defines and calls its functions in one code object, so there is no later chance to hook a first call.
        """

        def hooked(constant: object) -> object:
            if not isinstance(constant, CodeType) or not self._may_forecast(constant):
                return constant
            # Skip decorated functions, since a decorator may read the bytecode, as Numba's do.
            is_decorated = getattr(getattr(_source.find(constant), "node", None), "decorator_list", None)
            return constant if is_decorated else self._hook_of(profile_of(constant)).hooked_code or constant

        source = forecast.mentions_large_count(program) and not is_observed() and _source.find(program)
        if not source:
            return program
        program = program.replace(co_consts=tuple(map(hooked, program.co_consts)))
        _source.declare(program, source)
        return program

    def _may_forecast(self, code: CodeType) -> bool:
        profile = profile_of(code)
        is_new = profile.is_function and profile.calls.is_untried and not code.co_name.startswith("<")
        return is_new and budget.credit > 0 and forecast.has_loops(code) and not profile.calls.obstacle

    def end_statement(self) -> None:
        tracer.stop()
        held.abandon_replay()

    def _is_watched(self, code: CodeType) -> bool:
        return (self._watches_all and _source.is_users(code.co_filename)) or bool(self._adopted.get(code))

    def _functions_named(self, code: CodeType, scope: dict[str, object]) -> list[FunctionType]:
        values = [scope.get(name) for name in code.co_names]
        modules = [vars(it) for it in values if type(it) is ModuleType]
        values += [
            it.get(name) for it in modules if _source.is_users(it.get("__file__") or "<>") for name in code.co_names
        ]
        if mode.is_device:
            classes = {base for it in values for base in (it if issubclass(type(it), type) else type(it)).__mro__}  # type: ignore[attr-defined]
            members = [vars(it).get(name) for it in classes for name in code.co_names]
            values += [it.__func__ if type(it) in (staticmethod, classmethod) else it for it in members]
        return [it for it in values if type(it) is FunctionType and self._is_watched(it.__code__)]

    def _hook_globals(self, frame: FrameType) -> None:
        for function in self._functions_named(frame.f_code, frame.f_globals):
            profile_of(function.__code__).is_named = True
            self._hook(function)

    def _hook(self, function: FunctionType) -> None:
        profile = profile_of(function.__code__)
        # A lambda does too little to gain from a native call.
        if not profile.is_lambda or (mode.is_device and profile.is_named):
            self._hook_of(profile).install(function)

    def _hook_of(self, profile: Profile) -> Hook:
        if not profile.hook:
            began = perf_counter()
            detect_frame_layout()
            profile.hook = Hook(profile.calls, functools.partial(self._enter, profile))
            if hooked_code := profile.hook.hooked_code:
                profiles.set(hooked_code, profile)
                self._adopted.set(hooked_code, bool(self._adopted.get(profile.code)))
            profile.calls.charge(began)
        return profile.hook

    def _enter(self, profile: Profile, frame: FrameType, args: tuple[object, ...]) -> tuple[object, ...]:
        calls = profile.calls
        if _native.is_busy() or is_observed():
            return ()
        if mode.is_device and (profile.is_named or "." not in profile.code.co_qualname):
            if calls.obstacle:
                raise UnsupportedError(f"{profile.code.co_name} cannot run on this target: {calls.obstacle}")
            calls.commits += 1
            return (calls.call(_native.frame_function(frame), *args),)
        if mode.is_eager or (calls.is_untried and forecast.has_large_count((*args, *profile.code.co_consts))):
            calls.heat += HOT
        is_due = calls.is_due and not calls.obstacle and not mode.is_device and not profile.is_lambda
        calls.is_profitable = calls.is_profitable or any(loop.commits > 1 and loop.is_due for loop in profile.loops)
        if is_due and (result := calls.run(frame, args, may_compile=not tracer.is_waiting)):
            return result
        if saved := max((loop.last_saving for loop in profile.loops if loop.is_profitable), default=0):
            # The call stays in CPython, but one of its loops was worth taking over, so trace for that loop again.
            for loop in profile.loops:
                # Decay the saving, so that the hook is soon removed unless the loop is taken over again.
                loop.last_saving /= 2
            if is_main_thread() and FrameTracer.of(frame):
                tracer.start(min(int(saved / EVENT_SECONDS / 8), LOOP_EVENTS))
        elif not is_due and not mode.is_eager and profile.hook:
            profile.hook.remove(_native.frame_function(frame))
        return ()

    def _sample(self, frame: FrameType | None, functions: list[FunctionType]) -> None:
        now = perf_counter()
        if now > self._flushed + OUTPUT_SECONDS and frame and _source.is_users(frame.f_code.co_filename):
            self._flushed = now
            held.flush()
        if _native.is_busy():
            return
        seconds = max(now - self._last - (budget.own_seconds - self._own_seconds), 0)
        self._last, self._own_seconds = now, budget.own_seconds
        frames, is_in_site = self._watched_frames(frame)
        if is_in_site:
            # Native code or the compiler may have just returned, with its time not yet charged. Do not count that time
            # as heat.
            frames, seconds = frames[:-1], min(seconds, MIN_INTERVAL)
        if not frames and not any(self._is_watched(it.__code__) for it in functions if type(it) is FunctionType):
            return
        # A deep recursion repeats itself, and its middle would only make samples slow.
        del frames[_MAX_FRAMES // 2 : max(len(frames) - _MAX_FRAMES // 2, 0)]
        budget.earn(seconds)
        company.invalidate_cache()
        if is_observed() or any(it.f_lineno in profile_of(it.f_code).untraceable_lines for it in frames):
            return
        if mode.is_eager:
            tracer.start(0)
        else:
            tracer.spend(seconds)
            self._heat_loops(frames, seconds)
            self._heat_functions(functions, seconds, _covered(frames, functions))

    def _promote(self) -> None:
        """Lets the code around a site that has just committed go native too, which saves the crossings."""
        if mode.is_eager or not is_main_thread():
            return
        frames, _ = self._watched_frames(sys._getframe())
        for frame in frames:
            profile = profile_of(frame.f_code)
            profile.calls.encloses_native = True
            # Nested loops share no compiled code, so go straight for the outermost.
            for loop in [loop for loop in _running_loops(frame) if loop.is_untried][:1]:
                loop.encloses_native = True
                if loop.is_due and FrameTracer.of(frame):
                    tracer.await_outer_loop()
            # What a hot function calls next may be long too, and some of what has been saved can be spent on that.
            for function in (
                self._functions_named(frame.f_code, frame.f_globals) if budget.credit > _AMPLE_CREDIT else ()
            ):
                callee = profile_of(function.__code__)
                if not callee.calls.heat and not callee.calls.obstacle and callee.has_nested_loops:
                    callee.calls.expect(min(budget.credit, 1))
                    self._hook(function)

    def _watched_frames(self, frame: FrameType | None) -> tuple[list[FrameType], bool]:
        """The watched frames, outermost first, and whether the innermost is inside a hook or the tracer."""
        frames: list[FrameType] = []
        is_in_site = False
        while frame:
            if self._is_watched(frame.f_code):
                frames.append(frame)
            elif not frames:
                is_in_site |= frame.f_code.co_filename.startswith(_FOLDER)
            frame = frame.f_back
        return frames[::-1], is_in_site

    def _heat_functions(self, functions: list[FunctionType], seconds: float, covered: set[Profile]) -> None:
        watched = {it.__code__: it for it in functions if type(it) is FunctionType and self._is_watched(it.__code__)}
        for profile, function in {profile_of(code): it for code, it in watched.items()}.items():
            profile.calls.heat += seconds
            is_profitable = profile.calls.heat > HOT and any(loop.is_profitable for loop in profile.loops)
            is_wanted = profile.calls.is_due and profile not in covered and not profile.calls.obstacle
            if profile.is_function and (is_profitable or is_wanted):
                self._hook(function)

    def _heat_loops(self, frames: list[FrameType], seconds: float) -> None:
        running: dict[Loop, None] = {}
        caller, callers = None, set()
        for frame in frames:
            profile = profile_of(frame.f_code)
            if not (frame_tracer := FrameTracer.of(frame)):
                continue
            # The frame may have started just before its first sample, so its age only counts from the second.
            frame_tracer.age += seconds if frame_tracer.age else 1e-9
            profile.calls.longest = max(profile.calls.longest, frame_tracer.age)
            if caller and frame_tracer.age > HOT and not frame_tracer.alarm:
                frame_tracer.alarm = self._alarm_for(frame, caller, frame_tracer.age, is_recursive=profile in callers)
            caller = frame
            callers.add(profile)
            # Heat loops only in long calls or in functions that cannot run natively. A short call is better compiled
            # whole.
            if (
                not profile.is_function
                or frame_tracer.age > 1e-9
                or not profile.calls.is_due
                and profile.calls.heat > HOT
            ):
                running.update(dict.fromkeys(_running_loops(frame)))
        for loop in running:
            loop.heat = max(loop.heat, HOT / 2) + seconds
        if (wanted := [loop for loop in running if loop.is_worth_tracing]) and (
            tracer.is_recording or not tracer.is_on
        ):
            for loop in wanted:
                loop.expect_header()
            tracer.start(LOOP_EVENTS, wanted[0])

    def _alarm_for(self, frame: FrameType, caller: FrameType, age: float, *, is_recursive: bool) -> ReturnAlarm | None:
        """What to do when a long call returns, if anything.

        The caller's loop is about to reach its header. In a recursion, the next iteration and the next call are
        probably long too, even if most are too short to pay for crossing the border.
        """
        profile, loops = profile_of(frame.f_code), _running_loops(caller)
        if not is_recursive and not any(loop.encloses_native and loop.is_untried for loop in loops):
            return None
        function, began = weakref.ref(_native.frame_function(frame)), profile.calls.heat - age

        def ring() -> None:
            seconds = profile.calls.heat - began if is_recursive else 0
            if is_recursive and profile.calls.renew(seconds) and (alive := function()):
                self._hook(alive)
            if [loop for loop in loops if loop.renew(seconds)]:
                tracer.await_outer_loop()

        return ReturnAlarm(ring)


monitor = Monitor()
