"""Makes a failing program smaller, one statement or expression at a time."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from program import Program


def shrink(program: Program, still_fails: Callable[[Program], bool]) -> Program:
    program = next(filter(still_fails, (replace(program, calls=(call,)) for call in program.calls)), program)
    while True:
        before, tried = program, 0
        # After a successful reduction, resume from the same position.
        while smaller := list(variants(program.function))[tried:]:
            for text in smaller:
                if still_fails(replace(program, function=text)):
                    program = replace(program, function=text)
                    break
                tried += 1
        if program == before:
            return program


def variants(source: str) -> Iterator[str]:
    tree = ast.parse(source)
    function = tree.body[0]
    assert isinstance(function, ast.FunctionDef)
    for node in ast.walk(function):
        for field, old in ast.iter_fields(node):
            for new in simpler(old) if field != "decorator_list" else ():
                setattr(node, field, new)
                # A blank line, which `unparse` puts before a nested `def`, would end the cell.
                yield re.sub(r"\n+", "\n", ast.unparse(tree))
            setattr(node, field, old)


def simpler(part: object) -> Iterator[object]:
    if isinstance(part, list):
        for at, item in enumerate(part):
            if isinstance(item, ast.stmt):
                blocks: list[list[ast.stmt]] = [[], *filter(None, (getattr(item, it, []) for it in ("body", "orelse")))]
                for inner in blocks:
                    yield part[:at] + inner + part[at + 1 :]
            yield from (part[:at] + [new] + part[at + 1 :] for new in simpler(item))
    elif isinstance(part, ast.expr) and not isinstance(part, ast.Name | ast.Constant | ast.Attribute | ast.Slice):
        callee = getattr(part, "func", None)
        children = [callee.value] if isinstance(callee, ast.Attribute) else []
        yield from children + [it for it in ast.iter_child_nodes(part) if isinstance(it, ast.expr) and it is not callee]
        yield ast.Constant(1)
