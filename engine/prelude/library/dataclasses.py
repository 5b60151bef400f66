import copy

import _records

__attrs__ = [_attr.knows_instances]

MISSING = _ABSENT


# What `field` returns. It stays in the class, where it stands for its default.
class Field:
    default: object
    default_factory: object
    _flags: tuple

    def __get__(self, instance, owner):
        if self.default is MISSING:
            raise AttributeError(_paraphrase("this field has no default"))
        return self.default


def field(
    *,
    default=MISSING,
    default_factory=MISSING,
    init: Literal = True,
    repr: Literal = True,
    compare: Literal = True,
    metadata=None,
):
    if default is not MISSING and default_factory is not MISSING:
        raise ValueError("cannot specify both default and default_factory")
    return Field(default, default_factory, _static((init, repr, compare)))


@_attr.stand_in
def dataclass(
    cls=None,
    /,
    *,
    init: Literal = True,
    repr: Literal = True,
    eq: Literal = True,
    order: Literal = False,
    unsafe_hash: Literal = False,
    frozen: Literal = False,
    kw_only: Literal = False,
    slots: Literal = False,
):
    def decorate(cls):
        fields = _with_own(cls, _inherited(_ancestors(cls)), _annotated(cls))
        setattr(cls, "<fields>", _static(fields))
        if not kw_only:
            _check_order(fields, False)
            _give(cls, "__match_args__", _static(_records.names_with(fields, _records.IN_INIT)))
        if init:
            has_post_init = _class_member(cls, "__post_init__", None) is not None
            _give(cls, "__init__", _records.initialiser(fields, frozen, kw_only, has_post_init))
        if repr:
            _give(cls, "__repr__", _records.representer(_records.names_with(fields, _records.IN_REPR)))
        _add_comparisons(
            cls, _records.names_with(fields, _records.IN_COMPARISON), eq, order, unsafe_hash or eq and frozen
        )
        if frozen:
            _give(cls, "__setattr__", _records.frozen())
        elif slots:
            _give(cls, "__setattr__", _records.guard((), "", _records.names_with(fields, _records.NAME), True))
        return cls

    return decorate if cls is None else decorate(cls)


def _give(cls, name: Literal, member):
    if not _defines(cls, name):
        setattr(cls, name, _static(member))


def _add_comparisons(cls, names: Literal, eq: Literal, order: Literal, is_hashable: Literal):
    if eq:
        _give(cls, "__eq__", _records.comparer(names, "eq"))
    if is_hashable or eq:
        _give(cls, "__hash__", _records.hasher(names) if is_hashable else None)
    if order:
        if (
            not eq
            or _defines(cls, "__lt__")
            or _defines(cls, "__le__")
            or _defines(cls, "__gt__")
            or _defines(cls, "__ge__")
        ):
            raise UnsupportedError("order=True needs eq=True, and a class with no ordering of its own")
        _give(cls, "__lt__", _records.comparer(names, "lt"))
        _give(cls, "__le__", _records.comparer(names, "le"))
        _give(cls, "__gt__", _records.comparer(names, "gt"))
        _give(cls, "__ge__", _records.comparer(names, "ge"))


def _inherited(ancestors):
    return () if len(ancestors) == 0 else _merged(_inherited(ancestors[1:]), _records.fields_of(ancestors[0]))


# A field that is declared again keeps its place.
def _merged(fields: Literal, newer: Literal):
    return fields if len(newer) == 0 else _merged(_with_field(fields, newer[0]), newer[1:])


def _with_field(fields: Literal, new: Literal):
    if len(fields) == 0:
        return (new,)
    return (
        (new, *fields[1:])
        if fields[0][_records.NAME] == new[_records.NAME]
        else (fields[0], *_with_field(fields[1:], new))
    )


def _with_own(cls, fields: Literal, names: Literal):
    return fields if len(names) == 0 else _with_own(cls, _with_field(fields, _declared(cls, names[0])), names[1:])


# Describes one of a class's own fields, and stores its default.
def _declared(cls, name: Literal):
    given = _class_member(cls, name, MISSING)
    given = given if isinstance(given, Field) else field(default=given)
    if isinstance(given.default, (list, dict, set, ndarray)):
        raise ValueError(f"mutable default {type(given.default)} for field {name} is not allowed: use default_factory")
    if given.default_factory is not MISSING:
        setattr(cls, "<factory>" + name, given.default_factory)
        return (name, "<factory>", *given._flags)
    if given.default is not MISSING:
        setattr(cls, "<default>" + name, given.default)
        return (name, "<default>", *given._flags)
    return (name, "", *given._flags)


def _check_order(fields: Literal, follows_default: Literal):
    if len(fields) > 0:
        is_passed, has_default = fields[0][_records.IN_INIT], fields[0][_records.SOURCE] != ""
        if is_passed and follows_default and not has_default:
            raise TypeError(f"non-default argument '{fields[0][_records.NAME]}' follows default argument")
        _check_order(fields[1:], follows_default or is_passed and has_default)


def is_dataclass(value):
    cls = value if isinstance(value, type) else type(value)
    return _is_users_class(cls) and not issubclass(cls, tuple) and _class_member(cls, "<fields>", None) is not None


def _checked_fields(instance, function: Literal):
    if isinstance(instance, type) or not is_dataclass(instance):
        raise TypeError(f"{function}() should be called on dataclass instances")
    return _records.fields_of(type(instance))


def replace(instance, /, **changes):
    kept = _records.keywords_of(instance, _records.names_with(_checked_fields(instance, "replace"), _records.IN_INIT))
    return type(instance)(**_override(kept, changes))


def astuple(instance):
    return _flat(_records.values_of(instance, _records.names_with(_checked_fields(instance, "astuple"), _records.NAME)))


def asdict(instance, *, _type=_fresh(dict)):
    return dict(
        zip(_records.names_with(_checked_fields(instance, "asdict"), _records.NAME), astuple(instance)), _type=_type
    )


def _flat(values):
    if _holds_instance(_type_of(values)):
        raise UnsupportedError("converting a dataclass that holds other instances is not supported")
    return _map(copy.deepcopy, values)
