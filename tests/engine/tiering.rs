//! Hot code moves from Cranelift to LLVM. `tests/programs` checks that it keeps its answers when it does.

use crate::{DOT, IMPORTS, after, column, dumps, transcript};

fn has_second_tier(session: &mut jitpad_session::Session, function: &str) -> bool {
    let passes = column(session, &format!(":passes {function}"), "pass");
    assert!(passes.contains(&"clif-codegen".into()));
    passes.contains(&"llvm-codegen".into())
}

#[test]
fn hot_code_is_found_by_the_timer_and_cold_code_is_left_alone() {
    let spin = "def spin(n):\n    x = 0.0\n    for i in range(n):\n        x = x * 0.5 + 1.0\n    return x";
    let mut session = after(&[DOT, spin, "dot(v, v)"]);
    // The number of calls needed depends on the machine, but the function must tier up eventually.
    let is_replaced = |_| {
        assert_eq!(transcript(&mut session, &["spin(3_000_000)"]), "2.0\n");
        has_second_tier(&mut session, "spin")
    };
    assert!((0..5000).any(is_replaced));
    assert!(!has_second_tier(&mut session, "dot"));
}

#[test]
fn a_recursive_function_is_replaced_while_it_runs() {
    let mut session = after(&["def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)"]);
    session.set_eager_tiering(true);
    assert_eq!(transcript(&mut session, &["fib(20)"]), "6765\n");
    assert!(has_second_tier(&mut session, "fib"));
}

#[test]
fn a_function_that_has_moved_over_in_mid_loop_is_replaced_when_it_is_called_again() {
    let define = |name| format!("def {name}(n):\n    while n > 1:\n        n //= 2\n    return n");
    let mut session = after(&[":pipeline remove inline", &define("first"), &define("second")]);
    session.set_eager_tiering(true);
    // Use two functions, since the end of a statement always has one function replaced.
    assert_eq!(transcript(&mut session, &["first(999) + first(999) + second(999) + second(999)"]), "4\n");
    assert!(has_second_tier(&mut session, "first") && has_second_tier(&mut session, "second"));
}

#[test]
fn redefining_or_switching_backend_during_a_compilation_is_safe() {
    let mut session = after(&[]);
    for iteration in 0..6 {
        let cell = format!(
            "def work(n):\n    s = 0\n    for i in range(n):\n        s += i % 7 + {iteration}\n    return s\nwork(2_100_000)"
        );
        assert_eq!(transcript(&mut session, &[&cell]), format!("{}\n", 2_100_000 * (3 + iteration)));
        if iteration % 2 == 1 {
            session.eval(":backend cranelift\n:backend eager").unwrap();
        }
    }
}

#[test]
fn a_checked_loop_is_vectorised() {
    let cell = "
@njit
def smooth(old, new, i):
    for j in range(1, old.shape[1] - 1):
        new[i, j] = old[i - 1, j] + old[i, j - 1] + old[i, j + 1]
smooth(np.ones((2, 9)), np.ones((2, 9)), 1)";
    assert!(dumps(&mut after(&[IMPORTS, cell]), ":ir smooth llvm")[0].text.contains(" x double>"));
}
