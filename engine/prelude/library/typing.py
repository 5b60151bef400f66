# Annotations are never evaluated, so these names only need to be importable and usable in type aliases.

from _named_tuples import NamedTuple


class _Hint:
    def __getitem__(self, _):
        return self

    def __or__(self, _):
        return self

    def __ror__(self, _):
        return self

    def __instancecheck__(self, value):
        raise UnsupportedError("isinstance with an abstract class or a type hint is not supported")


# A base class that only matters to type checkers.
class _Generic(_Hint):
    pass


def TypeVar(name, *constraints, bound=None, covariant=False, contravariant=False):
    return _Hint()


def cast(hint, value):
    return value


TYPE_CHECKING = False
Any = _Hint()
Callable = _Hint()
ClassVar = _Hint()
Collection = _Hint()
DefaultDict = _Hint()
Deque = _Hint()
Dict = _Hint()
Final = _Hint()
FrozenSet = _Hint()
Generator = _Hint()
Generic = _Generic()
Hashable = _Hint()
Iterable = _Hint()
Iterator = _Hint()
List = _Hint()
Literal = _Hint()
Mapping = _Hint()
MutableMapping = _Hint()
MutableSequence = _Hint()
NoReturn = _Hint()
Optional = _Hint()
Protocol = _Generic()
Self = _Hint()
Sequence = _Hint()
Set = _Hint()
Tuple = _Hint()
Type = _Hint()
TypeAlias = _Hint()
Union = _Hint()
