"""NumPy's structured dtypes and records, as they cross to and from native code."""

from collections.abc import Sequence
from typing import Any


def structured_dtype(fields: Sequence[tuple[str, Any, int, Sequence[int]]], size: int) -> Any:
    """The dtype with these names, element types, offsets and shapes, in the plainest form that has that layout."""
    import numpy as np

    # An array of strings crosses as one of records. See the library's `_string_arrays`.
    if fields[0][0] in ("<U", "<S"):
        return np.dtype(f"{fields[0][0]}{fields[0][3][0]}")
    listed = [(name, element, tuple(shape)) for name, element, _, shape in fields]
    names, formats, offsets = [it[0] for it in listed], [it[1:] for it in listed], [it[2] for it in fields]
    exact = np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})
    return next((it for it in (np.dtype(listed), np.dtype(listed, align=True)) if it == exact), exact)


def record_as_array(record: Any) -> Any:
    import numpy as np

    array = np.asarray(record)
    # NumPy copies a record that belongs to no array, so a store would be lost.
    if array.base is None:
        array.flags.writeable = False
    return array


def spell_dtype(dtype: Any) -> str | None:
    """The source of a dtype in the library's `_hosted` module, if it has one."""
    if dtype.kind in "mM":
        return f"np.dtype({str(dtype)!r})"
    if dtype.kind in "US" and dtype.isnative and dtype.itemsize:
        return f"np.dtype(_string_element({dtype.str!r}))"
    if dtype.names is None:
        return f"np.dtype(np.{dtype.name})" if dtype.isnative and dtype.kind in "biufc" else None
    fields = ""
    for name in dtype.names:
        field, offset = dtype.fields[name][:2]
        if (element := spell_dtype(field.base)) is None:
            return None
        fields += f"(_static({name!r}), {element}.type, _static({offset}), _static({field.shape})), "
    return f"np.dtype(_structure(({fields}), {dtype.itemsize}))"
