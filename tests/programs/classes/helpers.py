# The less common names that help to define classes.
from abc import ABCMeta, abstractmethod
from collections.abc import Collection, Hashable, MutableMapping, MutableSequence
from dataclasses import MISSING, asdict, astuple, dataclass, field, is_dataclass, replace
from enum import Enum, auto, unique
from functools import cached_property
from typing import ClassVar, Generic, NoReturn, Protocol, Self, Type, TypeAlias, TypeVar

T = TypeVar("T")
Row: TypeAlias = list[int]


class Sized(Protocol):
    def size(self) -> int: ...


class Store(metaclass=ABCMeta):
    @abstractmethod
    def fail(self) -> NoReturn: ...


class Holder(Generic[T]):
    def __init__(self, item: T, spare: MutableSequence[T] = None, index: MutableMapping[Hashable, Collection] = None):
        self._item = item

    @property
    def item(self):
        return self._item

    @item.getter
    def item(self):
        return [self._item]

    @item.deleter
    def item(self):
        del self._item

    @cached_property
    def twice(self):
        return self._item * 2

    @classmethod
    def of(cls: Type[Self], item) -> Self:
        return cls(item)


@unique
class Light(Enum):
    RED = auto()
    GREEN = auto()


@dataclass
class Lamp:
    count: ClassVar[int] = 0
    watts: int = field(default=40)
    tags: list = field(default_factory=list)


holder = Holder.of(4)
print(holder.item, Holder.item.fget(holder), holder.twice, Holder.twice.attrname, Holder.twice.func(holder))
del holder.item
print(hasattr(holder, "_item"), id(holder) == id(holder), Light.GREEN.value, MISSING is None)
lamp = replace(Lamp(), watts=60)
setattr(lamp, "watts", getattr(lamp, "watts") + 1)
print(is_dataclass(lamp), astuple(lamp), asdict(lamp))


@dataclass
class Link:
    key: int
    next: Self = None


ring = Link(1, Link(2))
ring.next.next = ring
print(ring == ring.next, ring == ring)
