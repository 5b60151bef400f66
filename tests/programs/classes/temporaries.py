class Vector:
    def __init__(self, x, y):
        self.x, self.y = x, y

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def normalised(self):
        size = abs(self.x) + abs(self.y)
        if size != 0:
            self.x /= size
            self.y /= size
        return self


class Ray:
    def __init__(self, origin, name):
        self.origin, self.name = origin, name


class Bag:
    pass


def branches(a, b):
    unit = (a + b).normalised()
    return Ray(unit, "r" * 2).origin.x + unit.y


def aliases(a, b):
    before = a.x
    b.x = before + 1
    return before, a.x


def escapes(kept, count):
    v = Vector(0.0, 0.0)
    for i in range(count):
        v.x += i
        if i == 2:
            kept.append(v)
        for other in kept:
            other.y += 1
    return v.x, v.y


def bump(v):
    for _ in range(2):
        v.x += 1


def calls(count):
    v = Vector(1.0, 2.0)
    first = v.x
    for _ in range(count):
        bump(v)
    return first, v.x


def partly(flag):
    bag = Bag()
    if flag:
        bag.item = 5
    try:
        return bag.item
    except AttributeError:
        return hasattr(bag, "item")


def handlers(n):
    v = Vector(1.0, 1.0)
    try:
        v.x = 2.0
        v.y = 1 / n
        v.x = 3.0
    except ZeroDivisionError:
        v.y = -1.0
    return v.x, v.y


def replace(ray):
    ray.origin = Vector(9.0, 9.0)


def borrowed(rays):
    total = 0.0
    for _ in range(3):
        ray = rays[0]
        origin = ray.origin
        replace(ray)
        rays[0] = Ray(Vector(total, 1.0), "new")
        others = [Vector(7.0, 7.0) for _ in range(4)]
        total += origin.x + ray.origin.y + len(others)
    return total


p, q = Vector(1.0, 2.0), Vector(-1.0, -2.0)
print(branches(p, p), branches(p, q), aliases(p, q), aliases(p, p))
print(escapes([], 5), escapes([p], 2), calls(0), calls(3))
print(partly(True), partly(False), handlers(0), handlers(4))
print(borrowed([Ray(Vector(3.0, 4.0), "old")]))
print(b"%c%c|%5b|%-3s|%04d %.1f %a %%" % (65, b"B", b"hi", bytearray(b"x"), 42, 2.25, "é"), bytearray(b"%x") % 255)
print([x**3 for x in (1.1, -2.5, 1e-20)], [x**0.5 for x in (2.0, 0.0, 1e30)], 1.7**6)
