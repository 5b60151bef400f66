# A discrete-event simulation of a bank with two tellers.
import bisect
import heapq
import random
from collections import deque

random.seed(11)
events, waiting, waits = [], deque(), []
free, clock = 2, 0
heapq.heappush(events, (0, "arrive", 0))
while events:
    clock, kind, customer = heapq.heappop(events)
    if kind == "arrive":
        waiting.append((customer, clock))
        if customer < 199:
            heapq.heappush(events, (clock + random.expovariate(1.0), "arrive", customer + 1))
    else:
        free += 1
    while free and waiting:
        who, since = waiting.popleft()
        free -= 1
        bisect.insort(waits, clock - since)
        heapq.heappush(events, (clock + max(0.1, random.gauss(1.7, 0.5)), "leave", who))

print(f"{clock=:.3f} mean={sum(waits) / len(waits):.3f} median={waits[len(waits) // 2]:.3f}")
edges = [0, 0.5, 1, 2, 4]
counts = [0] * len(edges)
for wait in waits:
    counts[bisect.bisect_right(edges, wait) - 1] += 1
for edge, count in zip(edges, counts):
    print(f"{edge:>4} {'#' * (count // 4):<25}{count:3d}")
recent = deque(maxlen=3)
recent.extend(range(5))
recent.rotate(1)
print(recent, recent[0], list(reversed(recent)))
