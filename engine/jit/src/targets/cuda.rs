//! The backend that writes PTX, and the two platforms that run it: NVIDIA's driver and the emulator.

use std::sync::Arc;

use jitpad_device::CudaPlatform;
use jitpad_emulator::EmulatorPlatform;
use jitpad_llvm::Nvptx;
use jitpad_targets::{Backend, Registry, RegistryError};

use crate::TargetPlugin;

inventory::submit!(TargetPlugin { register, ..TargetPlugin::named("cuda") });

fn register(registry: &mut Registry) -> Result<(), RegistryError> {
    registry.add_backend("nvptx", || Backend::Device(Arc::<Nvptx>::default()))?;
    registry.add_platform("cuda", || Arc::new(CudaPlatform))?;
    registry.add_platform("emulator", || Arc::new(EmulatorPlatform::new()))
}
