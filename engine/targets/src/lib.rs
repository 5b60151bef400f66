//! Where code can run: the hierarchy of targets, the thread's override, and the registry of backends and devices.

mod backend;
mod hierarchy;
mod overrides;
mod phases;
mod registry;

pub use backend::{
    BackendError, CodeLines, DeviceBackend, DeviceOptions, HostBackend, KernelLimits, Linker, NativeCode, Resources,
    Unit, VectorLoop,
};
pub use hierarchy::{Target, TargetError, Targets};
pub use overrides::{OverrideGuard, current_override, target_override};
pub use phases::{InnerPass, InnerStep, Optimiser, PassWatch, Phase, PhaseLog, Relay};
pub use registry::{Backend, Registry, RegistryError};
