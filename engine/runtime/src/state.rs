//! What a session's routines remember from one cell to the next.

use rustc_hash::FxHashMap;

use crate::array::PrintOptions;
use crate::random::Twister;

/// The print options and random generators of one session.
#[derive(Default)]
pub struct State {
    pub(crate) print_options: PrintOptions,
    pub(crate) generators: FxHashMap<i64, Twister>,
    /// The second of a pair of normal deviates, by generator.
    pub(crate) spare_deviates: FxHashMap<i64, f64>,
    /// How many `random.Random` objects have been made.
    pub(crate) instances: i64,
    /// The list that is `sys.argv`, once something has asked for it.
    pub(crate) arguments: Option<crate::Owned>,
}
