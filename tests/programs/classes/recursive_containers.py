# Containers and tuples that hold their own type.
words = {}
for word in ("stone", "stop", "star", "at"):
    node = words
    for letter in word:
        if letter not in node:
            node[letter] = {}
        node = node[letter]
    node["$"] = len(word)


def count(node):
    return sum(1 if isinstance(child, int) else count(child) for child in node.values())


print(words, count(words), words["a"] == {"t": {"$": 2}}, words["s"] is words["s"])


def tree(depth):
    return (None, None) if depth == 0 else (tree(depth - 1), tree(depth - 1))


def size(node):
    left, right = node
    return 1 if left is None else 1 + size(left) + size(right)


print(size(tree(12)), tree(2), tree(5) == tree(5), tree(5) == tree(6))


def flattened(items):
    for item in items:
        if isinstance(item, list):
            yield from flattened(item)
        else:
            yield item


nest = [0]
for level in range(1, 10):
    nest = [level, nest]
print(nest, list(flattened(nest)))

path = None
for step in range(300_000):
    path = (path, step)
total = 0
while path:
    path, step = path
    total += step
print(total)


def cheapest(edges):
    best = [-1] * 3
    for u, v, weight in edges:
        if best[u] == -1 or best[u][2] > weight:
            best[u] = [u, v, weight]
    return best


print(cheapest([[0, 1, 7], [0, 2, 4], [2, 1, 5]]))
