"""Numba's type objects, which appear in signatures and are passed to overloads.

They are plain Python, because an overload's body uses them while the compiler is busy. Each has a `_spelling`: the
source of the same type in the library's `numba.types`.
"""

import abc
import sys
from collections.abc import Callable, Iterable, Iterator
from types import SimpleNamespace
from typing import Any, NoReturn

from jitpad import _stand_ins
from jitpad._errors import UnsupportedError
from jitpad._structures import spell_dtype
from jitpad.numba._subclasses import Extensible


class Type(metaclass=Extensible):
    is_internal = True

    def __init__(self, name: str, spelling: str | None = None) -> None:
        self.name = name
        self._spelling = spelling

    @property
    def key(self) -> str:
        return self.name

    def __str__(self) -> str:
        return self.name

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

    def as_type(self) -> "FunctionType":
        return FunctionType(self)


class FunctionType(Type):
    def __init__(self, signature: Signature) -> None:
        name = f"FunctionType[{signature.return_type}({', '.join(map(str, signature.args))})]"
        super().__init__(name, f"types.FunctionType({signature._spelling})")
        self.signature = signature


class WrapperAddressProtocol(abc.ABC):
    """The base of objects that compiled code can call as C functions."""

    @abc.abstractmethod
    def __wrapper_address__(self) -> int: ...

    @abc.abstractmethod
    def signature(self) -> Signature: ...


# These classes only group others.
class IterableType(Type):
    pass


class Hashable(Type):
    pass


class Sequence(IterableType):
    pass


class ArrayCompatible(Type):
    pass


class Buffer(IterableType, ArrayCompatible):
    pass


class Boolean(Hashable):
    bitwidth = 8


class Number(Hashable):
    def __init__(self, name: str) -> None:
        super().__init__(name, f"types.{name}")
        self.bitwidth = int(name.lstrip("abcdefghijklmnopqrstuvwxyz"))

    def __lt__(self, other: "Number") -> bool:
        return self.bitwidth < other.bitwidth if type(other) is type(self) else NotImplemented

    def cast_python_value(self, value: object) -> Any:
        return self(value)


class Integer(Number):
    @classmethod
    def from_bitwidth(cls, bitwidth: int, signed: bool = True) -> "Integer":
        return cls(f"{'' if signed else 'u'}int{bitwidth}")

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


class _Time(Type):
    bitwidth = 64
    type_name: str

    def __init__(self, unit: str) -> None:
        self.unit = unit.removeprefix("generic")
        name = f"{self.type_name}[{self.unit}]" if self.unit else self.type_name
        super().__init__(name, f"types.{type(self).__name__}({self.unit!r})")


class NPDatetime(_Time):
    type_name = "datetime64"


class NPTimedelta(_Time):
    type_name = "timedelta64"


class DTypeSpec(Type):
    """The type of a value that can be passed as `dtype=`."""

    dtype: Type


class NumberClass(DTypeSpec):
    def __init__(self, instance_type: Type) -> None:
        super().__init__(f"class({instance_type})")
        self.instance_type = self.dtype = instance_type


class TypeRef(Type):
    """The type of a type, or of a class, that is passed as a value."""

    def __init__(self, instance_type: Any) -> None:
        super().__init__(f"typeref[{instance_type}]")
        self.instance_type = instance_type


class DType(DTypeSpec):
    def __init__(self, dtype: Type) -> None:
        super().__init__(f"dtype({dtype})")
        self.dtype = dtype


class UnicodeType(IterableType, Hashable):
    pass


class SliceType(Type):
    pass


class Generator(IterableType):
    pass


class NumPyRandomGeneratorType(Type):
    pass


class NoneType(Type):
    pass


