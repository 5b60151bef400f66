//! The registry that sessions start from.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use jitpad_targets::{Backend, Registry, RegistryError};

fn global() -> MutexGuard<'static, Registry> {
    static GLOBAL: LazyLock<Mutex<Registry>> = LazyLock::new(|| built_in().expect("the names are distinct").into());
    GLOBAL.lock().unwrap_or_else(PoisonError::into_inner)
}

fn built_in() -> Result<Registry, RegistryError> {
    let mut registry = Registry::default();
    registry.add_backend("cranelift", || Backend::Host(Arc::new(jitpad_cranelift::Cranelift::default())))?;
    registry.add_backend("llvm", || Backend::Host(Arc::<jitpad_llvm::Llvm>::default()))?;
    registry.add_backend("nvptx", || Backend::Device(Arc::<jitpad_llvm::Nvptx>::default()))?;
    registry.add_platform("cuda", || Arc::new(jitpad_device::CudaPlatform))?;
    registry.add_platform("emulator", || Arc::new(jitpad_emulator::EmulatorPlatform::new()))?;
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
