"""The IR as a pass in Python sees it: functions, blocks and values, a builder, and analyses.

An instruction is its own value. Operations and types are the strings that `:ir` prints. Each value and each block has
one object, so `is` compares them, and `match` takes instructions apart:

    match value:
        case Value("mul", [x, Constant(2.0)]): ...
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar, cast

from jitpad import _native

__all__ = ["Analysis", "Block", "Builder", "Constant", "Edge", "Function", "Terminator", "Value"]

_Analysis = TypeVar("_Analysis", bound="Analysis")

_TESTS = ("eq", "ne", "lt", "le", "gt", "ge", "overflows", "holds")
_WITHOUT_RESULT = ("store", "guard", "poll", "check_stack", "keep_alive")
_NEED_TYPE = ("cast", "bitcast", "load", "field", "make", "retag", "reinterpret", "allocate", "element", "reserve")


class Analysis:
    """Facts about a function. A subclass computes them in `__init__`, and `Function.analysis` keeps the result."""

    def __init__(self, function: "Function") -> None:
        self.function = function


class Function:
    """A function that is being compiled. It can be changed only while a pass is running on it."""

    def __init__(self, ir: _native.IrFunction) -> None:
        self._ir = ir
        self.name, self.signature, self.stage, self.result_type = ir.heading()
        self._values: dict[int, Value] = {}
        self._blocks: dict[int, Block] = {}
        self._analyses: dict[type, Analysis] = {}
        self._is_open = self._has_changed = False
        self._homes = {
            number: block for block in self.blocks for number in ir.params(block.number) + ir.instructions(block.number)
        }

    def __str__(self) -> str:
        return str(self._ir)

    def __repr__(self) -> str:
        return f"<{self.stage} function {self.signature}>"

    @property
    def blocks(self) -> list["Block"]:
        """The blocks, the entry first."""
        return [self._block(number) for number in self._ir.blocks()]

    @property
    def params(self) -> list["Value"]:
        return self.blocks[0].params

    def instructions(self) -> Iterator["Value"]:
        """The instructions that the function has now, less those that are erased on the way."""
        for inst in [inst for block in self.blocks for inst in block.instructions]:
            if inst.block:
                yield inst

    def constant(self, number: bool | int | float, type: "str | Value | None" = None) -> "Constant":
        """A constant of this type, or of this value's. By default it has the number's own."""
        return cast(Constant, self._value(self._ir.constant(number, self._type(type or number.__class__.__name__))))

    def add_block(self) -> "Block":
        """A new block, which ends in `unreachable` until it is given a terminator."""
        return self._block(self._edit().add_block())

    def analysis(self, kind: type[_Analysis]) -> _Analysis:
        """An analysis, cached. It does not follow the running pass's changes, but `kind(function)` does."""
        if kind not in self._analyses:
            self._analyses[kind] = kind(self)
        return cast(_Analysis, self._analyses[kind])

    def _edit(self) -> _native.IrFunction:
        if not self._is_open:
            raise RuntimeError(f"{self.name} cannot be changed, since no pass is running on it")
        self._has_changed = True
        return self._ir

    def _value(self, number: int) -> "Value":
        if number not in self._values:
            self._values[number] = (Constant if self._ir.op(number) == "constant" else Value)(self, number)
        return self._values[number]

    def _block(self, number: int) -> "Block":
        return self._blocks.get(number) or self._blocks.setdefault(number, Block(self, number))

    def _own(self, part: "Value | Block", kind: type) -> int:
        if not isinstance(part, kind) or part.function is not self:
            raise TypeError(f"{part!r} is no {kind.__name__.lower()} of {self.name}")
        return part.number

    def _type(self, type: "str | Value") -> str | int:
        return type if isinstance(type, str) else self._own(type, Value)

    def _operand(self, operand: "Value | float", like: "Value | None") -> int:
        """The number of a value. A Python number becomes a constant of the type of `like`."""
        return self._own(self.constant(operand, like) if isinstance(operand, int | float) else operand, Value)