class Array(Buffer):
    def __init__(self, dtype: Type, ndim: int, layout: str, readonly: bool = False, aligned: bool = True) -> None:
        name = f"{'readonly ' if readonly else ''}array({dtype}, {ndim}d, {layout})"
        super().__init__(name, f"types.Array({_spell(dtype, ndim, layout)})")
        self.dtype, self.ndim, self.layout, self.mutable, self.aligned = dtype, ndim, layout, not readonly, aligned

    def __repr__(self) -> str:
        return f"Array({self.dtype!r}, {self.ndim}, {self.layout!r}, {not self.mutable}, aligned={self.aligned})"

    def copy(self, **changes: Any) -> "Array":
        own = {"dtype": self.dtype, "ndim": self.ndim, "layout": self.layout, "readonly": not self.mutable}
        return Array(**{**own, **changes})

    @property
    def is_c_contig(self) -> bool:
        return self.layout == "C" or self.ndim <= 1 and self.layout == "F"

    @property
    def is_f_contig(self) -> bool:
        return self.layout == "F" or self.ndim <= 1 and self.layout == "C"

    @property
    def is_contig(self) -> bool:
        return self.layout != "A"


class CPointer(Type):
    def __init__(self, dtype: Type) -> None:
        super().__init__(f"{'void' if isinstance(dtype, NoneType) else dtype}*", f"types.CPointer({_spell(dtype)})")
        self.dtype = dtype


class Record(Type):
    def __init__(self, dtype: Any) -> None:
        super().__init__(f"Record({dtype})", f"types._describe({spell_dtype(dtype)}.type)")
        self.dtype, self.size, self.aligned = dtype, dtype.itemsize, dtype.isalignedstruct

    @classmethod
    def make_c_struct(cls, name_types: Iterable[tuple[str, Type]]) -> "Record":
        import numpy as np

        return cls(np.dtype([(name, _numpy_support().as_dtype(kind)) for name, kind in name_types], align=True))

    @property
    def members(self) -> list[tuple[str, Type]]:
        return [(name, self.typeof(name)) for name in sorted(self.dtype.names, key=self.offset)]

    @property
    def fields(self) -> dict[str, Any]:
        return {name: SimpleNamespace(type=kind, offset=self.offset(name)) for name, kind in self.members}

    def typeof(self, key: str) -> Type:
        return _numpy_support().from_dtype(self.dtype[key])  # type: ignore[no-any-return]

    def offset(self, key: str) -> int:
        return int(self.dtype.fields[key][1])

    def __len__(self) -> int:
        return len(self.dtype.names)


def _numpy_support() -> Any:
    """That module imports this one."""
    return sys.modules["jitpad.numba._numpy_support"]


class NestedArray(Array):
    """The type of a record's field that is an array."""

    def __init__(self, dtype: Type, shape: tuple[int, ...]) -> None:
        super().__init__(dtype, len(shape), "C")
        self.name, self.shape = f"nestedarray({dtype}, {shape})", shape

    __repr__ = Type.__repr__


class BaseTuple(IterableType, Hashable):
    def __init__(self, name: str, types: tuple[Type, ...]) -> None:
        super().__init__(name, f"types.Tuple(({_spell(*types)}))")
        self.types, self.count = types, len(types)

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Type]:
        return iter(self.types)

    def __getitem__(self, index: Any) -> Type:
        return self.types[index] if isinstance(index, int) else super().__getitem__(index)


class UniTuple(BaseTuple, Sequence):
    def __init__(self, dtype: Type, count: int) -> None:
        super().__init__(f"UniTuple({dtype} x {count})", (dtype,) * count)
        self.dtype = dtype

    def __repr__(self) -> str:
        return f"UniTuple({self.dtype!r}, {self.count})"


class Tuple(BaseTuple):
    def __new__(cls, types: Iterable[Type]) -> Any:
        types = tuple(types)
        return UniTuple(types[0], len(types)) if len(set(types)) == 1 else super().__new__(cls)

    def __repr__(self) -> str:
        return f"Tuple({self.types!r})"

    def __getnewargs__(self) -> tuple[object]:
        return (self.types,)

    def __init__(self, types: Iterable[Type]) -> None:
        types = tuple(types)
        super().__init__(f"Tuple({', '.join(map(str, types))})", types)


