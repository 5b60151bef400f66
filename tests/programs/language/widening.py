# Containers that earlier statements made take values of new types, and stay shared.
import math

dist = [math.inf] * 3
same, nested, apart = dist, {"d": (dist, 1)}, [0.5]
dist[0] = 0
print(dist, same, nested, apart, same is dist)
same.append(None)
print(nested["d"][0])

names = "a b".split()
names.append(3)
numbers = list(range(3))
numbers[1] = "one"
ordered = sorted([2, 1])[:1]
ordered += [1.5]
print(names, numbers, ordered)

table = {1: 1}
table["k"] = [2.5]
keys = {1, 2}
keys.add("a" < "b")
keys.add(2.5)
print(table, keys)

rows = [[0] * 2] * 2
rows[0][1] = 0.5
print(rows)
for width in (1, 2.5):

    def scaled(x, by=width):
        return x * by

    print(scaled(2))
if rows:

    def scaled(x):
        return -x


print(scaled(2))
