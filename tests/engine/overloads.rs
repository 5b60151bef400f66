use insta::assert_snapshot;

use crate::{IMPORTS, after, run, transcript};

#[test]
fn the_most_specific_target_wins_and_none_falls_through() {
    let cell = "
def rank(x): pass
overload(rank)(lambda x: lambda x: 'generic')
overload(rank, target='cuda')(lambda x: (lambda x: 'cuda') if isinstance(x, types.Float) else None)
overload(rank, target='gpu')(lambda x: None if isinstance(x, types.Boolean) else lambda x: 'gpu')
overload(rank, target='rocm')(lambda x: lambda x: 'rocm')
@njit
def ranks():
    return rank(1.5), rank(1), rank(True)
print(ranks())
with target_override('cuda'):
    print(ranks())";
    assert_eq!(run(&[IMPORTS, cell]), "('generic', 'generic', 'generic')\n('cuda', 'gpu', 'generic')\n");
}

#[test]
fn no_match_names_the_types_and_the_targets() {
    let cell = "
def narrow(x, y): pass
overload(narrow, target='rocm')(lambda x, y: lambda x, y: 1)
overload(narrow, target='cpu')(lambda x, y: None)
@njit
def call():
    return narrow(1, np.float32(2))";
    assert_snapshot!(run(&[
        IMPORTS,
        cell,
        "call()",
        "with target_override('cuda'):\n    call()",
        "overload(narrow, target='tpu')"
    ]));
}

#[test]
fn builtins_and_operators_can_be_given_other_answers() {
    let cell = "
@overload(len, target='cuda')
def bytes_not_characters(s):
    if isinstance(s, types.UnicodeType):
        return lambda s: s._length * s._kind

@overload(operator.add, target='cuda')
def saturating(a, b):
    if a == types.uint8 and b == types.uint8:
        return lambda a, b: min(int(a) + int(b), 255)

@njit
def measure(a, b):
    total = a
    total += b
    return len('aπ'), len((1, 2, 3)), a + b, total, operator.add(a, b), 200 + 100";
    let call = "measure(np.uint8(200), np.uint8(100))";
    let mut session = after(&[IMPORTS, cell]);
    assert_eq!(transcript(&mut session, &[call]), "(2, 3, 300, 300, 300, 300)\n");
    session.eval(":target cuda").unwrap();
    assert_eq!(transcript(&mut session, &[call, "len('aπ')"]), "(4, 3, 255, 255, 255, 300)\n2\n");
}

/// The overload compares first characters only, so the built-in `==` would give other answers.
#[test]
fn a_kernel_uses_the_users_string_equality_at_every_width() {
    let cell = "
from numba.core.pythonapi import PY_UNICODE_1BYTE_KIND, PY_UNICODE_2BYTE_KIND, PY_UNICODE_4BYTE_KIND
from numba.cpython.unicode import deref_uint8, deref_uint16, deref_uint32

@register_jitable
def initial(s):
    if s._kind == PY_UNICODE_1BYTE_KIND:
        return deref_uint8(s._data, 0)
    if s._kind == PY_UNICODE_2BYTE_KIND:
        return deref_uint16(s._data, 0)
    return deref_uint32(s._data, 0) if s._kind == PY_UNICODE_4BYTE_KIND else 0

@overload(operator.eq, target='cuda')
def same_initial(a, b):
    if a.is_internal and isinstance(a, types.UnicodeType) and isinstance(b, (types.UnicodeType, types.StringLiteral)):
        return lambda a, b: initial(a) == initial(b)

@cuda.jit
def position(words, wanted):
    for i in range(len(words)):
        if words[i] == wanted:
            return i
    return -1

@cuda.jit
def search(found, kinds):
    words = ('é', 'πi', '🐍!', 'z')
    i = cuda.grid(1)
    found[i] = position(words, ('éπ', 'π🐍', '🐍', 'a')[i])
    if i == 0:
        kinds[()] = 100 * words[0]._kind + 10 * words[1]._kind + words[2]._kind

found, kinds = np.zeros(4, dtype=np.int64), np.ndarray((), dtype=np.int64)
search[1, 4](found, kinds)
print(found, kinds, njit(lambda: 'éπ' == 'é')())";
    assert_eq!(run(&[IMPORTS, cell]), "[ 0  1  2 -1] 124 False\n");
}