class NamedTuple(BaseTuple):
    def __init__(self, types: Iterable[Type], cls: Any) -> None:
        types = tuple(types)
        items = f"{types[0]} x {len(types)}" if len(set(types)) == 1 else ", ".join(map(str, types))
        super().__init__(f"{cls.__name__}({items})", types)
        self.instance_class, self.fields = cls, cls._fields
        self._spelling = f"_stand_ins.type_of({_stand_ins.spell_class(cls)}, {self._spelling})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, NamedTuple) and self._spelling == other._spelling

    __hash__ = Type.__hash__


BaseNamedTuple = NamedTuple


def NamedUniTuple(dtype: Type, count: int, cls: Any) -> NamedTuple:
    return NamedTuple((dtype,) * count, cls)


class _Display(Type):
    """The type of a container, to which Numba attaches the items that it was written with."""

    @property
    def initial_value(self) -> NoReturn:
        raise UnsupportedError("the types of lists and dicts do not have their initial values")

    @property
    def literal_value(self) -> NoReturn:
        items = getattr(self, "value_type", None) or vars(self)["dtype"]
        if isinstance(items, UnionType):
            raise UnsupportedError("a list or dict of several types is not a literal type")
        raise AttributeError(f"{type(self).__name__!r} object has no attribute 'literal_value'")


class UnionType(Type):
    def __init__(self, types: Iterable[Type]) -> None:
        self.types = tuple(types)
        super().__init__(" | ".join(map(str, self.types)))


class Dispatcher(Type):
    """The type of a function that is passed as a value."""

    def __init__(self, function_name: str) -> None:
        super().__init__(f"type(CPUDispatcher(<function {function_name}>))")


class List(Sequence, _Display):
    def __init__(self, dtype: Type, reflected: bool = False) -> None:
        super().__init__(f"reflected list({dtype})<iv=None>", f"types.List({_spell(dtype)})")
        self.dtype = dtype


class ListType(IterableType):
    def __init__(self, item_type: Type) -> None:
        super().__init__(f"ListType[{item_type}]", f"types.ListType({_spell(item_type)})")
        self.item_type = self.dtype = item_type

    def __repr__(self) -> str:
        return f"ListType({self.dtype!r})"


class Set(IterableType):
    def __init__(self, dtype: Type, reflected: bool = False) -> None:
        super().__init__(f"reflected set({dtype})")
        self.dtype = dtype


class SetType(IterableType):
    def __init__(self, key_type: Type) -> None:
        super().__init__(f"SetType[{key_type}]<iv=None>", f"types.SetType({_spell(key_type)})")
        self.key_type = key_type


class DictType(IterableType, _Display):
    def __init__(self, key_type: Type, value_type: Type) -> None:
        super().__init__(
            f"DictType[{key_type},{value_type}]<iv=None>", f"types.DictType({_spell(key_type, value_type)})"
        )
        self.key_type, self.value_type = key_type, value_type

    def __repr__(self) -> str:
        return f"DictType({self.key_type!r}, {self.value_type!r})"


class Optional(Type):
    def __init__(self, typ: Type) -> None:
        self.name, self.type = f"OptionalType({typ})", typ

    # This waits until it is needed, so that a `StructRef` can have a field of its own type.
    @property
    def _spelling(self) -> str:  # type: ignore[override]
        return f"types.Optional({_spell(self.type)})"


class ClassType(Type):
    """The type of a `jitclass`, whose members are in the module of this name."""

    def __init__(self, class_name: str, module: str, struct: dict[str, Type]) -> None:
        super().__init__(module.strip("<>"))
        self.class_name, self.module, self.struct = class_name, module, struct
        self.instance_type = ClassInstanceType(self)


class ClassInstanceType(Type):
    def __init__(self, class_type: ClassType) -> None:
        spelling = f"_jitclass.JitClass(_host_module({class_type.module!r})).instance_type"
        super().__init__(f"instance.{class_type.name}", spelling)
        self.class_type, self.classname, self.struct = class_type, class_type.class_name, class_type.struct

    # The class of its instances in Python.
    _python_class: type


