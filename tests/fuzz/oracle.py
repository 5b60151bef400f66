"""Computes a program's expected output with CPython and NumPy, wrapping ints to 64 bits under `@njit`."""

import ast
import contextlib
import io
import re
import resource
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from program import KINDS, PREAMBLE, Program

LONGEST = 2000
MAX_BYTES = 4 << 30


class TooBig(BaseException):
    """The program runs too long or builds huge containers, so it is useless as a test."""


@contextlib.contextmanager
def memory_cap() -> Iterator[None]:
    """Limits memory, since a single shift or repetition can ask for more than the machine has."""
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES if soft == resource.RLIM_INFINITY else soft, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


class Limits(ast.NodeTransformer):
    """Rewrites a program to pass every result through `Oracle.fit`, which enforces the limits."""

    def fitted(self, node: ast.expr) -> ast.expr:
        return ast.Call(ast.Name("fit", ast.Load()), [self.generic_visit(node)], [])  # type: ignore[list-item]

    visit_BinOp = visit_UnaryOp = visit_Call = fitted

    def visit_For(self, node: ast.For | ast.While) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, ast.Expr(ast.Call(ast.Name("fit", ast.Load()), [ast.Constant(0)], [])))
        return node

    visit_While = visit_For

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        # `box[key] += value` has to evaluate each part once and in order.
        box, key, target = ast.Name("box", ast.Store()), ast.Name("key", ast.Store()), ast.unparse(node.target)
        steps: list[ast.stmt] = []
        if isinstance(node.target, ast.Subscript):
            index = ast.Subscript(ast.parse("np.s_", mode="eval").body, node.target.slice, ast.Load())
            steps += [ast.Assign([box], node.target.value), ast.Assign([key], index)]
            target = "box[key]"
        elif isinstance(node.target, ast.Attribute):
            steps += [ast.Assign([box], node.target.value)]
            target = f"box.{node.target.attr}"
        steps += ast.parse(f"held = {target}").body
        steps += [ast.AugAssign(ast.Name("held", ast.Store()), node.op, node.value)]
        return ast.If(ast.Constant(True), steps + ast.parse(f"{target} = fit(held)").body, [])


class Oracle:
    def __init__(self) -> None:
        self.steps_left, self.wraps = LONGEST, False
        self.names: dict[str, Any] = {
            "__name__": "__main__",
            "fit": self.fit,
            "sum": self.sum,
            # Wrap these builtins, since `Limits` cannot rewrite calls to them when they are passed as values.
            **{it.__name__: self.fitted(it) for it in (abs, pow, round)},
            "map": lambda function, *items: map(self.fitted(function), *items),
            "prange": range,
            "njit": lambda function=None, **_: function or (lambda function: function),
            "register_jitable": lambda function: function,
        }
        self.define(re.sub(r"(?s)from numba[^\n]*|def reset.*", "", PREAMBLE))
        exec(PREAMBLE[PREAMBLE.index("def reset") :], self.names)

    def fit(self, value: object) -> object:
        self.steps_left -= 1
        if self.steps_left < 0 or isinstance(value, list | str | dict) and len(value) > LONGEST:
            raise TooBig
        if type(value) is not int or -(2**63) <= value < 2**63:
            return value
        if self.wraps:
            return (value + 2**63) % 2**64 - 2**63
        if value.bit_length() > LONGEST:
            raise TooBig
        return value

    def fitted(self, function: Callable[..., object]) -> Callable[..., object]:
        return lambda *arguments: self.fit(function(*arguments))

    def sum(self, items: Iterable[int]) -> object:
        total: Any = 0
        for item in items:
            total = self.fit(total + item)
        return total

    def define(self, source: str) -> None:
        exec(compile(ast.fix_missing_locations(Limits().visit(ast.parse(source))), "<program>", "exec"), self.names)

    def call(self, call: str, arrays: str) -> None:
        names, self.steps_left = self.names, 3000 + 40 * int(call.split()[0])
        numbers = names["reset"](call)
        try:
            outcome = names["f"](*numbers, *(names[name] for name in arrays.upper().split(", ")))
        except MemoryError:
            raise TooBig from None
        except Exception as error:
            outcome = error
        # A `finally` block may have swallowed `TooBig`.
        self.fit(0)
        names["finish"](outcome)

    def answer(self, program: Program) -> str | None:
        self.steps_left, self.wraps = 10, bool(KINDS[program.kind].decorator)
        printed = io.StringIO()
        try:
            with memory_cap(), warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(printed):
                self.define(program.function)
                for call in program.calls:
                    self.call(call, KINDS[program.kind].arrays)
        except (TooBig, SyntaxError):
            return None
        return printed.getvalue()
