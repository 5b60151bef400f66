from numba.core.errors import (
    NumbaNotImplementedError,
    NumbaPerformanceWarning,
    NumbaTypeError,
    NumbaValueError,
    NumbaWarning,
    TypingError,
)
