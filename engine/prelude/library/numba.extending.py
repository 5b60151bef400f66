def overload(
    function,
    jit_options=None,
    strict=True,
    inline="never",
    prefer_literal: Literal = False,
    target: Literal = "generic",
):
    _refuse_literals(prefer_literal)
    return _registrar("function", function, None, target)


def overload_method(
    family, name: Literal, inline="never", prefer_literal: Literal = False, target: Literal = "generic"
):
    _refuse_literals(prefer_literal)
    return _registrar("method", family, name, target)


def overload_attribute(
    family, name: Literal, inline="never", prefer_literal: Literal = False, target: Literal = "generic"
):
    _refuse_literals(prefer_literal)
    return _registrar("attribute", family, name, target)


def _registrar(kind: Literal, subject, name: Literal, target: Literal):
    if not (_is_constant(name) and _is_constant(target)):
        raise UnsupportedError("an overload's target and member name must be literal strings")
    if kind != "function" and not _has_member(subject, "_covers"):
        raise TypeError("methods and attributes are overloaded for a type or a class of numba.types")
    target = _target(target)

    def register(chooser):
        compiled = _decorate(chooser, "chooser", True, True, False, False)
        _request("overload", None, _static(kind), subject, _static(name), _static(target), compiled)
        return chooser

    return register


def register_jitable(function=None, *, inline="never", fastmath=False):
    def decorate(function):
        return _decorate(function, "helper", False, True, False, False)

    return decorate if function is None else decorate(function)


def _refuse_literals(prefer_literal: Literal):
    _guard(
        not prefer_literal, UnsupportedError, "prefer_literal is not supported, since an overload sees no literal types"
    )
