# The types that an overload is given in place of its arguments. All that they answer is known when compiling.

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
        return _type_name(self._type)

    @property
    def bitwidth(self):
        return 8 * _size_of(self._type)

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
            return NumbaType(_dtype(example))
        return _describe(example.T if isinstance(example, list) else _type_of(example[0]))

    @property
    def types(self):
        return _map(lambda item: _describe(_type_of(item)), self._example)

    @property
    def count(self):
        return len(self._example)

    # Of an Optional.
    @property
    def type(self):
        return _describe(_variants(self._type)[0])

    def __len__(self):
        return self.count

    def __getitem__(self, index: Literal):
        return self.types[index]

    def __eq__(self, other):
        return isinstance(other, NumbaType) and _same_type(self._type, other._type)

    def __call__(self, value: Literal):
        if isinstance(value, NumbaType):
            raise UnsupportedError(
                "an explicit signature is not supported; leave it out, and each call's types are used"
            )
        return self._type(value)

    def __repr__(self):
        return self.name

    def _as_dtype(self):
        return self._type

    def _covers(self, other):
        return self == other


def _describe(kind):
    return NumbaType(_numpy_type(kind))


# A family of types, such as Integer. `_test` is given a value of a type that is no union.
class _Family:
    _test: function

    def __instancecheck__(self, described):
        return isinstance(described, NumbaType) and self._covers(described)

    def _covers(self, described):
        return len(_variants(described._type)) == 1 and self._test(described._example)


class _OptionalFamily(_Family):
    def _covers(self, described):
        variants = _variants(described._type)
        return len(variants) == 2 and variants[-1] is type(None)


def _is_uniform(items):
    return (
        isinstance(items, tuple)
        and len(items) > 0
        and _all(_map(lambda item: _same_type(_type_of(item), _type_of(items[0])), items))
    )


Type = _Family(lambda x: True)
Boolean = _Family(lambda x: isinstance(x, bool_))
Number = _Family(lambda x: isinstance(x, number))
Integer = _Family(lambda x: isinstance(x, integer))
Float = _Family(lambda x: isinstance(x, floating))
Complex = _Family(lambda x: isinstance(x, inexact) and not isinstance(x, floating))
Array = _Family(lambda x: isinstance(x, ndarray))
BaseTuple = _Family(lambda x: isinstance(x, tuple))
UniTuple = _Family(_is_uniform)
Tuple = _Family(lambda x: isinstance(x, tuple) and not _is_uniform(x))
List = _Family(lambda x: isinstance(x, list))
UnicodeType = _Family(lambda x: isinstance(x, str))
NoneType = _Family(lambda x: x is None)
Optional = _OptionalFamily()

# An overload sees every string as a UnicodeType, every int as an Integer, and no default as Omitted.
StringLiteral = _Family(lambda x: False)
IntegerLiteral = StringLiteral
Literal = StringLiteral
UnicodeCharSeq = StringLiteral
Omitted = StringLiteral

boolean = NumbaType(numpy.bool_)
int8 = NumbaType(numpy.int8)
int16 = NumbaType(numpy.int16)
int32 = NumbaType(numpy.int32)
int64 = NumbaType(numpy.int64)
uint8 = NumbaType(numpy.uint8)
uint16 = NumbaType(numpy.uint16)
uint32 = NumbaType(numpy.uint32)
uint64 = NumbaType(numpy.uint64)
float32 = NumbaType(numpy.float32)
float64 = NumbaType(numpy.float64)
intp = int64
uintp = uint64
unicode_type = NumbaType(str)
string = unicode_type
none = NumbaType(type(None))
void = none
