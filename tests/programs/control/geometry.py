# A module that own_modules.py imports.
print("loading", __name__)
calls = 0


def area(width, height):
    global calls
    calls += 1
    return width * height
