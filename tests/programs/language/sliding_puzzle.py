# The 8-puzzle and the travelling salesman, with tuples as states.
from collections import deque
from itertools import accumulate, chain, count, islice, permutations, takewhile, zip_longest


def moves(state):
    gap = state.index(0)
    for step in (-3, 3, -1, 1):
        to = gap + step
        if 0 <= to < 9 and (abs(step) == 3 or to // 3 == gap // 3):
            tiles = list(state)
            tiles[gap], tiles[to] = tiles[to], tiles[gap]
            yield tuple(tiles)


start, goal = (1, 2, 3, 0, 4, 6, 7, 5, 8), tuple(range(1, 9)) + (0,)
depth = {start: 0}
queue = deque([start])
while goal not in depth:
    state = queue.popleft()
    for following in moves(state):
        if following not in depth:
            depth[following] = depth[state] + 1
            queue.append(following)
print(depth[goal], len(depth), state, isinstance(state, tuple), goal[:3])

distance = [[0, 2, 9, 10], [1, 0, 6, 4], [15, 7, 0, 8], [6, 3, 12, 0]]
length = lambda tour: sum(distance[a][b] for a, b in zip(tour, tour[1:] + tour[:1]))
tour = min(((0,) + rest for rest in permutations(range(1, 4))), key=length)
print(tour, length(tour), list(permutations("abc", 2)))
print(list(takewhile(lambda n: n < 30, accumulate(count(1)))), list(islice(chain("ab", "cde"), 1, None, 2)))
print(list(zip_longest("abc", [1], fillvalue="-")), list(chain.from_iterable(distance))[:5])
