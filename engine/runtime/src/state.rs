//! What a session's routines remember from one cell to the next.

use rustc_hash::FxHashMap;

use crate::array::PrintOptions;
use crate::random::Twister;

/// The print options and random generators of one session.
#[derive(Default)]
pub struct State {
    pub(crate) print_options: PrintOptions,
    pub(crate) generators: FxHashMap<i64, Twister>,
}
