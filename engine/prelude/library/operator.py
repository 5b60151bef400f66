# Overloading one of these functions also overloads its operator.

import builtins

__attrs__ = [_attr.operator]


@_attr.may_grow
def add(a, b, /):
    return a + b


@_attr.may_grow
def sub(a, b, /):
    return a - b


@_attr.may_grow
def mul(a, b, /):
    return a * b


def matmul(a, b, /):
    return a @ b


def truediv(a, b, /):
    return a / b


def floordiv(a, b, /):
    return a // b


def mod(a, b, /):
    return a % b


@_attr.may_grow
def pow(a, b, /):
    return a**b


@_attr.may_grow
def lshift(a, b, /):
    return a << b


def rshift(a, b, /):
    return a >> b


def and_(a, b, /):
    return a & b


def or_(a, b, /):
    return a | b


def xor(a, b, /):
    return a ^ b


def eq(a, b, /):
    return a == b


def ne(a, b, /):
    return a != b


def lt(a, b, /):
    return a < b


def le(a, b, /):
    return a <= b


def gt(a, b, /):
    return a > b


def ge(a, b, /):
    return a >= b


def is_(a, b, /):
    return a is b


def is_not(a, b, /):
    return a is not b


def iadd(a, b, /):
    a += b
    return a


def isub(a, b, /):
    a -= b
    return a


def imul(a, b, /):
    a *= b
    return a


def imatmul(a, b, /):
    a @= b
    return a


def itruediv(a, b, /):
    a /= b
    return a


def ifloordiv(a, b, /):
    a //= b
    return a


def imod(a, b, /):
    a %= b
    return a


def ipow(a, b, /):
    a **= b
    return a


def ilshift(a, b, /):
    a <<= b
    return a


def irshift(a, b, /):
    a >>= b
    return a


def iand(a, b, /):
    a &= b
    return a


def ior(a, b, /):
    a |= b
    return a


def ixor(a, b, /):
    a ^= b
    return a


@_attr.may_grow
def neg(a, /):
    return -a


def pos(a, /):
    return +a


def invert(a, /):
    return ~a


def not_(a, /):
    return not a


def truth(a, /):
    return bool(a)


def index(a, /):
    return _index(a)


def contains(a, b, /):
    return b in a


def getitem(a, b, /):
    return a[b]


def setitem(a, b, c, /):
    a[b] = c


def delitem(a, b, /):
    del a[b]


@_attr.may_grow
def abs(a, /):
    return builtins.abs(a)


def concat(a, b, /):
    return a + b


def itemgetter(item: Literal, /, *items: Literal):
    if len(items) == 0:
        return lambda source: source[item]
    return lambda source: _get_each(source, item, *items)


def _get_each(source, item: Literal, *items: Literal):
    return (source[item],) if len(items) == 0 else (source[item], *_get_each(source, *items))
