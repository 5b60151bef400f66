# `bytes` and `bytearray`. A `bytes` holds a string with one character for each byte, so that the routines for strings
# do its work. A `bytearray` holds a list of `uint8`.

__attrs__ = [_attr.inline_if_cheap]

_SPACES = " \t\n\r\x0b\x0c"
_DIGITS = "0123456789abcdef"


def literal(text):
    if _on_device():
        raise UnsupportedError("bytes are not supported on a device")
    return _make(bytes, text)


# The string that stands for the bytes of a bytes-like object.
def text_of(data):
    if not isinstance(data, _Bytes):
        raise TypeError(_paraphrase(f"a bytes-like object is required, not '{_name_of_type(data)}'"))
    return data._as_text()


def of_array(a):
    return bytes(list(a.flatten().view(uint8)))


def _byte(value):
    value = _index(value)
    _guard(0 <= value < 256, ValueError, _paraphrase("a byte must be in range(0, 256)"))
    return _cast(value, uint8)


def new_items(capacity):
    return _new_list(list[uint8], capacity)


def items_of(source):
    if isinstance(source, bytearray):
        return source._items.copy()
    if isinstance(source, bytes):
        items = new_items(len(source))
        for at in range(len(source)):
            items._items[at] = _cast(source.__item__(at), uint8)
        items._size = len(source)
        return items
    if isinstance(source, str):
        raise TypeError("string argument without an encoding")
    if _has_member(source, "tobytes"):
        return items_of(source.tobytes())
    if _is_instance(source) or isinstance(source, (ndarray, generic)):
        raise UnsupportedError(f"making bytes from a {_name_of_type(source)} is not supported")
    items = new_items(0)
    for value in source:
        items.append(_byte(value))
    return items


def from_items(items):
    return literal(_rt.bytes_from_buffer(items._items, items._size))


def _zeros(count):
    _guard(count >= 0, ValueError, "negative count")
    items = new_items(count)
    items._size = count
    return items


# The greatest code point of a single-byte encoding, or 0 for UTF-8.
def _limit_of(encoding):
    name = encoding.lower().replace("_", "-")
    if name == "utf-8" or name == "utf8":
        return 0
    if name == "ascii" or name == "us-ascii":
        return 127
    is_latin = name == "latin-1" or name == "latin1" or name == "iso-8859-1"
    _guard(is_latin, UnsupportedError, "the only encodings are utf-8, ascii and latin-1")
    return 255


def _require_strict(errors):
    _guard(errors == "strict", UnsupportedError, "the only way to handle encoding errors is 'strict'")


def encode(text, encoding: Literal, errors: Literal):
    _require_strict(errors)
    return literal(_rt.str_encode(text, 0 if encoding == "utf-8" else _limit_of(encoding)))


def _sought(part):
    return chr(int(_byte(part))) if _is_integer(part) else text_of(part)


# What `%c` or `%b` makes of a value.
def field_text(value, is_byte):
    if is_byte and _is_integer(value):
        _guard(0 <= value < 256, OverflowError, "%c arg not in range(256)")
        return chr(int(value))
    if _is_instance(value) or _has_member(value, "tobytes"):
        raise UnsupportedError(f"formatting a {_name_of_type(value)} as bytes is not supported")
    text = text_of(value)
    _guard(not is_byte or len(text) == 1, TypeError, _paraphrase("%c requires a single byte"))
    return text


def _affix(affix):
    return _map(text_of, affix) if isinstance(affix, tuple) else text_of(affix)


def _escaped(code, quote):
    if code == quote or code == 92:
        return "\\" + chr(code)
    if 32 <= code < 127:
        return chr(code)
    if code == 9 or code == 10 or code == 13:
        return "\\t" if code == 9 else "\\n" if code == 10 else "\\r"
    return "\\x" + _DIGITS[code >> 4] + _DIGITS[code & 15]


def _quoted(text):
    quote = '"' if "'" in text and '"' not in text else "'"
    return "b" + quote + "".join(_escaped(ord(character), ord(quote)) for character in text) + quote


def _from_hex(text):
    items, at = new_items(0), 0
    while at < len(text):
        if text[at] in _SPACES:
            at += 1
            continue
        high, low = _DIGITS.find(text[at].lower()), _DIGITS.find(text[at + 1].lower()) if at + 1 < len(text) else -1
        _guard(high >= 0 and low >= 0, ValueError, _paraphrase("fromhex() found something other than pairs of digits"))
        items.append(_cast(high * 16 + low, uint8))
        at += 2
    return items


def _is_big_endian(byteorder):
    _guard(byteorder == "big" or byteorder == "little", ValueError, "byteorder must be either 'little' or 'big'")
    return byteorder == "big"


