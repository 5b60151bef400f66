# Instant-runoff voting, seats by highest averages, and stable matching.
ballots = [("A", "B", "C")] * 8 + [("B", "C")] * 5 + [("C", "B", "A")] * 4 + [("D",)] * 2
standing = sorted({name for ballot in ballots for name in ballot})
while True:
    tally = {name: 0 for name in standing}
    for ballot in ballots:
        if (choice := next((name for name in ballot if name in tally), None)) is not None:
            tally[choice] += 1
    print(tally)
    leader = max(tally, key=tally.get)
    if 2 * tally[leader] > sum(tally.values()):
        break
    standing.remove(min(tally, key=lambda name: tally[name]))
print("winner:", leader)

votes = dict(red=34_000, blue=28_000, green=16_000, gold=6_000)
seats = {party: 0 for party in votes}
for _ in range(7):
    seats[max(votes, key=lambda party: votes[party] / (seats[party] + 1))] += 1
print(seats, sorted(votes.keys() - {party for party, n in seats.items() if n}))


def match_up(proposers, choosers):
    free, taken = list(proposers), {}
    wishes = {name: iter(wish) for name, wish in proposers.items()}
    while free:
        suitor = free.pop()
        target = next(wishes[suitor])
        rival = taken.get(target)
        if rival is None or choosers[target].index(suitor) < choosers[target].index(rival):
            taken[target], suitor = suitor, rival
        if suitor:
            free.append(suitor)
    return taken


print(match_up({"a": "xyz", "b": "xzy", "c": "yxz"}, {"x": "bca", "y": "acb", "z": "abc"}))
try:
    for party in seats:
        if not seats[party]:
            del seats[party]
except RuntimeError as error:
    print(error)
