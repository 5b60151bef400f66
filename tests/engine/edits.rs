//! `:edit`, which makes a function from IR text.

use crate::{DOT, after, transcript};

/// The cell that `:edit` prints, with one change.
fn changed(session: &mut jitpad_session::Session, function: &str, old: &str, new: &str) -> String {
    let cell = transcript(session, &[&format!(":edit {function}")]);
    assert!(cell.contains(old), "{cell}");
    cell.replace(old, new)
}

#[test]
fn an_edited_copy_runs_beside_the_original() {
    let mut session = after(&[DOT, "w = 3 * v\ndot(v, w)"]);
    let cell = changed(&mut session, "dot", "float64 = mul ", "float64 = add ");
    for backend in ["cranelift", "llvm"] {
        session.eval(&format!(":backend {backend}")).unwrap();
        assert_eq!(transcript(&mut session, &[&cell, "print(dot_edited(v, w), dot(v, w))"]), "4000.0 3000.0\n");
    }
    let error = session.eval("dot_edited(v, w[:5])").unwrap_err();
    assert!(error.to_string().contains("s += a[i] * b[i]") && error.to_string().contains("IndexError"), "{error}");
}

#[test]
fn callers_assume_nothing_of_the_original() {
    let mut session = after(&["def seven():\n    return 7", "seven()"]);
    let cell = changed(&mut session, "seven", "return 7", "return 8");
    assert_eq!(transcript(&mut session, &[&cell, "seven_edited() + 1"]), "9\n");
}

#[test]
fn calls_globals_and_instances_survive_the_text() {
    let source = "
class Box:
    def __init__(self, items):
        self.items = items

scale = 10
def f(box):
    return sorted(box.items, key=lambda it: -it)[0] * scale + 1000

box = Box([1, 3, 2])
f(box)";
    let mut session = after(&[source]);
    let cell = changed(&mut session, "f", "1000", "2000");
    assert_eq!(transcript(&mut session, &[&cell, "f_edited(box)"]), "2030\n");
    let error = session.eval("scale = 0.5\nf_edited(box)").unwrap_err();
    assert!(error.to_string().contains("in the IR of f_edited"), "{error}");
}

#[test]
fn wrong_text_is_refused() {
    let mut session = after(&["def f(x):\n    return x * x + 1.0", "f(3.0)"]);
    for (old, new, cause) in [
        ("= mul", "= times", "line 3: expected an operation"),
        ("= mul", "= xor", "wrong operand types"),
        ("mul v1, v1", "routine[allocate] v1", "f_edited has nothing like"),
        ("v1: float", "v1: int", "the IR is for (int) -> float"),
        ("v1, v1", "v1, v4", "v4 is not defined on every path"),
    ] {
        let cell = changed(&mut session, "f", old, new);
        let error = session.eval(&cell).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert!(session.eval("f_edited").is_err());
}
