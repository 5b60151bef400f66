def total(start, factor):
    last = 0
    for i in range(start, start + 20):
        last = (i + 1) * (i + factor)
    return last


print(total(2**30, 1))
print(total(3037000490, 1))
