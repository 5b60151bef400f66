use insta::assert_snapshot;
use jitpad_session::Outcome;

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
