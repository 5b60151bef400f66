//! LLVM's description of this CPU. Building one takes as long as compiling a small function, so they are reused.

use std::ops::Deref;
use std::sync::{Mutex, Once, PoisonError};

use inkwell::OptimizationLevel;
use inkwell::targets::{CodeModel, InitializationConfig, RelocMode, Target, TargetMachine};

use crate::{Error, Result};

pub(super) struct Machine(TargetMachine);

// SAFETY: a target machine is not tied to a thread or a context, and only its owner uses it.
unsafe impl Send for Machine {}

static IDLE: Mutex<Vec<Machine>> = Mutex::new(Vec::new());

impl Machine {
    pub fn take() -> Result<Machine> {
        let idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner).pop();
        idle.map_or_else(|| create().map(Machine), Ok)
    }

    /// Keeps the machine for the next compilation. After a failed one it is dropped instead, in case it is damaged.
    pub fn put_back(self) {
        IDLE.lock().unwrap_or_else(PoisonError::into_inner).push(self);
    }
}

impl Deref for Machine {
    type Target = TargetMachine;

    fn deref(&self) -> &TargetMachine {
        &self.0
    }
}

fn create() -> Result<TargetMachine> {
    static INITIALIZE: Once = Once::new();
    crate::options::set_once();
    INITIALIZE.call_once(|| Target::initialize_x86(&InitializationConfig::default()));
    let triple = TargetMachine::get_default_triple();
    let cpu = TargetMachine::get_host_cpu_name();
    let features = TargetMachine::get_host_cpu_features();
    // Separate loads beat a gather on AMD CPUs, and on Intel CPUs with the microcode fix for Downfall.
    let features = features.to_string() + ",+prefer-no-gather,+prefer-no-scatter";
    let cpu = cpu.to_string();
    let level = OptimizationLevel::Aggressive;
    let create = |target: Target| {
        target.create_target_machine(&triple, &cpu, &features, level, RelocMode::PIC, CodeModel::Small)
    };
    let unsupported =
        || Error::Unavailable("the LLVM backend compiles for x86-64 only; use `:backend cranelift`".into());
    Target::from_triple(&triple).ok().and_then(create).ok_or_else(unsupported)
}
