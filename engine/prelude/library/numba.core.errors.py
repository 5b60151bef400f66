# jitpad raises Python's own exceptions, such as TypeError for wrong types, so Numba's error classes are aliases of
# those.
TypingError = TypeError
NumbaTypeError = TypeError
NumbaValueError = ValueError
NumbaNotImplementedError = NotImplementedError


# These classes exist only so that warning filters can name them.
class NumbaWarning:
    pass


class NumbaPerformanceWarning(NumbaWarning):
    pass