@dataclass(frozen=True)
class Edge:
    """A jump to a block, with an argument for each of its parameters."""

    block: "Block"
    args: Sequence["Value | float"] = ()


@dataclass(frozen=True)
class Terminator:
    """How a block ends. `value` is what a branch tests or a return returns. A branch takes its first edge if true."""

    kind: Literal["jump", "branch", "try", "return", "unreachable"]
    value: "Value | None" = None
    edges: Sequence[Edge] = ()


class Block:
    def __init__(self, function: Function, number: int) -> None:
        self.function, self.number = function, number

    def __repr__(self) -> str:
        return f"block{self.number}"

    @property
    def params(self) -> list["Value"]:
        return [self.function._value(it) for it in self.function._ir.params(self.number)]

    @property
    def instructions(self) -> list["Value"]:
        return [self.function._value(it) for it in self.function._ir.instructions(self.number)]

    @property
    def terminator(self) -> Terminator:
        function = self.function
        kind, value, jumps = function._ir.terminator(self.number)
        edges = [Edge(function._block(block), [function._value(it) for it in args]) for block, args in jumps]
        return Terminator(kind, None if value is None else function._value(value), edges)

    @terminator.setter
    def terminator(self, terminator: Terminator) -> None:
        function, jumps = self.function, []
        for edge in terminator.edges:
            number, params = function._own(edge.block, Block), edge.block.params
            if len(edge.args) != len(params):
                raise TypeError(f"{edge.block} takes {len(params)} arguments, not {len(edge.args)}")
            jumps.append((number, list(map(function._operand, edge.args, params))))
        value = None if terminator.value is None else function._own(terminator.value, Value)
        function._edit().set_terminator(self.number, terminator.kind, value, jumps)

    @property
    def successors(self) -> list["Block"]:
        return [edge.block for edge in self.terminator.edges]

    @property
    def predecessors(self) -> list["Block"]:
        return [block for block in self.function.blocks if self in block.successors]

    def add_param(self, type: "str | Value") -> "Value":
        """Adds a parameter, for which every edge into this block then needs an argument."""
        if self is self.function.blocks[0]:
            raise ValueError("the entry's parameters are the function's, and cannot change")
        number = self.function._edit().add_param(self.number, self.function._type(type))
        self.function._homes[number] = self
        return self.function._value(number)


class Value:
    """An instruction, a block's parameter or a constant."""

    __match_args__: tuple[str, ...] = ("op", "operands")

    def __init__(self, function: Function, number: int) -> None:
        self.function, self.number = function, number
        # For `load[array+8]` these are "load" and "array+8". `op` is "param" or "constant" for those.
        self.op, _, detail = function._ir.op(number).partition("[")
        self.detail = detail.removesuffix("]")
        self.type = function._ir.type_of(number)

    def __repr__(self) -> str:
        return self.function._ir.text(self.number)

    @property
    def operands(self) -> list["Value"]:
        return [self.function._value(it) for it in self.function._ir.operands(self.number)]

    @operands.setter
    def operands(self, operands: Sequence["Value | float"]) -> None:
        function, old = self.function, self.operands
        self._position()
        new = list(map(function._operand, operands, old))
        if len(operands) != len(old) or not all(map(Value._is_like, old, map(function._value, new))):
            raise TypeError(f"the operands of `{self}` must keep their number and their types")
        function._edit().set_operands(self.number, new)

    @property
    def block(self) -> Block | None:
        """Its block, or `None` for a constant or an erased instruction."""
        return self.function._homes.get(self.number)

    @property
    def users(self) -> list["Value | Block"]:
        """The instructions that use it, and the blocks whose terminators do."""
        insts, blocks = self.function._ir.uses(self.number)
        return [*map(self.function._value, insts), *map(self.function._block, blocks)]

    @property
    def line(self) -> int | None:
        """The line of the user's code that it came from."""
        return self.function._ir.line(self.number)

    @property
    def is_pure(self) -> bool:
        """Whether it depends on its operands alone, and has no effect."""
        return self.function._ir.effects(self.number)[0]

    @property
    def may_raise(self) -> bool:
        return self.function._ir.effects(self.number)[1]

    def replace_with(self, other: "Value | float") -> None:
        """Has all its users but `other` use `other`. An instruction that is then unused is erased."""
        function = self.function
        new = function._value(function._operand(other, self))
        if not self._is_like(new):
            raise TypeError(f"`{self}` cannot be replaced by a value of type {new.type}")
        if new.type != self.type and self.op != "param" and self.block:
            new = Builder(self).emit("reinterpret", new, type=self)

        def swap(value: "Value | float") -> "Value | float":
            return new if value is self else value

        for user in self.users:
            if isinstance(user, Block):
                old = user.terminator
                edges = [Edge(edge.block, list(map(swap, edge.args))) for edge in old.edges]
                user.terminator = Terminator(old.kind, new if old.value is self else old.value, edges)
            elif user is not new:
                user.operands = list(map(swap, user.operands))
        if self.op != "param" and self.block and not self.users:
            self.erase()

    def erase(self) -> None:
        """Removes an instruction, whatever its effects. Nothing may use it when the pass ends."""
        block, position = self._position()
        self.function._edit().remove(block.number, position)
        del self.function._homes[self.number]

    def _is_like(self, other: "Value") -> bool:
        # Python's numbers and NumPy's are the same to the machine.
        same = {"int": "int64", "uint": "uint64", "float": "float64", "bool": "bool_"}
        is_untyped = self.function.stage == "untyped"
        return is_untyped or same.get(self.type, self.type) == same.get(other.type, other.type)

    def _position(self) -> tuple[Block, int]:
        if self.op == "param" or not self.block:
            raise ValueError(f"`{self}` is no instruction of {self.function.name}")
        return self.block, self.function._ir.instructions(self.block.number).index(self.number)


