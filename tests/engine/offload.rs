//! Where the parts of a function run under `:target cuda`. `tests/programs/portable` checks their answers.

use insta::assert_snapshot;

use crate::{after, column, dumps, transcript};

const SETUP: &str = "
import numpy as np
from numba import cuda, njit, prange
x = np.arange(1000.0)";

/// The largest thread count that `:time` shows for any launch of `f`'s own loop.
fn threads_of(function: &str, call: &str) -> u64 {
    let mut session = after(&[SETUP, function, ":target cuda"]);
    let [names, threads] = ["kernel", "threads"].map(|name| column(&mut session, &format!(":time {call}"), name));
    let own = names.iter().zip(&threads).filter(|(name, _)| *name == "f");
    own.map(|(_, count)| count.parse().unwrap()).max().unwrap()
}

#[test]
fn a_prange_loop_gets_a_thread_for_each_iteration() {
    for body in ["a[i] = 2 * a[i]", "s += a[i]", "s = max(s, a[i])", "if a[i] > 3: s += 1"] {
        let function = format!("def f(a):\n    s = 0\n    for i in prange(len(a)):\n        {body}\n    return s");
        assert_eq!(threads_of(&function, "f(x)"), 1024, "{body}");
    }
}

#[test]
fn iterations_that_depend_on_each_other_share_one_thread() {
    let function = "def f(a, b):\n    for i in prange(len(a)):\n        a[i] = b[i] + 1";
    assert_eq!(threads_of(function, "f(x[:500], x[500:])"), 512);
    assert_eq!(threads_of(function, "f(x[1:], x[:-1])"), 1);
    assert_eq!(threads_of("def f(a):\n    for i in prange(len(a)):\n        if a[i] > 5: return i", "f(x)"), 1);
}

#[test]
fn a_nest_gets_a_thread_for_each_pair_if_those_are_independent() {
    let function = "
def f(a, b):
    for i in prange(len(a)):
        for j in prange(1, a.shape[1]):
            a[i, j] = b[i, j - 1] + 1";
    assert_eq!(threads_of(function, "f(np.zeros((10, 100)), x.reshape(10, 100))"), 1024);
    assert_eq!(threads_of(function, "f(x.reshape(10, 100), x.reshape(10, 100))"), 128);
}

#[test]
fn products_scans_sorts_and_counts_are_kernels() {
    let function = "
def f(a):
    whole = (a @ a.T).astype(int).ravel()
    return np.cumsum(np.sort(whole))[-1] + np.bincount(whole % 2)[0]";
    let mut session = after(&[SETUP, function, ":target cuda"]);
    let kernels = column(&mut session, ":time f(x.reshape(100, 10))", "kernel");
    for name in ["matmul", "merge_runs", "scan_runs", "histogram"] {
        assert!(kernels.iter().any(|it| it == name), "{name} is not in {kernels:?}");
    }
}

#[test]
fn intermediates_and_device_arrays_stay_on_the_device() {
    let function = "
def f(a):
    b = a * a
    for step in range(3):
        for i in prange(len(b)):
            b[i] += step
        b = b[::-1] + a
    return b.sum()
d = cuda.to_device(x)";
    let mut session = after(&[SETUP, function, ":target cuda"]);
    for (call, copied) in [("f(x)", "(8.0 kB in, 8 B out)"), ("f(d)", "(0 B in, 8 B out)")] {
        let shown = transcript(&mut session, &[&format!(":time {call}")]);
        assert!(shown.starts_with("np.float64(334335000.0)") && shown.trim_end().ends_with(copied), "{shown}");
    }
}

#[test]
fn the_ptx_of_a_function_is_that_of_its_loops() {
    let mut session = after(&[SETUP, "def f(a):\n    for i in prange(len(a)):\n        a[i] = i", "f(x)"]);
    let [dump] = &dumps(&mut session, ":ir f ptx")[..] else { panic!("one loop is one kernel") };
    assert!(dump.signature.ends_with("prange at line 2"), "{}", dump.signature);
}

#[test]
fn loops_says_what_became_a_kernel() {
    let function = "
def f(a):
    for i in prange(len(a)):
        a[i] += 1
    for i in prange(3):
        a[0] *= a[i]
    return a * a + 1";
    let notes = column(&mut after(&[SETUP, function, ":target cuda", "f(x)"]), ":loops f", "loop");
    assert!(notes[0].starts_with("parallel, as a kernel") && !notes[0].contains("vectorised"), "{notes:?}");
    assert!(notes[2].ends_with("so it is a kernel of one thread"), "{notes:?}");
    assert_eq!(notes[4], "2 operations fused, parallel, on the device");
}

#[test]
fn a_loop_that_a_device_cannot_run_is_an_error() {
    let cells = [
        "def f(a):\n    for i in prange(3):\n        a[i] = np.zeros(3)[i]\nf(x)",
        "def f(a, items):\n    for i in prange(3):\n        a[i] = items[0]\nf(x, [1.0])",
        "def f(a):\n    for i in prange(3):\n        a[i] = np.random.random()\nf(x)",
        "def f(a, b):\n    for i in prange(3):\n        a, b = b, a\n    return a\nf(x, x)",
        "def f(a):\n    return sum(a[i] for i in prange(3))\nf(x)",
        "def f():\n    s = 0\n    for i in prange(999):\n        s += 1 << 56\n    return s\nf()",
    ];
    assert_snapshot!(transcript(&mut after(&[SETUP, ":target cuda"]), &cells));
}

/// How many kernels `:time` counts for a statement.
fn launches(session: &mut jitpad_session::Session, statement: &str) -> usize {
    let shown = transcript(session, &[&format!(":time {statement}")]);
    let (before, _) = shown.rsplit_once(" kernel").unwrap_or_else(|| panic!("{shown}"));
    before.rsplit(' ').next().unwrap().parse().unwrap()
}

#[test]
fn work_along_rows_shares_a_kernel() {
    let functions = "
def softmax(a):
    e = np.exp(a - a.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)

def layer_norm(a):
    return (a - a.mean(axis=-1)[..., None]) / np.sqrt(a.var(axis=-1, keepdims=True) + 1e-5)

def across(a):
    return a / a.sum(axis=1)";
    let mut session = after(&[SETUP, functions, ":target cuda"]);
    for shape in ["10, 100", "100, 10", "2, 5, 100"] {
        assert_eq!(launches(&mut session, &format!("y = softmax(x.reshape({shape}))")), 2);
        assert_eq!(launches(&mut session, &format!("y = layer_norm(x.reshape({shape}))")), 1);
    }
    // Each row reads the sums of all rows.
    assert_eq!(launches(&mut session, "y = across(x[:100].reshape(10, 10))"), 3);
}

#[test]
fn an_expression_of_device_arrays_is_one_kernel() {
    let mut session = after(&[SETUP, "d = cuda.to_device(x)\ne = d + 1"]);
    assert_eq!(launches(&mut session, "y = 2 * d + e * e - d ** 0.5"), 1);
    assert_eq!(launches(&mut session, "y = np.sqrt(d * d + e ** 2) > -d"), 1);
    for reduced in ["(d * e).sum()", "np.sum(np.abs(d - e))"] {
        assert_eq!(launches(&mut session, &format!("y = {reduced}")), launches(&mut session, "y = d.sum()"));
    }
}
