use insta::assert_snapshot;
use jitpad_session::{Outcome, Output};

use crate::{DOT, IMPORTS, after, run};

#[test]
fn help_lists_the_commands() {
    assert_snapshot!(run(&[":help", ":help :ir"]));
}

#[test]
fn misuse_is_explained() {
    let cells = [
        DOT,
        ":pases",
        ":backend nvptx",
        ":backend gcc",
        ":ir dot",
        ":ir nothing",
        ":ir dot mir",
        ":print-after",
        ":time",
        ":sanitize maybe",
    ];
    assert_snapshot!(run(&cells));
}

#[test]
fn commands_and_code_share_a_cell() {
    let cell = "text = '''\n:target cuda\n'''\nlen(text)\n:backend llvm  # a comment\n1 // 0\n:backend cranelift";
    assert_snapshot!(run(&[cell, ":backend"]));
}

#[test]
fn timeit_reports_the_runs_that_it_made() {
    let mut session = after(&["runs = 0"]);
    let report = session.eval(":timeit runs += 1").unwrap()[0].to_string();
    let runs = session.eval("runs").unwrap()[0].to_string();
    assert!(report.contains(&format!(" of {} runs, ", runs.trim())), "{report} after {runs}");
}

#[test]
fn profile_counts_by_source_line() {
    let kernel = "
@cuda.jit
def gather(a, out):
    t = cuda.threadIdx.x
    x = a[8 * t]
    out[t] = x
:device emulator";
    let mut session = after(&[IMPORTS, kernel]);
    let mut counts = |name| crate::column(&mut session, ":profile gather[1, 32](np.ones(256), np.ones(32))", name);
    let [sources, made, ideal] = ["source", "transactions", "ideal"].map(&mut counts);
    let of = |source: &str| sources.iter().position(|it| it == source).map(|at| (&*made[at], &*ideal[at]));
    assert_eq!((of("x = a[8 * t]"), of("out[t] = x")), (Some(("32", "8")), Some(("8", "8"))));
}

#[test]
fn quit_ends_with_status_0() {
    assert_eq!(after(&[]).run_cell(":quit", &mut drop), Outcome::Exit(0));
}

#[test]
fn names_attributes_and_commands_complete() {
    let mut session = after(&[IMPORTS, DOT, "dot(v, v)"]);
    let cases = [
        ("1 + do", "dot"),
        ("np.zeros_", "zeros_like"),
        ("v.sha", "shape"),
        (":print-a", ":print-after"),
        (":print-after ssa,ref", "refcount"),
        (":target cu", "cuda"),
        (":ir d", "dot"),
        (":time do", "dot"),
        ("%%timei", "%%timeit"),
        ("import itert", "itertools"),
        ("from numba.cuda import syncw", "syncwarp"),
        ("np.linalg.chol", "cholesky"),
        (":load ./fronte", "./frontends/"),
    ];
    for (text, wanted) in cases {
        let found = session.complete(text, text.len());
        assert_eq!(found.candidates, [wanted], "{text}");
        assert!(wanted.starts_with(&text[found.start..]));
    }
}

const OBJECTS: &str = "
import matplotlib.pyplot as plt
class Point:
    def __init__(self, x, y=0):
        self.parts = [x, y]
    def norm(self, power=2):
        return power
def f(a, /, b, *rest, scale=(1, 2)):
    return a
p, xs, x = Point(1), [3], np.ones((2, 2))
d = {'alpha': 'one', 'beta': 'two'}
figure, axes = plt.subplots()";

#[test]
fn keywords_keys_and_the_attributes_of_items_complete() {
    let mut session = after(&[IMPORTS, OBJECTS]);
    let cases: [(&str, &[&str]); 12] = [
        ("f(1, sc", &["scale="]),
        ("f(1,\n  len(xs), sc", &["scale="]),
        ("f(1 + sc", &[]),
        ("x.sum(keep", &["keepdims="]),
        ("d['a", &["alpha"]),
        ("print(d[\"", &["alpha", "beta"]),
        ("xs[0].bit_l", &["bit_length"]),
        ("d['beta'].upp", &["upper"]),
        ("x[xs[0]].resh", &["reshape"]),
        ("p.parts[1:].app", &["append"]),
        ("p.", &["norm", "parts"]),
        ("f(1, 2).ab", &[]),
    ];
    for (text, wanted) in cases {
        assert_eq!(session.complete(text, text.len()).candidates, wanted, "{text}");
    }
}

