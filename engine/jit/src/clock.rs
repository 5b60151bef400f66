//! Accounts for compile time and run time, for `:time`.

use std::time::{Duration, Instant};

use indexmap::IndexMap;
use jitpad_device::{Kernel, LaunchShape};
use jitpad_ir::Span;

#[derive(Default)]
pub struct Clock {
    pub compiling: Duration,
    /// The run time, including copies and kernels.
    pub running: Duration,
    /// How many calls of native code have succeeded.
    pub calls: u64,
    /// The launches, keyed by device, kernel, and the loop or expression that the kernel was made from.
    pub kernels: IndexMap<(String, String, Option<Span>), Launches>,
}

#[derive(Default)]
pub struct Launches {
    pub count: usize,
    pub max_threads: u64,
    pub time: Duration,
}

/// The clock's readings at the moment when some code started to run.
pub struct RunStart {
    began: Instant,
    compiling: Duration,
    running: Duration,
}

impl Clock {
    pub fn start_running(&self) -> RunStart {
        RunStart { began: Instant::now(), compiling: self.compiling, running: self.running }
    }

    /// Adds the time since `start` to the running time, less what went into compiling meanwhile.
    pub fn stop_running(&mut self, start: RunStart) {
        let compiling = self.compiling.saturating_sub(start.compiling);
        self.running = start.running + start.began.elapsed().saturating_sub(compiling);
    }

    pub(crate) fn note_kernel(&mut self, kernel: &Kernel, part: Option<Span>, shape: LaunchShape, time: Duration) {
        let key = (kernel.device().name().into(), kernel.readable_name().into(), part);
        let launches = self.kernels.entry(key).or_default();
        launches.count += 1;
        launches.max_threads = launches.max_threads.max(shape.grid.volume().saturating_mul(shape.block.volume()));
        launches.time += time;
    }
}
