# jitpad raises Python's own exceptions, such as TypeError for wrong types, so Numba's error classes are aliases of
# those.
NumbaError = TypeError
TypingError = TypeError
NumbaTypeError = TypeError
RequireLiteralValue = TypeError
NumbaValueError = ValueError
NumbaNotImplementedError = NotImplementedError
NumbaAssertionError = AssertionError
NumbaAttributeError = AttributeError
NumbaIndexError = IndexError
NumbaKeyError = KeyError
NumbaRuntimeError = RuntimeError


# These classes exist only so that warning filters can name them.
class NumbaWarning:
    pass


class NumbaDeprecationWarning(NumbaWarning):
    pass


class NumbaExperimentalFeatureWarning(NumbaWarning):
    pass


class NumbaPendingDeprecationWarning(NumbaWarning):
    pass


class NumbaPerformanceWarning(NumbaWarning):
    pass


class NumbaTypeSafetyWarning(NumbaWarning):
    pass
