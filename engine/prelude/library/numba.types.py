# Numba's type objects, which overloads receive in place of their arguments and which make up signatures. All their
# attributes are compile-time constants.

import _core
import _function_values
import _times
import numba.typed as typed
import numpy


class NumbaType:
    _type: type

    @property
    def _example(self):
        return _zeroed(self._type)

    @property
    def is_internal(self):
        return True

    @property
    def name(self):
        if len(_variants(self._type)) != 1:
            return f"OptionalType({self.type.name})" if Optional._covers(self) else _type_name(self._type)
        example = self._example
        if isinstance(example, _ArrayLike):
            return f"array({_describe(_dtype(example)).name}, {example.ndim}d, {_order(example)})"
        if isinstance(example, typed.List):
            return f"ListType[{self.dtype.name}]"
        if isinstance(example, typed.Set):
            return f"SetType[{_describe(example.T).name}]<iv=None>"
        if isinstance(example, typed.Dict):
            return f"DictType[{self.key_type.name},{self.value_type.name}]<iv=None>"
        if isinstance(example, list):
            return f"reflected list({self.dtype.name})<iv=None>"
        if _is_uniform(example):
            return f"UniTuple({self.dtype.name} x {self.count})"
        if isinstance(example, tuple):
            return f"Tuple({_listed_names(self.types)})"
        if isinstance(example, _Pointer):
            return "void*" if example._element is type(None) else _describe(example._element).name + "*"
        if isinstance(example, _function_values._TypedFunction):
            return f"FunctionType[{example._signature.return_type.name}({_listed_names(example._signature.args)})]"
        if _class_name(type(example)) == "Generator":
            return "NumPyRandomGeneratorType"
        if isinstance(example, _core.void):
            return f"Record({', '.join(example.dtype.names)})"
        if _is_number(example) or _is_time(example):
            return dtype(self._type).name
        return "unicode_type" if isinstance(example, str) else "none" if example is None else _type_name(self._type)

    @property
    def key_type(self):
        return _describe(self._example.K)

    @property
    def value_type(self):
        return _describe(self._example.V)

    @property
    def bitwidth(self):
        return 8 * _size_of(self._type)

    @property
    def unit(self):
        return "" if self._example._unit == "generic" else self._example._unit

    @property
    def signed(self):
        return isinstance(self._example, signedinteger)

    @property
    def ndim(self):
        return self._example.ndim

    @property
    def layout(self):
        return _order(self._example)

    @property
    def dtype(self):
        example = self._example
        if isinstance(example, ndarray):
            return _describe(_dtype(example))
        return _describe(example.T if isinstance(example, list) else _type_of(example[0]))

    @property
    def types(self):
        return _map(lambda item: _describe(_type_of(item)), self._example)

    @property
    def count(self):
        return len(self._example)

    # The type that a TypeRef refers to.
    @property
    def instance_type(self):
        return self._example

    # The type that an Optional wraps.
    @property
    def type(self):
        return _describe(_variants(self._type)[0])

    def __len__(self):
        return self.count

    def __getitem__(self, index: Literal):
        if _is_integer(index):
            return self.types[index]
        axes = index if isinstance(index, tuple) else (index,)
        return _array_type(self, len(axes), "C" if axes[-1].step is not None else "A" if axes[0].step is None else "F")

    def __eq__(self, other):
        return isinstance(other, NumbaType) and _same_type(self._type, other._type)

    def __instancecheck__(self, value):
        return _describe(_type_of(value)).name == self.name

    def __call__(self, *arguments: Literal):
        if len(arguments) == 1 and not isinstance(arguments[0], NumbaType):
            return self._type(arguments[0])
        return Signature(self, arguments)

    def __str__(self):
        return self.name

    def __repr__(self):
        if Array._covers(self):
            return f"Array({self.dtype!r}, {self.ndim}, '{self.layout}', {_is_read_only(self._example)}, aligned=True)"
        if UniTuple._covers(self):
            return f"UniTuple({self.dtype!r}, {self.count})"
        if Tuple._covers(self):
            return f"Tuple({self.types!r})"
        if len(_variants(self._type)) == 1 and isinstance(self._example, typed.Dict):
            return f"DictType({self.key_type!r}, {self.value_type!r})"
        is_typed_list = len(_variants(self._type)) == 1 and isinstance(self._example, typed.List)
        return f"ListType({self.dtype!r})" if is_typed_list else self.name

    def _as_dtype(self):
        is_record = len(_variants(self._type)) == 1 and isinstance(self._example, _core.void)
        return _dtype(self._example._item) if is_record else self._type

    def _covers(self, other):
        return self == other


