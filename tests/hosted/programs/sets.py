import copy
import enum
import random
from collections import namedtuple
from dataclasses import dataclass

Cell = namedtuple("Cell", "row column")
Suit = enum.Enum("Suit", "CLUBS DIAMONDS HEARTS SPADES")


@dataclass(frozen=True)
class Card:
    name: str
    rank: int


class Node:
    def __init__(self, number):
        self.number = number


# The expected order of strings and of None depends on the process, so each result is compared with CPython's own.
def check(function, *args):
    expected, found = copy.deepcopy(args), copy.deepcopy(args)
    plain = eval(compile("lambda: None", "<plain>", "eval"))
    plain.__code__ = SOURCES[function.__name__]
    for _ in range(3):
        random.seed(1)
        wanted = plain(*expected)
        random.seed(1)
        got = function(*found)
        print(function.__name__, shown(got) == shown(wanted), shown(found) == shown(expected))


def shown(value):
    return repr(value)


def churn(keys, pool):
    seen = []
    for _ in range(400):
        key = random.choice(pool)
        if key in keys:
            keys.discard(key)
        else:
            keys.add(key)
        if random.random() < 0.05 and keys:
            seen.append(keys.pop())
    return seen + list(keys)


def combine(left, right):
    made = [left | right, left & right, left - right, left ^ right, set(list(left)), copy.deepcopy(right)]
    for keys in made[:2]:
        keys -= left
    return [*made, set()]


def freeze(pool):
    return {frozenset(pool[at : at + at % 7]) for at in range(len(pool))}


def restore(keys, pool):
    for _ in range(100):
        keys.add(keys.pop())
    return pool


SOURCES = {it.__name__: it.__code__.replace(co_filename="<plain>") for it in (churn, combine, freeze, restore)}
POOLS = [
    list(range(-50, 3000, 7)),
    [f"word{n}é" * (n % 3) for n in range(90)],
    [(n, None if n % 2 else "odd") for n in range(60)],
    [n / 4 for n in range(70)] + [2**70, b"bytes"],
    [Cell(n, -n) for n in range(40)],
    [Card("ace", n) for n in range(40)],
    list(Suit),
]
for pool in POOLS:
    check(churn, set(pool[::3]), pool)
    check(restore, set(pool), pool)
for pool in POOLS[:3]:
    check(combine, set(pool[::2]), set(pool[::3]))
    check(freeze, pool)


def numbers_of(nodes):
    return [node.number for node in nodes]


def grow(nodes, count):
    for number in range(count):
        nodes.add(Node(number))
    return nodes


def grow_and_list(count):
    nodes = grow(set(), count)
    return nodes, numbers_of(nodes)


nodes = {Node(n) for n in range(50)}
for _ in range(3):
    print(numbers_of(nodes) == [node.number for node in nodes], grow(nodes, 30) is nodes, len(nodes))
    print(all(node in nodes for node in list(nodes)))
    made, numbers = grow_and_list(40)
    print(numbers == [node.number for node in made])


def hashes(words):
    return [hash((word, None)) for word in words]


print(hashes(POOLS[1]) == [hash((word, None)) for word in POOLS[1]])
