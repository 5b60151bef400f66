# An enum's members are instances with the attributes `_name_` and `_value_`. Its attribute `<members>` lists them,
# without the aliases.

__attrs__ = [_attr.complete_classes, _attr.knows_instances]


class auto:
    def __new__(cls):
        return _make(cls)


class Enum(object):
    @staticmethod
    def _begin(cls):
        if _defines(cls, "__init__") or _defines(cls, "_missing_") or _defines(cls, "_generate_next_value_"):
            raise UnsupportedError("an Enum that changes how its members are made is not supported")
        setattr(cls, "<members>", _new_list(list[cls], 0))

    @staticmethod
    def _define(cls, name: Literal, value):
        is_method = isinstance(value, (function, property)) or _has_member(value, "__get__")
        if not is_method:
            _guard(not name.startswith("_"), UnsupportedError, "an Enum's member cannot start with an underscore")
        setattr(cls, name, value if is_method else _member(cls, name, value))

    @staticmethod
    def _construct(cls, value):
        if isinstance(value, cls):
            return value
        for member in _members(cls):
            if member.value == value:
                return member
        raise ValueError(f"{value!r} is not a valid {cls.__qualname__}")

    @property
    def name(self):
        return getattr(self, "_name_")

    @property
    def value(self):
        return getattr(self, "_value_")

    def __str__(self):
        return f"{type(self).__name__}.{self.name}"

    def __repr__(self):
        return f"<{type(self).__name__}.{self.name}: {self.value!r}>"

    def __format__(self, spec):
        return format(str(self), spec)


def _members(cls):
    return _class_member(cls, "<members>", None)


def _member(cls, name, value):
    members = _members(cls)
    if isinstance(value, auto):
        return _member(cls, name, max(member.value for member in members) + 1 if members else 1)
    for member in members:
        if member.value == value:
            return member
    member = _allocate(cls)
    _assign_directly(member, "_value_", value)
    _assign_directly(member, "_name_", name)
    members.append(member)
    return member


def unique(cls):
    _guard(len(cls) == _count_members(cls, _defined(cls)), ValueError, _paraphrase("the enum has duplicate values"))
    return cls


def _count_members(cls, names: Literal):
    if len(names) == 0:
        return 0
    return int(isinstance(_class_member(cls, names[0], None), cls)) + _count_members(cls, names[1:])


# The operations on an enum's class.
class _EnumType:
    def __len__(self):
        return len(_members(self))

    def __start__(self):
        return 0

    def __more__(self, index):
        return index < len(_members(self))

    def __item__(self, index):
        return _members(self)[index]

    def __after__(self, index):
        return index + 1

    def __contains__(self, member):
        if not isinstance(member, Enum):
            raise UnsupportedError("whether a plain value is in an Enum depends on the version of Python")
        return isinstance(member, self)

    def __getitem__(self, name):
        return _named(self, name, _defined(self))

    def __repr__(self):
        return f"<enum '{self.__name__}'>"


def _named(cls, wanted, names: Literal):
    if len(names) == 0:
        raise KeyError(wanted)
    member = _class_member(cls, names[0], None)
    return member if isinstance(member, cls) and names[0] == wanted else _named(cls, wanted, names[1:])
