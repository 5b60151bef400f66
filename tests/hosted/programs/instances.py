# Instances cross the border with their identities, their cycles and the order of their attributes.
import copy
import threading
from collections import namedtuple
from dataclasses import dataclass, field
from enum import Enum


class Node:
    made = 0

    def __init__(self, key, parent=None):
        self.key, self.parent = key, parent
        self.children = []
        Node.made += 1

    def grow(self, depth):
        for at in range(2 if depth else 0):
            child = Node(self.key * 2 + at, self)
            self.children.append(child)
            child.grow(depth - 1)
        if self.key % 2:
            self.odd = True
        self.__depth = depth
        return self

    @property
    def total(self):
        return self.key + sum(child.total for child in self.children)


class Heavy(Node):
    __slots__ = ("weight",)

    def __init__(self, key):
        super().__init__(key)
        self.weight = 0.5

    def grow(self, depth):
        self.weight *= 2
        return super().grow(depth)


def build(root, depth):
    return root.grow(depth), root.total


root = Heavy(1)
root.lock = threading.Lock()
children = root.children
for depth in (3, 6):
    same, total = build(root, depth)
    print(same is root, total, Node.made, children is root.children, root.weight, list(vars(root)))
leaf = root.children[-1].children[0]
print(leaf.parent.parent is root, list(vars(leaf)), list(vars(root.children[-1])))


def chain(length):
    last = None
    for key in range(length):
        last = Node(key, last)
    return last


def length_of(node):
    count = 0
    while node:
        count, node = count + 1, node.parent
    return count


print(length_of(chain(3000)))


def keys(nodes):
    return [node.total for node in nodes]


print(keys(root.children))
Node.total = property(lambda self: -self.key)
print(keys(root.children))
root.children[0].__class__ = type("Other", (Node,), {"total": "other"})
print(keys(root.children))

Point = namedtuple("Point", "x y", defaults=[7])


class Turn(Enum):
    LEFT = -1
    RIGHT = 1


@dataclass(frozen=True)
class State:
    at: Point
    turn: Turn = Turn.LEFT


@dataclass
class Walk:
    visits: dict = field(default_factory=dict)
    last: State | None = None


class Lost(LookupError):
    pass


def step(walk, at):
    if at % 5 == 4:
        raise Lost(at)
    walk.last = State(Point(at % 3), Turn(at % 2 * 2 - 1))
    walk.visits[walk.last] = walk.visits.get(walk.last, 0) + 1


def wander(walk, count):
    lost = 0
    for at in range(count):
        try:
            step(walk, at)
        except LookupError as error:
            lost += error.args[0]
    return lost, copy.copy(walk)


walk = Walk()
for count in (10, 2000):
    lost, twin = wander(walk, count)
    print(lost, walk, twin == walk, twin.visits is walk.visits, walk.last.turn in Turn)
try:
    step(walk, 4)
except Lost as error:
    print(repr(error))


def bucket(word):
    return sum(hash(word[:at]) % 7 for at in range(4))


print(bucket("salted") == sum(hash("salted"[:at]) % 7 for at in range(4)))
