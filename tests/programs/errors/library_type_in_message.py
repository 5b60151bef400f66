# An error names a library object's class, and not the fields that the library keeps in it.
steps = range(3)
print(steps + 1)
