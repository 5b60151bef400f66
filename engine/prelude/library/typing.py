# Annotations are never evaluated, so these names only need to be importable and usable in type aliases.


class _Hint:
    def __getitem__(self, _):
        return self

    def __or__(self, _):
        return self

    def __ror__(self, _):
        return self


def TypeVar(name, *constraints, bound=None):
    return _Hint()


def cast(hint, value):
    return value


TYPE_CHECKING = False
Any = _Hint()
Callable = _Hint()
DefaultDict = _Hint()
Deque = _Hint()
Dict = _Hint()
Final = _Hint()
FrozenSet = _Hint()
Generator = _Hint()
Hashable = _Hint()
Iterable = _Hint()
Iterator = _Hint()
List = _Hint()
Literal = _Hint()
Mapping = _Hint()
NoReturn = _Hint()
Optional = _Hint()
Sequence = _Hint()
Set = _Hint()
Tuple = _Hint()
Type = _Hint()
TypeAlias = _Hint()
Union = _Hint()
