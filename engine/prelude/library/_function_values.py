# Values of Numba's `FunctionType`, as a typed container or a field holds them. See `function_table.rs`.

from _signatures import _checked, _declared
from numba.types import Signature, _declared_type


class _TypedFunction:
    _signature: Signature
    _number: int
    # A `_Held`, whose type follows from the number.
    _held: _ref

    def __call__(self, *arguments):
        signature = self._signature
        if len(arguments) != len(signature.args):
            raise TypeError(f"this function takes {len(signature.args)} arguments, not {len(arguments)}")
        converted = _map(_checked, arguments, signature.args)

        def call(kind):
            if kind is None:
                # Unlike `raise`, this leaves the call a result type before any function has a number.
                _guard(self._number < 0, UnsupportedError, "this function is newer than the running call that uses it")
                return _zeroed(_declared_type(signature.return_type))
            return _checked(_reinterpret(self._held, _Held[kind])._function(*converted), signature.return_type)

        return _with_numbered_function(signature, self._number, call)


class _Held[T]:
    _function: T


# A function whose calls convert to a signature. It keeps its own type, so calls of it need no table.
def conformed(function, signature):
    return _declared(function, signature, None) if _is_plain_function(function) else function


def erased(function, signature):
    if isinstance(function, _TypedFunction):
        return function
    if _is_plain_function(function) and not _is_library(function) and _parameter_count(function) < len(signature.args):
        raise TypeError(f"{_function_name(function)} has too few parameters for the signature")
    function = conformed(function, signature)
    # As in Numba, it is compiled for the signature now.
    _result_type(function, *_map(lambda kind: _zeroed(_declared_type(kind)), signature.args))
    held = _new(_Held[_type_of(function)], function)
    return _TypedFunction(signature, _number_function(signature, function), _reinterpret(held, _ref))