def int_to_bytes(value, length, byteorder, signed):
    is_big_endian = _is_big_endian(byteorder)
    _guard(length >= 0, ValueError, "length argument must be non-negative")
    _guard(signed or value >= 0, OverflowError, "can't convert negative int to unsigned")
    needed = 0 if value == 0 else (~value if value < 0 else value).bit_length() + bool(signed)
    _guard(value != -1 or length > 0, UnsupportedError, "whether -1 fits in no bytes depends on the version of Python")
    _guard(needed <= 8 * length, OverflowError, "int too big to convert")
    items = _zeros(length)
    for at in range(length):
        items[length - 1 - at if is_big_endian else at] = _cast(value & 255, uint8)
        value >>= 8
    return from_items(items)


@_attr.may_grow
def int_from_bytes(source, byteorder, signed):
    items = items_of(source)
    if not _is_big_endian(byteorder):
        items.reverse()
    value = -1 if signed and len(items) > 0 and items[0] >= 128 else 0
    for item in items:
        value = value * 256 + int(item)
    return value


# What `bytes` and `bytearray` share. Each has `_as_text`, and `_from_text`, which makes another of its own class.
class _Bytes(sequence):
    def decode(self, encoding: Literal = "utf-8", errors: Literal = "strict"):
        _require_strict(errors)
        return _rt.bytes_decode(self._as_text(), 0 if encoding == "utf-8" else _limit_of(encoding))

    def __mod__(self, operand):
        return self._from_text(_fill_percents(self._as_text(), operand, True))

    def hex(self):
        return "".join(_DIGITS[code >> 4] + _DIGITS[code & 15] for code in self)

    def find(self, part, start=None, end=None, /):
        return self._as_text().find(_sought(part), start, end)

    def rfind(self, part, start=None, end=None, /):
        return self._as_text().rfind(_sought(part), start, end)

    def index(self, part, start=None, end=None, /):
        at = self.find(part, start, end)
        _guard(at >= 0, ValueError, "subsection not found")
        return at

    def count(self, part, start=None, end=None, /):
        return self._as_text().count(_sought(part), start, end)

    def startswith(self, prefix, start=None, end=None, /):
        return self._as_text().startswith(_affix(prefix), start, end)

    def endswith(self, suffix, start=None, end=None, /):
        return self._as_text().endswith(_affix(suffix), start, end)

    def replace(self, old, new, count=-1, /):
        return self._from_text(self._as_text().replace(text_of(old), text_of(new), count))

    def strip(self, bytes=None, /):
        return self._from_text(self._as_text().strip(_SPACES if bytes is None else text_of(bytes)))

    def lstrip(self, bytes=None, /):
        return self._from_text(self._as_text().lstrip(_SPACES if bytes is None else text_of(bytes)))

    def rstrip(self, bytes=None, /):
        return self._from_text(self._as_text().rstrip(_SPACES if bytes is None else text_of(bytes)))

    def ljust(self, width, fill=None, /):
        return self._from_text(self._as_text().ljust(width, " " if fill is None else text_of(fill)))

    def rjust(self, width, fill=None, /):
        return self._from_text(self._as_text().rjust(width, " " if fill is None else text_of(fill)))

    def split(self, sep=None, maxsplit=-1, *, _type=_fresh(list)):
        text, parts = self._as_text(), _new_list(_type, 0)
        if sep is not None:
            for part in text.split(text_of(sep), maxsplit):
                parts.append(self._from_text(part))
            return parts
        # A string has more kinds of space than bytes have.
        start = 0
        for at in range(len(text) + 1):
            if at == len(text) or text[at] in _SPACES and len(parts) != maxsplit:
                if start < at:
                    parts.append(self._from_text(text[start:at]))
                start = at + 1
            elif start == at and text[at] in _SPACES:
                start = at + 1
        return parts

    def join(self, items, /):
        return self._from_text(self._as_text().join(text_of(item) for item in items))

    def upper(self):
        return self._from_text("".join(chr(code - 32 if 97 <= code <= 122 else code) for code in self))

    def lower(self):
        return self._from_text("".join(chr(code + 32 if 65 <= code <= 90 else code) for code in self))

    def __contains__(self, part):
        return self.find(part) >= 0

    def __add__(self, other):
        return self._from_text(self._as_text() + other._as_text()) if isinstance(other, _Bytes) else NotImplemented

    def __mul__(self, count):
        return self._from_text(self._as_text() * count) if _is_integer(count) else NotImplemented

    def __rmul__(self, count):
        return self.__mul__(count)

    def __eq__(self, other):
        if _has_member(other, "tobytes"):
            raise UnsupportedError(f"comparing bytes with a {_name_of_type(other)} is not supported")
        return self._as_text() == other._as_text() if isinstance(other, _Bytes) else NotImplemented

    def __lt__(self, other):
        return self._as_text() < other._as_text() if isinstance(other, _Bytes) else NotImplemented

    def __le__(self, other):
        return self._as_text() <= other._as_text() if isinstance(other, _Bytes) else NotImplemented

    def __gt__(self, other):
        return self._as_text() > other._as_text() if isinstance(other, _Bytes) else NotImplemented

    def __ge__(self, other):
        return self._as_text() >= other._as_text() if isinstance(other, _Bytes) else NotImplemented


