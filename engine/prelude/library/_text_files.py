# Reads and writes tables of numbers as text. The numbers of rows and columns are known only at run time, so the readers
# return a union of array types.
import numpy as np
from _files import _path
from _matrices import _flat, _lend

__attrs__ = [_attr.stand_in]


def loadtxt(
    fname,
    dtype: Literal = float,
    comments="#",
    delimiter=None,
    converters=None,
    skiprows=0,
    usecols=None,
    unpack: Literal = False,
    ndmin: Literal = 0,
    encoding=None,
    max_rows=None,
    *,
    quotechar=None,
):
    element = _element_type(dtype)
    if _real_type(element) is not element and converters is None:
        converters = _complex_field
    _guard(0 <= ndmin <= 2, ValueError, "Illegal value of ndmin keyword: {}", ndmin)
    _guard(skiprows >= 0 and (max_rows is None or max_rows >= 0), ValueError, "argument must be nonnegative")
    path, text = fname if isinstance(fname, str) else "the lines", _text_of(fname, encoding).removeprefix(_MARK)
    limits = np.array((_index(skiprows), -1 if max_rows is None else _index(max_rows), converters is not None))
    chosen = _new_array((0,), int64) if usecols is None else np.array(usecols, int64).ravel()
    markers = "" if comments is None else comments if isinstance(comments, str) else "\n".join(comments)
    table = _lend(_rt.table_split, (limits, chosen), path, text, markers, _character(delimiter), _character(quotechar))
    values = _parsed(table, element, chosen, converters)
    values = _squeezed_to(values, ndmin)
    return values.T if unpack else values


_MARK = "\ufeff"


def _text_of(source, encoding):
    if isinstance(source, (list, _AnyTuple, iterator)):
        return "\n".join([line.rstrip("\r\n") for line in source])
    return _rt.table_text(_path(source), "utf-8" if encoding is None else encoding)


# `savetxt` writes a negative imaginary part as `+-`.
def _complex_field(field):
    return complex(field.replace("+-", "-"))


def _character(text):
    _guard(
        text is None or len(text) == 1,
        TypeError,
        _paraphrase("a delimiter or a quote must be a single character or None"),
    )
    return "" if text is None else text


def _parsed(table, element, chosen, converters):
    rows, columns = _rt.table_shape(table)
    values = _new_array((rows, columns if rows > 0 else max(len(chosen), 1)), element)
    in_file, is_converted = chosen if len(chosen) > 0 else np.arange(columns), _new_array((columns,), int64)
    if isinstance(converters, dict):
        converters = {key + columns if key < 0 and len(chosen) == 0 else key: it for key, it in converters.items()}
        for key in converters:
            is_valid = 0 <= key < columns or len(chosen) > 0 or rows == 0
            _guard(
                is_valid,
                ValueError,
                "converter specified for column {}, which is invalid for the number of fields {}.",
                key,
                columns,
            )
    for j in range(columns):
        is_converted[j] = int(in_file[j]) in converters if isinstance(converters, dict) else converters is not None
    _lend(_rt.table_parse, (_flat(values), is_converted), table, values.dtype.name)
    if converters is not None:
        for at in range(values.size):
            if is_converted[at % columns]:
                convert = converters[int(in_file[at % columns])] if isinstance(converters, dict) else converters
                _flat(values)[at] = convert(_rt.table_field(table, at))
    return values


def _squeezed_to(values, ndmin: Literal):
    rows, columns = values.shape
    if ndmin == 2 or rows != 1 and columns != 1:
        return values
    return values.reshape(()) if ndmin == 0 and values.size == 1 else _flat(values)


def genfromtxt(
    fname,
    dtype: Literal = float,
    comments="#",
    delimiter=None,
    skip_header=0,
    skip_footer=0,
    converters=None,
    missing_values=None,
    filling_values=None,
    usecols=None,
    *,
    autostrip=False,
    unpack: Literal = None,
    loose=True,
    invalid_raise=True,
    max_rows=None,
    encoding=None,
    ndmin: Literal = 0,
):
    if dtype is None:
        raise UnsupportedError("dtype=None can give a structured array, which is not supported; name a dtype")
    _guard(0 <= ndmin <= 2, ValueError, "Illegal value of ndmin keyword: {}", ndmin)
    if max_rows is not None:
        _guard(
            not skip_footer,
            ValueError,
            "The keywords 'skip_footer' and 'max_rows' can not be specified at the same time.",
        )
        _guard(max_rows >= 1, ValueError, "'max_rows' must be at least 1.")
    element, lines = _element_type(dtype), _text_of(fname, encoding).split("\n")[max(skip_header, 0) :]
    rows = [(at, fields) for at, line in enumerate(lines) if (fields := _fields(line, comments, delimiter, autostrip))]
    if not rows:
        return _new_array((0, 1) if ndmin == 2 else (0,), element)
    if rows[0][1][0].startswith(_MARK) and _number(rows[0][1][0][1:], float64, None) is not None:
        raise UnsupportedError("NumPy would lose the first number to the byte order mark; pass encoding='utf-8-sig'")
    width = len(rows[0][1])
    chosen = [] if usecols is None else [_index(it) for it in np.ravel(usecols)]
    columns = [it + width if it < 0 else it for it in chosen] if chosen else list(range(width))
    kept = _whole_rows(rows, columns, len(chosen) > 0, skip_header, skip_footer, max_rows, invalid_raise)
    values = _new_array((len(kept), len(columns)), element)
    for j, column in enumerate(columns):
        filler, convert = _setting(filling_values, j, column), _setting(converters, j, column)
        for i, fields in enumerate(kept):
            number = _number(fields[column], element, convert)
            if number is None and not loose and not _is_missing(fields[column], missing_values, j, column):
                raise ValueError(f"Cannot convert string '{fields[column]}'")
            values[i, j] = number if number is not None else _default_filler(element) if filler is None else filler
    values = _squeezed_to(values if kept else _new_array((0, 1), element), ndmin)
    return values.T if unpack else values


