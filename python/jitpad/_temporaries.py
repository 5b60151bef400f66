"""Tells from bytecode whether an operator's result is a temporary that only further operators will see."""

import dis
import functools
from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass
from types import CodeType, FrameType

_VARIABLES = ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_DEREF", "LOAD_FAST")
_CONSTANTS = ("LOAD_CONST", "LOAD_SMALL_INT")
_ARITY = {"BINARY_OP": 2, "COMPARE_OP": 2, "UNARY_NEGATIVE": 1, "UNARY_INVERT": 1}


@dataclass(frozen=True)
class _Expression:
    """Operators that are applied to variables and numbers alone."""

    variables: tuple[str, ...] = ()
    # The offsets of the operators' instructions.
    operators: tuple[int, ...] = ()


def is_temporary(frame: FrameType, is_operand: Callable[[object], bool]) -> bool:
    """Whether `frame` is applying an inner operator of an expression, all of whose variables satisfy `is_operand`."""
    variables = _inner_operators(frame.f_code).get(frame.f_lasti)
    if variables is None:
        return False
    scope = ChainMap(frame.f_locals, frame.f_globals)
    return all(is_operand(scope.get(name)) for name in variables)


@functools.lru_cache(maxsize=256)
def _inner_operators(code: CodeType) -> dict[int, tuple[str, ...]]:
    """Maps the offset of each inner operator to the variables of its whole expression."""
    found: dict[int, tuple[str, ...]] = {}
    stack: list[_Expression] = []
    for it in dis.get_instructions(code):
        if it.is_jump_target:
            stack.clear()
        arity = _ARITY.get(it.opname, 0)
        # Augmented assignments and, since Python 3.14, subscripts are binary operators too.
        is_plain = it.opname != "BINARY_OP" or not it.argrepr.endswith(("=", "]"))
        names = it.argval if isinstance(it.argval, tuple) else (it.argval,)
        if it.opname.startswith(_VARIABLES) and dis.stack_effect(it.opcode, it.arg) == len(names):
            stack += [_Expression((name,)) for name in names]
        elif it.opname in _CONSTANTS and isinstance(it.argval, int | float | complex):
            stack.append(_Expression())
        elif 0 < arity <= len(stack) and is_plain:
            variables = tuple(name for operand in stack[-arity:] for name in operand.variables)
            inner = tuple(offset for operand in stack[-arity:] for offset in operand.operators)
            found |= dict.fromkeys(inner, variables)
            stack[-arity:] = [_Expression(variables, (*inner, it.offset))]
        elif it.opname != "EXTENDED_ARG":
            stack.clear()
    return found
