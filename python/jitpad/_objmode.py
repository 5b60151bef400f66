"""`with objmode(...)` blocks, which CPython runs in the middle of a compiled function.

Each block becomes a Python function. The compiler gets the source with a call to that function in the block's place.
"""

import ast
import operator
from collections.abc import Iterable, Iterator, Sequence
from types import CellType, CodeType, FunctionType
from typing import Any

from jitpad import _source
from jitpad._errors import UnsupportedError


class objmode:
    """Has CPython run a block. The keywords give the types of the variables that it assigns for later use."""

    def __init__(self, **types: object) -> None:
        pass

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        pass


# Each block's function and the types of its results. Compiled code has its position here.
_blocks: list[tuple[FunctionType, list[Any]]] = []
_positions: dict[tuple[object, ...], int] = {}

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)


def definition(function: FunctionType) -> tuple[str, str, tuple[int, int]] | None:
    """The name of a function's file, the text to compile it from, and the line and column where it starts."""
    source = _source.find_function(function.__code__)
    if source is None or isinstance(node := source.node, ast.Module):
        return None
    blocks = [it for it in _own_nodes(node) if isinstance(it, ast.With) and _is_block(it, function)]
    lines = source.text.split("\n") if blocks else [source.text]
    for block in blocks:
        if not any(outer.lineno < block.lineno <= (outer.end_lineno or 0) for outer in blocks):
            start, end = block.lineno - 1, block.end_lineno or 0
            call = lines[start][: block.col_offset] + _replacement(block, node, function)
            lines[start:end] = [call, *[""] * (end - start - 1)]
    return source.name, "\n".join(lines), (node.lineno, node.col_offset)


def run_block(operands: tuple[int, tuple[object, ...]]) -> tuple[object, ...]:
    position, inputs = operands
    function, kinds = _blocks[position]
    # Compiled code has passed a copy of such a container, so it would not see a change.
    if copied := _containers(inputs):
        raise UnsupportedError(f"an objmode block cannot take a {type(copied[0]).__name__}; use numba.typed's")
    return tuple(map(_converted, function(*inputs), kinds))


def _containers(values: tuple[object, ...]) -> list[object]:
    inner = [it for value in values if isinstance(value, tuple) for it in _containers(value)]
    return [it for it in values if isinstance(it, list | dict | set)] + inner


def _converted(value: Any, kind: Any) -> object:
    from jitpad.numba import types

    if isinstance(kind, types.Optional):
        return None if value is None else _converted(value, kind.type)
    if isinstance(kind, types.BaseTuple):
        return tuple(_converted(item, part) for item, part in zip(value, kind.types, strict=True))
    convert: Any = {"bool": bool, "int64": operator.index, "float64": float, "complex128": complex}.get(kind.name)
    return convert(value) if convert else kind(value) if isinstance(kind, types.Number) else value


def _own_nodes(root: ast.AST) -> Iterator[ast.AST]:
    """The nodes below one, without those of nested scopes."""
    for child in ast.iter_child_nodes(root):
        yield child
        if not isinstance(child, _SCOPES):
            yield from _own_nodes(child)


def _cells(function: FunctionType) -> dict[str, CellType]:
    return dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))


def _evaluate(node: ast.expr, function: FunctionType) -> Any:
    used = _names([node], ast.Load)
    captured = {name: cell.cell_contents for name, cell in _cells(function).items() if name in used}
    return eval(ast.unparse(node), function.__globals__, captured)


def _is_block(statement: ast.With, function: FunctionType) -> bool:
    manager = statement.items[0].context_expr
    if len(statement.items) > 1 or not isinstance(manager, ast.Call):
        return False
    root = manager.func
    while isinstance(root, ast.Attribute):
        root = root.value
    # Evaluating a name could run a property, so only one that is likely to be the manager is tried.
    is_likely = isinstance(manager.func, ast.Name) or getattr(manager.func, "attr", None) == "objmode"
    try:
        return is_likely and isinstance(root, ast.Name) and _evaluate(manager.func, function) is objmode
    except (NameError, AttributeError, ValueError):
        return False


def _names(nodes: Iterable[ast.AST], context: type[ast.expr_context]) -> set[str]:
    """The variables that are read, or that are assigned."""
    every = [it for node in nodes for it in ast.walk(node)]
    updated = [it.target for it in every if isinstance(it, ast.AugAssign)]
    return {it.id for it in every if isinstance(it, ast.Name) and (isinstance(it.ctx, context) or it in updated)}


