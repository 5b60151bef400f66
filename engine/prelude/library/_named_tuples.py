# A named tuple is an instance whose attributes are its items.

import _records
from _records import NAME, fields_of, names_with
from _signatures import _Display

__attrs__ = [_attr.complete_classes, _attr.knows_instances]


class NamedTuple(_AnyTuple, object):
    @staticmethod
    def _define(cls, name: Literal, value):
        if name == "__init__":
            raise UnsupportedError("a named tuple with an __init__ is not supported")
        is_default = len(_ancestors(cls)) == 0 and name in _annotated(cls)
        setattr(cls, "<default>" + name if is_default else name, value)

    @staticmethod
    def _finish(cls):
        if len(_ancestors(cls)) > 0:
            return
        fields = _described(cls, _annotated(cls))
        names = names_with(fields, NAME)
        setattr(cls, "<fields>", _static(fields))
        setattr(cls, "_fields", _static(names))
        setattr(cls, "__match_args__", _static(names))
        setattr(cls, "__init__", _records.initialiser(fields, True, False, False))
        setattr(cls, "__setattr__", _records.immutable(names))

    def _names(self):
        return names_with(fields_of(type(self)), NAME)

    def _as_tuple(self):
        return _records.values_of(self, self._names())

    def __len__(self):
        return len(self._names())

    def __getitem__(self, index: Literal):
        if _is_constant(index) and isinstance(index, int):
            return getattr(self, self._names()[index])
        return self._as_tuple()[index]

    def __more__(self, index):
        return index < len(self._names())

    def __item__(self, index):
        return self._as_tuple()[index]

    def __hash__(self):
        return _hash(self._as_tuple())

    def __eq__(self, other):
        return _compared(self, other, "eq")

    def __lt__(self, other):
        return _compared(self, other, "lt")

    def __le__(self, other):
        return _compared(self, other, "le")

    def __gt__(self, other):
        return _compared(self, other, "gt")

    def __ge__(self, other):
        return _compared(self, other, "ge")

    def __add__(self, other):
        return self._as_tuple() + _plain(other) if isinstance(other, _AnyTuple) else NotImplemented

    def __repr__(self):
        return f"{type(self).__name__}({_records.listed(self._names(), self._as_tuple())})"

    def _replace(self, /, **changes):
        return type(self)(**_override(_records.keywords_of(self, self._names()), changes))

    def _asdict(self, *, _type=_fresh(dict)):
        return dict(zip(self._names(), self._as_tuple()), _type=_type)

    _make = classmethod(lambda cls, iterable: cls(*iterable))


def _plain(items):
    return items._as_tuple() if _is_instance(items) else items


def _compared(own, other, operator: Literal):
    return _step(operator, own._as_tuple(), _plain(other)) if isinstance(other, _AnyTuple) else NotImplemented


def _described(cls, names: Literal):
    if len(names) == 0:
        return ()
    source = "" if _class_member(cls, "<default>" + names[0], _ABSENT) is _ABSENT else "<default>"
    return ((names[0], source, True, True, True), *_described(cls, names[1:]))


# `_type` is unused, but differs for each call in the source, and so each such call makes a class of its own.
@_attr.keeps_displays
def namedtuple(typename: Literal, field_names: Literal, *, defaults: Literal = None, _type=_fresh(list)):
    names = _joined(_items(field_names))
    if not _is_constant(typename) or not _is_constant(names):
        raise UnsupportedError("the names of a named tuple must be literals")
    cls = _new_class(typename, names, NamedTuple)
    if defaults is not None:
        _set_defaults(cls, _annotated(cls), _items(defaults))
    NamedTuple._finish(cls)
    return cls


def _items(given: Literal):
    if not isinstance(given, (_Display, tuple, str)):
        raise UnsupportedError("the fields and defaults of a named tuple must be written out in the call")
    return given._items if isinstance(given, _Display) else given


def _joined(names: Literal):
    if isinstance(names, str):
        return names
    return "" if len(names) == 0 else names[0] + " " + _joined(names[1:])


def _set_defaults(cls, names: Literal, defaults):
    if len(defaults) > len(names):
        raise TypeError("Got more default values than field names")
    if len(defaults) > 0:
        setattr(cls, "<default>" + names[-1], defaults[-1])
        _set_defaults(cls, names[:-1], defaults[:-1])
