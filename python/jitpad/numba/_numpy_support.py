"""`numba.np.numpy_support`, which converts between Numba's types and NumPy's."""

from typing import Any

from jitpad.numba import types


def from_dtype(dtype: Any) -> types.Type:
    import numpy as np

    dtype = np.dtype(dtype)
    if dtype.kind in "mM":
        return (types.NPDatetime if dtype.kind == "M" else types.NPTimedelta)(np.datetime_data(dtype)[0])
    if dtype.kind in "US" and dtype.isnative:
        return types.CharSeq(dtype.itemsize) if dtype.kind == "S" else types.UnicodeCharSeq(dtype.itemsize // 4)
    if dtype.subdtype:
        return types.NestedArray(from_dtype(dtype.base), dtype.shape)
    # An overload's body may ask while the engine is busy, so the engine is not.
    known = types.Record(dtype) if dtype.names else getattr(types, dtype.name.replace("bool", "bool_"), None)
    if not isinstance(known, types.Type) or not dtype.isnative:
        raise NotImplementedError(f"{dtype} cannot be represented as a Numba type")
    return known


def as_dtype(nbtype: types.Type) -> Any:
    import numpy as np

    nbtype = types.unliteral(nbtype)
    if isinstance(nbtype, types.UnicodeCharSeq | types.CharSeq):
        return np.dtype((bytes if isinstance(nbtype, types.CharSeq) else str, nbtype.count))
    if isinstance(nbtype, types.NestedArray):
        return np.dtype((as_dtype(nbtype.dtype), nbtype.shape))
    if isinstance(nbtype, types.DTypeSpec):
        return as_dtype(nbtype.dtype)
    return nbtype.dtype if isinstance(nbtype, types.Record) else np.dtype(nbtype.name)
