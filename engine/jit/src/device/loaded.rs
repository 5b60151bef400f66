//! A kernel that is ready to launch.

use std::sync::Arc;

use jitpad_compiler::KernelNeeds;
use jitpad_device::{ComputeCapability, Kernel};
use jitpad_ir::{Diagnostic, Name};
use jitpad_targets::{DeviceBackend, Resources};

use crate::errors;

/// A kernel on a device, with what a launch needs to know about it.
pub struct LoadedKernel {
    pub kernel: Kernel,
    pub needs: KernelNeeds,
    pub parameters: Vec<Name>,
    pub(super) ptx: String,
    pub(super) backend: Arc<dyn DeviceBackend>,
}

impl LoadedKernel {
    /// What a thread would need on a GPU of this architecture, if ptxas is installed.
    pub fn resources(
        &self,
        ComputeCapability { major, minor }: ComputeCapability,
    ) -> Result<Option<Resources>, Diagnostic> {
        self.backend.resources(&self.ptx, (major, minor)).map_err(errors::from_backend)
    }

    /// Whether the kernel may write through a leaf of a launch's value: the arguments for 0, and otherwise a global.
    pub fn may_write(&self, value: usize, leaf: usize) -> bool {
        if value == 0 { self.needs.writes.through_leaf(leaf) } else { self.needs.writes.through_globals }
    }
}
