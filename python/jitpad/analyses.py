"""The analyses that a pass in Python can ask for, with `function.analysis(Loops)`."""

from collections.abc import Iterator
from dataclasses import dataclass

from jitpad.ir import Analysis, Block, Constant, Function, Value

__all__ = ["Dominators", "Liveness", "Loop", "Loops", "Ranges"]


class Dominators(Analysis):
    def __init__(self, function: Function) -> None:
        super().__init__(function)
        block = function._block
        self._parents = {block(it): None if up is None else block(up) for it, up in function._ir.dominators()}
        # The reachable blocks in reverse postorder, in which a definition comes before its uses.
        self.order = list(self._parents)

    def parent(self, block: Block) -> Block | None:
        """The immediate dominator, which the entry lacks."""
        return self._parents.get(block)

    def dominates(self, above: Block, block: Block | None) -> bool:
        """Whether every path to `block` passes through `above`."""
        while block and block is not above:
            block = self.parent(block)
        return block is above


@dataclass(frozen=True)
class Loop:
    # In reverse postorder, so the header is first.
    blocks: list[Block]
    # The blocks that lead to the header from outside, and those that jump back to it.
    entries: list[Block]
    latches: list[Block]
    is_innermost: bool

    @property
    def header(self) -> Block:
        return self.blocks[0]

    def instructions(self) -> list[Value]:
        return [inst for block in self.blocks for inst in block.instructions]

    def is_invariant(self, value: Value) -> bool:
        """Whether a value is defined outside the loop."""
        return value.block not in self.blocks


class Loops(Analysis):
    """The natural loops. Iterating gives outer ones first."""

    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self._loops: list[Loop] = []
        for parts, is_innermost in function._ir.loops():
            blocks, entries, latches = ([function._block(it) for it in part] for part in parts)
            self._loops.append(Loop(blocks, entries, latches, is_innermost))

    def __iter__(self) -> Iterator[Loop]:
        return iter(self._loops)

    def __len__(self) -> int:
        return len(self._loops)


class Liveness(Analysis):
    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self._live = {function._block(block): frozenset(map(function._value, it)) for block, it in function._ir.live()}

    def live_in(self, block: Block) -> frozenset[Value]:
        """The values that are still needed on entry to a block, its own parameters aside."""
        return self._live.get(block, frozenset())


class Ranges(Analysis):
    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self._bounds = {number: (low, high) for number, low, high in function._ir.ranges()}

    def bounds(self, value: Value) -> tuple[int, int] | None:
        """The least and the greatest that an integer can be, if that is known."""
        if isinstance(value, Constant) and isinstance(value.value, int):
            return value.value, value.value
        return self._bounds.get(value.number)
