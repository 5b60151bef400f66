# Dataclasses, named tuples and enums.
from collections import namedtuple
from dataclasses import asdict, astuple, dataclass, field, replace
from enum import Enum, auto
from typing import ClassVar, Generic, NamedTuple, TypeVar

T = TypeVar("T")


@dataclass
class Node(Generic[T]):
    made: ClassVar[int] = 0
    value: T
    children: list = field(default_factory=list)
    parent: "Node | None" = None
    depth: int = field(default=0, init=False, repr=False)

    def __post_init__(self):
        Node.made += 1
        if self.parent:
            self.depth = self.parent.depth + 1
            self.parent.children.append(self)


root = Node[int](1)
leaf = Node(2, parent=root)
print(root, leaf.depth, Node.made, Node(3) == Node(3), Node(3) == 3)


@dataclass(frozen=True, order=True)
class Point:
    x: int
    y: int = 0


@dataclass(frozen=True)
class Labelled(Point):
    label: str = "?"


print(sorted({Point(2), Point(1, 5), Point(*[2, 0])}), Labelled(1, label="a"), replace(Point(1), y=2))
print(astuple(Point(1)), asdict(Point(1)), Point(1) == Labelled(1))
try:
    Point(1).x = 2
except AttributeError as error:
    print(error)

Pair = namedtuple("Pair", ["low", "high"], defaults=[9])
low, high = pair = Pair(1)
print(pair, low, high, pair[-1], pair == (1, 9), pair < Pair(2), Pair._make([3, 4]), pair._asdict(), Pair._fields)
print({pair: 1}[1, 9], tuple(pair), list(pair), "%d %d" % pair, pair + (0,), isinstance(pair, tuple), pair.index(9))


class Tree(NamedTuple):
    left: "Tree | None" = None
    right: "Tree | None" = None

    def size(self):
        return 1 + sum(child.size() for child in self if child is not None)


print(Tree(Tree(), Tree(Tree())).size(), Tree(right=Tree()))


class Colour(Enum):
    RED = auto()
    GREEN = 5
    BLUE = auto()
    CRIMSON = 1

    def following(self):
        colours = list(Colour)
        return colours[(colours.index(self) + 1) % len(colours)]


print(list(Colour), Colour(5), Colour["BLUE"].value, Colour.CRIMSON is Colour.RED, Colour.BLUE.following(), len(Colour))
print({Colour.RED: "r"}[Colour(1)], f"{Colour.GREEN:>14}")
try:
    Colour(2)
except ValueError as error:
    print(error)
