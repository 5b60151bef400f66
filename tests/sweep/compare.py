"""Compares two outcomes, allowing only the differences that docs/guarantees.md permits."""

import math
from typing import Any

import numpy as np

from runners import Raised

# The tolerance, in ULPs of the largest element.
CLOSE = 64
# The extra factor of tolerance for BLAS's error in a sum of 10**7 terms.
LONG = 8


def are_same(got: Any, wanted: Any, marks: str) -> bool:
    """Compares outcomes under a case's marks. The mark `v` compares only values, and `e` ignores errors' messages."""
    if isinstance(got, Raised) or isinstance(wanted, Raised):
        return type(got) is type(wanted) and got.kind == wanted.kind and ("e" in marks or got.message == wanted.message)
    if isinstance(wanted, tuple | list):
        is_alike = isinstance(got, tuple if isinstance(wanted, tuple) else list) and len(got) == len(wanted)
        return is_alike and all(are_same(mine, theirs, marks) for mine, theirs in zip(got, wanted, strict=True))
    if not isinstance(wanted, np.ndarray | np.generic | int | float | complex):
        return type(got) is type(wanted) and repr(got) == repr(wanted)
    if not isinstance(got, np.ndarray | np.generic | int | float | complex) or np.shape(got) != np.shape(wanted):
        return False
    if "v" not in marks and (type(got) is not type(wanted) or not have_same_form(got, wanted, marks)):
        return False
    return have_same_numbers(np.asarray(got), np.asarray(wanted), marks)


def have_same_form(got: Any, wanted: Any, marks: str) -> bool:
    if not isinstance(wanted, np.ndarray):
        return True
    orders = {(it.flags.c_contiguous, it.flags.f_contiguous) for it in (got, wanted)}
    return bool(got.dtype == wanted.dtype) and ("l" not in marks or orders != {(True, False), (False, True)})


def have_same_numbers(got: Any, wanted: Any, marks: str) -> bool:
    inexact = [it.dtype for it in (got, wanted) if it.dtype.kind in "fc"]
    if not inexact or object in (got.dtype, wanted.dtype):
        return bool(np.array_equal(got, wanted))
    epsilon, tiny = max(float(np.finfo(it).eps) for it in inexact), max(float(np.finfo(it).tiny) for it in inexact)
    if any(it.kind == "c" for it in inexact):
        got, wanted = (np.stack([it.real, it.imag], -1) for it in (got, wanted))
    else:
        got, wanted = got[..., None], wanted[..., None]
    with np.errstate(all="ignore"):
        is_same = (got == wanted) & ((np.signbit(got) == np.signbit(wanted)) | any(it in marks for it in "0~v"))
        is_same |= np.isnan(got) & np.isnan(wanted)
        if "~" in marks:
            sizes = np.where(np.isfinite(wanted), abs(wanted.astype(float)), 0)
            # Scale the tolerance for sums, whose terms may cancel and may be many.
            scale = (
                sizes.max(initial=1) * math.log2(2 + wanted.size) * (LONG if "*" in marks else 1)
                if "^" in marks
                else sizes.max(-1, keepdims=True)
            )
            is_same |= abs(got.astype(float) - wanted) <= CLOSE * epsilon * scale + tiny
    return bool(is_same.all())
