# Topological order, critical path and strongly connected components.
from collections import OrderedDict, defaultdict

durations = {"dig": 3, "pour": 2, "frame": 5, "wire": 2, "plumb": 4, "roof": 3, "paint": 1}
needs = [
    ("dig", "pour"),
    ("pour", "frame"),
    ("frame", "wire"),
    ("frame", "plumb"),
    ("frame", "roof"),
    ("wire", "paint"),
    ("plumb", "paint"),
]
after, blockers = defaultdict(list), dict.fromkeys(durations, 0)
for first, second in needs:
    after[first].append(second)
    blockers[second] += 1
ready, finish = [task for task, n in blockers.items() if not n], OrderedDict()
while ready:
    task = ready.pop(0)
    finish[task] = durations[task] + max((finish[a] for a, b in needs if b == task), default=0)
    for other in after[task]:
        blockers[other] -= 1
        if blockers[other] == 0:
            ready.append(other)
finish.move_to_end("dig")
print(list(finish.items()), after)


def components(edges):
    graph = defaultdict(set)
    for a, b in edges:
        graph[a].add(b)
    index, low, stack, found = {}, {}, [], []

    def visit(v):
        index[v] = low[v] = len(index)
        stack.append(v)
        for w in graph[v]:
            if w not in index:
                visit(w)
                low[v] = min(low[v], low[w])
            elif w in stack:
                low[v] = min(low[v], index[w])
        if low[v] == index[v]:
            at = stack.index(v)
            found.append(set(stack[at:]))
            del stack[at:]

    for v in list(graph):
        if v not in index:
            visit(v)
    return found


print(components([(10, 200), (200, 33), (33, 10), (33, 48), (48, 64), (64, 48), (7, 64), (10, 18)]))
