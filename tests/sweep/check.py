"""Runs one case for one combination of argument types and one mode, and judges each outcome."""

import functools
import re
import signal
from pathlib import Path
from typing import Any

from calls import Case
from compare import are_same
from operands import FLAVOURS, OPERANDS, TAME, Typing
from runners import Arguments, Raised, Refused, define, in_jitpad, in_numba, outcome

TIMEOUT_SECONDS = 90
# A verdict, and the details to print with it.
Finding = tuple[str, str]


def flavours(case: Case, typing: Typing, way: str) -> tuple[str, ...]:
    is_large = "*" in case.marks and way != "hosted" and typing in (Typing("float32"), Typing("int8"))
    return (TAME if "^" in case.marks else FLAVOURS) + ("large",) * is_large


def verdict(got: Any, python: Any, numba: Any, case: Case) -> str:
    """Judges jitpad's outcome against Python's and Numba's. `numba` is `None` for undecorated code."""
    marks = case.marks
    if isinstance(got, Refused):
        return "refused"
    if numba is None:
        is_reworded = are_same(got, python, marks + "el")
        return "agreed" if are_same(got, python, marks + "l") else "REWORDED" if is_reworded else "DIFFERED"
    if isinstance(numba, Refused) and "random" in case.identifiers:
        return "had no oracle, since the stream is Numba's,"
    if isinstance(got, Raised) and isinstance(python, Raised) and got.kind != "InternalError":
        return "agreed"
    if isinstance(numba, Refused):
        # Numba cannot compile this call, so any dtype is acceptable, and so is an error.
        is_right = isinstance(got, Raised) and got.kind != "InternalError" or are_same(got, python, marks + "~v")
        return "agreed" if is_right else "DIFFERED"
    if are_same(got, numba, marks + "e"):
        return "agreed"
    # The types must be Numba's. Where Numba's values or errors differ from Python's, either is acceptable.
    has_numbas_types = isinstance(got, Raised) or isinstance(numba, Raised) or types_of(got) == types_of(numba)
    return "agreed" if has_numbas_types and are_same(got, python, marks + "ev") else "DIFFERED"


def types_of(value: Any) -> object:
    return list(map(types_of, value)) if isinstance(value, tuple) else getattr(value, "dtype", type(value))


def arguments(case: Case, typing: Typing, flavour: str) -> list[Any]:
    return [OPERANDS[name](typing, flavour) for name in case.parameters]


def check(case: Case, typing: Typing, way: str, cache: Path | None) -> list[Finding]:
    signal.alarm(TIMEOUT_SECONDS)
    source, chosen = case.source(typing), flavours(case, typing, way)
    samples = [functools.partial(arguments, case, typing, it) for it in (chosen if case.parameters else chosen[:1])]
    numbas = in_numba(source, [*samples], cache) if way == "njit" else [None] * len(samples)
    function, findings = define(source), []
    compiled = in_jitpad(way, function)
    for flavour, sample, numba in zip(chosen, samples, numbas, strict=False):
        got = outcome(compiled, sample)
        # Skip CPython after a refusal, since it would try to compute a result that was too large for jitpad.
        python = None if isinstance(got, Refused) else outcome(function, sample)
        found = verdict(got, python, numba, case)
        if found == "REWORDED" and refuses_error_text(source, case, sample):
            found = "paraphrased"
        if found.isupper():
            shown = {"given": sample(), "jitpad": got, "Python": python} | ({"Numba": numba} if numba else {})
            findings.append((found, flavour + "".join(f"\n  {name}: {brief(it)}" for name, it in shown.items())))
        else:
            findings.append((found, got.reason if isinstance(got, Refused) else ""))
    signal.alarm(0)
    return findings


def refuses_error_text(source: str, case: Case, sample: Arguments) -> bool:
    """Whether jitpad refuses to give the error's text to a program that catches it."""
    names = ", ".join(case.parameters)
    handler = f"def f({names}):\n try: g({names})\n except Exception as error: return str(error)\n"
    return isinstance(
        outcome(in_jitpad("native", define(source.replace("def f(", "def g(") + handler)), sample), Refused
    )


def brief(value: Any) -> str:
    return re.sub(r"\s+", " ", repr(value[0] if isinstance(value, tuple) else value))[:300]
