# Later statements give existing instances new attributes and wider types. They keep their identities.
class Cell:
    def __init__(self):
        self.items = [None] * 2
        self.value = 0

    def walk(self):
        yield self.value
        yield self.items


a, b = Cell(), Cell()
a.other, b.other = b, a
shared = a.items
seen = {a: "a", b: "b"}
holder = (a, [b], lambda cell=a: cell)
before = id(a)
a.value = 1.5
b.value = "text"
b.label = (1, None)
a.label = (2.5, a)
a.items[0] = b
print(seen[a], seen[b], id(a) == before, holder[0] is a, holder[1][0] is a.other, holder[2]() is b.other)
print(a.value, b.value, b.label, a.label[1] is a, shared is a.items, shared[0] is b, b.items, Cell().items)

Old, old = Cell, a


class Cell:
    def __init__(self):
        self.value = "new"


print(Cell().value, old.value, isinstance(old, Cell), isinstance(old, Old), next(old.walk()))


# Cycles are freed, and so is a chain that is too long for recursion.
class Link:
    def __init__(self, following):
        self.following = following
        self.own = [self]


def churn(count):
    kept = Link(None)
    for _ in range(count):
        kept.following = Link(Link(None))
    return kept


class Chain:
    def __init__(self, rest):
        self.rest = rest


chain = None
for _ in range(300_000):
    chain = Chain(chain)
chain = None
print(churn(20_000).following.following.following)
