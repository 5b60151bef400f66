//! How a built-in target declares itself.

use std::error::Error;

use jitpad_compiler::Compiler;
use jitpad_targets::{Registry, RegistryError};

/// Everything that one target brings to every session, standalone or hosted.
pub struct TargetPlugin {
    /// Plugins are applied in the order of their names, so a child target's name should sort after its parent's.
    pub name: &'static str,
    /// Adds the target's own backends and platforms. It runs once in a process.
    pub register: fn(&mut Registry) -> Result<(), RegistryError>,
    /// Adds the target to a new compiler, with any pipeline and overloads of its own.
    pub configure: fn(&mut Compiler) -> Result<(), Box<dyn Error>>,
}

inventory::collect!(TargetPlugin);

impl TargetPlugin {
    /// A plugin that adds nothing, to take the defaults from.
    pub const fn named(name: &'static str) -> TargetPlugin {
        TargetPlugin { name, register: |_| Ok(()), configure: |_| Ok(()) }
    }

    pub(crate) fn all() -> Vec<&'static TargetPlugin> {
        let mut all: Vec<_> = inventory::iter::<TargetPlugin>().collect();
        all.sort_unstable_by_key(|plugin| plugin.name);
        all
    }
}
