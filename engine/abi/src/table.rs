//! Looks routines up by name.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::{Routine, declarations, math};

static ROUTINES: LazyLock<FxHashMap<&str, Routine>> =
    LazyLock::new(|| declarations::routines().chain(math::routines()).map(|routine| (routine.name, routine)).collect());

impl Routine {
    pub fn find(name: &str) -> Option<&'static Routine> {
        ROUTINES.get(name)
    }

    /// Every routine that is available on this CPU, in no particular order.
    pub fn all() -> impl Iterator<Item = &'static Routine> {
        ROUTINES.values()
    }

    /// The vectorisable counterpart of the C library's math function `name`, if this CPU can run one.
    pub fn vector_version(name: &str) -> Option<&'static Routine> {
        Routine::find(&format!("vector_{name}"))
    }

    /// The name of the C library's math function that routine `name` is, or is the vectorisable counterpart of.
    /// Devices provide the same functions.
    pub fn in_libm(name: &str) -> Option<&'static str> {
        math::libm_names().find(|&it| it == name.trim_start_matches("vector_"))
    }
}
