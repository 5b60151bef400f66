# The methods that dataclasses and named tuples are given. Each factory takes constants and returns a method.
#
# A class describes its fields in its attribute `<fields>`. Each is a tuple of its name, its source, and whether
# `__init__`, `__repr__` and the comparisons take it. The source is "" if the field is required, and otherwise the
# prefix of the class attribute that has its default: `<default>NAME` or `<factory>NAME`.

__attrs__ = [_attr.binds, _attr.knows_instances]

NAME = 0
SOURCE = 1
IN_INIT = 2
IN_REPR = 3
IN_COMPARISON = 4


def fields_of(cls):
    return _class_member(cls, "<fields>", ())


# The names of the fields that have one of the flags above.
def names_with(fields: Literal, flag: Literal):
    if len(fields) == 0:
        return ()
    rest = names_with(fields[1:], flag)
    return (fields[0][NAME], *rest) if fields[0][flag] else rest


def values_of(instance, names: Literal):
    return () if len(names) == 0 else (getattr(instance, names[0]), *values_of(instance, names[1:]))


# The named attributes, as a function's `**kwargs`.
def keywords_of(instance, names: Literal):
    return _evaluate("_records", f"lambda it: _keywords({_passed(names)})")(instance)


def _passed(names: Literal):
    return "" if len(names) == 0 else f"{names[0]}=getattr(it, '{names[0]}'), " + _passed(names[1:])


def _keywords(**named):
    return named


# `__init__` is made from text, because only a function's own parameters can be bound by name, by position or by `*`.
def initialiser(fields: Literal, is_frozen: Literal, is_keyword_only: Literal, has_post_init: Literal):
    parameters = _parameters(fields)
    if is_keyword_only and parameters:
        parameters = ", *" + parameters
    steps = _assignments(fields, "_assign_directly" if is_frozen else "_setattr")
    if has_post_init:
        steps += "_self.__post_init__(), "
    return _evaluate("_records", f"lambda _self{parameters}: ({steps}None)[-1]" if steps else "lambda _self: None")


def _parameters(fields: Literal):
    if len(fields) == 0:
        return ""
    name, source, is_passed, _, _ = fields[0]
    return ((f", {name}=_ABSENT" if source else f", {name}") if is_passed else "") + _parameters(fields[1:])


def _assignments(fields: Literal, assign: Literal):
    if len(fields) == 0:
        return ""
    name, source, is_passed, _, _ = fields[0]
    given = name if is_passed else "_ABSENT"
    value = f"_or_default(_self, '{source}', '{name}', {given})" if source else given
    step = f"{assign}(_self, '{name}', {value}), "
    return (step if source or is_passed else "") + _assignments(fields[1:], assign)


def _or_default(instance, source: Literal, name: Literal, given):
    if given is not _ABSENT:
        return given
    stored = _class_member(type(instance), source + name, None)
    return stored() if source == "<factory>" else stored


def representer(names: Literal):
    def __repr__(self):
        values = values_of(self, names)
        if not _holds_instance(_type_of(values)):
            return f"{type(self).__qualname__}({listed(names, values)})"
        if _own_attribute(self, "<is shown>", False):
            return "..."
        _assign_directly(self, "<is shown>", True)
        try:
            return f"{type(self).__qualname__}({listed(names, values)})"
        finally:
            _assign_directly(self, "<is shown>", False)

    return __repr__


def listed(names: Literal, values):
    if len(names) == 0:
        return ""
    return f"{names[0]}={values[0]!r}" + (", " + listed(names[1:], values[1:]) if len(names) > 1 else "")


# `operator` is the name of a comparison, such as "lt".
def comparer(names: Literal, operator: Literal):
    def compare(self, other):
        if type(other) is not type(self):
            return NotImplemented
        return _step(operator, values_of(self, names), values_of(other, names))

    return compare


def hasher(names: Literal):
    return lambda self: _hash(values_of(self, names))


# A `__setattr__` that lets only some attributes be assigned. The `fixed` ones raise `message`, with the name in place
# of its `{}`. If `is_closed` is set, an instance can have no others than those and the `open` ones.
def guard(fixed: Literal, message: Literal, open: Literal, is_closed: Literal):
    def __setattr__(self, name: Literal, value):
        if fixed is True or name in fixed:
            raise AttributeError(message.format(name))
        if is_closed and name not in open and len(_ancestors(type(self))) == 0:
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
        _assign_directly(self, name, value)

    return __setattr__


def frozen():
    return guard(True, "cannot assign to field '{}'", (), False)


def immutable(names: Literal):
    return guard(names, "can't set attribute", (), True)
