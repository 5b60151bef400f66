"""The profile of each of the user's code objects: its sites, its hook and its observed argument types."""

import functools
import itertools
import sys
from inspect import CO_OPTIMIZED
from time import perf_counter
from types import CodeType

from jitpad import _native, _source
from jitpad._auto.bytecode import Listing, has_backward_jump, untraceable_lines
from jitpad._auto.calls import RESUMABLE, Calls, Hook
from jitpad._auto.loops import Loop, loops_in

# Finding a loop's iterator depends on bytecode details, so loops are not taken over on untested Python versions.
_KNOWS_BYTECODE = sys.version_info < (3, 16)

# Maps a bytecode offset to the loops with a header there, outermost first, each with its top-of-stack slot.
Headers = dict[int, list[tuple[Loop, int]]]


class Profile:
    def __init__(self, code: CodeType) -> None:
        self.code = code
        self.is_function = bool(code.co_flags & CO_OPTIMIZED)
        self.is_lambda = code.co_name == "<lambda>"
        # Whether a top-level statement has referred to this function, as a variable or as a method.
        self.is_named = False
        self.untraceable_lines = untraceable_lines(code)
        self.calls = Calls(code)
        self.hook: Hook | None = None
        # The argument types of the calls seen in CPython, keyed by the arguments' classes.
        self.sketches: dict[tuple[int, ...], tuple[_native.Sketch, ...]] = {}
        self._headers: dict[int, Headers] = {}

    @functools.cached_property
    def loops(self) -> list[Loop]:
        may_have_loops = _KNOWS_BYTECODE and not self.code.co_flags & RESUMABLE and has_backward_jump(self.code)
        began = perf_counter()
        source = _source.find(self.code) if may_have_loops else None
        self.calls.charge(began)
        return [Loop(source, self.code, node) for node in loops_in(source.node)] if source else []

    @property
    def has_nested_loops(self) -> bool:
        return any(inner.node.lineno in outer.lines for outer, inner in itertools.pairwise(self.loops))

    def headers(self, code: CodeType) -> Headers:
        """The loop headers in `code`, which is either the original code or its hooked version."""
        if id(code) not in self._headers:
            headers: Headers = {}
            listing = Listing(code)
            for loop in self.loops:
                for offset, top in listing.headers(loop.node).items():
                    headers.setdefault(offset, []).append((loop, top))
            self._headers[id(code)] = headers
        return self._headers[id(code)]


profiles: _source.CodeTable[Profile] = _source.CodeTable()


def profile_of(code: CodeType) -> Profile:
    return profiles.get(code) or profiles.set(code, Profile(code))
