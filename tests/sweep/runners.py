"""Runs one function on several sets of arguments: in CPython, in Numba, or in one of jitpad's modes."""

import hashlib
import pickle
import random
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import jitpad
from jitpad import _native, _source

# `native` compiles undecorated code as the standalone binary does, and `hosted` runs it as a transaction.
WAYS = ("native", "hosted", "njit")
Arguments = Callable[[], list[Any]]


@dataclass(frozen=True)
class Raised:
    kind: str
    message: str


@dataclass(frozen=True)
class Refused:
    reason: str


def define(source: str) -> Any:
    filename, names = f"<case {hashlib.sha256(source.encode()).hexdigest()}>", dict[str, Any]()
    _source.remember(filename, source)
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        exec(compile(source, filename, "exec"), names)
    return names["f"]


def outcome(function: Callable[..., Any], make_arguments: Arguments) -> Any:
    """Calls the function. Returns its result with the possibly mutated arguments, or a `Raised` or `Refused`."""
    arguments = make_arguments()
    random.seed(1)
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            result = function(*arguments)
    except jitpad.UnsupportedError as refusal:
        return Refused(str(refusal))
    except (Exception, jitpad.InternalError) as error:
        return Raised(next(it.__name__ for it in type(error).__mro__ if is_public(it)), str(error))
    return result if isinstance(result, Refused) else (result, arguments)


def is_public(error: type) -> bool:
    return error.__module__ in ("builtins", "jitpad") or error.__name__ in ("LinAlgError", "AxisError", "NumbaError")


def in_jitpad(way: str, function: Any) -> Callable[..., Any]:
    count = function.__code__.co_argcount
    call = _native.Expression(f"a0({', '.join(f'a{at + 1}' for at in range(count))})", count + 1)

    def transaction(*arguments: object) -> object:
        values = function, *arguments
        done = call.attempt(values, _native.Company.Alone, None, None, None)
        if not done and call.compile(values).has_code:
            done = call.attempt(values, _native.Company.Alone, None, None, None)
        return done.value if done and not done.reason else Refused("it is left to CPython")

    if way == "hosted":
        return transaction
    # Call it through native code. Called from Python, a dispatcher would fall back to Numba on a refusal.
    callee = jitpad.njit(function) if way == "njit" else function
    return lambda *arguments: call(callee, *arguments)


def in_numba(source: str, samples: list[Arguments], cache: Path | None) -> list[Any]:
    """Numba's outcomes for the samples. Each compilation takes tenths of a second, so they can be cached on disk."""
    import numba

    key = hashlib.sha256(repr((numba.__version__, np.__version__, source, [it() for it in samples])).encode())
    if (kept := cache and cache / key.hexdigest()) and kept.exists():
        return list(pickle.loads(kept.read_bytes()))
    function, answers = numba.njit(define(source), boundscheck=True), list[Any]()
    if kept:
        # Record a crash in advance. If Numba does crash, the next attempt reads this and skips it.
        kept.write_bytes(pickle.dumps([Refused("Numba crashes")] * len(samples)))
    for arguments in samples:
        answer = answers[0] if answers and isinstance(answers[0], Refused) else outcome(function, arguments)
        answers.append(Refused("Numba cannot compile it") if not function.signatures else answer)
    if kept:
        kept.write_bytes(pickle.dumps(answers))
    return answers
