//! `:loops`, and through it what the loop passes achieve.

use crate::{IMPORTS, after, column, transcript};

/// The `:loops` notes of `f`, as `loop | checks` for each line that has any. Lane counts are removed, as they depend on
/// the CPU.
fn notes(cell: &str) -> Vec<String> {
    let mut session =
        after(&[IMPORTS, "import math\nfrom numba import prange\nv = np.ones(9)\nm = np.ones((9, 9))", cell]);
    let [loops, checks] = ["loop", "checks"].map(|name| column(&mut session, ":loops f", name));
    let lines = loops.iter().zip(checks).filter(|(note, _)| !note.is_empty());
    let without_lanes =
        |line: String| ["64", "32", "16", "8", "4", "2"].iter().fold(line, |it, n| it.replace(&format!(" by {n}"), ""));
    lines.map(|(note, checks)| without_lanes(format!("{note} | {checks}"))).collect()
}

#[test]
fn linear_checks_leave_the_loop_so_that_it_vectorises() {
    let cell = "
scale = 3.0
def f(a, flat, rows, n):
    for i in range(n):
        for j in range(1, n - 1):
            a[i, j] = flat[i * n + j + 1] * scale + v[j - 1]
    for j in range(n - 1, -1, -1):
        a[0, j] = rows[1][j]
    for i in range(n):
        for k in range(3):
            a[i, k] += 1
f(m, np.ones(81), [[1.0] * 9] * 2, 9)";
    let found = notes(cell);
    assert_eq!(
        found[1..3],
        ["vectorised | 7 made outside the loop; none left", "vectorised | 4 made outside the loop; none left"]
    );
    assert!(found[3].ends_with("made outside the loop; none left") && found[4] == "unrolled | ", "{found:?}");
}

#[test]
fn loops_over_containers_and_counts_are_vectorised() {
    let cell = "
def f(a, b):
    count = 0
    for x in a:
        if x > 0:
            count += 1
    for i, x in enumerate(a):
        b[i] = x
    return count
f(v, v)";
    assert_eq!(notes(cell), ["vectorised | none left", "vectorised | 1 made outside the loop; none left"]);
}

#[test]
fn what_differs_at_the_edges_costs_only_those_iterations() {
    let cell = "
def f(a, b):
    for i in range(len(a)):
        b[i] = a[max(i - 1, 0)] + a[min(i + 1, len(a) - 1)]
    for i in range(len(a)):
        b[i] = (a[i - 1] if i > 0 else 0.0) + (0.0 if i == len(a) - 1 else a[i + 1])
    for i in range(len(a)):
        b[i] = a[(i - 1) % len(a)] + a[(i + 1) % len(a)]
f(v, v)";
    let found = notes(cell);
    assert!(found.iter().all(|it| it.starts_with("vectorised") && it.ends_with("none left")), "{found:?}");
}

#[test]
fn a_zero_divisor_check_does_not_keep_a_loop_scalar() {
    let cell = "
@njit(fastmath=True)
def f(a, b):
    total = 0.0
    for i in range(len(a)):
        total += a[i] / b[i]
    for i in range(len(a)):
        b[i] = 1.0 / a[i]
    for i in range(len(a)):
        if a[i] > 0:
            b[i] = 1.0 / a[i]
    return total
f(v, v)";
    let found = notes(cell);
    assert_eq!(found[0], "vectorised | 2 made outside the loop; none left");
    assert_eq!(found[1], "vectorised | 2 made outside the loop; none left");
    assert!(found[2].contains("left: 1 zero divisor"), "{found:?}");
}

#[test]
fn it_says_what_keeps_a_loop_scalar_and_checked() {
    let cell = "
def f(a, order):
    for i in range(len(order)):
        a[order[i]] += 1
    for i in range(5 + len(a)):
        if a[i] > 0:
            break
    while a[i] > 1:
        i = i * 2 + 1
    for i in range(len(a)):
        print(end='')
    for i in range(1, len(a)):
        a[i] += a[i - 1]
f(v, np.arange(1, 4))";
    insta::assert_snapshot!(notes(cell).join("\n"));
}

