# Sudoku by candidate sets and backtracking.
PUZZLE = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79"
board = {divmod(i, 9): int(ch) for i, ch in enumerate(PUZZLE) if ch != "."}
DIGITS = frozenset(range(1, 10))


def peers(r, c):
    yield from ((r, k) for k in range(9))
    yield from ((k, c) for k in range(9))
    top, left = r - r % 3, c - c % 3
    yield from ((top + i, left + j) for i in range(3) for j in range(3))


def candidates(cell):
    return DIGITS - {board[p] for p in peers(*cell) if p in board}


def solve():
    empty = [(r, c) for r in range(9) for c in range(9) if (r, c) not in board]
    if not empty:
        return True
    cell = min(empty, key=lambda cell: len(candidates(cell)))
    for digit in candidates(cell):
        board[cell] = digit
        if solve():
            return True
        del board[cell]
    return False


print(candidates((0, 2)), candidates((8, 0)), candidates((1, 7)))
print(solve())
for r in range(9):
    print(*(board[r, c] for c in range(9)), sep="")