def _fields(line, comments, delimiter, autostrip):
    line = line if comments is None else line.partition(comments)[0]
    if delimiter is None or isinstance(delimiter, str):
        fields = line.strip(" ").split(delimiter or None) if line.strip(" ") else []
    elif _is_integer(delimiter):
        fields = [line[at : at + delimiter] for at in range(0, len(line), delimiter)]
    else:
        raise UnsupportedError("a width for each column is not supported; give a separator or one width")
    return [field.strip() if autostrip else field for field in fields]


# The rows that have every column, without the footer. As in NumPy, incomplete rows count towards the footer by line
# number.
def _whole_rows(rows, columns, are_chosen, skip_header, skip_footer, max_rows, invalid_raise):
    kept, invalid = _new_list(list[_type_of(rows[0][1])], 0), _new_list(list[tuple[int, int]], 0)
    for at, fields in rows:
        if len(kept) == max_rows:
            break
        if max(columns) < len(fields) if are_chosen else len(fields) == len(columns):
            kept.append(fields)
        else:
            invalid.append((at - rows[0][0] + 1, len(fields)))
    in_footer = sum(line > len(kept) + len(invalid) - skip_footer for line, _ in invalid) if skip_footer > 0 else 0
    if invalid_raise and len(invalid) > in_footer:
        faults = [
            f"\n    Line #{line + skip_header} (got {count} columns instead of {len(columns)})"
            for line, count in invalid
        ]
        raise ValueError("Some errors were detected !" + "".join(faults[: len(invalid) - in_footer]))
    return kept[: in_footer - skip_footer] if skip_footer > in_footer else kept


# An option's value for one column. The option may be a single value, a sequence in column order, or a dict keyed by the
# column's number in the file.
def _setting(option, position, column):
    if isinstance(option, dict):
        for key in option:
            _guard(_is_integer(key) and key >= 0, UnsupportedError, "a column must be given by its number, from 0")
        return option.get(column)
    if isinstance(option, (list, _AnyTuple)):
        return option[position] if position < len(option) else None
    return option


def _is_missing(field, missing_values, position, column):
    markers = _setting(missing_values, position, column)
    markers = markers.split(",") if isinstance(missing_values, str) else markers
    markers = markers if isinstance(markers, (list, _AnyTuple)) else ("" if markers is None else markers,)
    return not field.strip() or any(field.strip() == str(marker) for marker in markers)


# Parses a field. Returns `None` if it is not a number.
def _number(field, element, convert):
    try:
        if convert is not None:
            return convert(field)
        if element is bool_:
            return field.upper() == "TRUE" if field.upper() in ("TRUE", "FALSE") else None
        if _is_inexact(element):
            return float(field) if _real_type(element) is element else complex(field)
        return int(field) if _size_of(element) == 8 else int(float(field))
    except ValueError:
        return None


def _default_filler(element):
    return False if element is bool_ else np.nan if _is_inexact(element) else -1


def savetxt(fname, X, fmt="%.18e", delimiter=" ", newline="\n", header="", footer="", comments="# ", encoding=None):
    rows = np.asarray(X)
    if rows.ndim != 1 and rows.ndim != 2:
        raise ValueError(f"Expected 1D or 2D array, got {rows.ndim}D array instead")
    if _holds_complex(rows):
        raise UnsupportedError("writing complex numbers as text is not supported")
    if encoding is not None:
        _guard(encoding.lower() in ("utf-8", "utf8"), UnsupportedError, "text files are only written as UTF-8")
    rows = rows[:, None] if rows.ndim == 1 else rows
    if not isinstance(fmt, str):
        template = delimiter.join(fmt)
    else:
        template = delimiter.join([fmt] * rows.shape[1]) if fmt.count("%") == 1 else fmt
    if template.count("%") != rows.shape[1]:
        raise ValueError(f"fmt has wrong number of % formats:  {fmt}")
    lines = "".join([template % tuple(row) + newline for row in rows])
    _rt.write_text_file(_path(fname), _remark(header, comments, newline) + lines + _remark(footer, comments, newline))


def _remark(text, marker, newline):
    return marker + text.replace("\n", "\n" + marker) + newline if text else ""