def _read_first(statements: Sequence[ast.AST], assigned: frozenset[str] = frozenset()) -> set[str]:
    """The variables that some statements may read before they have assigned them."""
    read: set[str] = set()
    for it in statements:
        if isinstance(it, ast.For):
            read |= _read_first([it.iter, *it.orelse], assigned)
            read |= _read_first(it.body, assigned | _names([it.target], ast.Store))
        elif isinstance(it, ast.If | ast.While):
            read |= _read_first([it.test, *it.body], assigned) | _read_first(it.orelse, assigned)
        elif isinstance(it, ast.With):
            read |= _read_first([*it.items, *it.body], assigned)
        else:
            read |= _names([it], ast.Load) - assigned
        if isinstance(it, ast.Assign):
            assigned |= _names(it.targets, ast.Store)
    return read


def _read_later(block: ast.With, node: ast.AST) -> set[str]:
    """The variables that the code inside a node may read after the block, before it has assigned them."""
    read: set[str] = set()
    for _, children in ast.iter_fields(node):
        for at, child in enumerate(children if isinstance(children, list) else ()):
            if isinstance(child, ast.AST) and block in ast.walk(child):
                read |= _read_first(children[at + 1 :]) | (set() if child is block else _read_later(block, child))
    return read | _read_first([node]) if isinstance(node, ast.For | ast.While | ast.Try) else read


def _replacement(block: ast.With, owner: _source.Definition, function: FunctionType) -> str:
    """The statement that runs a block."""
    from jitpad.numba import types

    manager: Any = block.items[0].context_expr
    place = f"the objmode block on line {block.lineno}"
    results = [keyword.arg for keyword in manager.keywords]
    if manager.args or None in results or block.items[0].optional_vars:
        raise UnsupportedError(f"{place} must have the form: with objmode(name=type, ...)")
    if any(isinstance(it, ast.Return | ast.Yield | ast.YieldFrom) for it in _own_nodes(block)):
        raise UnsupportedError(f"{place} cannot return or yield")
    declared = [_evaluate(keyword.value, function) for keyword in manager.keywords]
    kinds = [eval(it, dict(vars(types))) if isinstance(it, str) else it for it in declared]
    if not all(isinstance(it, types.Type) and it._spelling for it in kinds):
        raise TypeError(f"{place} declares something that is not a type of compiled code")
    if undeclared := (_names(block.body, ast.Store) - set(results)) & _read_later(block, owner):
        raise TypeError(f"{place} has to declare the type of {min(undeclared)}, which is used after it")

    pattern = f"({''.join(f'{name}, ' for name in results)})"
    body = [*block.body, ast.parse(f"return {pattern}").body[0]]
    outside = [it for it in ast.walk(owner) if not block.lineno <= getattr(it, "lineno", 0) <= (block.end_lineno or 0)]
    bound = {it.arg for it in outside if isinstance(it, ast.arg)}
    bound |= {it.id for it in outside if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)}
    bound |= {it.arg for it in ast.walk(owner) if isinstance(it, ast.keyword) and it.arg and it.lineno < block.lineno}
    code = function.__code__
    inputs = sorted(_read_first(body) & bound & {*code.co_varnames, *code.co_cellvars})

    key = (block, id(function.__globals__), *map(id, function.__closure__ or ()), *kinds)
    if key not in _positions:
        _blocks.append((_function_of(body, inputs, function, place), kinds))
        _positions[key] = len(_blocks) - 1
    arguments = ", ".join([str(_positions[key]), repr(f"({types._spell(*kinds)})"), *inputs])
    return f"{pattern} = {ast.unparse(manager.func)}({arguments})"


def _function_of(body: list[ast.stmt], inputs: list[str], owner: FunctionType, place: str) -> FunctionType:
    """Makes a function of some of the owner's statements, with its globals and its closure."""
    cells = _cells(owner)
    tree: Any = ast.parse(f"def outer({', '.join(cells)}):\n def block({', '.join(inputs)}): pass")
    tree.body[0].body[0].body = body
    try:
        module = compile(tree, owner.__code__.co_filename, "exec")
    except SyntaxError as error:
        raise UnsupportedError(f"{place} cannot run by itself: {error.msg}") from None
    code: CodeType = list(_source.nested_codes(module))[2].replace(co_name=owner.__code__.co_name)
    return FunctionType(code, owner.__globals__, closure=tuple(cells[name] for name in code.co_freevars))
