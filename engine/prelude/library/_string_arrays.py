# Arrays of NumPy's strings and bytes of a fixed width, for Numba's code. An element is a structure whose one field has
# the characters, and is named after the dtype.

import _bytes


# "U" or "S" for such an element type, and otherwise None.
def kind_of(element):
    name = _zeroed(element)._fields[0][0] if _is_structure(element) else ""
    return "U" if name == "<U" else "S" if name == "<S" else None


def _characters(a):
    if not _is_numba():
        raise UnsupportedError("arrays of strings are supported only under Numba's decorators")
    return a._get_field("<" + kind_of(_dtype(a)))


# As in NumPy, a string ends before its trailing nulls.
def fetch(item):
    codes = _characters(item)
    length = len(codes)
    while length > 0 and codes[length - 1] == 0:
        length -= 1
    text = "".join([chr(codes[at]) for at in range(length)])
    return text if kind_of(_dtype(item)) == "U" else _bytes.literal(text)


# Stores a string in each element, cut to their width.
def fill(a, value):
    if not isinstance(value, str if kind_of(_dtype(a)) == "U" else bytes):
        raise UnsupportedError("an array of strings takes only a string of its kind, or an array of its dtype")
    codes, text = _characters(a), value if isinstance(value, str) else _bytes.text_of(value)
    codes[...] = 0
    for at, character in enumerate(text[: codes.shape[-1]]):
        codes[..., at] = ord(character)
