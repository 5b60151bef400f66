//! The host's backends: Cranelift answers at once, and LLVM makes hot code fast.

use std::sync::Arc;

use jitpad_cranelift::Cranelift;
use jitpad_llvm::Llvm;
use jitpad_targets::{Backend, Registry, RegistryError};

use crate::TargetPlugin;

inventory::submit!(TargetPlugin { register, ..TargetPlugin::named("cpu") });

fn register(registry: &mut Registry) -> Result<(), RegistryError> {
    registry.add_backend("cranelift", || Backend::Host(Arc::<Cranelift>::default()))?;
    registry.add_backend("llvm", || Backend::Host(Arc::<Llvm>::default()))
}
