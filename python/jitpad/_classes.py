"""Describes the user's classes to the compiler.

Compiled code reads a class's members from the class's own `__dict__`. The methods that `dataclass`, `namedtuple` and
`Enum` generate have no source, so the library's equivalents stand in for them.
"""

import abc
import builtins
import sys
from dataclasses import dataclass, field
from types import FunctionType, MemberDescriptorType
from typing import Any, Generic, Literal

from jitpad import _source

# Stands for a name that is not in a class's `__dict__`.
ABSENT = object()
_ORDERINGS = ("eq", "lt", "le", "gt", "ge")


@dataclass(frozen=True)
class Substitute:
    """A value of the library, as an expression in its module `_hosted`."""

    _spelling: str


@dataclass
class Description:
    """What `HostClass` in the extension module is made from."""

    # The user's classes that it inherits from, in the order of lookup.
    ancestors: list[type]
    library_base: str = "object"
    # The built-in exception class that it extends.
    error: str | None = None
    abstract_methods: list[str] = field(default_factory=list)
    # The attributes that an instance keeps in `__slots__`, and as the items of a tuple.
    slots: list[str] = field(default_factory=list)
    items: list[str] = field(default_factory=list)
    has_dict: bool = False
    # How instances are hashed and compared: by identity, by the library's methods, or by the user's.
    keys: Literal["identity", "value", "custom"] = "custom"
    # What compiled code sees under a name instead, for as long as the class has the first value there.
    substitutes: dict[str, tuple[object, object]] = field(default_factory=dict)


def describe_class(cls: type, refused_methods: list[str]) -> Description | None:
    """Returns `None` unless compiled code can use the class."""
    if not _is_users(cls) or type(cls) not in (type, abc.ABCMeta, _enum_class("EnumType")):
        return None
    ancestors = [it for it in cls.__mro__[1:] if _is_users(it)]
    description = Description(ancestors, has_dict=bool(cls.__dictoffset__))
    bases = [it for it in cls.__mro__[1:] if it not in (*ancestors, object, abc.ABC, Generic)]
    # Compiled code looks in the library's classes last.
    if bases and any(cls.__mro__.index(it) > cls.__mro__.index(bases[0]) for it in ancestors):
        return None
    if bases == [tuple] and any(_is_named_tuple(it) for it in cls.__mro__):
        _describe_tuple(cls, description)
    elif bases == [_enum_class("Enum")] and not _is_written(cls._missing_):  # type: ignore[attr-defined]
        _describe_enum(cls, description)
    elif bases and issubclass(bases[0], BaseException) and bases == list(bases[0].__mro__[:-1]):
        description.library_base, description.error = "_Error", bases[0].__name__
        if getattr(builtins, description.error, None) is not bases[0]:
            return None
    elif bases:
        return None
    if "__dataclass_fields__" in vars(cls):
        _describe_dataclass(cls, description)
    for owner in (cls, *ancestors):
        slots = [name for name, it in vars(owner).items() if type(it) is MemberDescriptorType]
        if any(getattr(cls, name, None) is not vars(owner)[name] for name in slots):
            return None
        description.slots += slots
    _substitute(cls, description, dict.fromkeys(description.slots, ABSENT))
    description.abstract_methods = sorted(getattr(cls, "__abstractmethods__", ()))
    description.keys = _kind_of_keys(cls)
    # `__init_subclass__` matters only while a class is made, and that is Python's work.
    refused = {*refused_methods, "__subclasshook__"} - {"__init_subclass__", *description.substitutes}
    return None if refused & vars(cls).keys() or has_virtual_subclasses(cls) else description


def has_virtual_subclasses(cls: type) -> bool:
    """Whether `ABCMeta.register` has changed what `isinstance` says of a class."""
    if not isinstance(cls, abc.ABCMeta):
        return False
    return bool(sys.modules["_abc"]._get_dump(cls)[0]) or any(map(has_virtual_subclasses, cls.__subclasses__()))


def _is_users(cls: type) -> bool:
    name = vars(cls).get("__module__")
    file = vars(sys.modules[name]).get("__file__") if name in sys.modules else None
    return name == "__main__" or isinstance(file, str) and _source.is_users(file)


def _enum_class(name: str) -> object:
    return getattr(sys.modules.get("enum"), name, None)


def _substitute(cls: type, description: Description, replacements: dict[str, object]) -> None:
    description.substitutes.update({name: (vars(cls).get(name, ABSENT), it) for name, it in replacements.items()})


