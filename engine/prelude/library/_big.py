# Ints beyond 64 bits. A `bigint` never holds a number that an `int` can. Users see both as `int`.

import _bytes

# How the runtime names each operator.
_SYMBOLS = (
    ("add", 43),
    ("sub", 45),
    ("mul", 42),
    ("floordiv", 102),
    ("mod", 37),
    ("pow", 112),
    ("lshift", 60),
    ("rshift", 62),
    ("and", 38),
    ("or", 124),
    ("xor", 94),
)


def _symbol(operator: Literal, at: Literal = 0):
    return _SYMBOLS[at][1] if _SYMBOLS[at][0] == operator else _symbol(operator, at + 1)


# An int of any size, as the runtime takes it: a reference to a big int, or null and a machine int.
def words(n):
    if isinstance(n, bigint):
        return n._digits, 0
    if _same_type(_type_of(n), _unsigned_int):
        return _rt.big_from_uint(n)
    return _zeroed(_ref), _cast(n, int)


# The inverse of `words`.
def joined(parts):
    return parts[1] if _cast(parts[0], int) == 0 else bigint(parts[0])


# Like `joined`, but a big int is an overflow unless the caller expects one.
@_attr.may_grow
def narrowed(parts):
    if _is_wide():
        return joined(parts)
    _guard(_cast(parts[0], int) == 0, UnsupportedError, "the result does not fit in a 64-bit int")
    return parts[1]


def literal(digits: Literal):
    if _is_numba() or _on_device():
        raise UnsupportedError("this constant does not fit in a 64-bit int")
    return bigint(_rt.str_to_big(digits, 16)[0])


def _is_word(n):
    return isinstance(n, int) and not _same_type(_type_of(n), _unsigned_int)


# An operator on two ints of any size.
def binary(operator: Literal, x, y: Literal):
    if _is_word(x) and _is_word(y):
        a, b = int(x), int(y)
        if (operator == "add" or operator == "sub" or operator == "mul") and not _overflows(operator, a, b):
            return _op(operator, a, b)
        if operator == "floordiv" and b != -1:
            return a // b
        if operator == "lshift" and 0 <= b < 63 and _op("shr", _op("shl", a, b), b) == a:
            return _op("shl", a, b)
        if operator == "pow" and 0 <= b < 64 and a.bit_length() * b < 64:
            return _power_by_squaring(a, b)
    if operator == "truediv":
        return _rt.big_divide(*words(x), *words(y))
    if operator == "pow" and y < 0:
        if _is_speculative():
            raise UnsupportedError("an int to a negative power is a float, which is not expected here")
        return float(x) ** float(y)
    result = _rt.big_binary(_symbol(operator), *words(x), *words(y))
    is_small = operator == "mod" and _is_word(y) or operator == "and" and _is_word(y) and _is_constant(y) and y >= 0
    return result[1] if is_small else joined(result)


def _mixed(operator: Literal, x, y: Literal):
    other = y if isinstance(x, bigint) else x
    if isinstance(other, (int, bigint)):
        return binary(operator, x, y)
    is_bitwise = (
        operator == "and" or operator == "or" or operator == "xor" or operator == "lshift" or operator == "rshift"
    )
    if is_bitwise or type(other) is not float and type(other) is not complex:
        return NotImplemented
    return _step(operator, float(x), y) if isinstance(x, bigint) else _step(operator, x, float(y))


def _compared(operator: Literal, big, other):
    if isinstance(other, (int, bigint)):
        return _op(operator, _rt.big_compare(*words(big), *words(other)), 0)
    if type(other) is float:
        return _op(operator, _rt.big_compare_float(big._digits, other), 0.0)
    if _is_number(other):
        raise UnsupportedError(f"comparing a big int with a {_name_of_type(other)} is not supported")
    return NotImplemented


