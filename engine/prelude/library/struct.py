# What CPython reports with `struct.error` is an UnsupportedError here, with the same cause.

import _big
import _bytes

_SIZES = "x1c1b1B1?1s1h2H2i4I4l4L4q8Q8f4d8"


# A format's fields as (code, offset, size), its size, and whether it is big-endian.
def _layout(format):
    has_order = format.startswith(("@", "=", "<", ">", "!"))
    is_native = not has_order or format[0] == "@"
    fields, offset, count = _new_list(list[tuple[str, int, int]], 0), 0, -1
    for code in format[1:] if has_order else format:
        if "0" <= code <= "9":
            count = 10 * max(count, 0) + ord(code) - 48
        elif code != " " or count >= 0:
            at = _SIZES.find(code)
            _guard(at >= 0, UnsupportedError, "this struct format has a character that is not supported")
            size = 8 if is_native and code in "lL" else ord(_SIZES[at + 1]) - 48
            offset += -offset % size if is_native else 0
            count = 1 if count < 0 else count
            if code == "s":
                fields.append((code, offset, count))
            elif code != "x":
                fields.extend((code, offset + size * index, size) for index in range(count))
            offset, count = offset + size * count, -1
    _guard(count < 0, UnsupportedError, "this struct format ends with a repeat count")
    return fields, offset, format.startswith((">", "!"))


def _bits_of(code, size, value):
    if code == "?":
        return _cast(bool(value), uint64)
    if code == "d" and _is_real(value):
        return _bitcast(float(value), uint64)
    if code == "f" and _is_real(value):
        narrow = _cast(float(value), float32)
        fits = _is_finite(narrow) or not _is_finite(float(value))
        _guard(fits, UnsupportedError, "a number does not fit its struct field")
        return _cast(_bitcast(narrow, uint32), uint64)
    if _is_integer(value) or isinstance(value, _big.bigint):
        is_signed = code in "bhilq"
        number = value if isinstance(value, _big.bigint) else int(value)
        needed = (~number if number < 0 else number).bit_length() + is_signed
        _guard(
            needed <= 8 * size and (is_signed or number >= 0),
            UnsupportedError,
            "a number does not fit its struct field",
        )
        return _cast(_op("or", _op("shl", _index(number >> 32), 32), _index(number & 0xFFFFFFFF)), uint64)
    raise UnsupportedError(f"this struct field cannot take a {_name_of_type(value)}")


def _put(items, field, is_big_endian, value):
    code, offset, size = field
    if code == "s" or code == "c":
        text = _bytes.text_of(value)
        _guard(code == "s" or len(text) == 1, UnsupportedError, "the struct field c takes one byte")
        for at in range(min(size, len(text))):
            items[offset + at] = _cast(text._code(at), uint8)
        return
    bits = _bits_of(code, size, value)
    for at in range(size):
        items[offset + (size - 1 - at if is_big_endian else at)] = _cast(_op("shr", bits, _cast(8 * at, uint64)), uint8)


# Only the codes that `format` may have add their types to the result.
@_attr.may_grow
def _get(format: Literal, data, start, field, is_big_endian):
    code, offset, size = field
    offset += start
    if _may_contain(format, "sc") and code in "sc":
        return bytes(data[offset : offset + size])
    bits = 0
    for at in range(size):
        bits = _op("or", _op("shl", bits, 8), data[offset + (at if is_big_endian else size - 1 - at)])
    if _may_contain(format, "?") and code == "?":
        return bits != 0
    if _may_contain(format, "fd") and code in "fd":
        return _bitcast(bits, float) if code == "d" else float(_bitcast(_cast(bits, uint32), float32))
    if _may_contain(format, "bhilq") and code in "bhilq":
        return _op("shr", _op("shl", bits, 64 - 8 * size), 64 - 8 * size)
    if _may_contain(format, "LQ") and bits < 0:
        return _big.narrowed(_rt.big_from_uint(_cast(bits, _unsigned_int)))
    if _may_contain(format, "BHILQ"):
        return bits
    raise UnsupportedError("this struct format has a character that is not supported")


def calcsize(format, /):
    return _layout(format)[1]


def pack(format, /, *values: spread):
    fields, size, is_big_endian = _layout(format)
    items, count = _bytes._zeros(size), 0
    for value in _gathered(values):
        _guard(count < len(fields), UnsupportedError, "struct.pack has more values than fields")
        _put(items, fields[count], is_big_endian, value)
        count += 1
    _guard(count == len(fields), UnsupportedError, "struct.pack has fewer values than fields")
    return _bytes.from_items(items)


@_attr.may_grow
def unpack_from(format: Literal, /, buffer, offset=0):
    if not isinstance(buffer, _bytes._Bytes):
        raise UnsupportedError(f"unpacking a {_name_of_type(buffer)} is not supported")
    fields, size, is_big_endian = _layout(format)
    _guard(0 <= offset <= len(buffer) - size, UnsupportedError, "the buffer is too short for the struct format")
    values = []
    for field in fields:
        values.append(_get(format, buffer, offset, field, is_big_endian))
    return vartuple(values)


@_attr.may_grow
def unpack(format: Literal, buffer, /):
    _guard(len(buffer) == calcsize(format), UnsupportedError, "the buffer does not have the size of the struct format")
    return unpack_from(format, buffer)