#[test]
fn it_says_what_is_fused_and_parallel() {
    let cell = "
@njit(parallel=True)
def f(a, b):
    c = a * b + 1
    total = 0.0
    for i in prange(len(a)):
        total += math.floor(a[i] > 0)
    for i in prange(1, len(a)):
        total = total * 2 + c[i]
    return total
f(v, v)";
    let found = notes(cell);
    assert!(
        found[0].starts_with("2 operations fused into one loop, on all cores if it is large, vectorised"),
        "{found:?}"
    );
    assert!(found[1].starts_with("parallel, reducing by") && found[2].starts_with("not parallel: "), "{found:?}");
}

#[test]
fn products_and_sorts_only_read_what_the_iterations_share() {
    let cell = "
@njit(parallel=True)
def f(m, v):
    out = np.zeros(len(m))
    for i in prange(len(m)):
        out[i] = np.dot(m[i], v) + (m @ m[i])[0] + np.sort(m[i])[0]
    return out
f(m, v)";
    let found = notes(cell);
    assert!(found[0].starts_with("parallel"), "{found:?}");
}

#[test]
fn it_blames_the_users_own_code() {
    let cell = "
@njit(parallel=True)
def f(a, order):
    t, seen = 0.0, [0]
    for i in prange(len(order)):
        a[order[i]] += 1
    for i in prange(len(a)):
        if a[i] > 0:
            t = t * 2 + a[i]
    for i in prange(len(a)):
        seen.append(i)
    return t
f(v, np.arange(1, 4))";
    insta::assert_snapshot!(notes(cell).join("\n"));
}

#[test]
fn a_float_sum_is_said_to_stay_scalar() {
    let sum = |options| {
        notes(&format!("@njit({options})\ndef f(a):\n    s = 0.0\n    for x in a:\n        s += x\n    return s\nf(v)"))
    };
    assert!(sum("")[0].starts_with("the sum stays scalar"), "{:?}", sum(""));
    assert_eq!(sum("fastmath=True"), ["vectorised | none left"]);
}

#[test]
fn it_says_what_became_of_a_loop_on_a_device() {
    let body = "(a):\n    for i in LOOP(len(a)):\n        for k in range(i):\n            a[i] += k\n";
    let cells = [
        format!(":target cuda\ndef f{}f(v.copy())", body.replace("LOOP", "range")),
        format!(":target cuda\ndef f{}f(v.copy())", body.replace("LOOP", "prange")),
        format!("@cuda.jit\ndef f{}f[1, 1](v.copy())", body.replace("LOOP", "range")),
    ];
    insta::assert_snapshot!(cells.map(|cell| notes(&cell).join("\n")).join("\n\n"));
}

#[test]
fn a_function_without_loops_says_so() {
    let shown = transcript(&mut after(&["def f(x):\n    return x\nf(1)"]), &[":loops f"]);
    assert_eq!(shown, "f(int) has no loop or array expression\n");
}

#[test]
fn array_expressions_and_math_functions_get_the_widest_vectors() {
    let widths = [(is_x86_feature_detected!("avx512f"), 8), (is_x86_feature_detected!("avx2"), 4)];
    let Some((_, lanes)) = widths.into_iter().find(|width| width.0) else { return };
    for body in ["return x * x + 1", "for i in range(len(x)):\n        x[i] = np.sin(x[i])"] {
        let mut session = after(&[IMPORTS, &format!("def f(x):\n    {body}\nf(np.ones(9))")]);
        let notes = column(&mut session, ":loops f", "loop").concat();
        assert!(notes.contains(&format!("vectorised by {lanes}")), "{notes}");
    }
}

#[test]
fn a_plain_loop_says_whether_threads_share_it() {
    let cell = "
def f(a, b, n):
    for i in range(n):
        for j in range(n):
            a[i, j] = b[i, j] + 1
    total = 0.0
    for i in range(n):
        for j in range(n):
            total += b[i, j]
            a[i, j] = total
f(m, m.copy(), 9)";
    let found = notes(cell);
    assert!(found[0].contains("on all cores if it is long"), "{found:?}");
    assert!(found[2].contains("on one core: `total` on line 9 depends on the order of the iterations"), "{found:?}");
}

#[test]
fn an_interchanged_nest_names_its_inner_loop() {
    let cell = "
def f(a, sums, n):
    for j in range(n):
        total = 0.0
        for i in range(n):
            total += a[i, j]
        sums[j] = total
f(m, v, 9)";
    let found = notes(cell);
    assert!(found[0].contains("interchanged with line 5, to run along rows"), "{found:?}");
}
