//! What compiled code calls. The prelude reaches each [`Routine`] by name, as `_rt.name(...)`.
//!
//! Work belongs here when it gains nothing from being inlined or specialised, since it then costs no compile time.
//! The rest of the library is in the prelude, where devices can use it too.

mod array;
mod buffer;
mod context;
mod exception;
mod fft;
mod files;
mod float_flags;
mod format;
mod generators;
mod globals;
mod interruptible;
mod io;
mod leaves;
mod linalg;
mod math;
mod matrix;
mod memory;
mod numeric;
mod object;
mod panics;
mod parallel;
mod parse;
mod random;
mod routine;
mod sampling;
mod state;
mod string;
mod table;
#[cfg(test)]
mod testing;

pub use context::{Context, Continuation, Entry, Host, Stream, Tick};
pub use files::replace_file;
pub use float_flags::FloatFlags;
pub use format::format_scalar;
pub use globals::Slot;
pub use interruptible::Errand;
pub use leaves::{Leaves, Retained};
pub use memory::require as require_memory;
pub use object::{Header, Object, Owned, Shape, live_objects};
pub use panics::catch_panic;
pub use parallel::independence::Touch;
pub use parallel::most_threads;
pub use parallel::prange::MAX_CHUNKS;
pub use routine::{Changes, Routine};
pub use sampling::Pcg64;
pub use state::{State, TwisterState};
pub use string::Str;

type Result<T> = std::result::Result<T, jitpad_ir::Diagnostic>;

/// Every routine, by the module that defines it.
fn all_routines() -> impl Iterator<Item = Routine> {
    let filling = [array::sort::routines, linalg::product::routines];
    let shareable = [
        array::summation::routines,
        array::sweep::routines,
        array::views::routines,
        buffer::routines,
        exception::routines,
        format::routines,
        format::template::routines,
        linalg::factors::routines,
        math::routines,
        #[cfg(target_arch = "x86_64")]
        math::vector::routines,
        numeric::routines,
        object::routines,
        parallel::independence::routines,
        parallel::prange::routines,
        parse::routines,
        string::build::routines,
        string::case::routines,
        string::repr::routines,
        string::search::routines,
        string::split::routines,
        table::routines,
    ];
    let modules = [
        array::routines,
        context::routines,
        fft::routines,
        files::arrays::routines,
        files::tables::routines,
        generators::routines,
        globals::routines,
        io::routines,
        parallel::routines,
        random::routines,
        sampling::routines,
    ];
    let marked = |modules: &[fn() -> Vec<Routine>], changes| -> Vec<Routine> {
        modules.iter().flat_map(|routines| routines()).map(|it| Routine { changes, ..it }).collect()
    };
    [marked(&filling, Changes::Result), marked(&shareable, Changes::Arguments), marked(&modules, Changes::Session)]
        .into_iter()
        .flatten()
}