class _LiteralType(NumbaType):
    _type: type
    literal_value: object

    @property
    def literal_type(self):
        return NumbaType(self._type)

    @property
    def name(self):
        return f"Literal[{_name_of_type(self.literal_value)}]({self.literal_value})"


def unliteral(lit_type):
    return lit_type.literal_type if isinstance(lit_type, _LiteralType) else lit_type


class Signature:
    return_type: NumbaType | None
    args: tuple

    def __repr__(self):
        return f"{self.args} -> {self.return_type}"

    def as_type(self):
        return FunctionType(self)


def _listed_names(types):
    if len(types) <= 1:
        return "" if len(types) == 0 else types[0].name
    return f"{types[0].name}, {_listed_names(types[1:])}"


def _array_type(dtype, ndim: Literal, layout: Literal, readonly=False, aligned=True):
    if not (_is_constant(ndim) and _is_constant(layout)):
        raise UnsupportedError("the dimensions and the layout of an array type must be literals")
    extents = _repeated(ndim, 0)
    return NumbaType(_type_of(_array(dtype._as_dtype(), layout, False, _zeroed(_ref), _zeroed(_ptr), extents, extents)))


# The native type with which a container stores values of a Numba type.
def _held_type(described):
    kind = described._type
    if len(_variants(kind)) > 1:
        return _join(_held_type(described.type), None)
    if isinstance(described._example, ndarray):
        return _array_type(described.dtype, described.ndim, "A")._type
    if isinstance(described._example, tuple):
        return tuple[_map(_held_type, described.types)]
    if described == boolean or described == int64:
        return bool if described == boolean else int
    return float if described == float64 else complex if described == complex128 else kind


# As `_held_type`, but an array keeps a dense layout, and otherwise may have its axes in any order.
def _declared_type(described):
    if len(_variants(described._type)) > 1:
        return _join(_declared_type(described.type), None)
    if isinstance(described._example, ndarray):
        is_loose = described.layout == "A" and described.ndim > 1
        return _array_type(described.dtype, described.ndim, "P")._type if is_loose else described._type
    return (
        tuple[_map(_declared_type, described.types)] if isinstance(described._example, tuple) else _held_type(described)
    )


def _tuple_type(types):
    if not isinstance(types, tuple):
        raise UnsupportedError("the types of a Tuple must be given as a tuple")
    return NumbaType(tuple[_map(_held_type, types)])


def _uniform_tuple_type(dtype, count: Literal):
    return _tuple_type(_repeated(count, dtype))


def _datetime_type(unit: Literal):
    return NumbaType(_times.element(_times.datetime64, unit or "generic"))


def _timedelta_type(unit: Literal):
    return NumbaType(_times.element(_times.timedelta64, unit or "generic"))


def _abstract(*arguments):
    raise UnsupportedError("making a type of this class is not supported")


def CPointer(dtype):
    return NumbaType(_type_of(_Pointer(dtype._as_dtype(), 0)))


def FunctionType(signature):
    return NumbaType(_type_of(_function_values._TypedFunction(signature, 0, _zeroed(_ref))))


def SetType(key_type):
    return NumbaType(typed.Set[_held_type(key_type)])


def ListType(item_type):
    return NumbaType(typed.List[_held_type(item_type)])


def DictType(key_type, value_type):
    return NumbaType(typed.Dict[_held_type(key_type), _held_type(value_type)])


# An element type that is a structure is described by the type of its records.
def _describe(kind):
    if len(_variants(kind)) == 1 and _is_structure(kind):
        item = _array(kind, "C", False, _zeroed(_ref), _zeroed(_ptr), (), ())
        return NumbaType(_type_of(_core.void(item)))
    return NumbaType(_numpy_type(kind))


# A class of types, such as Integer. `_test` checks a sample value of a non-union type, and `_build` constructs a member
# type.
class _Family:
    __name__: str
    _test: function
    _build: function

    def __new__(cls, name: Literal, test, build=_abstract):
        return _make(cls, _static(name), test, build)

    def __call__(self, *arguments: Literal, **named):
        return self._build(*arguments, **named)

    def __instancecheck__(self, described):
        return isinstance(described, NumbaType) and self._covers(described)

    def _covers(self, described):
        return len(_variants(described._type)) == 1 and self._test(described._example)


