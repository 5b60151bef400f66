"""A generated program, and the cells that run several of them."""

from collections.abc import Sequence
from dataclasses import dataclass

# What `reset` prints, before each call.
START = "\x1d\n"

PREAMBLE = """import math
from collections import Counter, OrderedDict, deque
from copy import deepcopy
from dataclasses import dataclass
import numpy as np
from numba import njit, prange
from numba.core.target_extension import target_override
from numba.extending import register_jitable

@register_jitable
def helper(n, d):
    return n - d if n > d else (n ^ d) // 2

def scaled(values, factor):
    return values * factor

@njit
def halved(n):
    return n // 2

def bumped(values):
    values[0] += 1.0
    return values

class Cell:
    def __init__(self, value, link=None):
        self.value, self.link = value, link
    def __repr__(self):
        return f"{type(self).__name__}({self.value}, {self.link is self})"
    def __iter__(self):
        yield self.value
        yield self.weight
    @property
    def weight(self):
        return self.value % 5
    def add(self, amount):
        self.value += amount
        return self

class Doubling(Cell):
    def __init__(self, value, scale):
        self.scale = scale
        super().__init__(value)
    @property
    def weight(self):
        return 3
    def add(self, amount):
        return super().add(2 * amount)

@dataclass(order=True, frozen=True)
class Point:
    n: int
    z: float
    def __add__(self, other):
        return Point(self.n + other.n, self.z + other.z)
    def __bool__(self):
        return self.n != 0

class Refused(ValueError):
    def __init__(self, code):
        super().__init__(f"refused {code}")
        self.code = code

def reset(call):
    global U, V, K, M, P, W
    print("\\x1d")
    words = call.split()
    length, overlap, is_odd, a, b = [int(word) for word in words[:5]]
    memory = np.arange(4 * length + 1) % 1009 * 0.75 - 2
    K = np.arange(length) * 5 % 7 - 2
    if is_odd:
        memory[1::5], memory[2::7], memory[3::8], K[1::3] = np.nan, -0.0, np.inf, 2**62
    U = memory[:length]
    V = memory[overlap::1][:length] if overlap >= 0 else U[::-1]
    M = memory[2 * length : 4 * length].reshape(2, length)
    P, W = K[:50].tolist(), (K * 77).astype(np.uint8)
    return a, b, float(words[5]), float(words[6])

def shown(values):
    flat = values.astype(np.float64).ravel()
    if len(flat) < 20:
        return f"{values.shape} {values.tolist()}"
    bits = np.where(flat == flat, flat, 0.3).view(np.uint64)
    return f"{values.shape} {(bits % np.uint64(1000003) * np.arange(1, len(flat) + 1, dtype=np.uint64)).sum()}"

def finish(outcome):
    text = f"raised {type(outcome).__name__}" if isinstance(outcome, Exception) else outcome
    print(text, shown(U), shown(V), shown(K), shown(M), shown(W), P, sep="\\n")

"""


@dataclass(frozen=True)
class Kind:
    """A kind of program: the tables of grammar.toml that it uses, and the arguments that it gets."""

    features: tuple[str, ...]
    decorator: str = ""
    fits_a_device: bool = False
    arrays: str = "u, v, k, m"
    lengths: tuple[int, ...] = (4, 5, 9, 35)
    has_loops: bool = True
    # The kind's weight among short programs, low if LLVM compiles it slowly. Long programs use all kinds equally.
    share: int = 1
    # The minimum and maximum lines per function, if the kind sets them.
    lines: tuple[int, int] | None = None


LOOPS = ("numbers", "stores", "loops")
KINDS = {
    "scalars": Kind(("numbers", "python"), fits_a_device=True, has_loops=False, share=330),
    "wrapping": Kind(("numbers",), "@njit\n", fits_a_device=True, has_loops=False, share=330),
    "control": Kind(("numbers", "stores", "python", "exceptions"), share=100),
    "kernel": Kind((*LOOPS, "python"), fits_a_device=True, share=50),
    "numba": Kind(LOOPS, "@njit\n", fits_a_device=True, share=80),
    "lists": Kind((*LOOPS, "lists", "exceptions"), arrays="u, v, k, m, p, w", share=50),
    "objects": Kind(("numbers", "python", "exceptions", "containers", "functions"), share=30),
    "classes": Kind(("numbers", "python", "exceptions", "classes"), share=30),
    "big": Kind(("numbers", "python", "exceptions", "big_ints"), share=20),
    "text": Kind(("numbers", "python", "exceptions", "containers", "text"), share=10),
    "arrays": Kind(("numbers", "stores", "exceptions", "arrays"), share=8),
    "parallel": Kind(("numbers", "parallel"), "@njit(parallel=True)\n", lengths=(5, 35, 600), share=4),
    "mixed": Kind(("mixed",), lengths=(4, 5), lines=(20, 60)),
    # These lengths exceed the thresholds for strip-mining loops and for running array expressions on threads.
    "long": Kind(("numbers", "long_loops"), lengths=(32769, 40000), has_loops=False),
    "large": Kind(("numbers", "arrays"), lengths=(33000, 140001, 600000), has_loops=False),
}


@dataclass(frozen=True)
class Program:
    kind: str
    # The source of a function named `f`.
    function: str
    # The argument of `reset` for each call.
    calls: tuple[str, ...]


def definitions(programs: Sequence[Program], target: str | None = None) -> str:
    """The source that defines the programs, which must all be of one kind. It runs after the preamble."""
    block = f"with target_override({target!r}): " if target else ""
    attempt = [
        "def attempt(f, call):",
        "    a, b, x, y = reset(call)",
        "    try:",
        f"        {block}result = f(a, b, x, y, {KINDS[programs[0].kind].arrays.upper()})",
        "        finish(result)",
        "    except Exception as error:",
        "        finish(error)",
    ]
    functions = [it.function.replace("def f(", f"def f{at}(", 1) for at, it in enumerate(programs)]
    return "\n\n".join([*functions, "\n".join(attempt), ""])


def calls(programs: Sequence[Program], skipped: int = 0) -> str:
    """The source that calls the programs. It is a single statement, so that LLVM compiles one module."""
    lines = [f"    attempt(f{at}, {call!r})" for at, it in enumerate(programs) for call in it.calls]
    return "\n".join(["if True:", *lines[skipped:], "", ""])
