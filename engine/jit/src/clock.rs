//! Where the time has gone, for `:time`.

use std::time::Duration;

use indexmap::IndexMap;
use jitpad_device::{Kernel, LaunchShape};
use jitpad_ir::Span;

#[derive(Default)]
pub struct Clock {
    pub compiling: Duration,
    /// With the copies and the kernels.
    pub running: Duration,
    /// By the device, the kernel, and the loop or expression that it was made of.
    pub kernels: IndexMap<(String, String, Option<Span>), Launches>,
}

#[derive(Default)]
pub struct Launches {
    pub count: usize,
    pub most_threads: u64,
    pub time: Duration,
}

impl Clock {
    pub(crate) fn note_kernel(&mut self, kernel: &Kernel, part: Option<Span>, shape: LaunchShape, time: Duration) {
        let key = (kernel.device().name().into(), kernel.readable_name().into(), part);
        let launches = self.kernels.entry(key).or_default();
        launches.count += 1;
        launches.most_threads = launches.most_threads.max(shape.grid.volume().saturating_mul(shape.block.volume()));
        launches.time += time;
    }
}
