# Knapsack and coin change, by table and by memoised recursion.
import functools
from functools import lru_cache
from typing import List, Optional, Tuple

Item = Tuple[str, int, float]
items: List[Item] = [
    ("map", 9, 150.0),
    ("compass", 13, 35.0),
    ("water", 153, 200.0),
    ("tin", 68, 45.5),
    ("cream", 11, 70.0),
]


def best(items: List[Item], capacity: int) -> Tuple[float, Tuple[str, ...]]:
    @lru_cache(maxsize=None)
    def solve(i, room):
        if i == len(items):
            return 0, ()
        name, weight, value = items[i]
        skip = solve(i + 1, room)
        if weight > room:
            return skip
        gain, chosen = solve(i + 1, room - weight)
        return max(skip, (gain + value, tuple([name, *chosen])))

    return solve(0, capacity)


@functools.cache
def ways(amount, coins=(1, 5, 10, 25)):
    return 1 if amount == 0 else sum(ways(amount - coin) for coin in coins if coin <= amount)


memo = [None] * 64


def fewest(amount) -> Optional[int]:
    if amount == 0:
        return 0
    if memo[amount] is None:
        options = [fewest(amount - coin) for coin in (4, 7, 9) if coin <= amount]
        memo[amount] = min((n + 1 for n in options if n is not None), default=None)
    return memo[amount]


for capacity in (0, 30, 200):
    print(capacity, best(items, capacity))
print(ways(60), ways.cache_info(), ways.__name__)
print([fewest(n) for n in (1, 8, 10, 30)], memo[:10])