class bigint:
    _digits: _ref

    def __add__(self, other: Literal):
        return _mixed("add", self, other)

    def __radd__(self, other):
        return _mixed("add", other, self)

    def __sub__(self, other: Literal):
        return _mixed("sub", self, other)

    def __rsub__(self, other):
        return _mixed("sub", other, self)

    def __mul__(self, other: Literal):
        return _mixed("mul", self, other)

    def __rmul__(self, other):
        return _mixed("mul", other, self)

    def __truediv__(self, other: Literal):
        return _mixed("truediv", self, other)

    def __rtruediv__(self, other):
        return _mixed("truediv", other, self)

    def __floordiv__(self, other: Literal):
        return _mixed("floordiv", self, other)

    def __rfloordiv__(self, other):
        return _mixed("floordiv", other, self)

    def __mod__(self, other: Literal):
        return _mixed("mod", self, other)

    def __rmod__(self, other):
        return _mixed("mod", other, self)

    def __pow__(self, other: Literal):
        return _mixed("pow", self, other)

    def __rpow__(self, other):
        return _mixed("pow", other, self)

    def __lshift__(self, other: Literal):
        return _mixed("lshift", self, other)

    def __rlshift__(self, other):
        return _mixed("lshift", other, self)

    def __rshift__(self, other: Literal):
        return _mixed("rshift", self, other)

    def __rrshift__(self, other):
        return _mixed("rshift", other, self)

    def __and__(self, other: Literal):
        return _mixed("and", self, other)

    def __rand__(self, other):
        return _mixed("and", other, self)

    def __or__(self, other: Literal):
        return _mixed("or", self, other)

    def __ror__(self, other):
        return _mixed("or", other, self)

    def __xor__(self, other: Literal):
        return _mixed("xor", self, other)

    def __rxor__(self, other):
        return _mixed("xor", other, self)

    def __eq__(self, other):
        return _compared("eq", self, other)

    def __lt__(self, other):
        return _compared("lt", self, other)

    def __le__(self, other):
        return _compared("le", self, other)

    def __gt__(self, other):
        return _compared("gt", self, other)

    def __ge__(self, other):
        return _compared("ge", self, other)

    def __neg__(self):
        return binary("sub", 0, self)

    def __invert__(self):
        return binary("sub", -1, self)

    def __pos__(self):
        return self

    def __abs__(self):
        return -self if self < 0 else self

    def __int__(self):
        return self

    def __float__(self):
        return _rt.big_to_float(self._digits)

    def __round__(self, ndigits):
        _guard(ndigits is None or ndigits >= 0, UnsupportedError, "rounding a big int to tens is not supported")
        return self

    def __hash__(self):
        return _rt.big_hash(self._digits)

    def __repr__(self):
        return _rt.big_to_str(self._digits)

    def __format__(self, spec):
        return _rt.format_big(self._digits, spec)

    def to_bytes(self, length=1, byteorder="big", *, signed=False):
        return _bytes.int_to_bytes(self, _index(length), byteorder, signed)

    def bit_length(self):
        return _rt.big_bit_length(self._digits)

    def bit_count(self):
        return _rt.big_bit_count(self._digits)


# `a * b + c` for machine ints, which the compiler makes only where `%` or `&` follows at once. That then needs no big
# int.
class _Product:
    _a: int
    _b: int
    _c: int

    def _exact(self):
        return binary("add", binary("mul", self._a, self._b), self._c)

    def _low_bits(self):
        product = _op("mul", _cast(self._a, uint64), _cast(self._b, uint64))
        return _cast(_op("add", product, _cast(self._c, uint64)), _unsigned_int)

    def __add__(self, other):
        return _Product(self._a, self._b, other) if isinstance(other, int) else self._exact() + other

    def __and__(self, mask: Literal):
        if _same_type(_type_of(mask), _unsigned_int):
            return self._low_bits() & mask
        if _is_word(mask) and mask >= 0:
            return _op("and", _cast(self._low_bits(), int), int(mask))
        return self._exact() & mask

    def __mod__(self, modulus: Literal):
        if isinstance(modulus, WordModulus):
            return self._low_bits()
        if _is_word(modulus) and _is_constant(modulus) and modulus > 0 and modulus & (modulus - 1) == 0:
            return self & (modulus - 1)
        if _is_word(modulus) and _is_word(self._a) and _is_word(self._b) and _is_word(self._c):
            _guard(modulus != 0, ZeroDivisionError, "integer modulo by zero")
            return _rt.multiply_modulo(int(self._a), int(self._b), int(self._c), int(modulus))
        return self._exact() % modulus


# Stands for `2**64` after a product and `%`.
class WordModulus:
    pass
