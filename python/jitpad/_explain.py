"""Supports the commands that name a function: compiles it even if it is cold, and explains how it has run."""

from types import FunctionType

from jitpad import _native, _source
from jitpad._auto.loops import Loop
from jitpad._auto.profiles import Profile, profile_of
from jitpad._auto.sites import Reason, mode
from jitpad._auto.tracer import tracer


def compile_calls(function: object) -> str | None:
    """Compiles a function for the argument types seen in CPython. Returns a message if none of them compiles."""
    if not isinstance(function, FunctionType):
        return None
    profile = profile_of(function.__code__)
    outcomes = _compile(function, profile)
    if profile.calls.obstacle or (outcomes and not any(outcomes)):
        return f"{function.__name__} runs in CPython"
    return None


def compile_latest_calls() -> None:
    for profile, function in tracer.take_recorded():
        _compile(function, profile)


def _compile(function: FunctionType, profile: Profile) -> list[bool]:
    if mode.is_device:
        return []
    compilations = [profile.calls.call.compile((function, *sketch)) for sketch in profile.sketches.values()]
    if compilations:
        profile.calls.refusals = [reason for it in compilations for reason in it.reasons]
    return [it.has_code for it in compilations]


def explain(name: str, function: object) -> tuple[str, list[Reason]] | None:
    if isinstance(function, _native.Dispatcher):
        refusal = getattr(function, "_refusal", None)
        return (
            (f"{name} is run by Numba.", [refusal])
            if refusal
            else (f"{name} is decorated, so it is always native.", [])
        )
    if not isinstance(function := getattr(function, "__func__", function), FunctionType):
        return None
    if not _source.is_users(function.__code__.co_filename):
        return f"{name} belongs to an installed library, which is left to CPython.", []
    profile = profile_of(function.__code__)
    calls, can_compile = profile.calls, any(_compile(function, profile))
    if calls.commits:
        verdict = f"{name} has run natively {_times(calls.commits)}"
    elif any(loop.iterations for loop in profile.loops):
        verdict = f"{name} has been called in CPython"
    elif calls.obstacle or (calls.refusals and not can_compile) or calls.fallback_reason:
        verdict = f"{name} has run in CPython"
    elif can_compile:
        verdict = f"{name} can be compiled. It has not been called while hot, but a hot caller's code may include it"
    else:
        verdict = f"{name} has not been seen to run"
    if calls.bailouts:
        verdict += f", and has bailed out {_times(calls.bailouts)}"
    sentences = [
        verdict,
        *(_of_loop(loop) for loop in profile.loops if loop.iterations or loop.refusals or loop.fallback_reason),
    ]
    reasons = [
        calls.obstacle,
        *(it for site in (calls, *profile.loops) for it in (*site.refusals, site.fallback_reason)),
    ]
    return ". ".join(sentences) + ".", [it for it in reasons if it]


def _of_loop(loop: Loop) -> str:
    start = f"Its loop on line {loop.node.lineno}"
    return (
        f"{start} has run {loop.iterations:,} iterations natively" if loop.iterations else f"{start} has run in CPython"
    )


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"
