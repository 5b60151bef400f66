# Explicit signatures. A function's type includes its `_Declaration`. The compiler calls `_conform` before each call to
# the function, `_returned` at each return, and `_assigned` at each assignment to a variable.

import _function_values
import numpy as np
from numba.types import NumbaType, Signature, _describe, _held_type

# The costs of converting an argument. They are spaced so that many conversions of one kind cost less than one of the
# next.
_PROMOTION = 1
_SAFE = 100
_UNSAFE = 10_000
_IMPOSSIBLE = 1_000_000


# A list or dict literal in a decorator's arguments, kept as a tuple so that its items stay compile-time constants.
class _Display:
    _items: tuple


class _Declaration:
    _signatures: tuple
    # Alternating variable names and types.
    _locals: tuple
    # A kernel's most threads per block, fewest blocks per multiprocessor and most registers. Zero is no limit.
    _limits: tuple | None

    def _conform(self, *arguments):
        if len(self._signatures) == 0:
            return self, arguments
        costs = _map(lambda signature: _total_cost(arguments, signature.args), self._signatures)
        if costs[_cheapest(costs)] >= _IMPOSSIBLE:
            _no_match(arguments)
        chosen = self._signatures[_cheapest(costs)]
        return _Declaration((chosen,), self._locals, self._limits), _map(_converted, arguments, chosen.args)

    def _returned(self, value):
        if len(self._signatures) == 0 or self._signatures[0].return_type is None:
            return value
        return _checked(value, self._signatures[0].return_type)

    # The names are compared where they are, since a slice of the tuple would not keep them constant.
    def _assigned(self, name: Literal, value, at: Literal = 0):
        if at == len(self._locals):
            return value
        if self._locals[at] == name:
            return _checked(value, self._locals[at + 1])
        return self._assigned(name, value, at + 2)


def _declared(function, signatures: Literal, locals, limits: Literal = None):
    if signatures is None and locals is None and limits is None:
        return function
    if locals is not None and not (isinstance(locals, _Display) and _reports_assignments(function)):
        raise UnsupportedError("locals= must be a dict that is written out in a decorator")
    signatures, typed = _read_signatures(signatures), () if locals is None else locals._items
    return _declare(function, _Declaration(signatures, typed, _static(limits) if _is_constant(limits) else limits))


def _read_signatures(given: Literal):
    if isinstance(given, list):
        return _map(lambda kind: _listed_signature(kind, given), _variants(given.T))
    if isinstance(given, _Display):
        return _map(_read_signature, given._items)
    return () if given is None else (_read_signature(given),)


# The signature of type `kind` in a list. Signatures are read from the list's element type, so check that the list
# really holds one of that type.
def _listed_signature(kind, items):
    if kind is str:
        _not_literal()
    is_held = any(_is_exactly(item, kind) for item in items)
    _guard(is_held, UnsupportedError, "a list of signatures that has lost some of its items is not supported")
    return _read_signature(_zeroed(kind))


def _is_exactly(value, kind):
    return _same_type(_type_of(value), kind)


def _not_literal():
    raise UnsupportedError("a signature that is a string must be written out in the decorator's call")


def _read_signature(given: Literal):
    if isinstance(given, str):
        parsed = _evaluate("numba.types", given) if _is_constant(given) else _not_literal()
        if not isinstance(parsed, (Signature, tuple, NumbaType)):
            raise TypeError(f"invalid signature: {given!r}")
        return _read_signature(parsed)
    if isinstance(given, tuple) and _all(_map(lambda item: isinstance(item, NumbaType), given)):
        return Signature(None, given)
    if not isinstance(given, Signature):
        raise TypeError(f"a signature is a string, a tuple of types or result(arguments), not {_name_of_type(given)}")
    return given


def _no_match(arguments):
    if _on_device():
        raise TypeError("No matching definition for these argument types")
    names = _map(lambda argument: _describe(_type_of(argument)).name, arguments)
    raise TypeError(f"No matching definition for argument type(s) {', '.join(names)}")