#[test]
fn a_body_can_test_types_in_the_usual_ways() {
    let cell = "
from numba.core.errors import TypingError
def kind(x): pass
@overload(kind)
def _(x):
    if x in (types.int32, types.int64) and str(x) == 'int64':
        return lambda x: 'wide'
    if isinstance(x, types.Array) and x.ndim in (1, 2) and x.layout in ('C', 'F') and x.dtype != types.int8:
        label = f'{x.ndim}d of {x.dtype}'
        return lambda x: label
    raise TypingError('no')
call = njit(lambda x: kind(x))";
    let mut session = after(&[IMPORTS, cell, ":target cuda"]);
    assert_eq!(transcript(&mut session, &["call(1), call(np.ones(1))"]), "('wide', '1d of float64')\n");
    assert_eq!(session.eval("call(np.int32(1))").unwrap_err().message, "no");
}

#[test]
fn the_library_ignores_the_users_overloads() {
    let cell = "
overload(operator.lt)(lambda a, b: lambda a, b: a > b)
njit(lambda a, b: (a < b, min(a, b)))(1, 2)";
    assert_eq!(run(&[IMPORTS, cell]), "(False, 1)\n");
}

#[test]
fn methods_and_attributes_are_overloaded_by_type_and_target() {
    let cell = "
@overload_method(types.Array, 'middle')
def _(a, shift=0):
    if a.ndim == 1:
        return lambda a, shift=0: a[len(a) // 2 + shift]

@overload_attribute(types.Integer, 'width')
def _(n):
    bits = n.bitwidth
    return lambda n: bits

@overload_attribute(types.Array, 'size', target='cuda')
def _(a):
    return lambda a: -1

@njit
def use(a):
    return a.middle(), a.middle(shift=1), a[0].width, a.size

print(use(np.arange(5, dtype=np.int16)))
with target_override('cuda'):
    print(use(np.arange(5, dtype=np.int16)))";
    let mut session = after(&[IMPORTS]);
    assert_eq!(transcript(&mut session, &[cell]), "(2, 3, 16, 5)\n(2, 3, 16, -1)\n");
    assert_eq!(session.eval("use(np.zeros((2, 2)))").unwrap_err().message, "ndarray.middle is not supported");
}

#[test]
fn an_overload_sees_an_optional_whole_and_then_each_variant() {
    let cell = "
def whole(x): pass
def apart(x): pass
overload(whole)(lambda x: (lambda x: 'optional') if isinstance(x, types.Optional) and x.type == types.int64 else None)
overload(apart)(lambda x: (lambda x: 'int') if isinstance(x, types.Integer) else None)
overload(apart)(lambda x: (lambda x: 'none') if isinstance(x, types.NoneType) else None)
@njit
def describe(n):
    x = n if n else None
    return whole(x), apart(x)
print(describe(1), describe(0))";
    assert_eq!(run(&[IMPORTS, cell]), "('optional', 'int') ('optional', 'none')\n");
}

#[test]
fn a_jitable_helper_follows_its_callers_arithmetic() {
    let cell = "
@register_jitable
def twice(x):
    return x + x
print(twice(np.int8(100)), njit(lambda x: twice(x))(np.int8(100)))";
    assert_eq!(run(&[IMPORTS, cell]), "-56 200\n");
}

#[test]
fn a_later_cell_replaces_an_overload_but_a_later_line_does_not() {
    let first = "
def f(): pass
overload(f)(lambda: lambda: 1)
overload(f)(lambda: lambda: 2)
call = njit(lambda: f())
call()";
    assert_eq!(run(&[IMPORTS, first, "overload(f)(lambda: lambda: 3)\ncall()"]), "1\n3\n");
}