def _is_written(member: object) -> bool:
    """Whether a member is a method that the user has written, and not one that was generated."""
    function = getattr(member, "__func__", member)
    function = getattr(function, "__wrapped__", function)
    return isinstance(function, FunctionType) and _source.is_users(function.__code__.co_filename)


def _is_generated(member: object) -> bool:
    """Whether a member is a method that `dataclass` has made."""
    function = getattr(member, "__wrapped__", member)
    return isinstance(function, FunctionType) and function.__code__.co_filename == "<string>"


def _kind_of_keys(cls: type) -> Literal["identity", "value", "custom"]:
    hasher, comparer = (getattr(cls, name) for name in ("__hash__", "__eq__"))
    if comparer is object.__eq__ and hasher in (object.__hash__, getattr(_enum_class("Enum"), "__hash__")):  # noqa: B009
        return "identity"
    is_tuples = hasher is tuple.__hash__ and comparer is tuple.__eq__
    return "value" if is_tuples or _is_generated(hasher) and _is_generated(comparer) else "custom"


def _is_named_tuple(cls: type) -> bool:
    return {"_fields", "_field_defaults"} <= vars(cls).keys() and tuple in cls.__bases__


def _describe_tuple(cls: Any, description: Description) -> None:
    description.library_base, description.items = "NamedTuple", list(cls._fields)
    if not _is_named_tuple(cls):
        # A subclass's `__init__` would replace the one that stands for the tuple's `__new__`.
        _substitute(cls, description, {"__init__": cls.__new__} if "__init__" in vars(cls) else {})
        return
    defaults = dict(zip(reversed(cls._fields), reversed(cls.__new__.__defaults__ or ()), strict=False))
    fields = tuple((name, "<default>" if name in defaults else "", True, True, True) for name in cls._fields)
    generated = ("__new__", "__repr__", "_make", "_replace", "_asdict", *cls._fields)
    replacements: dict[str, object] = {name: ABSENT for name in generated if not _is_written(vars(cls).get(name))}
    replacements.update({f"<default>{name}": value for name, value in defaults.items()})
    replacements["<fields>"] = Substitute(repr(fields))
    replacements["__init__"] = Substitute(f"_records.initialiser({fields!r}, True, False, False)")
    replacements["__setattr__"] = Substitute(f"_records.immutable({cls._fields!r})")
    _substitute(cls, description, replacements)


def _describe_enum(cls: Any, description: Description) -> None:
    description.library_base = "Enum"
    generated = ("__new__", "__str__", "__repr__", "__format__", "__reduce_ex__")
    replacements: dict[str, object] = {name: ABSENT for name in generated if not _is_written(vars(cls).get(name))}
    _substitute(cls, description, {**replacements, **cls.__members__, "<members>": list(cls)})


def _describe_dataclass(cls: Any, description: Description) -> None:
    dataclasses = sys.modules["dataclasses"]
    own = dataclasses.fields(cls)
    has_init_variables = any(it._field_type is dataclasses._FIELD_INITVAR for it in cls.__dataclass_fields__.values())
    replacements: dict[str, object] = {}
    fields = []
    for it in own:
        defaults = {"<factory>": it.default_factory, "<default>": it.default}
        source = next((source for source, value in defaults.items() if value is not dataclasses.MISSING), "")
        fields.append((it.name, source, bool(it.init), bool(it.repr), bool(it.compare)))
        replacements.update({source + it.name: defaults[source]} if source else {})
    shown, compared = (tuple(it[0] for it in fields if it[flag]) for flag in (3, 4))
    methods = {f"__{name}__": f"comparer({compared!r}, {name!r})" for name in _ORDERINGS}
    methods.update(__repr__=f"representer({shown!r})", __setattr__="frozen()", __delattr__="frozen()")
    if all(it.hash is None for it in own):
        methods["__hash__"] = f"hasher({compared!r})"
    keyword_only = {bool(it.kw_only) for it in own}
    if not has_init_variables and len(keyword_only) <= 1:
        replacements["<fields>"] = Substitute(repr(tuple(fields)))
        options = bool(cls.__dataclass_params__.frozen), True in keyword_only, hasattr(cls, "__post_init__")
        methods["__init__"] = f"initialiser({tuple(fields)!r}, *{options!r})"
    generated = {name: text for name, text in methods.items() if _is_generated(vars(cls).get(name))}
    replacements.update({name: Substitute(f"_records.{text}") for name, text in generated.items()})
    _substitute(cls, description, replacements)
