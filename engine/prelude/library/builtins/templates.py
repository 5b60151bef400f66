# `str.format` and `%`. The runtime parses a template into four strings for each field, and one for the text at the end.

import _big
import _bytes


class str:
    def format(self, *values: spread, **named):
        return _fill_braces(self, _gathered(values), _pairs(named))

    def format_map(self, mapping, /):
        return _fill_braces(self, (), mapping.items())

    def __mod__(self, operand):
        return _fill_percents(self, operand, False)


# With `is_bytes`, the template and the result have a character for each byte.
def _fill_percents(template, operand, is_bytes: Literal):
    values = operand if isinstance(operand, _AnyTuple) else (operand,)
    pieces = _as_list(_rt.percent_template(template, is_bytes), list[str])
    text, taken = pieces[0], 0
    for at in range(1, len(pieces), 4):
        if pieces[at]:
            if is_bytes:
                raise UnsupportedError("formatting bytes with a mapping is not supported")
            if not isinstance(operand, dict) and not _is_instance(operand):
                raise TypeError("format requires a mapping")
            text += _percent_field(operand[pieces[at]], pieces[at + 1], pieces[at + 2], is_bytes)
        else:
            _guard(taken < len(values), TypeError, "not enough arguments for format string")
            text += _percent_field(values[taken], pieces[at + 1], pieces[at + 2], is_bytes)
            taken += 1
        if pieces[at + 3]:
            text += pieces[at + 3]
    is_mapping = isinstance(operand, (dict, list)) or _is_instance(operand) and _has_member(operand, "__getitem__")
    if taken < len(values) and (not is_mapping or isinstance(operand, _AnyTuple)):
        raise TypeError(f"not all arguments converted during {'bytes' if is_bytes else 'string'} formatting")
    return text


def _fill_braces(template, values, named):
    pieces = _as_list(_rt.brace_template(template), list[str])
    text = pieces[0]
    for at in range(1, len(pieces), 4):
        name, conversion, spec = pieces[at], pieces[at + 1], pieces[at + 2]
        if "{" in spec:
            spec = _fill_braces(spec, values, named)
        value = _numbered(values, int(name)) if name.isdecimal() else _named(named, name)
        text += (format(_converted(value, conversion), spec) if conversion else format(value, spec)) + pieces[at + 3]
    return text


def _numbered(values, index):
    _guard(index < len(values), IndexError, "Replacement index {} out of range for positional args tuple", index)
    return values[index]


def _named(named, wanted):
    for name, value in named:
        if name == wanted:
            return value
    _missing_key(wanted)


def _converted(value, conversion):
    return str(value) if conversion == "s" else repr(value) if conversion == "r" else ascii(value)


def _padded_field(text, spec):
    return format(text, spec) if spec else text


def _percent_field(value, kind, spec, is_bytes: Literal):
    code = ord(kind)
    if is_bytes and (code == ord("s") or code == ord("c")):
        return _padded_field(_bytes.field_text(value, code == ord("c")), spec)
    if code == ord("s") or code == ord("r") or code == ord("a"):
        return _padded_field(ascii(value) if is_bytes else _converted(value, kind), spec)
    if _is_instance(value):
        raise UnsupportedError("formatting an instance of your own class as a number is not supported")
    if code == ord("c"):
        _guard(_is_integer(value) or isinstance(value, str) and len(value) == 1, TypeError, "%c requires int or char")
        _guard(isinstance(value, str) or 0 <= value < 0x110000, OverflowError, "%c arg not in range(0x110000)")
        return _padded_field(value if isinstance(value, str) else chr(value), spec)
    if not _is_real(value) and not isinstance(value, (_big.bigint, floating)):
        raise TypeError(_paraphrase(f"%{kind} format: a real number is required, not {type(value).__name__}"))
    if kind in "xXo" and isinstance(value, (float, floating)):
        raise TypeError(f"%{kind} format: an integer is required, not {type(value).__name__}")
    return format(int(value), spec) if kind in "diuxXo" else format(float(value), spec)
