"""The argument values for the cases.

A `Typing` picks their types, and a flavour picks awkward values of those types.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

DTYPES = "float64 int64 bool_ float32 uint8 complex128 int8 uint64 int32 complex64 int16 uint32 uint16".split()
TAME = ("plain", "other", "single")
FLAVOURS = (*TAME, "empty", "special", "extreme")
LARGE = 10**7


@dataclass(frozen=True)
class Typing:
    dtype: str = "float64"
    # "C", "F", or "view" for a strided, reversed array.
    layout: str = "C"
    # The Python classes of the first and second operand's numbers or container items.
    classes: tuple[str, str] = ("int", "int")

    def __str__(self) -> str:
        return f"{self.dtype} {self.layout} {'/'.join(self.classes)}"


def elements(dtype: str, flavour: str, turn: int, count: int) -> Any:
    kind = np.dtype(dtype).kind
    values: Any = np.array(
        [3, 1, 4, 1, 5, 9, 2, 6, 0, 7, 8, 2, 3] if flavour != "other" else [2, -7, 1, 0, -8, 2, 8, -1]
    )
    if flavour == "large":
        values = (np.arange(1009) * 389 % 1009) / (1000 if kind in "fc" else 10)
    elif kind == "b":
        values = values % 2
    elif kind in "fc" and flavour == "special":
        values = np.array([0.0, math.nan, -0.0, math.inf, 1.0, -0.0, -math.inf, -1.0, 0.0, 0.5, math.nan])
    elif kind in "fc" and flavour == "extreme":
        limits = np.finfo(dtype)
        values = np.array([limits.max, limits.smallest_subnormal, limits.min, 1e10, -limits.tiny, 2.5, 710, -1e-9])
    elif kind in "fc":
        values = values * (0.75 if flavour != "other" else 0.1)
    elif flavour == "extreme":
        bounds = np.iinfo(dtype)
        values = np.array([bounds.max, bounds.min, 1, bounds.max - 1, bounds.min + 1, 64, 0, 2], dtype)
    elif flavour == "special":
        values = np.array([0, -1, 0, 1, 1, -1, 0, 2])
    values = np.resize(np.roll(values, -2 * turn), count).astype(dtype)
    if kind == "c" and count:
        values.imag = np.roll(values.real, 1 + turn)
    return values


def array(turn: int, *shape: int, next_dtype: bool = False) -> Callable[[Typing, str], Any]:
    def make(typing: Typing, flavour: str) -> Any:
        dtype = DTYPES[(DTYPES.index(typing.dtype) + next_dtype) % len(DTYPES)]
        lengths = {"empty": (0, *shape[1:]), "single": (1,) * len(shape)}.get(flavour, shape)
        if flavour == "large":
            lengths = (LARGE // math.prod(shape[1:]), *shape[1:])
        values = elements(dtype, flavour, turn, math.prod(lengths)).reshape(lengths)
        if typing.layout == "view":
            return np.repeat(values[..., ::-1], 2, -1)[..., ::-2]
        return np.asfortranarray(values) if typing.layout == "F" else values

    return make


def square(typing: Typing, flavour: str) -> Any:
    size = {"empty": 0, "single": 1}.get(flavour, 3)
    values = elements(typing.dtype, flavour, 0, size * size).reshape(size, size)
    return np.asfortranarray(values) if typing.layout == "F" else values


def scalar(turn: int) -> Callable[[Typing, str], Any]:
    return lambda typing, flavour: elements(typing.dtype, *SCALARS.get(flavour, (flavour, 0)), 3)[turn]


SCALARS = {"single": ("special", 1), "empty": ("special", 3)}
NUMBERS: dict[str, dict[str, list[Any]]] = {
    "int": {
        "plain": [7, 3, 12, 3, 0, 5],
        "other": [-7, 2, -1, 40, -7, 9],
        "single": [1, -1],
        "empty": [0, 0],
        "special": [5, 0, -1, 0, 1, 1],
        "extreme": [2**63 - 1, -(2**63), 2**53 + 1, 255, -129, 2**31],
    },
    "float": {
        "plain": [2.5, 0.75, 12.0, 0.75, 0.1, 3.0],
        "other": [-0.5, 3.0, -1e-3, 40.25, -7.0, 1.0],
        "single": [-0.0, math.inf],
        "empty": [math.nan, 1.0],
        "special": [-math.inf, 0.0, math.nan, -0.0, 1.0, math.inf],
        "extreme": [1.7e308, 5e-324, -1e19, 2.0**53, 1e-200, -1.7e308],
    },
    "bool": {flavour: [bool((at + len(flavour)) % 3) for at in range(6)] for flavour in FLAVOURS},
}
NUMBERS["mixed"] = {it: [NUMBERS[name][it][at % 2] for at, name in enumerate([*NUMBERS] * 2)] for it in FLAVOURS}
TEXTS = {
    "plain": ["Hello, wide world", "l"],
    "other": [" \tStraße €1 ǅ😀 İx\r\n²b ", " "],
    "single": ["-12", "1"],
    "empty": ["", ""],
    "special": ["aaa.aa\x00_1", "aa"],
    "extreme": ["1_0e3", "é😀"],
}
SMALL = {"plain": [2, 5], "other": [-1, 2], "single": [1, 1], "empty": [0, 0], "special": [3, -2], "extreme": [-99, 70]}


def number(at: int) -> Callable[[Typing, str], Any]:
    return lambda typing, flavour: NUMBERS[typing.classes[at]][flavour][at]


def items(at: int) -> Callable[[Typing, str], list[Any]]:
    def make(typing: Typing, flavour: str) -> list[Any]:
        values = NUMBERS[typing.classes[at]][flavour]
        values = (values[::-1][:4] if at else values)[: {"single": 1}.get(flavour, 6)]
        # Make each NaN a distinct object, as a computed NaN would be.
        return [float(str(it)) if it != it else it for it in values]

    return make


def in_range(typing: Typing, flavour: str) -> Any:
    return np.array({"empty": [], "single": [0], "extreme": [1, 99], "other": [-1, 0, 2]}.get(flavour, [2, 0, 2]), int)


ARRAYS: dict[str, Callable[[Typing, str], Any]] = {
    "a": array(0, 7),
    "b": array(1, 7),
    "o": array(2, 7, next_dtype=True),
    "m": array(0, 3, 4),
    "n": array(1, 3, 4),
    "q": square,
    "t": array(0, 2, 3, 2),
}
NUMERIC: dict[str, Callable[[Typing, str], Any]] = {"x": number(0), "y": number(1), "xs": items(0), "ys": items(1)}
OPERANDS: dict[str, Callable[[Typing, str], Any]] = {
    **ARRAYS,
    **NUMERIC,
    "z": scalar(0),
    "w": scalar(1),
    "k": in_range,
    "mask": lambda typing, flavour: array(1, 7)(Typing("bool_"), flavour),
    "c": lambda _, flavour: complex(*NUMBERS["float"][flavour][:2]),
    "i": lambda _, flavour: SMALL[flavour][0],
    "j": lambda _, flavour: SMALL[flavour][1],
    "s": lambda _, flavour: TEXTS[flavour][0],
    "u": lambda _, flavour: TEXTS[flavour][1],
}


def typings(parameters: list[str], names_dtype: bool) -> list[Typing]:
    """The combinations of types to test for these parameters, the most common first."""
    names = {*parameters}
    pairs = [("int", "int")]
    if names & NUMERIC.keys():
        pairs += [("float", "float"), ("bool", "bool")] + [("mixed", "mixed")] * bool(names & {"xs", "ys"})
        pairs += [("int", "float"), ("float", "int")] * bool(names & {"x", "xs"} and names & {"y", "ys"})
    if not (names_dtype or names & {*ARRAYS, "z", "w"}):
        return [Typing(classes=pair) for pair in pairs]
    found = [Typing(dtype, "C", pair) for pair in pairs[:2] for dtype in DTYPES]
    return (
        found + [Typing(layout="view")] * bool(names & ARRAYS.keys()) + [Typing(layout="F")] * bool(names & {*"mnqt"})
    )
