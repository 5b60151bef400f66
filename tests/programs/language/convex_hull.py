# Convex hull, area and the closest pair of a point cloud.
import math
import random
from functools import cmp_to_key
from itertools import combinations, pairwise
from operator import itemgetter

random.seed(3)
points = sorted({(random.randint(-20, 20), random.randint(-20, 20)) for _ in range(30)})


def cross(o, a, b):
    return (a[0] - o[0]) * (b[1] - o[1]) - (a[1] - o[1]) * (b[0] - o[0])


def half(points):
    chain = []
    for p in points:
        while len(chain) >= 2 and cross(*chain[-2:], p) <= 0:
            chain.pop()
        chain.append(p)
    return chain[:-1]


hull = half(points) + half(reversed(points))
print(hull)
print(sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in pairwise(hull + hull[:1])) / 2)
print(round(math.fsum(math.dist(a, b) for a, b in pairwise([*hull, hull[0]])), 9))
print(min(combinations(points, 2), key=lambda pair: math.dist(*pair)))
xs, ys = zip(*points)
print(min(xs), max(*ys), tuple(sum(axis) / len(axis) for axis in (xs, ys)), math.hypot(1, 2, 3))
origin = min(points, key=itemgetter(1, 0))
print(sorted(hull, key=cmp_to_key(lambda a, b: -cross(origin, a, b)))[:3])
