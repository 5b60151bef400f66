//! Where code can run: the hierarchy of targets, the thread's override, and the registry of backends and devices.

mod backend;
mod hierarchy;
mod overrides;
mod registry;

pub use backend::{
    BackendError, DeviceBackend, DeviceOptions, HostBackend, KernelLimits, Linker, NativeCode, Phase, PhaseLog, Relay,
    Resources, Unit, VectorLoop,
};
pub use hierarchy::{Target, TargetError, Targets};
pub use overrides::{OverrideGuard, current_override, target_override};
pub use registry::{Backend, Registry, RegistryError};