class _OptionalFamily(_Family):
    __name__: str
    _test: None
    _build: function

    def _covers(self, described):
        variants = _variants(described._type)
        return len(variants) == 2 and variants[-1] is type(None)


class _LiteralFamily(_Family):
    __name__: str
    _test: function
    _build: function

    def _covers(self, described):
        return isinstance(described, _LiteralType) and self._test(described.literal_value)


def _is_uniform(items):
    return (
        isinstance(items, tuple)
        and len(items) > 0
        and _all(_map(lambda item: _same_type(_type_of(item), _type_of(items[0])), items))
    )


Type = _Family("Type", lambda x: True)
Boolean = _Family("Boolean", lambda x: isinstance(x, numpy.bool_))
Number = _Family("Number", lambda x: isinstance(x, number))
Integer = _Family("Integer", lambda x: isinstance(x, integer))
Float = _Family("Float", lambda x: isinstance(x, floating))
Complex = _Family("Complex", lambda x: isinstance(x, inexact) and not isinstance(x, floating))
NPDatetime = _Family("NPDatetime", lambda x: isinstance(x, _times.datetime64), _datetime_type)
NPTimedelta = _Family("NPTimedelta", lambda x: isinstance(x, _times.timedelta64), _timedelta_type)
Array = _Family("Array", lambda x: isinstance(x, ndarray), _array_type)
Record = _Family("Record", lambda x: isinstance(x, _core.void))
BaseTuple = _Family("BaseTuple", lambda x: isinstance(x, tuple))
UniTuple = _Family("UniTuple", _is_uniform, _uniform_tuple_type)
Tuple = _Family("Tuple", lambda x: isinstance(x, tuple) and not _is_uniform(x), _tuple_type)
List = _Family("List", lambda x: isinstance(x, list), lambda dtype, reflected=False: NumbaType(list[_held_type(dtype)]))
UnicodeType = _Family("UnicodeType", lambda x: isinstance(x, str))
NoneType = _Family("NoneType", lambda x: x is None)
Optional = _OptionalFamily("Optional", None, lambda typ: NumbaType(_join(_held_type(typ), None)))
optional = Optional

SliceType = _Family("SliceType", lambda x: isinstance(x, slice))
TypeRef = _Family("TypeRef", lambda x: isinstance(x, NumbaType))
Literal = _LiteralFamily("Literal", lambda x: True)
BooleanLiteral = _LiteralFamily("BooleanLiteral", lambda x: isinstance(x, bool))
IntegerLiteral = _LiteralFamily("IntegerLiteral", lambda x: isinstance(x, int) and not isinstance(x, bool))
StringLiteral = _LiteralFamily("StringLiteral", lambda x: isinstance(x, str))

# These never match: an item of an array of strings is a UnicodeType, and a default has its value's type.
UnicodeCharSeq = _Family("UnicodeCharSeq", lambda x: False)
Omitted = UnicodeCharSeq

boolean = NumbaType(numpy.bool_)
int8 = NumbaType(numpy.int8)
int16 = NumbaType(numpy.int16)
int32 = NumbaType(numpy.int32)
int64 = NumbaType(numpy.int64)
uint8 = NumbaType(numpy.uint8)
uint16 = NumbaType(numpy.uint16)
uint32 = NumbaType(numpy.uint32)
uint64 = NumbaType(numpy.uint64)
float16 = NumbaType(numpy.float16)
bfloat16 = NumbaType(_core.bfloat16)
float32 = NumbaType(numpy.float32)
float64 = NumbaType(numpy.float64)
complex64 = NumbaType(numpy.complex64)
complex128 = NumbaType(numpy.complex128)
bool_ = boolean
b1 = boolean
byte = uint8
char = int8
uchar = uint8
short = int16
ushort = uint16
intc = int32
uintc = uint32
int_ = int64
uint = uint64
intp = int64
uintp = uint64
long_ = int64
ulong = uint64
longlong = int64
ulonglong = uint64
size_t = uint64
ssize_t = int64
double = float64
i1 = int8
i2 = int16
i4 = int32
i8 = int64
u1 = uint8
u2 = uint16
u4 = uint32
u8 = uint64
f2 = float16
f4 = float32
f8 = float64
c8 = complex64
c16 = complex128
unicode_type = NumbaType(str)
string = unicode_type
# Signatures match a Generator by its class alone.
npy_rng = NumbaType(_type_of(_make(numpy.random.Generator, None)))
none = NumbaType(type(None))
void = none
voidptr = NumbaType(_type_of(_Pointer(type(None), 0)))