class StructRef(Type):
    """The base of the types that `structref.register` takes."""

    # `register` and `define_boxing` set these.
    _module_of: Callable[["StructRef"], str] | None = None
    _python_class: type | None = None

    def __init__(self, fields: Iterable[tuple[str, Type]]) -> None:
        self._fields = tuple(self.preprocess_fields(tuple(fields)))
        for name, kind in self._fields:
            if not isinstance(name, str) or not isinstance(kind, Type):
                raise ValueError(f"a field is a name and a Numba type, not {name!r} and {kind!r}")
        self.name, self.field_dict = f"numba.{type(self).__name__}{self._fields}", dict(self._fields)

    def preprocess_fields(self, fields: tuple[tuple[str, Type], ...]) -> Iterable[tuple[str, Type]]:
        return fields

    @property
    def _spelling(self) -> str:  # type: ignore[override]
        if self._module_of is None:
            raise TypeError(f"{type(self).__name__} has not been passed to structref.register")
        return f"_jitclass.JitClass(_host_module({self._module_of(self)!r})).instance_type"


class DeferredType(Type):
    """Stands for a type that is defined later, so that a `jitclass` can have a field of its own type."""

    def __init__(self) -> None:
        super().__init__(f"DeferredType#{id(self)}", f"<deferred {id(self)}>")

    def define(self, kind: Type) -> None:
        _definitions[str(self._spelling)] = str(kind._spelling)


_definitions: dict[str, str] = {}


def _resolved(spelling: str) -> str:
    """Replaces the deferred types in some source by their definitions."""
    for deferred, definition in _definitions.items():
        spelling = spelling.replace(deferred, definition)
    if "<deferred" in spelling:
        raise TypeError("a deferred type has not been defined")
    return spelling


class Literal(Type):
    """The type of an argument whose value is known when compiling."""

    def __init__(self, value: object) -> None:
        self.literal_value = value
        self.literal_type = {bool: boolean, int: int64, str: unicode_type}[type(value)]
        vars(self).update(vars(self.literal_type), name=f"Literal[{type(value).__name__}]({value})")


class BooleanLiteral(Literal, Boolean):
    pass


class IntegerLiteral(Literal, Integer):
    signed = True


class StringLiteral(Literal):
    pass


def literal(value: object) -> Literal:
    kind = {bool: BooleanLiteral, int: IntegerLiteral, str: StringLiteral}.get(type(value))
    if kind is None:
        raise TypeError(f"{type(value)} cannot be a literal")
    return kind(value)


def unliteral(lit_type: Type) -> Type:
    return lit_type.literal_type if isinstance(lit_type, Literal) else lit_type


class UnicodeCharSeq(Type):
    """The element type of an array of strings."""

    def __init__(self, count: int) -> None:
        super().__init__(f"[unichr x {count}]", f"types.NumbaType(_string_element('U{count}'))")
        self.count = count


class CharSeq(Type):
    """The element type of an array of bytes."""

    def __init__(self, count: int) -> None:
        super().__init__(f"[char x {count}]", f"types.NumbaType(_string_element('S{count}'))")
        self.count = count


# This never matches, since a default has its value's type.
class Omitted(Type):
    pass


boolean = bool_ = b1 = Boolean("bool", "types.boolean")
int8 = i1 = char = Integer("int8")
int16 = i2 = short = Integer("int16")
int32 = i4 = intc = Integer("int32")
int64 = i8 = int_ = intp = long_ = longlong = ssize_t = Integer("int64")
uint8 = u1 = byte = uchar = Integer("uint8")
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
voidptr = CPointer(none)
npy_rng = NumPyRandomGeneratorType("NumPyRandomGeneratorType", "types.npy_rng")
optional = Optional
deferred_type = DeferredType

signed_domain = frozenset([int8, int16, int32, int64])
unsigned_domain = frozenset([uint8, uint16, uint32, uint64])
integer_domain = signed_domain | unsigned_domain
real_domain = frozenset([float32, float64])
complex_domain = frozenset([complex64, complex128])
number_domain = integer_domain | real_domain | complex_domain
