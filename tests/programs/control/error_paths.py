# Errors leave through loops, calls and handlers without leaking what was live, and earlier stores survive.
import numpy as np


def fill(out, n):
    scratch = np.ones(3)
    for i in range(n):
        label = "item " + str(i)
        out[i] = scratch[i] + len(label)
    return scratch


def guarded(out, n):
    spare = np.zeros(2)
    try:
        spare = fill(out, n)
    except IndexError as error:
        print("caught:", error)
        if n > 4:
            raise
    else:
        print("no error")
    finally:
        print("spare", spare)
    return n


def depth(n):
    try:
        return depth(n + 1)
    except RecursionError:
        return n > 100


out = np.zeros(5)
for n in (2, 4, 5):
    try:
        print(guarded(out, n))
    except LookupError:
        print("again", out)
print(depth(0))
