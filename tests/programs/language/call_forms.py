# Stars in calls and definitions, tuples that grow, and nested functions that call each other.
import math


def settings(**named):
    return dict(named), isinstance(named, dict), list(named), named.get("a"), "b" in named


def triple(a, b, c=3):
    return a, b, c


def total(*values):
    return sum(values), values


def paths(n, path=()):
    if n == 0:
        return [path]
    return paths(n - 1, path + (n,))


def parity(n):
    def even(k):
        return k == 0 or odd(k - 1)

    n += 1

    def odd(k):
        return k != 0 and even(k - 1)

    return even(n), odd(n)


print(settings(), settings(a=[1], b=2))
print(triple(*"ab"), triple(1, *[2], c=4), [triple(*row) for row in ([1, 2], [1, 2, 4])])
print(total(*[1, 2]), total(0, *range(3)), paths(9), parity(9))
print(repr(ValueError(1, 2)), repr(ValueError(3)), isinstance(1.5, int | float), type(tuple([1])) is tuple, repr(int))
twice = [1, 2]
twice.extend(twice)
print(twice, hash(tuple(math.hypot(i / 7, 9 / i) for i in range(1, 3000))))
