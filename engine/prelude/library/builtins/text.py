# The `str` methods that call the runtime.

import _bytes

_END = 9223372036854775807


def ord(character, /):
    if not isinstance(character, str):
        raise TypeError(f"ord() expected string of length 1, but {_name_of_type(character)} found")
    _guard(len(character) == 1, TypeError, "ord() expected a character, but string of length {} found", len(character))
    return character._code(0)


def chr(code, /):
    _guard(-(2**31) <= _index(code) < 2**31, OverflowError, _paraphrase("the code is too large for chr()"))
    return _rt.str_from_code(_index(code))


def ascii(value, /):
    return _rt.str_ascii(repr(value))


def _text(value):
    if not isinstance(value, str):
        raise TypeError(_paraphrase(f"must be str, not {_name_of_type(value)}"))
    return value


def _window(start, end):
    return 0 if start is None else _index(start), _END if end is None else _index(end)


class str:
    def join(self, items, /):
        if _same_type(_type_of(items), list[str]):
            return _rt.str_join(self, items._items, items._size)
        if not _has_member(items, "__start__"):
            raise TypeError("can only join an iterable")
        texts = _new_list(list[str], 0)
        for item in items:
            if not isinstance(item, str):
                raise TypeError(f"sequence item {len(texts)}: expected str instance, {type(item).__name__} found")
            texts.append(item)
        return self.join(texts)

    def encode(self, encoding: Literal = "utf-8", errors: Literal = "strict"):
        return _bytes.encode(self, encoding, errors)

    def find(self, part, start=None, end=None, /):
        if _on_device():
            return self._search(_text(part), *_window(start, end))
        return _rt.str_find(self, _text(part), *_window(start, end))

    def rfind(self, part, start=None, end=None, /):
        return _rt.str_rfind(self, _text(part), *_window(start, end))

    def index(self, part, start=None, end=None, /):
        return _found(self.find(part, start, end))

    def rindex(self, part, start=None, end=None, /):
        return _found(self.rfind(part, start, end))

    def count(self, part, start=None, end=None, /):
        return _rt.str_count(self, _text(part), *_window(start, end))

    def replace(self, old, new, /, count=-1):
        return _rt.str_replace(self, _text(old), _text(new), _index(count))

    def _strip(self, chars, left, right):
        return (
            _rt.str_strip(self, left, right) if chars is None else _rt.str_strip_chars(self, _text(chars), left, right)
        )

    def strip(self, chars=None, /):
        return self._strip(chars, True, True)

    def lstrip(self, chars=None, /):
        return self._strip(chars, True, False)

    def rstrip(self, chars=None, /):
        return self._strip(chars, False, True)

    def removeprefix(self, prefix, /):
        return self[len(prefix) :] if self.startswith(_text(prefix)) else self

    def removesuffix(self, suffix, /):
        return self[: len(self) - len(suffix)] if self.endswith(_text(suffix)) else self

    def partition(self, separator, /):
        at = self.find(_separator(separator))
        return (self, "", "") if at < 0 else (self[:at], separator, self[at + len(separator) :])

    def rpartition(self, separator, /):
        at = self.rfind(_separator(separator))
        return ("", "", self) if at < 0 else (self[:at], separator, self[at + len(separator) :])

    def split(self, sep=None, maxsplit=-1, *, _type=_fresh(list)):
        if sep is None:
            return _as_list(_rt.str_split_words(self, _index(maxsplit), False), _type)
        return _as_list(_rt.str_split(self, _separator(sep), _index(maxsplit), False), _type)

    def rsplit(self, sep=None, maxsplit=-1, *, _type=_fresh(list)):
        if sep is None:
            return _as_list(_rt.str_split_words(self, _index(maxsplit), True), _type)
        return _as_list(_rt.str_split(self, _separator(sep), _index(maxsplit), True), _type)

    def splitlines(self, keepends=False, *, _type=_fresh(list)):
        return _as_list(_rt.str_split_lines(self, bool(keepends)), _type)

    @staticmethod
    def maketrans(x, y=None, z="", /, *, _type=_fresh(dict)):
        table = _new_dict(_type)
        if y is None:
            table.update((ord(key) if isinstance(key, str) else key, value) for key, value in x.items())
            return table
        _guard(len(x) == len(y), ValueError, "the first two maketrans arguments must have equal length")
        table.update(zip(map(ord, x), map(ord, y)))
        for character in z:
            table[ord(character)] = None
        return table

    def translate(self, table, /):
        return "".join(_translated(table.get(ord(character), character)) for character in self)

    def ljust(self, width, fill=" ", /):
        return _rt.str_ljust(self, _index(width), _text(fill))

    def rjust(self, width, fill=" ", /):
        return _rt.str_rjust(self, _index(width), _text(fill))

    def center(self, width, fill=" ", /):
        return _rt.str_center(self, _index(width), _text(fill))

    def zfill(self, width, /):
        return _rt.str_zfill(self, _index(width))

    def expandtabs(self, tabsize=8):
        return _rt.str_expandtabs(self, _index(tabsize))

    def upper(self):
        return _rt.str_upper(self)

    def lower(self):
        return _rt.str_lower(self)

    def title(self):
        return _rt.str_title(self)

    def capitalize(self):
        return _rt.str_capitalize(self)

    def swapcase(self):
        return _rt.str_swapcase(self)

    def casefold(self):
        return _rt.str_casefold(self)

    def isalpha(self):
        return _rt.str_isalpha(self)

    def isalnum(self):
        return _rt.str_isalnum(self)

    def isascii(self):
        return _rt.str_isascii(self)

    def isdecimal(self):
        return _rt.str_isdecimal(self)

    def isdigit(self):
        return _rt.str_isdigit(self)

    def isnumeric(self):
        return _rt.str_isnumeric(self)

    def isspace(self):
        return _rt.str_isspace(self)

    def isprintable(self):
        return _rt.str_isprintable(self)

    def isidentifier(self):
        return _rt.str_isidentifier(self)

    def islower(self):
        return _rt.str_islower(self)

    def isupper(self):
        return _rt.str_isupper(self)

    def istitle(self):
        return _rt.str_istitle(self)


def _translated(entry):
    return "" if entry is None else entry if isinstance(entry, str) else chr(entry)


def _found(position):
    _guard(position >= 0, ValueError, "substring not found")
    return position


def _separator(text):
    _guard(len(_text(text)) > 0, ValueError, "empty separator")
    return text


# Converts a buffer of strings from the runtime to a list of the caller's type.
def _as_list(texts, list_type):
    texts = _new(list[str], _length(texts), _reinterpret(texts, buffer[str]))
    return texts if _same_type(list_type, list[str]) else list(texts, _type=list_type)
