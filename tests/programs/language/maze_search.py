# Breadth-first search and A* in a maze.
import heapq
from collections import deque

MAZE = """\
S..#......
.#.#.####.
.#...#....
.####.#.##
......#..E"""
grid = [list(row) for row in MAZE.splitlines()]
rows, cols = len(grid), len(grid[0])
find = lambda mark: next((r, c) for r in range(rows) for c in range(cols) if grid[r][c] == mark)
start, goal = find("S"), find("E")


def neighbours(cell):
    r, c = cell
    for dr, dc in ((0, 1), (1, 0), (0, -1), (-1, 0)):
        if 0 <= r + dr < rows and 0 <= c + dc < cols and grid[r + dr][c + dc] != "#":
            yield r + dr, c + dc


parent = {start: None}
queue = deque([start])
while queue:
    cell = queue.popleft()
    for other in neighbours(cell):
        if other not in parent:
            parent[other] = cell
            queue.append(other)

path, cell = [], goal
while cell is not None:
    path.append(cell)
    cell = parent[cell]
print(len(path) - 1, path[::-1][:5])

cost = [[float("inf")] * cols for _ in range(rows)]
cost[0][0] = 0
frontier = [(0, start)]
while frontier:
    _, (r, c) = heapq.heappop(frontier)
    for nr, nc in neighbours((r, c)):
        if cost[r][c] + 1 < cost[nr][nc]:
            cost[nr][nc] = cost[r][c] + 1
            heapq.heappush(frontier, (cost[nr][nc] + abs(goal[0] - nr) + abs(goal[1] - nc), (nr, nc)))
print(cost[-1])
for r, c in path[1:-1]:
    grid[r][c] = "o"
print("\n".join(map("".join, grid)))
print(set(path) & {(r, 0) for r in range(rows)} | {(9, 9), (3, 7)})
