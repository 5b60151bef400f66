"""Numba's type objects, which appear in signatures and are passed to overloads.

They are plain Python, because an overload's body uses them while the compiler is busy. Each has a `_spelling`: the
source of the same type in the library's `numba.types`.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from jitpad._structures import spell_dtype


class Type:
    is_internal = True

    def __init__(self, name: str, spelling: str | None = None) -> None:
        self.name = name
        self._spelling = spelling

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __call__(self, *arguments: Any) -> Any:
        if len(arguments) == 1 and not isinstance(arguments[0], Type):
            import numpy as np

            return np.dtype(self.name).type(arguments[0])
        return Signature(self, arguments)

    def __getitem__(self, index: Any) -> "Type":
        axes = index if isinstance(index, tuple) else (index,)
        if not all(isinstance(axis, slice) for axis in axes):
            raise KeyError(f"an array type is made with slices, such as {self}[:, ::1]")
        return Array(self, len(axes), "C" if axes[-1].step == 1 else "F" if axes[0].step == 1 else "A")


def _spell(*parts: object) -> str:
    """Formats types and plain values as the source of an argument list."""
    return "".join(f"{part._spelling if isinstance(part, Type) else repr(part)}, " for part in parts)


class Signature:
    def __init__(self, return_type: Type | None, args: Iterable[Type]) -> None:
        self.return_type, self.args = return_type, tuple(args)
        self._spelling = f"types.Signature({_spell(return_type)}({_spell(*self.args)}))"

    def __repr__(self) -> str:
        return f"{self.args} -> {self.return_type}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Signature) and self._spelling == other._spelling

    def __hash__(self) -> int:
        return hash(self._spelling)


class Boolean(Type):
    bitwidth = 8


class Number(Type):
    def __init__(self, name: str) -> None:
        super().__init__(name, f"types.{name}")
        self.bitwidth = int(name.lstrip("abcdefghijklmnopqrstuvwxyz"))


class Integer(Number):
    @property
    def signed(self) -> bool:
        return self.name.startswith("int")

    @property
    def minval(self) -> int:
        return -(1 << self.bitwidth - 1) if self.signed else 0

    @property
    def maxval(self) -> int:
        return self.minval + (1 << self.bitwidth) - 1


class Float(Number):
    pass


class Complex(Number):
    @property
    def underlying_float(self) -> Float:
        return Float(f"float{self.bitwidth // 2}")


class UnicodeType(Type):
    pass


class NoneType(Type):
    pass


class Array(Type):
    def __init__(self, dtype: Type, ndim: int, layout: str, readonly: bool = False, aligned: bool = True) -> None:
        name = f"{'readonly ' if readonly else ''}array({dtype}, {ndim}d, {layout})"
        super().__init__(name, f"types.Array({_spell(dtype, ndim, layout)})")
        self.dtype, self.ndim, self.layout, self.mutable, self.aligned = dtype, ndim, layout, not readonly, aligned


class CPointer(Type):
    def __init__(self, dtype: Type) -> None:
        super().__init__(f"{dtype}*", f"types.CPointer({_spell(dtype)})")
        self.dtype = dtype


class Record(Type):
    def __init__(self, dtype: Any) -> None:
        super().__init__(f"Record({dtype})", f"types._describe({spell_dtype(dtype)}.type)")
        self.dtype, self.size = dtype, dtype.itemsize


class BaseTuple(Type):
    def __init__(self, name: str, types: tuple[Type, ...]) -> None:
        super().__init__(name, f"types.Tuple(({_spell(*types)}))")
        self.types, self.count = types, len(types)

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Type]:
        return iter(self.types)

    def __getitem__(self, index: Any) -> Type:
        return self.types[index] if isinstance(index, int) else super().__getitem__(index)


class UniTuple(BaseTuple):
    def __init__(self, dtype: Type, count: int) -> None:
        super().__init__(f"UniTuple({dtype} x {count})", (dtype,) * count)
        self.dtype = dtype


class Tuple(BaseTuple):
    def __new__(cls, types: Iterable[Type]) -> Any:
        types = tuple(types)
        return UniTuple(types[0], len(types)) if len(set(types)) == 1 else super().__new__(cls)

    def __init__(self, types: Iterable[Type]) -> None:
        types = tuple(types)
        super().__init__(f"Tuple({', '.join(map(str, types))})", types)


class List(Type):
    def __init__(self, dtype: Type, reflected: bool = False) -> None:
        super().__init__(f"reflected list({dtype})<iv=None>", f"types.List({_spell(dtype)})")
        self.dtype = dtype


class ListType(Type):
    def __init__(self, item_type: Type) -> None:
        super().__init__(f"ListType[{item_type}]", f"types.ListType({_spell(item_type)})")
        self.item_type = self.dtype = item_type


class DictType(Type):
    def __init__(self, key_type: Type, value_type: Type) -> None:
        super().__init__(
            f"DictType[{key_type},{value_type}]<iv=None>", f"types.DictType({_spell(key_type, value_type)})"
        )
        self.key_type, self.value_type = key_type, value_type


class Optional(Type):
    def __init__(self, typ: Type) -> None:
        super().__init__(f"OptionalType({typ})", f"types.Optional({_spell(typ)})")
        self.type = typ


# These exist only for `isinstance` tests, and never match: overloads see strings as UnicodeType and ints as Integer,
# and never see Omitted.
class Literal(Type):
    pass


class StringLiteral(Literal):
    pass


class IntegerLiteral(Literal):
    pass


class UnicodeCharSeq(Type):
    pass


class Omitted(Type):
    pass


boolean = bool_ = b1 = Boolean("bool", "types.boolean")
int8 = i1 = char = Integer("int8")
int16 = i2 = short = Integer("int16")
int32 = i4 = intc = Integer("int32")
int64 = i8 = int_ = intp = long_ = longlong = ssize_t = Integer("int64")
uint8 = u1 = byte = Integer("uint8")
uint16 = u2 = ushort = Integer("uint16")
uint32 = u4 = uintc = Integer("uint32")
uint64 = u8 = uint = uintp = ulong = ulonglong = size_t = Integer("uint64")
float16 = f2 = Float("float16")
bfloat16 = Float("bfloat16")
float32 = f4 = Float("float32")
float64 = f8 = double = Float("float64")
complex64 = c8 = Complex("complex64")
complex128 = c16 = Complex("complex128")
unicode_type = string = UnicodeType("unicode_type", "types.unicode_type")
none = void = NoneType("none", "types.none")
optional = Optional

signed_domain = frozenset([int8, int16, int32, int64])
unsigned_domain = frozenset([uint8, uint16, uint32, uint64])
integer_domain = signed_domain | unsigned_domain
real_domain = frozenset([float32, float64])
complex_domain = frozenset([complex64, complex128])
number_domain = integer_domain | real_domain | complex_domain


def _from_engine(name: str, parts: Any) -> Type:
    """Converts a type from the engine, given as its library class's name and its parts."""
    if name == "union":
        others = [part for part in parts if part != none]
        return Optional(others[0]) if len(others) == 1 else Type(" | ".join(map(str, parts)))
    if name == "void":
        return Record(*parts)
    if name == "tuple":
        return Tuple(parts)
    if compound := {
        "ndarray": Array,
        "_Pointer": CPointer,
        "list": List,
        "List": ListType,
        "Dict": DictType,
        "dict": DictType,
    }.get(name):
        return compound(*parts)  # type: ignore[no-any-return]
    known = {"str": unicode_type, "NoneType": none}.get(name) or globals().get(name)
    return known if isinstance(known, Type) else Type(name)
