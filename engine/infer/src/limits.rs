//! How large a type may grow. `docs/guarantees.md` lists these limits.

use jitpad_frontend::Code;
use jitpad_ir::{Diagnostic, ErrorKind};

/// The deepest nesting of a type. Anything deeper is taken to be a function wrapping its own argument without end.
pub const MAX_TYPE_DEPTH: u32 = 40;
/// The most nodes in a type. A type that is used twice counts twice, so `t = (t, t)` doubles the number.
pub const MAX_TYPE_PARTS: u32 = 20_000;
/// The most axes that an array can have, as in NumPy.
pub const MAX_AXES: usize = 64;
/// The most times that a function is inferred. Types that still grow then are taken to grow for ever, as in `x = (x,)`.
pub const MAX_ATTEMPTS: usize = 64;

/// The error for a function whose types never stop growing.
pub fn unbounded_type_error(code: &Code) -> Diagnostic {
    let message = format!("a value in {} gets a more deeply nested type at each repetition", code.name);
    Diagnostic::new(ErrorKind::UnsupportedError, message).at(code.span).with_hint("collect the items in a list instead")
}