class bytes(_Bytes):
    _text: str

    def __new__(cls, source=(), encoding: Literal = None, errors: Literal = "strict"):
        if encoding is not None:
            return source.encode(encoding, errors)
        if isinstance(source, _Bytes):
            return literal(source._as_text())
        return from_items(_zeros(_index(source)) if _is_integer(source) else items_of(source))

    @staticmethod
    def fromhex(text, /):
        return from_items(_from_hex(text))

    def _as_text(self):
        return self._text

    def _from_text(self, text):
        return _make(bytes, text)

    def __len__(self):
        return len(self._text)

    def __item__(self, index):
        return _cast(_load(_offset(_data(self._text), index), uint8, "frozen"), int)

    def __getitem__(self, index):
        if isinstance(index, slice):
            return _make(bytes, self._text[index])
        return self.__item__(_position(index, len(self), "index out of range"))

    def __hash__(self):
        return _rt.str_hash(self._text)

    def __repr__(self):
        return _quoted(self._text)


class bytearray(_Bytes):
    _items: list

    def __new__(cls, source=(), encoding: Literal = None, errors: Literal = "strict"):
        if _is_numba():
            raise UnsupportedError("bytes are not supported under Numba's decorators")
        if encoding is not None:
            return _make(cls, items_of(source.encode(encoding, errors)))
        return _make(cls, _zeros(_index(source)) if _is_integer(source) else items_of(source))

    @staticmethod
    def fromhex(text, /):
        return _make(bytearray, _from_hex(text))

    def _as_text(self):
        return _rt.bytes_from_buffer(self._items._items, len(self))

    def _from_text(self, text):
        return bytearray(literal(text))

    def append(self, item, /):
        self._items.append(_byte(item))

    def extend(self, items, /):
        self._items.extend(items_of(items))

    def insert(self, index, item, /):
        self._items.insert(index, _byte(item))

    def pop(self, index=-1, /):
        _guard(len(self) > 0, IndexError, "pop from empty bytearray")
        return int(self._items.pop(index))

    def clear(self):
        self._items.clear()

    def copy(self):
        return _make(bytearray, self._items.copy())

    def reverse(self):
        self._items.reverse()

    # Searches for one byte without copying, since a sieve does so in a loop.
    def find(self, part, start=None, end=None, /):
        if not _is_integer(part):
            return self._as_text().find(text_of(part), start, end)
        wanted, length = _byte(part), len(self)
        for at in range(_clamp(start, length, 0, length, 0), _clamp(end, length, 0, length, length)):
            if self._items._items[at] == wanted:
                return at
        return -1

    def __len__(self):
        return len(self._items)

    def __item__(self, index):
        return int(self._items._items[index])

    def __getitem__(self, index):
        if isinstance(index, slice):
            return _make(bytearray, self._items[index])
        return self.__item__(_position(index, len(self), "bytearray index out of range"))

    def __setitem__(self, index, item):
        if isinstance(index, slice):
            items = items_of(item)
            count = index._span(len(self))[1]
            if len(items) == 0:
                return self.__delitem__(index)
            fits = len(items) == count or index.step is None or index.step == 1
            _guard(
                fits, ValueError, "attempt to assign bytes of size {} to extended slice of size {}", len(items), count
            )
            self._items[index] = items
        else:
            byte = _byte(item)
            self._items._items[_position(index, len(self), "bytearray index out of range")] = byte

    def __delitem__(self, index):
        del self._items[
            index if isinstance(index, slice) else _position(index, len(self), "bytearray index out of range")
        ]

    def __iadd__(self, other):
        if not isinstance(other, _Bytes):
            return NotImplemented
        self.extend(other)
        return self

    def __mul__(self, count):
        return _make(bytearray, self._items * count) if _is_integer(count) else NotImplemented

    def __imul__(self, count):
        self._items.__imul__(_index(count))
        return self

    def __is__(self, other):
        return self._items is other._items

    def __repr__(self):
        text = self._as_text()
        _guard("'" not in text, UnsupportedError, "printing a bytearray that holds an apostrophe is not supported")
        return f"bytearray({_quoted(text)})"
