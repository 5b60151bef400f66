//! The owner of all device state, which hands each request to the part that serves it.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jitpad_compiler::{Compiler, Program};
use jitpad_device::Device;
use jitpad_ir::{Diagnostic, ErrorKind, FunctionId, Key, Name};
use jitpad_runtime::TypedValue;
use jitpad_targets::{DeviceBackend, PhaseLog, Registry};
use rustc_hash::FxHashMap;

use super::failure::{from_device, no_service};
use super::inspection::Inspection;
use super::kernels::{Form, Kernels};
use super::launch::Launcher;
use super::loaded::LoadedKernel;
use super::memory::MemoryService;
use super::mirrors::{Mirrors, Traffic};
use super::pins::Pins;
use super::scheduler::Scheduler;
use super::selection::DeviceSelection;
use super::settings::LaunchSettings;
use super::tables::LineTable;
use super::{offload, queries, streams};
use crate::progress::Bars;
use crate::{Clock, Sink, Slots};

/// The devices, with their kernels and their copies of host arrays.
pub struct Devices {
    scheduler: Scheduler,
    kernels: Kernels,
    pins: Pins,
    mirrors: Mirrors,
}

impl Devices {
    pub(crate) fn new(registry: Rc<Registry>, interrupt: Arc<AtomicBool>) -> Devices {
        Devices {
            scheduler: Scheduler::new(DeviceSelection::new(registry.clone()), interrupt),
            kernels: Kernels::new(registry),
            pins: Pins::default(),
            mirrors: Mirrors::default(),
        }
    }

    /// The names of all devices, cards first. Listing them starts the CUDA driver.
    pub fn names(&self) -> Vec<String> {
        self.scheduler.selection.names()
    }

    pub fn select(&mut self, name: &str) -> Result<(), Diagnostic> {
        self.scheduler.selection.select(name)
    }

    /// The selected device. Unless the user has chosen, it is the first card, or else the emulator.
    pub fn selected(&mut self) -> Result<Device, Diagnostic> {
        self.scheduler.selection.device()
    }

    pub fn is_emulated(&mut self) -> Result<bool, Diagnostic> {
        self.scheduler.selection.is_emulated()
    }

    pub fn settings(&mut self) -> &mut LaunchSettings {
        &mut self.scheduler.settings
    }

    pub fn lines(&self) -> &LineTable {
        &self.scheduler.lines
    }

    /// The bytes that have been copied since the last call, and the time that took.
    pub fn take_traffic(&mut self) -> Traffic {
        std::mem::take(&mut self.mirrors.traffic)
    }

    pub(crate) fn kernel(&mut self, root: FunctionId) -> Result<Option<Rc<LoadedKernel>>, Diagnostic> {
        self.kernels.get(root, &mut self.scheduler)
    }

    pub(crate) fn build_kernel(
        &mut self,
        program: &Program,
        compiler: &mut Compiler,
    ) -> Result<Rc<LoadedKernel>, Diagnostic> {
        self.kernels.build(program, &mut self.scheduler, compiler)
    }

    pub(crate) fn constant_arguments(&mut self) -> &mut FxHashMap<Key, Vec<usize>> {
        &mut self.kernels.constant_arguments
    }

    pub(crate) fn inspect(
        &mut self,
        program: &Program,
        inspection: &Inspection,
        compiler: &mut Compiler,
    ) -> Result<Vec<u64>, Diagnostic> {
        inspection.answer(program, &mut self.kernels, &mut self.scheduler, compiler)
    }

    pub(crate) fn free_kernels(&mut self, function: FunctionId) {
        self.kernels.free(function);
    }

    pub(crate) fn backend(&self, target: Name, compiler: &Compiler) -> Result<Arc<dyn DeviceBackend>, Diagnostic> {
        self.kernels.backend(target, compiler)
    }

    /// Compiles a program as a card would run it, only for what the backend tells `log`.
    pub(crate) fn log_compilation(
        &mut self,
        program: &Program,
        log: &mut dyn PhaseLog,
        compiler: &mut Compiler,
    ) -> Result<(), Diagnostic> {
        self.kernels.generate_ptx(program, Form::default(), log, &mut self.scheduler, compiler).map(drop)
    }

    pub(crate) fn launcher<'a>(
        &'a mut self,
        compiler: &'a mut Compiler,
        slots: &'a Slots,
        clock: &'a mut Clock,
        bars: &'a mut Bars,
    ) -> Launcher<'a> {
        let Devices { scheduler, kernels, mirrors, .. } = self;
        Launcher { scheduler, mirrors, strings: &mut kernels.strings, compiler, slots, clock, bars }
    }

    /// Answers one of the prelude's `device.` requests. Returns the words of the result.
    pub(crate) fn serve(
        &mut self,
        service: &str,
        operands: &TypedValue<'_>,
        compiler: &mut Compiler,
        sink: Sink<'_>,
    ) -> Result<Vec<u64>, Diagnostic> {
        let Devices { scheduler, pins, mirrors, .. } = self;
        match service.split_once('.').unwrap_or_default() {
            ("memory", service) => {
                MemoryService { scheduler, pins, traffic: &mut mirrors.traffic, compiler }.serve(service, operands)
            }
            ("offload", service) => offload::serve(service, operands, scheduler, compiler, mirrors),
            ("stream", service) => streams::serve_stream(service, operands, scheduler, compiler),
            ("event", service) => streams::serve_event(service, operands, scheduler, compiler),
            ("query", service) => queries::serve(service, operands, scheduler, compiler, mirrors, sink),
            _ => Err(no_service(service)),
        }
    }

    /// Leaves the device idle at the end of a cell. The cell's own error takes precedence over the device's.
    pub(crate) fn finish(&mut self, ended: Result<(), Diagnostic>, compiler: &mut Compiler) -> Result<(), Diagnostic> {
        // Host code cleared the interrupt flag when it raised the error. Setting it again stops the kernels too.
        let is_interrupted = ended.as_ref().is_err_and(|error| error.kind == ErrorKind::KeyboardInterrupt);
        self.scheduler.interrupt().fetch_or(is_interrupted, Ordering::Relaxed);
        let waited = self.scheduler.synchronize(compiler);
        self.scheduler.interrupt().fetch_and(!is_interrupted, Ordering::Relaxed);
        self.pins.release_unused();
        ended.and(waited).and(self.mirrors.close().map_err(from_device))
    }
}
