//! What a session's routines remember from one cell to the next.

use crate::array::PrintOptions;

/// The print options and random generators of one session.
#[derive(Default)]
pub struct State {
    pub(crate) print_options: PrintOptions,
}
