def overload(
    function,
    jit_options=None,
    strict=True,
    inline="never",
    prefer_literal: Literal = False,
    target: Literal = "generic",
):
    return _registrar("function", function, None, target, prefer_literal)


def overload_method(
    family, name: Literal, inline="never", prefer_literal: Literal = False, target: Literal = "generic"
):
    return _registrar("method", family, name, target, prefer_literal)


def overload_attribute(
    family, name: Literal, inline="never", prefer_literal: Literal = False, target: Literal = "generic"
):
    return _registrar("attribute", family, name, target, prefer_literal)


def overload_classmethod(
    family, name: Literal, inline="never", prefer_literal: Literal = False, target: Literal = "generic"
):
    return _registrar("method", _Itself(family), name, target, prefer_literal)


# Covers a class of types itself, and none of its members.
class _Itself:
    _family: object

    def _covers(self, described):
        return _same_type(described._type, _type_of(self._family))


def _registrar(kind: Literal, subject, name: Literal, target: Literal, prefer_literal: Literal):
    if not (_is_constant(name) and _is_constant(target) and _is_constant(prefer_literal)):
        raise UnsupportedError("an overload's target, member name and prefer_literal must be literals")
    if kind != "function" and not _has_member(subject, "_covers"):
        raise TypeError("methods and attributes are overloaded for a type or a class of numba.types")
    target = _target(target)

    def register(chooser):
        compiled = _decorate(chooser, "chooser", True, True, False, False)
        prefers = _static(bool(prefer_literal))
        _request("overload", None, _static(kind), subject, _static(name), _static(target), compiled, prefers)
        return chooser

    return register


def register_jitable(function=None, *, inline="never", fastmath=False):
    def decorate(function):
        return _decorate(function, "helper", False, True, False, False)

    return decorate if function is None else decorate(function)
