//! `:compare`.

use crate::{DOT, after, column, transcript};

fn verdict(session: &mut jitpad_session::Session, arguments: &str) -> String {
    transcript(session, &[&format!(":compare {arguments}")]).lines().last().unwrap().into()
}

#[test]
fn settings_and_variables_are_as_before() {
    let bump = "def bump(a, seen):\n    a += 1\n    seen.append(a[0])\nseen = [0.5]";
    let mut session = after(&[DOT, bump, ":pipeline remove licm", ":backend cranelift"]);
    let state = [":pipeline", ":backend", ":target", ":vars"];
    let before = transcript(&mut session, &state);
    assert_eq!(column(&mut session, ":compare default,llvm vs -cse bump(v, seen)", "setup"), ["default,llvm", "-cse"]);
    assert!(session.eval(":compare cuda,-cse vs cpu dot(v, v[:5])").unwrap_err().to_string().contains("IndexError"));
    assert_eq!(transcript(&mut session, &state), before);
    assert_eq!(transcript(&mut session, &["print(v.sum(), seen)"]), "1000.0 [0.5]\n");
}

#[test]
fn answers_include_what_a_call_stores() {
    let source = "
from numba.extending import overload
def step():
    return 1.0

@overload(step, target='cuda')
def _():
    return lambda: 1.0 + 1e-12

def fill(a, power):
    a[:] = step() ** power";
    let mut session = after(&[DOT, source]);
    assert_eq!(verdict(&mut session, "cpu vs cuda fill(v, 1)"), "the answers agree to within 1.0e-12 of their size");
    assert!(verdict(&mut session, "cpu vs cuda fill(v, 10**12)").starts_with("THE ANSWERS DIFFER"));
}

#[test]
fn random_answers_are_not_blamed_on_a_setup() {
    assert!(verdict(&mut after(&[DOT]), "dot(v, np.random.rand(1000))").contains("cannot be compared"));
}

#[test]
fn mistakes_are_named() {
    let mut session = after(&[DOT]);
    for (arguments, cause) in [
        ("llvm vs gcc dot(v, v)", "'gcc' is no setup"),
        ("default vs -infer dot(v, v)", "the pipeline needs 'infer'"),
        ("s = dot(v, v)", "takes an expression"),
        ("llvm vs cranelift", "the command is :compare"),
    ] {
        let error = session.eval(&format!(":compare {arguments}")).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
