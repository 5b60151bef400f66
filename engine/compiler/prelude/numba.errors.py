from numba.core.errors import NumbaNotImplementedError, NumbaTypeError, NumbaValueError, TypingError
