//! What the sampling timer has found out about a function that runs in the quick tier.

use jitpad_compiler::Tierable;
use jitpad_runtime::Continuation;
use rustc_hash::FxHashMap;

pub struct Hotness {
    pub tierable: Tierable,
    /// How many timer ticks have found the function running.
    pub ticks: u32,
    /// How many calls they have found.
    pub calls: u32,
    /// For how many ticks a call has to run before it gets a continuation.
    pub patience: u32,
    /// Whether optimised code for the whole function has been requested.
    pub is_replaced: bool,
    /// Whether any call has lasted for more than one tick.
    pub has_long_calls: bool,
    /// Keyed by the index of the loop's poll.
    pub loops: FxHashMap<usize, LoopHotness>,
}

#[derive(Default)]
pub struct LoopHotness {
    pub ticks: u32,
    pub was_requested: bool,
    /// Optimised code that runs the rest of the function from this loop's poll.
    pub continuation: Option<Continuation>,
}

impl Hotness {
    pub fn new(tierable: Tierable) -> Hotness {
        Hotness {
            tierable,
            ticks: 0,
            calls: 0,
            patience: 0,
            is_replaced: false,
            has_long_calls: false,
            loops: FxHashMap::default(),
        }
    }
}
