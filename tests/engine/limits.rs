//! Size limits: a program just below one runs, and a program past one gets an error.

use crate::{after, transcript};

#[track_caller]
fn assert_refused(cell: &str, cause: &str) {
    let mut session = after(&["import numpy as np\nkept = [1]"]);
    let error = session.eval(cell).unwrap_err();
    assert!(error.class != "InternalError" && error.message.contains(cause), "{}: {}", error.class, error.message);
    assert_eq!(transcript(&mut session, &["kept"]), "[1]\n");
}

fn nested_blocks(depth: usize) -> String {
    (0..depth).map(|level| " ".repeat(level) + "if 1:\n").collect::<String>() + &" ".repeat(depth) + "print(1)"
}

/// A chain of functions, each of which calls the previous one once with each of `arguments`.
fn chain(length: usize, arguments: &[&str]) -> String {
    let calls = |n: usize| arguments.iter().map(|it| format!("f{n}({it})")).collect::<Vec<_>>().join(" + ");
    let functions: String = (0..length).map(|n| format!("def f{}(x): return {}\n", n + 1, calls(n))).collect();
    format!("def f0(x): return 1\n{functions}f{length}(0)")
}

#[test]
fn programs_just_below_the_limits_run() {
    let cells = [
        "(".repeat(200) + "1" + &")".repeat(200),
        nested_blocks(100),
        "-".repeat(5000) + "1",
        "x = 1\nx".to_owned() + &" * x".repeat(300),
        chain(390, &["x"]),
        format!("len([{}]) - 499", "[1.5, 2], ".repeat(500)),
    ];
    for cell in cells {
        assert_eq!(crate::run(&[&cell]), "1\n", "{}", &cell[..20]);
    }
}

#[test]
fn source_that_is_too_large_or_too_deep_is_refused() {
    assert_refused(&"#".repeat((16 << 20) + 1), "more than 16 MiB");
    assert_refused(&"[".repeat(100_000), "brackets nest more than 200 deep");
    assert_refused(&nested_blocks(101), "blocks nest more than 100 deep");
    for link in ["-", "1 + ", "not ", "lambda: ", "1 if 1 else ", "kept.", "2 ** "] {
        assert_refused(&(link.repeat(100_000) + "x"), "more than 5000 operators");
    }
    assert_refused(&("kept".to_owned() + &"[0]".repeat(100_000)), "more than 5000 operators");
}

#[test]
fn code_that_multiplies_is_refused() {
    // Each `finally` block is copied to every way out of its `try`.
    let level = |n| format!("{0}try: kept.pop()\n{0}finally:\n", " ".repeat(n));
    assert_refused(
        &((0..40).map(level).collect::<String>() + &" ".repeat(40) + "pass"),
        "more than 500000 instructions",
    );
    assert_refused(&chain(401, &["x"]), "more than 400 deep");
}

#[test]
fn specialisations_that_multiply_are_refused() {
    // Each level doubles the argument types, and no type is large.
    assert_refused(&chain(17, &["(x, 1)", "(x, 1.0)"]), "more than 50000");
}

#[test]
fn types_that_explode_are_refused() {
    assert_refused(&format!("def f(t):\n{}f(kept)", "    t = (t, t)\n".repeat(60)), "more than 20000 parts");
    assert_refused("def f(t):\n    return f((t,)) if t else 0\nf(1)", "more deeply nested");
    assert_refused(&format!("np.zeros(({}))", "1, ".repeat(65)), "is currently 64, found 65");
}

#[test]
fn a_limit_is_not_an_error_that_a_program_can_catch() {
    for (statement, cause) in [
        ("x = range(n * n)", "bigint"),
        ("x = np.sqrt(n * n)", "big ints"),
        ("x = len({lambda: 1 for _ in range(2)})", "told apart"),
        ("x = [float('nan')].index(float('nan'))", "NaN"),
    ] {
        let cell = format!("n = 2**62 * kept[0]\ntry:\n    {statement}\nexcept BaseException:\n    pass");
        assert_refused(&cell, cause);
    }
}

#[test]
fn a_message_in_other_words_than_numpys_cannot_be_read() {
    assert_refused("try:\n    np.ones(2) & 1.0\nexcept TypeError as error:\n    print(error)", "word");
}
