total = 0
for i in range(10, 900_000, 3):
    total += i % 7
    if i > 800_000:
        break
else:
    print("not reached")
print(i, total)

for i in range(300_000):
    total -= i & 1
else:
    print("finished", i, total)

n, steps = 0, 0
while (n := n + 3) < 900_000:
    if n % 2:
        continue
    steps += 1
print(n, steps)

while True:
    steps += 1
    if steps % 400_000 == 0:
        break
print(steps)

queue = [1]
for item in queue:
    if len(queue) < 200_000:
        queue.append(item * 3 % 1001)
print(len(queue), item, sum(queue))

for item in queue:
    queue.pop()
print(len(queue), item)

numbers = iter(range(400_000))
for x in numbers:
    if x == 300_000:
        break
print(next(numbers))

numbers = iter(range(400_000))
for x, y in zip(numbers, numbers):
    total += y - x
for x in (numbers := iter(queue)):
    total += next(numbers, 0) - x
print(total)

text = "aé€" * 60_000
for at, (letter, code) in enumerate(zip(text, tuple(range(170_000))), 1):
    total += ord(letter) + code + at
print(total, at, letter, code)

count = 0


def bump():
    global count
    count += 1
    return i


for i in range(300_000):
    count += bump() % 3
print(count)


def search(limit):
    seen = 0
    for a in range(1, limit):
        for b in range(a, limit):
            seen += 1
            if a * b == 250_997:
                return a, b, seen
    return None


print(search(1000))


def captured():
    scale = 1

    def scaled(x):
        return x * scale

    result = 0
    for i in range(300_000):
        scale = i % 3
        result += scaled(2)
    return result, scaled(1)


print(captured())


def late():
    for i in range(400_000):
        if i == 399_990:
            found = "late"
        kind = i / 2 if i % 2 else i
    return found, kind, sorted(locals())


print(late())

makers = []
for i in range(200_000):
    if i % 80_000 == 0:
        makers.append(lambda: i)
i = -1
print([make() for make in makers])


class Counter:
    def __init__(self):
        self.total = 0

    def add(self, n):
        s = 0
        with open(__file__):
            for i in range(n):
                s += i * i % 3
        self.total += s


counter = Counter()
for _ in range(100):
    counter.add(10_000)
print(counter.total)
