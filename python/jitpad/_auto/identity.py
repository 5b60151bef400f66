"""Detects source that compares numbers with `is`.

A number that native code moves comes back as a new object, so such a comparison could change its answer.
"""

import ast
import functools
import re

from jitpad._source import parse

REASON = "its file seems to compare numbers with `is`, and native code does not keep their identity"
_SUSPECT = re.compile(r"\bis\s+(?!(not\s+)?(None|True|False)\b)")


@functools.lru_cache(maxsize=32)
def compares_numbers_by_identity(text: str) -> bool:
    """Whether an operand of `is` has a name that is also used in arithmetic or ordering with a number."""
    if not _SUSPECT.search(text):
        return False
    nodes = list(ast.walk(ast.Module(list(parse(text)), [])))
    tests = [it for it in nodes if isinstance(it, ast.Compare) and isinstance(it.ops[0], ast.Is | ast.IsNot)]
    pairs = [pair for pair in map(_operands, tests) if not any(isinstance(side, ast.Constant) for side in pair)]
    if not pairs:
        return False
    numeric = {_name(side) for sides in map(_operands, nodes) if any(map(_is_number, sides)) for side in sides}
    # Programs rarely take an attribute of a number.
    numeric -= {None, *(_name(it.value) for it in nodes if isinstance(it, ast.Attribute))}
    return any(_name(side) in numeric for pair in pairs for side in pair)


def _operands(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.BinOp):
        return [node.left, node.right]
    return [node.left, *node.comparators] if isinstance(node, ast.Compare) else []


def _is_number(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) in (int, float)


def _name(node: ast.expr) -> str | None:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else None
