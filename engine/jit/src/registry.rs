//! The registry that sessions start from.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use jitpad_targets::{Registry, RegistryError};

use crate::TargetPlugin;

fn global() -> MutexGuard<'static, Registry> {
    static GLOBAL: LazyLock<Mutex<Registry>> = LazyLock::new(|| built_in().expect("the names are distinct").into());
    GLOBAL.lock().unwrap_or_else(PoisonError::into_inner)
}

fn built_in() -> Result<Registry, RegistryError> {
    let mut registry = Registry::default();
    for plugin in TargetPlugin::all() {
        (plugin.register)(&mut registry)?;
    }
    Ok(registry)
}

/// A copy of the global registry: the built-in backends and platforms, and those registered since. The copy shares
/// them.
pub fn global_registry() -> Registry {
    global().clone()
}

/// Gives a plugin's backends and platforms to every session made from now on.
pub fn register_globally(plugin: &Registry) -> Result<(), RegistryError> {
    global().merge(plugin)
}
