//! What compiled code calls. The prelude reaches each [`Routine`] by name, as `_rt.name(...)`.
//!
//! Work belongs here when it gains nothing from being inlined or specialised, since it then costs no compile time.
//! The rest of the library is in the prelude, where devices can use it too.

mod context;
mod exception;
mod globals;
mod io;
mod math;
mod object;
mod routine;
mod state;
mod string;

pub use context::{Context, Entry, Host, Stream, describe_panic};
pub use globals::Slot;
pub use object::{Header, Object, Owned, Shape, live_objects};
pub use routine::Routine;
pub use state::State;
pub use string::Str;

type Result<T> = std::result::Result<T, jitpad_ir::Diagnostic>;

/// Every routine, by the module that defines it.
fn all_routines() -> impl Iterator<Item = Routine> {
    let modules = [
        context::routines,
        exception::routines,
        globals::routines,
        io::routines,
        math::routines,
        object::routines,
        string::routines,
    ];
    modules.into_iter().flat_map(|routines| routines())
}
