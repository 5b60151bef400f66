# Deals poker hands and ranks them.
import itertools
import random
from collections import Counter

RANKS = "23456789TJQKA"
NAMES = ["high card", "pair", "two pair", "trips", "straight", "flush", "full house", "quads", "straight flush"]
deck = [rank + suit for rank, suit in itertools.product(RANKS, "cdhs")]


def score(hand):
    counts = Counter(RANKS.index(rank) for rank, _ in hand)
    shape, ranks = zip(*sorted(((n, rank) for rank, n in counts.items()), reverse=True))
    straight = len(ranks) == 5 and ranks[0] - ranks[-1] == 4
    flush = len({suit for _, suit in hand}) == 1
    table = {(4, 1): 7, (3, 2): 6, (3, 1, 1): 3, (2, 2, 1): 2, (2, 1, 1, 1): 1}
    return max(table.get(shape, 0), 4 * straight, 5 * flush, 8 * (straight and flush)), ranks


rng = random.Random(2024)
for _ in range(4):
    seven = rng.sample(deck, 7)
    hand = max(itertools.combinations(seven, 5), key=score)
    print(*hand, NAMES[score(hand)[0]], score(hand)[1])

random.seed(7)
tally = Counter()
for _ in range(300):
    random.shuffle(deck)
    tally[NAMES[score(deck[:5])[0]]] += 1
print(tally.most_common())
print(random.choices("HT", weights=[3, 1], k=8), random.sample(range(1000), 6), round(random.expovariate(2), 6))
