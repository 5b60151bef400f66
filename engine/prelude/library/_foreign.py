# C's functions and pointers.

import numba.cuda as cuda
from _signatures import _checked, _read_signature

# How many arguments of each kind `call_foreign` passes.
_FLOATS = 8
_INTEGERS = 32


# A function of ctypes, which the package passes as its signature and its address.
class CFunction:
    _signature: str
    _address: int

    def __call__(self, *arguments):
        signature = _read_signature(self._signature)
        if len(arguments) != len(signature.args):
            raise TypeError(f"this C function takes {len(signature.args)} arguments, not {len(arguments)}")
        floats, integers = _fold(_add_argument, _map(_checked, arguments, signature.args), ((), ()))
        if len(floats) > _FLOATS or len(integers) > _INTEGERS:
            raise UnsupportedError("a C function can take at most 8 floats, and 32 integers and pointers")
        words = (*floats, *_repeated(_FLOATS - len(floats), 0), *integers, *_repeated(_INTEGERS - len(integers), 0))
        integer, real = _rt.call_foreign(self._address, _spill(words))
        _keep_alive(arguments)
        return _result(integer, real, signature.return_type._type)


# An `FFI` object of cffi.
class FFI:
    # The result holds the array, and converts to a pointer in the call.
    def from_buffer(self, a):
        if not isinstance(a, ndarray):
            raise TypeError("from_buffer takes an array")
        _guard(a._is_dense() or a.T._is_dense(), TypeError, "from_buffer takes only a contiguous array")
        return a.ctypes


# A `@cfunc` as C code calls it. The package saves 6 words for integers and 8 for floats, and from the word 16 on
# come the arguments that the caller has put on the stack.
class Callback:
    _function: function
    _signature: object

    def __call__(self, saved):
        result = self._function(*_arguments(saved, self._signature.args, 0, 6, 16))
        floats, integers = _add_argument(
            ((), ()), 0 if result is None else _checked(result, self._signature.return_type)
        )
        return (*floats, *integers)[0]


def _arguments(saved, kinds, integer: Literal, real: Literal, stacked: Literal):
    if len(kinds) == 0:
        return ()
    if not (_is_real(kinds[0]._example) or isinstance(kinds[0]._example, _Pointer)):
        raise TypeError(f"C has no type for {kinds[0].name}")
    is_float = _is_float(kinds[0]._example)
    is_stacked = real == 14 if is_float else integer == 6
    word = _load(
        _offset(_cast(saved, _ptr), 8 * (stacked if is_stacked else real if is_float else integer)), int, "any"
    )
    first = _result(word, _bitcast(word, float), kinds[0]._type)
    if is_stacked:
        return first, *_arguments(saved, kinds[1:], integer, real, stacked + 1)
    if is_float:
        return first, *_arguments(saved, kinds[1:], integer, real + 1, stacked)
    return first, *_arguments(saved, kinds[1:], integer + 1, real, stacked)


# Appends an argument's bits to the floats or to the integers.
def _add_argument(words, value):
    floats, integers = words
    if _is_float(value):
        return (*floats, _cast(_bitcast(value, uint32 if _size_of(_type_of(value)) == 4 else int64), int)), integers
    return floats, (*integers, value._address if isinstance(value, _Pointer) else _cast(value, int))


def _result(integer, real, kind):
    model = _zeroed(kind)
    if model is None:
        return None
    if isinstance(model, _Pointer):
        return _Pointer(model._element, integer)
    if kind is float32:
        return _bitcast(_cast(_bitcast(real, int64), uint32), float32)
    return real if kind is float64 else _cast(integer, uint8) != 0 if kind is bool_ else _cast(integer, kind)


def carray(ptr, shape: Shape, dtype: Literal = None):
    return cuda.carray(_typed(ptr, dtype), shape, dtype)


def farray(ptr, shape: Shape, dtype: Literal = None):
    return cuda.farray(_typed(ptr, dtype), shape, dtype)


def _typed(ptr, dtype: Literal):
    is_untyped = isinstance(ptr, _Pointer) and ptr._element is type(None) and dtype is not None
    return _Pointer(_element_type(dtype), ptr._address) if is_untyped else ptr