def _cheapest(costs: Literal):
    if len(costs) == 1:
        return 0
    later = 1 + _cheapest(costs[1:])
    return 0 if costs[0] <= costs[later] else later


def _total_cost(values, types):
    if len(values) == 0 or len(types) == 0:
        return 0 if len(values) == len(types) else _IMPOSSIBLE
    return _worst_cost(_variants(_type_of(values[0])), types[0]) + _total_cost(values[1:], types[1:])


def _worst_cost(kinds, wanted):
    return 0 if len(kinds) == 0 else _cost(_zeroed(kinds[0]), wanted) + _worst_cost(kinds[1:], wanted)


def _cost(value, wanted):
    if len(_variants(wanted._type)) > 1:
        return _SAFE if value is None else _SAFE + _cost(value, wanted.type)
    model = wanted._example
    if _is_number(value) and _is_number(model):
        return _number_cost(_numpy_type(_type_of(value)), _numpy_type(wanted._type))
    if isinstance(value, _ArrayLike) and isinstance(model, ndarray):
        if not _same_type(_dtype(value), _dtype(model)) or value.ndim != model.ndim:
            return _IMPOSSIBLE
        return 0 if _order(value) == _order(model) else _SAFE if _order(model) == "A" else _UNSAFE
    if isinstance(model, _Pointer) and (_is_integer(value) or _points_to(value, model._element)):
        return _SAFE
    if isinstance(model, _function_values._TypedFunction) and not isinstance(value, _function_values._TypedFunction):
        return 0 if _is_plain_function(value) or _class_name(type(value)) == "CFunction" else _IMPOSSIBLE
    if isinstance(value, void) and isinstance(model, void):
        return 0 if value.dtype == model.dtype else _IMPOSSIBLE
    if isinstance(value, tuple) and isinstance(model, tuple):
        return _total_cost(value, wanted.types)
    return 0 if _describe(_type_of(value)).name == wanted.name else _IMPOSSIBLE


def _points_to(value, element):
    if not isinstance(value, (_Pointer, _ctypes)):
        return False
    own = value._element if isinstance(value, _Pointer) else _dtype(value._array)
    return element is type(None) or _same_type(own, element)


def _number_cost(given, wanted):
    if given is wanted:
        return 0
    if np._promoted(given, wanted) is not wanted:
        return _IMPOSSIBLE if _is_complex(_zeroed(given)) and not _is_complex(_zeroed(wanted)) else _UNSAFE
    return _PROMOTION if dtype(given).kind == dtype(wanted).kind else _SAFE


# A value that `is_stored` has to get exactly the type that a container or a field holds.
def _converted(value, wanted, is_stored: Literal = False):
    if len(_variants(wanted._type)) > 1:
        return None if value is None else _converted(value, wanted.type, is_stored)
    if isinstance(wanted._example, _Pointer):
        address = value.data if isinstance(value, _ctypes) else value if _is_integer(value) else value._address
        return _Pointer(wanted._example._element, _cast(address, int))
    if isinstance(wanted._example, _function_values._TypedFunction):
        convert = _function_values.erased if is_stored else _function_values.conformed
        return convert(value, wanted._example._signature)
    if _is_number(value):
        return _convert(value, _held_type(wanted))
    if isinstance(value, tuple):
        return _map(lambda item, kind: _converted(item, kind, is_stored), value, wanted.types)
    if isinstance(value, ndarray) and wanted.layout != "A":
        if not (value if wanted.layout == "C" else value.T)._is_dense():
            _no_match((value,))
        return value._view(value.shape, value.strides, wanted.layout)
    return value


def _checked(value, wanted):
    if _cost(value, wanted) >= _IMPOSSIBLE:
        raise TypeError(f"No conversion from {_describe(_type_of(value)).name} to {wanted.name}")
    return _converted(value, wanted, True)
