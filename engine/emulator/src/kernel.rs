//! Loads a kernel from PTX.

use std::sync::Arc;

use jitpad_device::platform::RawKernel;
use jitpad_device::{Error, Image, KernelInfo, Result};

use crate::limits::{LIMITS, resident_blocks_per_core};
use crate::program::Program;
use crate::queue::Queue;
use crate::{decode, ptx};

pub struct EmulatedKernel {
    pub code: Arc<KernelCode>,
    _data: ModuleData,
}

/// A kernel's readable name and program. Queued launches share it, so it can outlive the kernel's handle.
pub struct KernelCode {
    pub name: String,
    /// The code with an op for each instruction, which a profile counts, and the faster code for other launches.
    pub program: Program,
    pub hoisted: Program,
}

impl EmulatedKernel {
    pub fn load(queue: &Arc<Queue>, image: &Image, name: &str, readable_name: &str) -> Result<Self> {
        let rejected = |reason| Error::Load { kernel: readable_name.to_owned(), reason };
        let Image::Ptx(text) = image else { return Err(rejected("the emulator runs only PTX".to_owned())) };
        let module = ptx::parse(text).map_err(|error| rejected(error.to_string()))?;
        let entry = module.functions.get(name).filter(|function| function.is_kernel);
        let entry = entry.ok_or_else(|| rejected(format!("there is no kernel named {name}")))?;
        let mut data = ModuleData { queue: queue.clone(), addresses: Vec::new() };
        let decoded = decode::decode(&module, entry, &mut queue.finish(), &mut data.addresses);
        let program = decoded.map_err(|error| rejected(error.to_string()))?;
        let hoisted = decode::hoist_invariants(&program);
        Ok(Self { code: Arc::new(KernelCode { name: readable_name.to_owned(), program, hoisted }), _data: data })
    }
}

impl RawKernel for EmulatedKernel {
    fn info(&self) -> KernelInfo {
        KernelInfo {
            static_shared_bytes: self.code.program.static_shared_bytes,
            max_threads_per_block: self.code.program.max_threads.unwrap_or(LIMITS.threads_per_block),
            local_bytes: self.code.program.kernel().frame_bytes as usize,
            constant_bytes: self.code.program.constant_bytes,
            registers: None,
        }
    }

    fn resident_blocks(&self, threads: u32, _shared_bytes: usize) -> Result<u32> {
        Ok(resident_blocks_per_core(&self.code.program, threads.into()))
    }
}

/// The `.global` and `.const` variables of a kernel.
struct ModuleData {
    queue: Arc<Queue>,
    addresses: Vec<u64>,
}

impl Drop for ModuleData {
    fn drop(&mut self) {
        for &address in self.addresses.iter() {
            self.queue.finish().free(address);
        }
    }
}
