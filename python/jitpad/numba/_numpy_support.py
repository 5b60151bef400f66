"""`numba.np.numpy_support`, which converts between Numba's types and NumPy's."""

from typing import Any

from jitpad.numba import types


def from_dtype(dtype: Any) -> types.Type:
    import numpy as np

    dtype = np.dtype(dtype)
    if dtype.kind in "mM":
        return (types.NPDatetime if dtype.kind == "M" else types.NPTimedelta)(np.datetime_data(dtype)[0])
    # An overload's body may ask while the engine is busy, so the engine is not.
    known = types.Record(dtype) if dtype.names else getattr(types, dtype.name.replace("bool", "bool_"), None)
    if not isinstance(known, types.Type) or not dtype.isnative:
        raise NotImplementedError(f"{dtype} cannot be represented as a Numba type")
    return known


def as_dtype(nbtype: types.Type) -> Any:
    import numpy as np

    return nbtype.dtype if isinstance(nbtype, types.Record) else np.dtype(nbtype.name)
