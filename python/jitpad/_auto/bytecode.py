"""Finds loop headers in bytecode: the instructions between the end of one iteration and the start of the next."""

import ast
import dis
import functools
import itertools
import sys
from types import CodeType

from jitpad._source import NOWHERE, holds, nested_codes, span_in_source

_JUMPS = frozenset(dis.hasjrel)
_GOTOS = ("JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT")
_ENDS = (*_GOTOS, "RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS", "RERAISE")
_IDLE = ("NOP", "NOT_TAKEN", "EXTENDED_ARG")
_BACKWARD = frozenset(opcode for name, opcode in dis.opmap.items() if "BACKWARD" in name)


def has_backward_jump(code: CodeType) -> bool:
    return not _BACKWARD.isdisjoint(code.co_code[::2])


def reads_locals(code: CodeType) -> bool:
    return not {"locals", "vars"}.isdisjoint(code.co_names)


def globals_read(code: CodeType) -> set[str]:
    return {it.argval for each in nested_codes(code) for it in dis.get_instructions(each) if it.opname == "LOAD_GLOBAL"}


def is_untraceable(code: CodeType) -> bool:
    """Whether tracing could break this code.

    Under tracing, Python 3.11 holds an extra reference to a method's receiver, which makes `ndarray.resize` fail.
    """
    return sys.version_info < (3, 12) and "resize" in code.co_names


def untraceable_lines(code: CodeType) -> set[int | None]:
    instructions = dis.get_instructions(code) if is_untraceable(code) else ()
    return {it.positions.lineno for it in instructions if it.argval == "resize" and it.positions}


class Listing:
    """The disassembly of a code object. Generators are not supported."""

    def __init__(self, code: CodeType) -> None:
        self._code = code
        self._instructions = list(dis.get_instructions(code))
        self._index = {it.offset: at for at, it in enumerate(self._instructions)}

    def headers(self, loop: ast.For | ast.While) -> dict[int, int]:
        """Maps the offset of each of the loop's headers to the frame slot that is the top of the stack there."""
        found = self._for_headers(loop) if isinstance(loop, ast.For) else self._while_headers(loop)
        found = [each for at in found for each in self._with_prefixes(at)]
        offsets = {self._instructions[at].offset for at in found}
        # From Python 3.12 on, a loop on one line is traced at its backward jump.
        found += [at for at, it in enumerate(self._instructions) if it.opname in _GOTOS and it.argval in offsets]
        code = self._code
        variables = len({*code.co_varnames, *code.co_cellvars}) + len(code.co_freevars)
        return {self._instructions[at].offset: variables + self._depths[at] - 1 for at in found if at in self._depths}

    def _within(self, node: ast.stmt | ast.expr, at: int) -> bool:
        return holds(node, span_in_source(self._code, self._instructions[at].positions or NOWHERE))

    def _next_effect(self, at: int) -> int:
        return next(it for it in itertools.count(at) if self._instructions[it].opname not in _IDLE)

    def _with_prefixes(self, at: int) -> range:
        return range(next(it for it in range(at, 0, -1) if self._instructions[it - 1].opname != "EXTENDED_ARG"), at + 1)

    def _for_headers(self, loop: ast.For) -> list[int]:
        steps = (at for at, it in enumerate(self._instructions) if it.opname == "FOR_ITER")
        return [at for at in steps if self._within(loop.target, self._next_effect(at + 1))]

    def _while_headers(self, loop: ast.While) -> list[int]:
        is_endless = isinstance(loop.test, ast.Constant)
        inside = (at for at in range(len(self._instructions)) if self._within(loop if is_endless else loop.test, at))
        if (start := next(inside, None)) is None:
            return []
        at = self._next_effect(start)
        first = self._instructions[at]
        if is_endless:
            return list(range(start, at + 1)) if self._within(loop, at) and loop.test.value else []  # type: ignore[attr-defined]
        if not self._within(loop.test, at):
            return []
        # CPython may duplicate the test at the end of the body. Find each copy by its first instruction, which no later
        # instruction of the test matches.
        same = (first.opname, first.arg, first.positions)
        copies = [at for at, it in enumerate(self._instructions) if (it.opname, it.arg, it.positions) == same]
        return [at for at in copies if self._depths.get(at) == self._depths.get(copies[0])]

    @functools.cached_property
    def _depths(self) -> dict[int, int]:
        """The stack depth before each instruction. Empty if the depths are inconsistent."""
        depths: dict[int, int] = {}
        handlers = dis.Bytecode(self._code).exception_entries  # type: ignore[attr-defined]
        pending = [(0, 0), *((self._index[it.target], it.depth + it.lasti + 1) for it in handlers)]
        while pending:
            at, depth = pending.pop()
            if depths.get(at, depth) != depth or not 0 <= depth <= self._code.co_stacksize:
                return {}
            if at not in depths and at < len(self._instructions):
                depths[at], it = depth, self._instructions[at]
                if it.opcode in _JUMPS:
                    pending.append((self._index[it.argval], depth + dis.stack_effect(it.opcode, it.arg, jump=True)))
                if it.opname not in _ENDS:
                    pending.append((at + 1, depth + dis.stack_effect(it.opcode, it.arg, jump=False)))
        return depths
