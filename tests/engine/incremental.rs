//! A change recompiles what depends on it, and nothing else.

use crate::{IMPORTS, after, compiled, transcript};

const CHAIN: &str = "
rate = 2
def leaf(x):
    return x * rate
def top(x):
    return leaf(x) + 1
def other(x):
    return x - 1
top(1), other(1)";
const CALLS: &str = "top(1), other(1)";

#[test]
fn nothing_is_compiled_twice() {
    let mut session = after(&[CHAIN]);
    assert_eq!(compiled(&mut session, CALLS), [""; 0]);
    assert_eq!(compiled(&mut session, "other(1.5)"), ["other(float)"]);
}

#[test]
fn redefining_a_function_reaches_its_callers() {
    let mut session = after(&[CHAIN, "def leaf(x):\n    return -x"]);
    assert_eq!(compiled(&mut session, CALLS), ["top(int)", "leaf(int)"]);
    assert_eq!(transcript(&mut session, &[CALLS]), "(0, 0)\n");
}

#[test]
fn a_global_matters_by_its_type_alone() {
    let mut session = after(&[CHAIN]);
    assert_eq!(compiled(&mut session, "rate = 10\ntop(1), other(1)"), [""; 0]);
    assert_eq!(transcript(&mut session, &[CALLS]), "(11, 0)\n");
    assert_eq!(compiled(&mut session, "rate = 0.5\ntop(1), other(1)"), ["top(int)", "leaf(int)"]);
    assert_eq!(transcript(&mut session, &[CALLS]), "(1.5, 0)\n");
}

#[test]
fn an_overload_reaches_those_who_looked_for_it_on_its_target() {
    let functions = "
size = njit(lambda s: len(s))
@njit
def double(x):
    return 2 * x
size('ab'), double(1)";
    let mut session = after(&[IMPORTS, functions]);
    assert_eq!(
        compiled(&mut session, "overload(len, target='cuda')(lambda s: lambda s: 0)\nsize('ab'), double(1)"),
        [""; 0]
    );
    let again = compiled(
        &mut session,
        "@overload(len)\ndef _(s):\n    def seven(s):\n        return 7\n    return seven\nsize('ab'), double(1)",
    );
    assert_eq!(again, ["<lambda>(str)", "seven(str)"]);
    assert_eq!(transcript(&mut session, &["size('ab')"]), "7\n");
}

#[test]
fn a_pipeline_reaches_its_own_target() {
    let mut session = after(&[CHAIN, ":target new mine cpu\n:target mine", "other(1)", ":pipeline remove cse"]);
    assert_eq!(compiled(&mut session, "other(1)"), ["other(int) on mine"]);
    session.eval(":target cpu").unwrap();
    assert_eq!(compiled(&mut session, CALLS), [""; 0]);
}

#[test]
fn a_kernel_follows_the_value_of_a_scalar_global() {
    let kernel = "
N = 1
@cuda.jit
def kernel(out):
    out[0] = N
out = np.zeros(1)
kernel[1, 1](out)";
    let mut session = after(&[IMPORTS, kernel]);
    assert_eq!(compiled(&mut session, "N = 1\nkernel[1, 1](out)"), [""; 0]);
    assert_eq!(compiled(&mut session, "N = 2\nkernel[1, 1](out)"), ["kernel(float64[::1]) on cuda"]);
    assert_eq!(transcript(&mut session, &["print(out)"]), "[2.]\n");
}

#[test]
fn a_suspended_generator_survives_being_compiled_again() {
    let start = "
def count():
    for i in range(9):
        yield i
numbers = count()
def take():
    for n in numbers:
        return n
take()";
    let mut session = after(&[start]);
    session.eval(":backend llvm").unwrap();
    assert_eq!(transcript(&mut session, &["take()", "take()"]), "1\n2\n");
}