class Constant(Value):
    """A constant. `value` is its number or string, or `None` if it is something else."""

    __match_args__ = ("value",)

    @property
    def value(self) -> bool | int | float | str | None:
        return self.function._ir.constant_of(self.number)


class Builder:
    """Adds instructions, in order, before an instruction or at the end of a block."""

    def __init__(self, before: Value | Block) -> None:
        self._before = before
        self._function = before.function

    def emit(self, op: str, *operands: Value | float, type: str | Value | None = None) -> Value:
        """Adds an instruction such as `mul` or `overflows[add]`, and returns it.

        A number takes the type of the last operand that is a value. So does the result, unless `type` is given or the
        operation decides.
        """
        function, name = self._function, op.partition("[")[0]
        like = next((it for it in reversed(operands) if isinstance(it, Value)), None)
        if function.stage == "untyped":
            like, type = None, "unknown"
        elif type is None and name in _NEED_TYPE:
            raise TypeError(f"{name} needs the type of its result")
        boolean = "bool_" if function.stage == "lowered" else "bool"
        numbers = [function._operand(it, None if name in ("offset", "guard") else like) for it in operands]
        type = type or (boolean if name in _TESTS else "None" if name in _WITHOUT_RESULT or not numbers else None)
        result = function._type(type) if type else numbers[0 if name == "offset" else -1]
        near = self._before.number if isinstance(self._before, Value) else None
        return self._place(function._edit().create(op, numbers, result, near))

    def copy(self, inst: Value, *operands: Value | float) -> Value:
        """Adds a copy of an instruction, such as a call, with other operands if any are given."""
        function, old = self._function, inst.operands
        if operands and len(operands) != len(old):
            raise TypeError(f"`{inst}` has {len(old)} operands, not {len(operands)}")
        numbers = list(map(function._operand, operands or old, old))
        return self._place(function._edit().create(function._own(inst, Value), numbers, inst.number, None))

    def move(self, inst: Value) -> None:
        """Moves an instruction here."""
        self._function._own(inst, Value)
        inst.erase()
        self._place(inst.number)

    def _place(self, number: int) -> Value:
        before = self._before
        block, position = before._position() if isinstance(before, Value) else (before, len(before.instructions))
        self._function._edit().insert(block.number, position, number)
        self._function._homes[number] = block
        return self._function._value(number)
