# A generator's `send` and `close`, `**` before a dict, and `is` between ints.
from dataclasses import dataclass


def running_mean():
    total, count, mean = 0.0, 0, None
    try:
        while True:
            total += yield mean
            count += 1
            mean = total / count
    finally:
        print("closed after", count)


def echo():
    heard = yield 0
    yield 1
    again = yield heard
    yield again


def drive():
    means = running_mean()
    next(means)
    print([means.send(x) for x in (2, 4.5, 9)])
    means.close()
    means.close()
    print(next(means, "done"))
    voice = echo()
    try:
        voice.send("early")
    except TypeError as error:
        print(error)
    print(next(voice), voice.send("a"), voice.send("unheard"), next(voice))
    counter = (n for n in range(5))
    print(next(counter), counter.close(), list(counter))


drive()


@dataclass
class Box:
    width: int
    height: float = 1.5


class Disc:
    def __init__(self, radius, *, colour="red"):
        self.label = f"{colour} {radius}"


def volume(width, height=2, depth=3):
    return width * height * depth


for options in ({"width": 2}, {"depth": 0.5, "width": 4}, {"height": 1}, {"width": 1, "mass": 2}):
    try:
        print(volume(**options))
    except TypeError:
        print("mismatch")
sizes = {"height": 7}
print(volume(5, **sizes), Box(3, **sizes), Box(**dict(width=8)), Disc(**dict(radius=2)).label)
print([a is b for a, b in [(1, 1), (1, 2), (1000, 1001)]])
