# Sums of Python ints vectorise while their terms are small, and still grow when they are not.
def total(items, start):
    s = start
    for x in items:
        if x & 1:
            s += x
        else:
            s -= x >> 2
    return s

def peak(items):
    s, most = 0, 0
    for x in items:
        s += x
        most = max(most, s)
    return s, most

small = [i * 7919 % 10007 - 5000 for i in range(70000)]
print(total(small, 0), total(small, 2**62), peak(small))
for bits in (44, 45, 46, 47, 48, 62):
    print(total([2**bits - 1] * 70000, 2**61 - 1), total([2**bits + 1] * 40000, 5), peak([2**bits] * 3 + [-(2**bits)] * 3 + small))
print(total([1] * 100, 2**63 - 50))
