# Python prints "[1, [...]]", so a handler must not see a RecursionError.
ring = [1]
ring.append(ring)
try:
    print(ring)
except RecursionError:
    print("caught")