#[test]
fn a_signature_has_the_parameters_that_the_caller_passes() {
    let mut session = after(&[IMPORTS, OBJECTS]);
    let signatures = [
        "plt.plot(*args, **kwargs)",
        "axes.scatter(x, y, s=None, c=None, **kwargs)",
        "np.random.rand(*shape)",
        "x.mean(axis=None, dtype=None, out=None, keepdims=False)",
        "np.mean(a, axis=None, dtype=None, out=None, keepdims=False)",
        "xs.append(item, /)",
        "p.norm(power=2)",
        "Point.norm(self, power=2)",
        "Point(x, y=0)",
    ];
    for signature in signatures {
        let typed = &signature[..=signature.find('(').unwrap()];
        let shown = session.inspect(typed, typed.len(), false).unwrap().to_string();
        assert_eq!(shown.lines().next().unwrap(), format!("Signature: {signature}"));
    }
}

#[test]
fn a_bare_exit_quits_unless_it_is_the_users_variable() {
    assert_eq!(after(&[]).run_cell("exit", &mut drop), Outcome::Exit(0));
    assert_eq!(run(&["quit = 3", "quit"]), "3\n");
}

#[test]
fn an_error_marks_the_bracket_that_is_never_closed() {
    assert_snapshot!(run(&["b = foo(1, 2\n\nc = 3", "x = [1, (2, 3)", "f(1 2)\ng(", "f('a)\nx = 1"]));
}

#[test]
fn errors_name_no_private_class_of_the_library() {
    for cell in ["np.random.default_rng().normal(1, 2, 3, 4)", "iter([1]).size", "iter([1]) + 1"] {
        let message = after(&[IMPORTS]).eval(cell).unwrap_err().message;
        assert!(!message.contains('_'), "{message}");
    }
}

#[test]
fn a_bar_counts_its_first_slow_iteration() {
    let outputs =
        after(&["import time\nfrom tqdm import trange"]).eval("for _ in trange(2):\n    time.sleep(0.11)").unwrap();
    assert!(outputs.iter().any(|output| matches!(output, Output::Progress(bar) if bar.done == 1)));
}

#[test]
fn a_race_is_reported_with_the_source_of_both_lines() {
    let kernel =
        "@cuda.jit\ndef shift(a):\n    i = cuda.grid(1)\n    a[i] = i\n    a[i + 2] = a[1 - i]\n:device emulator";
    assert_snapshot!(after(&[IMPORTS, kernel]).eval("shift[1, 2](np.ones(4))").unwrap_err().message);
}

#[test]
fn a_profile_has_a_row_for_a_line_that_llvm_takes_out_of_its_branch() {
    let kernel = "
@cuda.jit
def positive(a):
    s = 0.0
    for i in range(len(a)):
        if a[i] > 0:
            s += a[i]
    a[0] = s";
    let mut session = after(&[IMPORTS, ":device emulator", kernel]);
    let counts = crate::column(&mut session, ":profile positive[1, 1](np.ones(100))", "instructions");
    assert!(counts[2].parse::<u32>().unwrap() >= 100, "{counts:?}");
}

#[test]
fn a_profile_counts_the_loads_that_llvm_moves() {
    let kernel = "
@cuda.jit
def product(a, b, c):
    row, column = cuda.grid(2)
    total = np.float32(0)
    for k in range(a.shape[1]):
        total += a[row, k] * b[k, column]
    c[row, column] = total

a, b, c = np.ones((3, 16, 16), np.float32)";
    let mut session = crate::after(&[crate::IMPORTS, ":device emulator", kernel]);
    let counts = crate::column(&mut session, ":profile product[1, (16, 16)](a, b, c)", "transactions");
    // In each of 16 iterations, each of 8 warps reads from 16 rows of `a` and one sector of `b`.
    assert_eq!(counts[3], (16 * 8 * 17).to_string());
}
