"""`numba.np.numpy_support`, which converts between Numba's types and NumPy's."""

from typing import Any

from jitpad import _native
from jitpad.numba import types


def from_dtype(dtype: Any) -> types.Type:
    import numpy as np

    return _native.type_of(np.zeros((), dtype)[()])  # type: ignore[no-any-return]


def as_dtype(nbtype: types.Type) -> Any:
    import numpy as np

    return nbtype.dtype if isinstance(nbtype, types.Record) else np.dtype(nbtype.name)
