from numba.types import NumbaType as _NumbaType
from numba.types import boolean, float32, float64, int8, int16, int32, int64, intp, uint8, uint16, uint32, uint64, void

# Its iterations run in order, on one thread.
prange = range


def njit(
    function=None,
    *,
    nopython=True,
    nogil=False,
    cache=False,
    parallel=False,
    inline="never",
    debug=False,
    fastmath: Literal = False,
    boundscheck: Literal = True,
    error_model: Literal = "python",
):
    def decorate(function):
        return _jitted(function, "plain", boundscheck, fastmath, error_model == "numpy")

    return decorate if function is None else decorate(function)


jit = njit


def _jitted(target, role: Literal, boundscheck: Literal, fastmath: Literal, quiet_division: Literal):
    if not isinstance(target, function):
        raise UnsupportedError("an explicit signature is not supported; leave it out, and each call's types are used")
    if not (_is_constant(boundscheck) and _is_constant(fastmath) and _is_constant(quiet_division)):
        raise UnsupportedError("the options boundscheck, fastmath and error_model must be literals")
    return _decorate(target, role, True, boundscheck is None or bool(boundscheck), bool(fastmath), quiet_division)


def typeof(value):
    return _NumbaType(_numpy_type(_type_of(value)))
